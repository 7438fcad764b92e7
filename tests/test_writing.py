"""Whatever writes a file, when that goes wrong."""

import fcntl
import os
import resource
import signal
import subprocess
import sys

import pytest

import einloom
from conftest import PROGRAM, ROOT

SWEEP = ["sweep", "d.yaml", "--fixed", "--vary", "clock=1..400"]
# Each is completed by the name of its file.
COMMANDS = {
    "convert": (["convert", "d.yaml", "-o"], "new.yaml"),
    "emit": (["emit", "gpu.yaml", "-o"], "new.cu"),
    "save": (["map", "d.yaml", "--save"], "new.yaml"),
    "trace": (["simulate", "d.yaml", "--trace"], "new.json"),
    "report": (["eval", "d.yaml", "--report"], "new.html"),
    "sweep report": ([*SWEEP, "--report"], "new.html"),
}
QUICK = {name: each for name, each in COMMANDS.items() if "report" not in name}
FUNCTIONS = {
    "convert": lambda path: einloom.convert("d.yaml", output=path),
    "emit": lambda path: einloom.emit("gpu.yaml", output=path),
    "save": lambda path: einloom.map("d.yaml").save(path),
    "trace": lambda path: einloom.simulate("d.yaml", trace=path),
    "report": lambda path: einloom.evaluate("d.yaml").report().save(path),
    "sweep report": lambda path: einloom.sweep("d.yaml", vary={"clock": [1]}).report(path),
}
MAESTRO = ["maestro", "--Mapping_file=conv1d.m", "--num_pes=3"]
PRINTERS = [
    ["--help"],
    ["--version"],
    ["list"],
    ["show", "eyeriss"],
    ["eval", "d.yaml", "--csv"],
    ["simulate", "d.yaml", "--json"],
    ["map", "d.yaml"],
    ["convert", "d.yaml"],
    ["emit", "gpu.yaml"],
    [*SWEEP, "--csv"],
    MAESTRO,
]


def each_of(table):
    return pytest.mark.parametrize(("command", "name"), table.values(), ids=table)


@pytest.fixture(autouse=True)
def out(program, monkeypatch):
    """The folder that is written to, beside the inputs."""
    program.write("d.yaml", (ROOT / "examples/staged.yaml").read_text())
    kernel = (ROOT / "examples/gpu/1-baseline.yaml").read_text()
    program.write("gpu.yaml", kernel + einloom.show("a4000"))
    program.write("conv1d.m", (ROOT / "examples/conv1d.m").read_text())
    monkeypatch.chdir(program.folder)
    (program.folder / "out").mkdir()
    return program.folder / "out"


def content(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def signal_at_the_first_write(folder, number):
    """To run in a child before it starts."""

    def ask_the_kernel():
        watched = os.open(folder, os.O_RDONLY)
        os.set_inheritable(watched, True)
        fcntl.fcntl(watched, fcntl.F_SETSIG, number)
        fcntl.fcntl(watched, fcntl.F_NOTIFY, fcntl.DN_MODIFY)

    return {"preexec_fn": ask_the_kernel, "close_fds": False}


@each_of(COMMANDS)
def test_a_full_disk_leaves_the_old_file(program, out, command, name):
    (out / name).write_text("old")
    # A page's figures pass through a temporary file, which must fit.
    room = room_for(1_000_000 if "--report" in command else 100)
    done = program.run(*command, out / name, status=2, preexec_fn=room)
    assert f"cannot write {out / name}: File too large" in done.stderr
    assert content(out) == {name: b"old"}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_full_disk_leaves_the_old_file_in_python(out, function):
    path = out / "new.yaml"
    path.write_text("old")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    room_for(300)()
    try:
        with pytest.raises(einloom.InputError, match=r"new\.yaml: File too large"):
            function(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert content(out) == {"new.yaml": b"old"}
    (out / "full.yaml").symlink_to("/dev/full")
    with pytest.raises(einloom.InputError, match="No space left"):
        function(out / "full.yaml")


@each_of(QUICK)
def test_a_full_device_is_an_error(program, out, command, name):
    (out / name).symlink_to("/dev/full")
    assert "No space left" in program.run(*command, out / name, status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@each_of(COMMANDS)
def test_a_signal_while_writing_leaves_one_whole_file(program, out, command, name, number):
    program.run(*command, name)
    program.run(*command, out / name, status=-number, **signal_at_the_first_write(out, number))
    assert content(out) == {name: (program.folder / name).read_bytes()}


def test_a_signal_while_python_writes_leaves_one_whole_file(out):
    script = "import einloom; einloom.convert('d.yaml', output='out/new')"
    options = signal_at_the_first_write(out, signal.SIGTERM)
    assert subprocess.run([sys.executable, "-c", script], **options).returncode == -signal.SIGTERM
    assert content(out) == {"new": einloom.convert("d.yaml").encode()}


@each_of(QUICK)
def test_links_and_permissions_stay(program, out, command, name):
    (out / name).symlink_to("../elsewhere")
    target = program.folder / "elsewhere"
    program.run(*command, out / name)
    whole = target.read_bytes()
    target.write_text("old")
    target.chmod(0o640)
    program.run(*command, out / name)
    assert (out / name).is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (whole, 0o640)


@each_of({**COMMANDS, "results": ([*SWEEP, "--results"], "new.jsonl")})
def test_an_input_is_not_written_onto(program, command, name):
    before = (program.folder / command[1]).read_bytes()
    (program.folder / name).symlink_to(command[1])
    assert f"replace the input {command[1]}" in program.run(*command, name, status=2).stderr
    program.run(*command, command[1], status=2)
    assert (program.folder / command[1]).read_bytes() == before


def test_two_outputs_need_two_names(program):
    done = program.run("simulate", "d.yaml", "--trace", "a", "--report", "./a", status=2)
    assert "would replace what" in done.stderr


@pytest.mark.parametrize(
    ("path", "message"),
    [("out", "Is a directory"), ("absent/new", "No such file"), ("loop", "symbolic links")],
)
def test_paths_that_take_no_file(program, path, message):
    (program.folder / "loop").symlink_to("loop")
    assert message in program.run("convert", "d.yaml", "-o", path, status=2).stderr


def test_the_longest_name_and_standard_output_take_a_file(program, out):
    program.run("convert", "d.yaml", "-o", "n" * 255)
    (out / "log").write_text("old\n")
    with open(out / "log", "a") as log:
        subprocess.run([PROGRAM, "convert", "d.yaml", "-o", "/dev/stdout"], stdout=log, check=True)
    assert (out / "log").read_text() == "old\n" + (program.folder / ("n" * 255)).read_text()


@pytest.mark.parametrize("command", PRINTERS, ids=lambda command: command[0])
def test_standard_output_that_takes_nothing(command):
    def run(**options):
        done = subprocess.run([PROGRAM, *command], stderr=subprocess.PIPE, text=True, **options)
        return done.returncode, done.stderr

    with open("/dev/full", "w") as full:
        assert run(stdout=full) == (2, "error: cannot write the result: No space left on device\n")
    assert run(preexec_fn=lambda: os.close(1))[0] == 2
    reading, writing = os.pipe()
    os.close(reading)
    assert run(stdout=writing, restore_signals=False) == (-signal.SIGPIPE, "")
    os.close(writing)


def test_results_grow_by_whole_rows(program, out):
    command = ["sweep", "d.yaml", "--fixed", "--vary", "clock=1..3000", "--results", out / "r"]
    program.run(*command)
    whole = (out / "r").read_bytes()
    (out / "r").unlink()
    program.run(*command, status=-signal.SIGTERM, **signal_at_the_first_write(out, signal.SIGTERM))
    assert content(out) == {"r": whole[: whole.index(b"\n") + 1]}
    done = program.run(*command, status=2, preexec_fn=room_for(len(whole) - 50))
    assert "r: File too large" in done.stderr
    part = (out / "r").read_bytes()
    assert part.count(b"\n") > 1000 and part.endswith(b"\n") and whole.startswith(part)
    program.run(*command)
    assert content(out) == {"r": whole}


def test_maestros_csv_grows_by_whole_rows(program):
    program.run(*MAESTRO)
    whole = (program.folder / "conv1d.csv").read_bytes()
    (program.folder / "conv1d.csv").unlink()
    options = signal_at_the_first_write(program.folder, signal.SIGTERM)
    program.run(*MAESTRO, status=-signal.SIGTERM, **options)
    program.run(*MAESTRO, status=2, preexec_fn=room_for(len(whole) + 50))
    assert (program.folder / "conv1d.csv").read_bytes() == whole


def test_temporary_files_go_where_they_are_sent_and_leave_nothing(program, out):
    program.run(*SWEEP, "--report", "page.html", env={**os.environ, "TMPDIR": str(out)})
    assert content(out) == {}
    assert "set TMPDIR" in program.run(*SWEEP, status=2, env={"TMPDIR": "absent"}).stderr
    assert "temporary file" in program.run(*SWEEP, status=2, preexec_fn=room_for(100)).stderr

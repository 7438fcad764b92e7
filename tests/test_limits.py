"""The limits of docs/limits.md, under a cap on memory and processor time."""

import os
import resource
import signal
import subprocess
import time

import pytest

from conftest import PROGRAM, SANITIZED

GIB = 1 << 30


def capped():
    # AddressSanitizer reserves terabytes of addresses, and is slow.
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def design(einsum="Z[m] += A[m,k]", sizes=None, levels=(), nest=(), **workload):
    return {
        "workload": {"einsum": einsum, "sizes": sizes or {"m": 2, "k": 3}, **workload},
        "architecture": {"levels": [{"memory": "M"}, *levels, {"compute": "C"}]},
        "mapping": {"nest": [{"keep": ["input", "output"], "in": "M"}, *nest]},
    }


def kept_whole(operands, **options):
    made = design("Z[m] += " + "*".join(f"A{i}[m,k]" for i in range(operands)), **options)
    made["mapping"]["nest"][0]["keep"] = ["Z", *(f"A{i}" for i in range(operands))]
    return made


def dimensions(count, between=","):
    names = [f"d{i}" for i in range(count)]
    return design(f"Z[d0] += A[{between.join(names)}]", dict.fromkeys(names, 1 + (between == "+")))


def memories(count):
    return design(
        levels=[{"memory": f"M{i}", "bypass": ["input", "output"]} for i in range(count - 1)]
    )


def layers(count):
    first = "&a {name: x, einsum: 'Z[m] = A[m]', sizes: {m: 2}}"
    return f"workload: {{layers: [{first}{', *a' * (count - 1)}]}}"


def cascade(count):
    return {
        "workload": design([f"T{i + 1}[m] = T{i}[m]" for i in range(count)], {"m": 2})["workload"]
    }


def staged(count):
    return design(levels=[{"memory": "B"}], nest=[{"keep": "A", "in": "B", "stages": count}])


def cut_filter(size):
    return design("Z[p] += A[p+r]", {"p": 2, "r": size}, nest=[{"for": "p+r", "tile": 1}])


def bandwidths(count):
    made = staged(1)
    keys = ["bandwidth", "read_bandwidth", "write_bandwidth"]
    more = [{"memory": f"M{i}"} for i in range(22)]
    for each in range(count):
        more[each // 3][keys[each % 3]] = 1
    made["architecture"]["levels"][1:1] = more
    made["mapping"]["nest"][1:1] = [{"keep": "A", "in": level["memory"]} for level in more]
    return made


def spread(count):
    nest = [{"parallel": "m", "tile": 1, "across": "F"}]
    return design("Z[m] = A[m]", {"m": count}, [{"fanout": "F", "size": count}], nest)


# The command, the design for a size, the limit on that, and the message past it.
LIMITS = {
    "layers": ("convert --layer x", layers, 100_000, "limit is 100000 layers"),
    "Einsums": ("convert", cascade, 4096, "limit is 4096 Einsums"),
    "dimensions": ("eval", dimensions, 63, "limit is 63 dimensions"),
    "tensors": ("eval", lambda n: kept_whole(n - 1), 63, "limit is 63 tensors"),
    "levels": ("eval", memories, 63, "limit is 63 levels"),
    "operators": (
        "eval",
        lambda n: design("Z[m] += " + "-" * (n % 2 == 0) + "+".join(["A[m,k]"] * ((n + 1) // 2))),
        4096,
        "limit is 4096 operands",
    ),
    "parentheses": ("eval", lambda n: design(f"Z[m] += {'(' * n}A[m,k]{')' * n}"), 64, "over 64"),
    "terms": ("convert", lambda n: design(f"Z[m] += A[m{',k' * (n - 1)}]"), 252, "252 terms"),
    "tied": ("eval", lambda n: dimensions(n, "+"), 6, "over 6 dimensions"),
    "nodes": ("eval", lambda n: design(nest=[{"for": "m", "tile": 1}] * (n - 1)), 256, "is 256"),
    "filter": ("eval", cut_filter, 4096, "at most 4096"),
    "bits": ("eval", lambda n: design(bits=n), 4096, "limit of 4096"),
    "stages": ("eval", staged, 1024, "limit of 1024"),
    "bandwidths": ("eval", bandwidths, 63, "at most 63 bandwidths"),
    "instances": ("simulate", spread, 2**20, "limit is 1048576"),
    "count": ("convert", lambda n: design(sizes={"m": n, "k": 1}), 2**63 - 1, "over the limit"),
    "mapped dimensions": ("map --fresh", dimensions, 16, "16 dimensions"),
    "mapped tensors": ("map --fresh", lambda n: kept_whole(n - 1), 8, "8 tensors"),
    "mapped levels": ("map --fresh --time-limit 0.1", memories, 16, "16 memories and fanouts"),
}


@pytest.mark.parametrize(("command", "make", "limit", "message"), LIMITS.values(), ids=LIMITS)
def test_a_limit_is_reached_but_not_passed(program, command, make, limit, message):
    arguments = [*command.split(), "d.yaml"] + ["--threads", "2"] * command.startswith("map")
    program.write("d.yaml", make(limit))
    program.run(*arguments, preexec_fn=capped)
    program.write("d.yaml", make(limit + 1))
    done = program.run(*arguments, status=None, preexec_fn=capped)
    assert done.returncode in (1, 2)
    assert message in done.stderr


def aliases(first, copies, rounds):
    lines = (f"a{i + 1}: &a{i + 1} [{f'*a{i},' * copies}]\n" for i in range(rounds))
    return f"a0: &a0 {first}\n" + "".join(lines)


TEXTS = {
    "size": (lambda: " " * (16 << 20) + "a", "limit of 16 MiB"),
    "brackets": (lambda: "[" * 10_000_000, "nested over 64"),
    "indentation": (lambda: "- " * 5_000_000, "nested over 64"),
    "nested aliases": (lambda: aliases("x", 1, 1000), "nested over 64"),
    "doubling aliases": (lambda: aliases("x", 2, 60), "over 4000000 values"),
    "a long text's aliases": (lambda: aliases("x" * 10**6, 10**5, 1), "over 4000000 values"),
    "values": (lambda: "[" + "a," * 4_000_000 + "]", "over 4000000 values"),
    "documents": (lambda: aliases("x", 2, 18) + "--- *a18\n" * 1000, "over 4000000 values"),
    "digits": (lambda: design(bits="9" * 10**6), "too many digits"),
}


@pytest.mark.parametrize(("make", "message"), TEXTS.values(), ids=TEXTS)
@pytest.mark.unsanitized
def test_a_file_far_past_a_limit(program, make, message):
    name = program.write("d.yaml", make())
    assert message in program.run("eval", name, status=2, preexec_fn=capped).stderr


@pytest.mark.parametrize(
    "before", ["eval", "sweep --vary clock=1", "map alexnet --arch", "maestro --Mapping_file"]
)
@pytest.mark.parametrize(("path", "message"), [("/dev/zero", "16 MiB"), ("/", "directory")])
def test_what_is_no_file(program, before, path, message):
    assert message in program.run(*before.split(), path, status=2, preexec_fn=capped).stderr


def test_a_named_pipe_needs_a_writer(program, root):
    os.mkfifo(program.folder / "pipe")
    assert "nothing is written" in program.run("eval", "pipe", status=2).stderr
    example = root / "examples/convolution.yaml"
    with subprocess.Popen(["cp", example, program.folder / "pipe"]):
        assert program.result("pipe") == program.result(example)


def test_a_gpus_warp_has_a_largest_size(program, root):
    kernel = root / "examples/gpu/1-baseline.yaml"
    text = program.run("show", "a4000").stdout.replace("size: 32\n", "size: 9e18\n")
    for command in (
        ["eval", "--arch", program.write("gpu.yaml", text)],
        ["sweep", "--arch", "a4000", "--fixed", "--vary", "threads.size=9e18"],
    ):
        assert "'threads' is at most 1048576" in program.run(*command, kernel, status=2).stderr


def test_a_model_is_no_pipe(program):
    os.mkfifo(program.folder / "m.onnx")
    assert "a plain file" in program.run("convert", "m.onnx", status=2).stderr


HUGE = design(sizes={"m": 10**9 + 7, "k": 10**9 + 9})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate", "operations"),
        ("simulate --max-operations 9e18", "elements"),
        ("simulate --trace t.json --steps 1_000_001", "limit of 1000000"),
        ("map --threads 1025", "limit of 1024"),
        ("sweep --vary clock=1..1e5 --vary leakage=0..1e4", "limit of 1000000000 points"),
        ("sweep --vary clock=1..2e15", "limit of 1e+15"),
        ("sweep --vary clock=1..1e9:x1.0001", "limit of 10000 values"),
    ],
)
def test_too_much_work_is_refused(program, arguments, message):
    name = program.write("d.yaml", HUGE)
    assert message in program.run(*arguments.split(), name, status=2, preexec_fn=capped).stderr


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (kept_whole(7, levels=[{"memory": f"M{i}"} for i in range(6)]), "63 pairs"),
        (
            kept_whole(
                3, levels=[{"memory": f"M{i}", "stages": [1, 2], "latency": 1} for i in range(5)]
            ),
            "at most 262144",
        ),
    ],
    ids=["pairs", "placements"],
)
def test_too_large_a_search_is_refused(program, made, message):
    name = program.write("d.yaml", made)
    assert message in program.run("map", name, "--fresh", status=1, preexec_fn=capped).stderr


def test_a_sweep_does_not_read_a_model_without_end(program, root):
    command = ["sweep", root / "examples/small.onnxtxt", "--arch", "tpu", "--vary", "n=1..1001"]
    assert "at most 1000 times" in program.run(*command, status=2, preexec_fn=capped).stderr


def test_huge_sizes_take_no_more_work(program):
    name = program.write("d.yaml", HUGE)
    for command in (["eval"], ["map", "--fresh", "--threads", "2"]):
        done = program.run(*command, name, "--csv", preexec_fn=capped)
        assert str((10**9 + 7) * (10**9 + 9)) in done.stdout


def test_the_largest_sweep_starts_at_once_and_stops_when_told(program):
    path = program.folder / "r"
    command = [PROGRAM, "sweep", program.write("d.yaml", design()), "--fixed", "--threads", "2"]
    command += ["--vary", "C.area=1..1e9", "--results", path]
    with subprocess.Popen(command, cwd=program.folder, preexec_fn=capped) as process:
        while process.poll() is None and (not path.exists() or path.stat().st_size < 10**7):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_widths_for_many_layers_take_no_more_than_their_size(program):
    count = 10_000
    each = [{"name": f"l{i}", "einsum": f"T{i + 1}[m] = T{i}[m]"} for i in range(count)]
    many = design()
    many["workload"] = {
        "layers": [{**layer, "sizes": {"m": 2}} for layer in each],
        "bits": {f"T{i}": 4 for i in range(count)},
    }
    program.run("eval", program.write("d.yaml", many), "--csv", "--layer", "l9", preexec_fn=capped)

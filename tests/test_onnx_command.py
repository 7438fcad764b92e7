"""ONNX models through the program, which hands them to Python, and through `einloom.load`."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest

import einloom
from conftest import PROGRAM
from onnx_models import model, node, ones

MAPPED = {
    "architecture": {"levels": [{"memory": "DRAM", "energy": 1}, {"compute": "MAC"}]},
    "mapping": {"nest": [{"keep": ["input", "weight", "output"], "in": "DRAM"}]},
}


@pytest.fixture
def small(root):
    return str(root / "examples/small.onnxtxt")


def dense(name="dense"):
    product = node("MatMul", "x w", name=name)
    return model([product], {"x": [2, 6]}, {"w": ones(6, 5)}).SerializeToString()


def test_the_program_and_python_agree(program, small):
    result = program.result(small, program.write("rest.json", MAPPED), "--set", "batch=2")
    assert result["total"]["operations"] == 2 * (16 * 16 * 16 * 27 + 10 * 4096)
    assert result["notes"] == [f"{small}: not counted: 1 Relu, 1 Flatten"]
    design = einloom.load(small, MAPPED, settings={"batch": 2})
    assert design.evaluate().to_dict() == result
    assert pickle.loads(pickle.dumps(design)).evaluate().to_dict() == result


def test_what_show_prints_stands_for_the_model(program, small):
    shown = program.run("show", small, "--set", "batch=2").stdout
    assert shown == einloom.show(small, settings={"batch": 2})
    rest = program.write("rest.json", MAPPED)
    from_text = program.result(program.write("shown.yaml", shown), rest)
    assert from_text == program.result(small, rest, "--set", "batch=2")


def test_a_model_as_people_save_it(program, root, small):
    text = (root / small).read_bytes().replace(b"\n", b"\r\n").replace(b" =", b"\xc2\xa0=")
    saved = program.write("SAVED.ONNXTXT", b"\xef\xbb\xbf# caf\xe9\r\n" + text)
    rest = program.write("rest.json", MAPPED), "--set", "batch=2"
    assert program.result(saved, *rest)["layers"] == program.result(small, *rest)["layers"]
    pointer = program.write("a.onnx", "version https://git-lfs.github.com/spec/v1\nsize 9\n")
    assert "git lfs pull" in program.run("show", pointer, status=2).stderr


def test_notes_survive_a_dataflow(program, small):
    result = program.result(small, "--set", "batch=1", "--dataflow", "weight-stationary")
    assert f"{small}: not counted: 1 Relu, 1 Flatten" in result["notes"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give --set batch=N"),
        (["--set", "size=1"], "there is no 'size' to set; this model has: batch, bits"),
        (["--set", "batch=0"], "no operations at these sizes"),
    ],
)
def test_a_readers_error_is_the_programs(program, small, arguments, message):
    done = program.run("show", small, *arguments, status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_a_missing_file_and_a_setting_without_use(program):
    assert "gone.onnx: cannot read the file" in program.run("show", "gone.onnx", status=2).stderr
    assert "only for ONNX" in program.run("show", "bert", "--set", "batch=2", status=2).stderr


def test_names_stay_names_and_the_folder_shadows_no_module(program):
    for module in ("onnx", "einloom", "json", "signal"):
        program.write(f"{module}.py", "raise SystemExit(9)")
    name = program.write("it's $HOME; é.onnx", dense('a: "b" #é\x7f'))
    layer = program.layer(name, program.write("rest.json", MAPPED))
    assert (layer["name"], layer["operations"]) == ('a: "b" #é?', 60)


def test_without_python_it_says_what_to_install(program):
    alone = shutil.copy(PROGRAM, program.folder)
    command = [alone, "show", program.folder / program.write("m.onnx", dense())]
    environment = {**os.environ, "PATH": str(program.folder)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install" in done.stderr


def test_without_onnx_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "einloom.onnx_reader.workload", None)
    with pytest.raises(einloom.InputError, match="run: pip install onnx$"):
        einloom.show("m.onnx")


def test_a_plain_model_needs_no_numpy(program):
    path = program.folder / program.write("m.onnx", dense())
    script = "import sys\nfrom einloom.onnx_reader.hand_over import main\n"
    script += "print('layers' in main(sys.argv[1]), 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, path]) == b"True False\n"

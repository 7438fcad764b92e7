"""The program's options, against the manual and against Python's keywords."""

import inspect
import json
import pickle
import re

import pytest

import einloom
from conftest import ROOT
from searches import small, two_layers

VERBS = {
    "eval": einloom.evaluate,
    "simulate": einloom.simulate,
    "map": einloom.map,
    "sweep": einloom.sweep,
    "convert": einloom.convert,
    "emit": einloom.emit,
}
RENAMED = {"set": "settings", "no_fusion": "fusion"}
# In Python these are methods of the result.
VIEWS = "json csv details explain focus report beside window_at window_steps save timeline"
SWEEP_VIEWS = "front traffic design"
CONVOLUTION = ROOT / "examples/convolution.yaml"


def options_of(program, verb):
    """With the default that the help shows, if any."""
    text = program.run(verb, "--help").stdout.partition("What the figures mean")[0]
    found = re.findall(r"^  (?:-\w,)?--([\w-]+)(?: [A-Z]+=(\d+|[a-z]+))?", text, re.MULTILINE)
    return {name: default for name, default in found if name != "help"}


@pytest.mark.parametrize("verb", VERBS)
def test_python_has_each_option_under_its_name_and_with_its_default(program, verb):
    functions = einloom.load, VERBS[verb]
    keywords = {k: x.default for f in functions for k, x in inspect.signature(f).parameters.items()}
    views = VIEWS.split() + SWEEP_VIEWS.split() * (verb == "sweep")
    for option, default in options_of(program, verb).items():
        name = option.replace("-", "_")
        if name not in views:
            own = keywords[RENAMED.get(name, name)]
            assert not default or own == type(own)(default), option


@pytest.mark.parametrize("verb", VERBS)
def test_the_manual_has_each_option(program, verb):
    pages = {"commands", "report", verb} & {page.stem for page in (ROOT / "docs").iterdir()}
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in pages)
    for option in options_of(program, verb):
        assert f"`--{option}" in text, option


@pytest.mark.parametrize("layer", ["up", "block.up"])
def test_python_picks_an_einsum_as_the_program_does(program, layer):
    design = small()
    design["workload"] |= {
        "name": "block",
        "einsum": ["up[m,n] += A[m,k] * B[k,n]", "Z[m] += up[m,n]"],
    }
    printed = program.result(program.write("d.yaml", design), "--layer", layer, verb="map")
    assert einloom.map(design, layer=layer).to_dict() == printed
    assert pickle.loads(pickle.dumps(einloom.load(design)[layer])).names == ["block.up"]
    with pytest.raises(einloom.InputError, match="unknown layer 'down'"):
        einloom.map(einloom.load(design), layer="down")


def test_a_result_has_the_programs_csv_even_after_pickling(program):
    printed = program.run("map", program.write("d.yaml", two_layers()), "--csv").stdout
    assert pickle.loads(pickle.dumps(einloom.map(two_layers()))).to_csv() == printed


@pytest.mark.parametrize(
    ("verb", "options", "message"),
    [
        (einloom.map, {"gap": 5}, "such as 5%"),
        (einloom.sweep, {"gap": 5}, "such as 5%"),
        (einloom.sweep, {"threads": 10**12}, "threads must be from 1 to 1024"),
        (einloom.simulate, {"max_operations": 0}, "max_operations must be from 1"),
    ],
)
def test_python_refuses_what_the_program_does(verb, options, message):
    with pytest.raises(einloom.InputError, match=message):
        verb(CONVOLUTION, **options)


def test_a_misplaced_argument_is_named():
    with pytest.raises(TypeError, match="^unexpected keyword argument 'timelimit'"):
        einloom.map(CONVOLUTION, timelimit=1)
    with pytest.raises(TypeError, match="as an input"):
        einloom.map(CONVOLUTION, arch=small()["architecture"])
    with pytest.raises(TypeError, match="beside takes a Result"):
        einloom.evaluate(CONVOLUTION).report(beside=CONVOLUTION)


def test_a_sweep_tells_a_files_format_as_eval_does(program):
    name = program.write("a.m", "// The problem.\n" + (ROOT / "examples/conv1d.m").read_text())
    (point,) = program.result(name, "--vary", "pes=3", verb="sweep")["points"]
    assert point["energy"] == program.result(name, "--pes", 3)["total"]["energy"]


@pytest.mark.parametrize(("name", "to"), [("a.py", "python"), ("a.txt", "native")])
def test_the_ending_of_the_output_names_its_format(program, name, to):
    wanted = program.run("convert", CONVOLUTION, "--to", to).stdout
    program.run("convert", CONVOLUTION, "-o", name)
    assert (program.folder / name).read_text() == wanted
    assert einloom.convert(CONVOLUTION, output=program.folder / name) == wanted


@pytest.mark.parametrize("command", ["simulate --trace", "eval --report", "emit -o"])
@pytest.mark.parametrize("target", ["./d.json", "other.yaml"])
def test_no_other_output_replaces_a_design(program, command, target):
    for name in ("d.json", "other.yaml"):
        program.write(name, CONVOLUTION.read_text())
    message = program.run(*command.split(), target, "d.json", status=2).stderr
    assert ("replace the input" if "d.json" in target else "is that of a design") in message
    assert (program.folder / target).read_text() == CONVOLUTION.read_text()


def test_the_einsums_of_a_long_cascade_share_the_default_trace(program):
    einsums = [f"T{i + 1}[m] = T{i}[m]" for i in range(60)]
    nest = [{"keep": [f"T{i}" for i in range(61)], "in": "DRAM"}, {"sequence": [[]] * 60}]
    design = {
        "workload": {"einsum": einsums, "sizes": {"m": 2}},
        "architecture": {"levels": [{"memory": "DRAM"}, {"compute": "MAC"}]},
        "mapping": {"nest": nest},
    }
    program.run("simulate", program.write("d.yaml", design), "--trace", "t.json")
    events = json.loads((program.folder / "t.json").read_text())["traceEvents"]
    assert sum(event.get("cat") == "work" for event in events) == 60
    refused = program.run("simulate", "d.yaml", "--timeline", "--steps", 20_000, status=2)
    assert not refused.stdout and "60 Einsums" in refused.stderr

"""Whole inputs: those with recorded results, the manual's, and the exercises of the tutorial."""

import re

import pytest

from conftest import ROOT
from timeloop_designs import counts, figures, recorded

CASES = sorted((ROOT / "tests/cases/timeloop").glob("*.yaml"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
each_problem = pytest.mark.parametrize(
    "name", ["bert_ffn_gemm", "resnet50_3x3", "vgg_rowstationary"]
)


@each_case
def test_a_case_has_its_expected_counts_or_the_simulators(program, case):
    expected = recorded(case).get("expected")
    if expected is None:
        assert program.checked_layer(case)["operations"] > 0
        return
    layer = program.layer(case)
    assert layer["operations"] == expected["operations"]
    assert layer["compute_cycles"] == expected["compute_cycles"]
    for tensors in layer["levels"].values():
        for entry in tensors.values():
            del entry["reuse"], entry["energy"]
    assert layer["levels"] == expected["levels"]


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if "expected" in recorded(case) and re.search("gemm|bert", case.stem)],
    ids=lambda case: case.stem,
)
def test_the_inputs_of_a_perfect_matmul_have_timeloops_own_counts(program, case):
    theirs = {
        (level, tensor): (entry["reads"] * entry["instances"], entry["fills"] * entry["instances"])
        for level, tensors in recorded(case)["timeloop"]["levels"].items()
        for tensor, entry in tensors.items()
        if tensor != "Z"
    }
    assert {key: x for key, x in counts(program.layer(case)).items() if key[1] != "Z"} == theirs


@each_case
def test_a_case_keeps_its_numbers_through_both_conversions(program, case):
    layer = program.layer(case)
    program.run("convert", case, "-o", "native.yaml")
    assert program.layer("native.yaml") == layer
    mapping = program.run("convert", "native.yaml", "--to", "timeloop").stdout
    program.write("again.yaml", case.read_text().partition("mapping:")[0] + mapping)
    assert figures(program.layer("again.yaml")) == figures(layer)


@each_problem
def test_a_search_is_no_worse_than_the_best_known_mapping(program, name):
    folder = ROOT / "tests/cases/timeloop-mapper"
    known = program.layer(folder / f"{name}.best-known.yaml")
    result = program.result(folder / f"{name}.yaml", verb="map")
    (found,) = result["layers"]
    assert found["energy"] * found["cycles"] <= known["energy"] * known["cycles"]
    assert not any("departs" in note for note in result["notes"])


@each_problem
def test_a_mapping_found_for_timeloop_reads_back_with_the_same_numbers(program, name):
    problem = ROOT / f"tests/cases/timeloop-mapper/{name}.yaml"
    found = program.layer(problem, "--for-timeloop", "--save", "best.timeloop.yaml", verb="map")
    result = program.result(problem, "best.timeloop.yaml")
    assert figures(result["layers"][0]) == figures(found)
    assert not any("departs" in note for note in result["notes"])


def differences():
    page = (ROOT / "docs/timeloop.md").read_text()
    return re.findall(
        r"^\| `([\w-]+\.yaml)` .*\| (\w+) (\w+) (\w+) \| \d+ \| (\d+) \|$", page, re.M
    )


def test_the_manual_lists_every_example_of_a_difference():
    listed = {row[0] for row in differences()} | {"machine.yaml", "nodes.yaml"}
    assert listed == {path.name for path in (ROOT / "examples/timeloop").iterdir()}


@pytest.mark.parametrize(("example", "memory", "tensor", "kind", "count"), differences())
def test_the_simulator_confirms_the_manuals_differences(
    program, example, memory, tensor, kind, count
):
    folder = ROOT / "examples/timeloop"
    layer = program.checked_layer(folder / "machine.yaml", folder / example)
    assert layer["levels"][memory][tensor][kind] == int(count)


MODELLED = [
    ("00", "1level", "."),
    ("01", "os", "os"),
    ("01", "ws", "ws"),
    ("02", "os", "no-tiling"),
    ("02", "tiled", "tiling"),
    ("03", "3level", "no-bypass"),
    ("03", "bypass", "bypass"),
    ("04", "cp-ws", "cp"),
    ("04", "kp-ws", "kp"),
]


def exercise(shared, number):
    (folder,) = (shared / "data/timeloop-tutorial").glob(f"{number}-*")
    return folder, [
        *folder.glob("arch/**/*.yaml"),
        *folder.glob("prob/*"),
        *folder.glob("mapper/*"),
    ]


@pytest.mark.parametrize(("number", "mapping", "output"), MODELLED)
def test_a_tutorial_model_runs_from_source_and_processed(program, shared, number, mapping, output):
    folder, sources = exercise(shared, number)
    reference = folder / "ref-output" / output
    table = reference / "timeloop-model.ERT.yaml"
    source = program.checked_layer(*sources, *folder.glob(f"map/*{mapping}.map.yaml"), table)
    processed = program.checked_layer(reference / "parsed-processed-input.yaml", table)
    # The processed input of 04 is of an older machine, with a global buffer in each PE.
    assert (figures(source) == figures(processed)) == (number != "04")

    stats = (reference / "timeloop-model.stats.txt").read_text()
    assert processed["operations"] == int(re.search(r"Computes = (\d+)", stats)[1])
    assert processed["cycles"] == source["cycles"] == int(re.search(r"\nCycles: (\d+)", stats)[1])
    energy = float(re.search(r"Energy \(total\) +: ([\d.]+) pJ", stats)[1])
    assert processed["resources"]["MACC"]["energy"] == pytest.approx(energy, abs=0.01)


SEARCHED = [("05", "1mapping", "baked"), ("05", "freebypass", "freebypass"), ("05", "null", "null")]


@pytest.mark.parametrize(("number", "limits", "output"), [*SEARCHED, ("06", "none", ".")])
def test_a_tutorial_search_is_the_same_from_source_and_processed(
    program, shared, number, limits, output
):
    folder, sources = exercise(shared, number)
    reference = folder / "ref-output" / output
    table = reference / "timeloop-mapper.ERT.yaml"
    source = [*sources, *folder.glob(f"constraints/*{limits}*"), table]
    processed = [reference / "parsed-processed-input.yaml", table]
    texts = [program.run("convert", *files).stdout for files in (source, processed)]
    assert re.sub(r"inter_(\w+)_spatial", r"\1", texts[1]) == texts[0]

    found = program.layer(*source, verb="map")
    assert figures(found) == figures(program.layer(*processed, verb="map"))
    stats = (reference / "timeloop-mapper.stats.txt").read_text()
    assert found["cycles"] <= int(re.search(r"\nCycles: (\d+)", stats)[1])

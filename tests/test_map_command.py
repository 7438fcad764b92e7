"""What `einloom map` prints and saves."""

import csv
import json
import math
import os
import pty
import re
import signal
import subprocess

import pytest

import einloom
from conftest import PROGRAM, ROOT
from nests import run_source
from searches import TENSORS, cost, edp, endless, mapped, small, two_layers
from timeloop_designs import DESIGN

CASES = ROOT / "tests/cases/mapper"
REFERENCE = list(csv.DictReader((CASES / "reference.csv").read_text().splitlines()))


def evaluated(program, design, mapping):
    return program.layer(program.write("given.json", {**design, "mapping": mapping}))


@pytest.mark.parametrize(
    "arguments",
    [
        ["resnet18", "--arch", "tpu", "--layer", "fc"],
        ["llama-decode", "--arch", "gemmini", "--set", "seq=16"],
        ["alexnet", "--arch", "eyeriss", "--layer", "fc8"],
        [ROOT / "examples/small.onnxtxt", "--set", "batch=1", "--arch", "gemmini"],
        [ROOT / "examples/conv1d.m", "--pes", 4],
        [ROOT / "examples/timeloop/nodes.yaml", "--fresh"],
    ],
    ids=lambda arguments: os.path.basename(arguments[0]),
)
def test_the_saved_design_has_the_json_mappings_and_reproduces_their_numbers(program, arguments):
    found = program.result(*arguments, "--save", "best.yaml", "--time-limit", 3, verb="map")
    again = program.result("best.yaml")
    for layer in found["layers"] + again["layers"]:
        # Timeloop's DRAM has an estimate but no capacity, so it is saved with a plain energy.
        layer["resources"]["DRAM"].pop("estimate", None)
    assert again["layers"] == [cost(layer) for layer in found["layers"]]
    assert again["total"] == found["total"]
    for layer, design in zip(
        found["layers"], einloom.load(program.folder / "best.yaml"), strict=True
    ):
        assert evaluated(program, design.to_dict(), layer["mapping"])["levels"] == layer["levels"]


def test_the_table_shows_the_proof_and_a_nest_to_paste(program):
    layer = mapped(program, small())["layers"][0]
    table = program.run("map", "design.json").stdout
    assert table.splitlines()[1].endswith("proven")
    assert table.endswith(
        f"EDP: {edp(layer):.4e} pJ x cycles\n"
        f"Objective edp: proven the best of {layer['search']['mapspace']}\n"
    )
    nest = re.search(r"^mapping:\n(  .*\n)+", table, re.MULTILINE).group()
    assert program.checked_layer("design.json", program.write("nest.yaml", nest)) == cost(layer)


def test_a_network_shows_its_nests_only_with_details(program):
    design = program.write("design.json", two_layers())
    assert "nest:" not in program.run("map", design).stdout
    assert program.run("map", design, "--details").stdout.count("  nest:\n") == 2


def test_only_a_search_has_the_proof_in_its_csv(program):
    design = program.write("design.json", two_layers())
    text = program.run("map", design, "--csv", "--save", "best.yml").stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert [(row.pop("optimal"), row.pop("gap")) for row in rows] == [("true", "0")] * 2
    text = program.run("eval", "best.yml", "--csv").stdout
    assert rows == list(csv.DictReader(text.splitlines()))


def test_every_point_of_the_front_is_a_mapping_and_each_objective_picks_one(program, root):
    design = root / "examples/matmul.yaml"
    result = program.result(design, "--front", verb="map")
    front = result["front"]
    assert len(front) > 1 and front == result["layers"][0]["front"]
    for faster, slower in zip(front, front[1:], strict=False):
        assert faster["cycles"] < slower["cycles"] and faster["energy"] > slower["energy"]
    for point in front:
        layer = program.layer(design, program.write("point.json", {"mapping": point["mapping"]}))
        assert (layer["cycles"], layer["energy"]) == (point["cycles"], point["energy"])
    for objective, value in [
        ("edp", edp),
        *((x, lambda p, x=x: p[x]) for x in ("energy", "cycles")),
    ]:
        best = program.result(design, "--objective", objective, verb="map")
        assert best["search"] == dict(objective=objective, optimal=True, gap=0, end="finished")
        assert value(best["total"]) == min(map(value, front)) and "front" not in best
    assert program.run("map", design, "--front").stdout.count("\nchosen ") == 1


def test_the_front_of_a_network_has_totals_without_mappings(program):
    result = mapped(program, two_layers(), "--front")
    assert {key: result["total"][key] for key in ("cycles", "energy")} in result["front"]
    assert all("mapping" in point for layer in result["layers"] for point in layer["front"])
    assert "Hull of the totals" in program.run("map", "design.json", "--front").stdout


def test_the_design_may_name_the_objective(program):
    design = small(objective="energy")
    assert mapped(program, design)["search"]["objective"] == "energy"
    assert mapped(program, design, "--objective", "cycles")["search"]["objective"] == "cycles"


@pytest.mark.parametrize("options", [[], ["--front"]])
def test_threads_do_not_change_the_output(program, options):
    design = program.write("design.json", two_layers())
    outputs = {
        program.run("map", design, "--json", "--threads", n, *options).stdout for n in (1, 2, 5)
    }
    assert len(outputs) == 1


def test_every_command_takes_one_layer(program):
    (layer,) = mapped(program, two_layers(), "--layer", "second")["layers"]
    assert layer["name"] == "second"
    whole = mapped(program, two_layers(), "--save", "best.yaml")
    assert program.checked_layer("best.yaml", "--layer", "second") == cost(whole["layers"][1])
    assert "'second'" in program.run("map", "design.json", "--layer", "secnd", status=2).stderr


@pytest.mark.parametrize("name", ["first", "second"])
def test_a_saved_python_nest_lifts_back(program, name):
    (layer,) = mapped(program, two_layers(), "--layer", name, "--save", "best.py")["layers"]
    source = (program.folder / "best.py").read_text()
    assert einloom.evaluate(run_source(source)["nest"]).to_dict()["layers"] == [cost(layer)]
    mapped(program, two_layers(), "--layer", name, "--save", "best.yaml")
    assert program.run("convert", "best.yaml", "--to", "python").stdout == source


def test_saved_directives_reproduce_the_numbers(program, root):
    model = root / "examples/eyeriss-like.m"
    for name in ("best.m", "best.yaml"):
        found = program.result(model, "--pes", 6, "--by-level", "--save", name, verb="map")
    assert program.result("best.m", "--pes", 6)["total"] == found["total"]
    converted = program.run("convert", "best.yaml", "--to", "maestro").stdout
    assert converted == (program.folder / "best.m").read_text()


def test_a_saved_timeloop_mapping_reproduces_the_numbers(program):
    design = program.write("design.yaml", DESIGN.partition("mapping:")[0])
    options = "--for-timeloop", "--save", "best.timeloop.yaml"
    found = program.result(design, *options, verb="map")
    assert program.result(design, "best.timeloop.yaml")["total"] == found["total"]


@pytest.mark.parametrize(
    ("name", "fix"), [("best.m", "--by-level"), ("best.timeloop.yaml", "--for-timeloop")]
)
def test_a_format_that_cannot_express_the_mapping_leaves_its_file_whole(program, name, fix):
    nest = [
        {"keep": TENSORS, "in": "DRAM"},
        {"for": "n", "tile": 3},
        {"keep": "B", "in": "GLB"},
        {"for": "m", "tile": 5},
        {"for": "n", "tile": 2},
        {"for": "m", "tile": 2},
        {"keep": "A", "in": "GLB"},
        "...",
    ]
    design = program.write("design.json", small({"bypass": "Z"}, mapping={"nest": nest}))
    done = program.run("map", design, "--save", program.write(name, "old"), status=2)
    assert "proven" in done.stdout
    assert "cannot express" in done.stderr and f"search with {fix}" in done.stderr
    assert (program.folder / name).read_text() == "old"
    assert sorted(os.listdir(program.folder)) == [name, design]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--save", "best.txt"], "end its name with one of"),
        (["--save", "absent/best.yaml"], "cannot write absent/best.yaml: No such file"),
        (["--save", "folder.yaml"], "Is a directory"),
        (["--save", "best.py"], "choose one with --layer"),
        (["--objective", "speed"], "unknown objective"),
        (["--threads", "0"], "--threads"),
        (["--time-limit", "0"], "more than 0 seconds"),
        (["--front", "--csv"], "excludes"),
    ],
)
def test_bad_options_are_refused_without_a_result(program, options, message):
    (program.folder / "folder.yaml").mkdir()
    done = program.run("map", program.write("design.json", two_layers()), *options, status=2)
    assert message in done.stderr and done.stdout == ""


def test_a_workload_alone_is_told_how_to_get_an_architecture(program):
    assert re.search("give --arch .* eyeriss", program.run("map", "resnet18", status=2).stderr)


def test_constraints_are_honoured(program):
    design = small({"bypass": "B", "keep": "A", "tiles": {"k": 2}}, {"counts": {"m": 3}})
    result = mapped(program, design)
    (layer,) = result["layers"]
    assert "A" in layer["levels"]["GLB"] and "B" not in layer["levels"]["GLB"]
    assert layer["resources"]["PEs"]["instances"] == 3
    # `eval` notes each departure from a constraint.
    given = program.write("given.json", {**design, "mapping": layer["mapping"]})
    assert program.result(given)["notes"] == result["notes"] == []
    assert edp(layer) > edp(mapped(program, small())["total"])


def test_a_partial_nest_is_completed_unless_the_search_is_fresh(program):
    start = [{"keep": ["A", "B", "Z"], "in": "DRAM"}, {"for": "k", "tile": {"min": 2, "max": 3}}]
    design = small(mapping={"nest": [*start, "..."]})
    nest = mapped(program, design)["layers"][0]["mapping"]["nest"]
    assert nest[0] == start[0] and nest[1]["for"] == "k" and nest[1]["tile"] in (2, 3)
    assert mapped(program, design, "--fresh") == mapped(program, small())


def test_no_mapping_names_the_constraint_and_saves_nothing(program):
    design = program.write("design.json", small({"capacity": 2, "keep": TENSORS}))
    done = program.run("map", design, "--json", "--save", program.write("a.yaml", "old"), status=1)
    result = json.loads(done.stdout)
    assert re.search("no mapping exists.*'capacity' of 'GLB'", result["layers"][0]["error"])
    assert result["search"] == dict(objective="edp", optimal=False, gap=None, end="finished")
    assert "time" not in done.stderr and "a.yaml is not saved" in done.stderr
    assert (program.folder / "a.yaml").read_text() == "old"
    assert "Objective" not in program.run("map", design, status=1).stdout


def test_a_layer_without_a_mapping_leaves_the_others(program):
    design = two_layers()
    design["architecture"]["levels"][2]["counts"] = {"r": 4}
    result = mapped(program, design, status=1)
    assert result["layers"][0]["search"]["optimal"] and not result["search"]["optimal"]
    assert "'counts' of 'PEs'" in result["layers"][1]["error"]
    assert "over the layers with a mapping" in program.run("map", "design.json", status=1).stdout


def check_best_so_far(program, result, end):
    (layer,) = result["layers"]
    assert result["search"]["end"] == end and not result["search"]["optimal"]
    assert not layer["search"]["optimal"]
    assert layer["search"]["gap"] is None or 0 < layer["search"]["gap"] < math.inf
    assert evaluated(program, endless(), layer["mapping"]) == cost(layer)


def test_the_time_limit_gives_the_best_so_far_and_no_bar_off_a_terminal(program):
    design = program.write("design.json", endless())
    done = program.run("map", design, "--json", "--time-limit", 0.5)
    check_best_so_far(program, json.loads(done.stdout), "time_limit")
    assert re.fullmatch("note: .*--time-limit.*\n", done.stderr)
    table = program.run("map", ROOT / "examples/matmul.yaml", "--time-limit", 1e-9).stdout
    assert "gap" in table.splitlines()[1] and "proven" not in table


def test_running_out_of_time_does_not_claim_that_no_mapping_exists(program):
    design = small({"loops": {"k": 11}})
    assert "no mapping exists" in mapped(program, design, status=1)["layers"][0]["error"]
    result = mapped(program, design, "--time-limit", 1e-9, status=1)
    assert "ran out of time" in result["layers"][0]["error"]
    assert result["search"]["end"] == "time_limit"


def test_a_terminal_gets_a_bar_and_ctrl_c_gives_the_best_so_far(program):
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [PROGRAM, "map", program.write("design.json", endless()), "--json", "--save", "best.yaml"],
        cwd=program.folder,
        stdout=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        result = json.load(process.stdout)
        assert process.wait() == 0
    os.write(terminal, b"end")
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    erase = r"\r\x1b\[K"
    bar = rf"{erase}\[#* *\] +\d+% [^\r\n]*"
    assert re.fullmatch(rf"({bar})+{erase}note: [^\r]*interrupted.*\nend", shown.decode())
    check_best_so_far(program, result, "interrupted")
    assert program.result("best.yaml")["total"] == result["total"]


@pytest.mark.parametrize(
    "row", [x for x in REFERENCE if x["case"] != "chain2"], ids=lambda row: row["case"]
)
def test_the_edp_is_at_most_the_best_known(program, row):
    layer = program.layer(CASES / f"{row['case']}.yaml", verb="map")
    assert edp(layer) <= float(row["best_energy"]) * int(row["best_cycles"])
    assert layer["search"]["optimal"]


def test_a_deep_hierarchy_narrows_the_mapspace_and_says_so(program):
    def best(depth):
        levels = [
            {"memory": f"M{i}", "capacity": 4 ** (9 - i), "energy": 2 ** (9 - i)}
            for i in range(depth)
        ]
        design = {**small(), "architecture": {"levels": [*levels, {"compute": "MAC"}]}}
        return mapped(program, design, "--objective", "energy")["layers"][0]

    shallow, deep = best(4), best(9)
    assert "only what it must" in deep["search"]["mapspace"]
    assert "only what it must" not in shallow["search"]["mapspace"]
    assert deep["energy"] < shallow["energy"]

"""A sweep's rows, against `map` and `eval` of designs that the tests write themselves."""

import copy
import csv
import io
import itertools
import json
import pickle
import random

import pytest

import einloom
from browsers import offline_browser, opened

MACHINE = {
    "levels": [
        {"memory": "DRAM", "energy": 200, "bandwidth": 4},
        {"memory": "GLB", "capacity": 4096},
        {"fanout": "PEs", "size": 8},
        {"memory": "RF", "capacity": 64, "energy": 1},
        {"compute": "MAC", "energy": 1},
    ]
}
CONV = {"einsum": "O[n,k,p] += I[n,c,p+r] * W[k,c,r]"}
CONV["sizes"] = {"n": "batch", "k": 32, "c": 24, "p": 190, "r": 3}
MATMUL = {"einsum": "O[n,k,p] += I[n,c,p] * W[k,c]"}
MATMUL["sizes"] = {"n": "batch", "k": 64, "c": 48, "p": 50}
LAYERS = [{"name": "a", **CONV}, {"name": "b", **MATMUL}, {"name": "c", **CONV}]
DESIGN = {"workload": {"parameters": {"batch": 1}, "layers": LAYERS}, "architecture": MACHINE}
NEST = [
    {"keep": ["I", "W", "O"], "in": "DRAM"},
    {"for": "k", "tile": 8},
    {"for": "p", "tile": 20},
    {"keep": ["I", "W", "O"], "in": "GLB"},
    {"parallel": "k", "tile": 1, "across": "PEs"},
    {"for": "c", "tile": 4},
    {"for": "p", "tile": 2},
    {"keep": ["I", "W", "O"], "in": "RF"},
]


def changed(design, parameters):
    design = copy.deepcopy(design)
    for name, value in parameters.items():
        where, _, key = name.rpartition(".")
        if name == "batch":
            design["workload"]["parameters"]["batch"] = value
        elif name == "bits":
            design["workload"]["bits"] = value
        elif where == "bits":
            design["workload"]["bits"] = {key: value}
        elif where == "sizes":
            for layer in design["workload"]["layers"]:
                layer["sizes"] = {**layer["sizes"], key: value}
        else:
            for level in design["architecture"]["levels"]:
                if where == next(iter(level.values())):
                    level[key] = value.split("+") if isinstance(value, str) else value
    return design


def assert_same(point, result):
    errors = [layer.error for layer in result.layers if layer.error]
    assert point.feasible == (not errors), (point, errors)
    if point.feasible:
        assert (point.cycles, point.energy) == (result.cycles, result.energy), point
        moved = (x for layer in result.layers for x in layer.levels["DRAM"].values())
        assert point.offchip_bytes == pytest.approx(sum(x.energy for x in moved) / 200)


@pytest.mark.parametrize("objective", ["edp", "energy", "cycles"])
def test_each_row_is_what_map_gives(objective):
    vary = {"GLB.capacity": [512, 4096], "PEs.size": [4, 7], "DRAM.bandwidth": [0.5, None]}
    swept = einloom.sweep(DESIGN, vary={**vary, "MAC.area": [0.1, 0.2]}, objective=objective)
    assert len({tuple(point.parameters.values()) for point in swept.points}) == 16
    for point in swept.points:
        assert point.optimal
        assert_same(point, einloom.map(changed(DESIGN, point.parameters), objective=objective))


@pytest.mark.parametrize("gap", [0, 0.1])
@pytest.mark.unsanitized
def test_searches_that_share_their_timings_give_what_map_gives(gap):
    design = changed(DESIGN, {"GLB.stages": "1+2", "DRAM.latency": 20, "RF.bypass": "I+W"})
    design["workload"]["layers"] = LAYERS[1:2]
    vary = {"GLB.capacity": [512, 1024, 2048], "DRAM.bandwidth": [0.5, 2], "DRAM.latency": [9, 99]}
    for point in einloom.sweep(design, vary=vary, gap=gap, threads=1).points:
        assert_same(point, einloom.map(changed(design, point.parameters), gap=gap))


def test_a_gap_ends_each_search_within_it(program):
    options = "resnet18", "--arch", "eyeriss", "--layer", "conv5_1b"
    best = program.result(*options, verb="map")["total"]
    rough = program.result(*options, "--gap", "20%", verb="map")
    (point,) = program.result(*options, "--gap", 0.2, "--vary", "clock=1", verb="sweep")["points"]
    assert 0 < point["gap"] == rough["search"]["gap"] <= 0.2
    assert point["edp"] / (best["energy"] * best["cycles"]) <= 1 + point["gap"]
    assert "such as 5%" in program.run("map", *options, "--gap", 5, status=2).stderr


KEYS = {
    "GLB.capacity": [256, 2048, None],
    "GLB.bandwidth": [None, 1.5, 8],
    "GLB.read_energy": [1, 2.5],
    "GLB.bits": [None, 4, 16],
    "GLB.stages": [None, 2, 1],
    "DRAM.bandwidth": [0.25, None],
    "DRAM.latency": [0, 100],
    "RF.capacity": [16, 64],
    "RF.energy": [None, 0, 3],
    "RF.write_bandwidth": [None, 0.5],
    "PEs.size": [4, 8, 9],
    "PEs.energy": [0, 2],
    "PEs.multicast": [True, False],
    "PEs.read_bandwidth": [1, None],
    "MAC.lanes": [1, 3],
    "MAC.energy": [1, 0.3],
    "batch": [1, 2],
    "sizes.k": [8, 30],
    "bits.weight": [4, 8],
}


@pytest.mark.parametrize("seed", range(25))
def test_a_fixed_mapping_costs_what_eval_gives(seed):
    vary = dict(random.Random(seed).sample(sorted(KEYS.items()), 4))
    design = {**DESIGN, "mapping": {"nest": NEST}}
    if seed % 2:
        design = changed(design, {"GLB.stages": 2, "RF.stages": 2, "GLB.bandwidth": 3})
    swept = einloom.sweep(design, vary=vary, fixed=True)
    seen = [tuple(point.parameters.values()) for point in swept.points]
    assert sorted(seen, key=repr) == sorted(itertools.product(*vary.values()), key=repr)
    for point in swept.points:
        assert_same(point, einloom.evaluate(changed(design, point.parameters), strict=False))


def test_constraints_can_vary():
    swept = einloom.sweep(DESIGN, vary={"GLB.bypass": [None, "W", ["I", "O"]], "PEs.dims": ["k"]})
    assert len({point.energy for point in swept.points}) == 3
    for point in swept.points:
        assert_same(point, einloom.map(changed(DESIGN, point.parameters)))


def test_a_dataflow_costs_what_eval_gives():
    vary = {
        "l1_size_cstr": [64, None],
        "noc_bw_cstr": [4, 64],
        "pes": [2, 100, 256],
        "l2_energy": [10, 20],
        "dataflow": ["row-stationary", "weight-stationary"],
    }
    swept = einloom.sweep("resnet18", vary=vary)
    assert {point.feasible for point in swept.points} == {True, False}
    for point in swept.points:
        keys = {name: value for name, value in point.parameters.items() if value is not None}
        options = {name: keys.pop(name) for name in ("pes", "dataflow")}
        result = einloom.evaluate("resnet18", hardware=keys, strict=False, **options)
        if errors := [layer for layer in result.layers if layer.error]:
            assert point.error.startswith(f"layer '{errors[0].name}': ")
        else:
            assert (point.cycles, point.energy) == (result.cycles, result.energy)


def test_maestros_files_get_its_area_and_power(program, root):
    mapping = root / "examples/eyeriss-like.m"
    flags = "--num_pes=12", "--noc_bw_cstr=8", "--print_res_csv_file=true"
    program.write("a/b/it.m", mapping.read_text())
    program.run("maestro", "--Mapping_file=a/b/it.m", *flags)
    with open(program.folder / "it.csv") as file:
        (theirs,) = csv.DictReader(file, skipinitialspace=True)
    swept = program.result(mapping, "--vary", "pes=12", "--vary", "noc_bw_cstr=8", verb="sweep")
    (point,) = swept["points"]
    assert point["area"] * 1e6 == pytest.approx(float(theirs["Area"]), rel=1e-5)
    assert point["power"] == pytest.approx(float(theirs["Power"]), rel=1e-5)
    assert point["optimal"] is None
    (mapped,) = einloom.sweep(mapping, vary={"pes": [12]}, fresh=True).points
    assert mapped.energy == einloom.map(mapping, pes=12).energy


def test_area_and_power_follow_the_users_figures():
    figures = {"GLB.area": 0.5, "GLB.area_per_byte": 1e-3, "RF.area": 0.01, "PEs.area": 0.02}
    design = changed(DESIGN, {**figures, "MAC.area": 0.1, "MAC.lanes": 2})
    design["architecture"] |= {"clock": 0.5, "leakage": 3}
    for point in einloom.sweep(design, vary={"GLB.capacity": [1000, 2000]}).points:
        capacity = point.parameters["GLB.capacity"]
        assert point.area == pytest.approx(0.5 + capacity * 1e-3 + 8 * (0.01 + 0.02 + 2 * 0.1))
        assert point.power == pytest.approx(point.energy / point.cycles * 0.5 + 3 * point.area)
        assert point.onchip_bytes == capacity + 8 * 64
    assert einloom.sweep(einloom.load(design, for_search=True)).points[0].area == pytest.approx(
        6.436
    )


def test_a_memory_without_a_capacity_is_as_large_as_it_needs_to_be():
    design = {**changed(DESIGN, {"GLB.capacity": None}), "mapping": {"nest": NEST}}
    needed = max(layer.resources["GLB"]["bytes"] for layer in einloom.evaluate(design).layers)
    free, sized = einloom.sweep(design, vary={"GLB.capacity": [None, needed]}, fixed=True).points
    assert free.area == sized.area
    assert free.energy < sized.energy


def test_limits_make_rows_with_reasons_and_the_front_is_undominated():
    vary = {"GLB.capacity": "1KiB..16KiB:x2", "PEs.size": [2, 8, 32], "RF.capacity": [8, 64]}
    everything = einloom.sweep(DESIGN, vary=vary).points
    area = sorted(point.area for point in everything)[22]
    power = sorted(point.power for point in everything)[18]
    swept = einloom.sweep(DESIGN, vary=vary, max_area=area, max_power=power)
    for free, point in zip(everything, swept.points, strict=True):
        reason = "the area" if free.area > area else "the power" if free.power > power else ""
        assert (point.error or "").split(",")[0] == reason
        assert (point.cycles is None) == (reason == "the area")
    triples = {x.point: (x.energy, x.cycles, x.area) for x in swept.points if x.feasible}

    def beaten(own):
        return any(x != own and all(map(lambda a, b: a <= b, x, own)) for x in triples.values())

    assert [x.point for x in swept.front] == [x for x in triples if not beaten(triples[x])]
    assert 1 < len(swept.front) < len(triples) < len(everything)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("MAC.lanes=1..3,8", [1, 2, 3, 8]),
        ("MAC.lanes=2..11:4", [2, 6, 10]),
        ("MAC.energy=0.1..0.4:0.1", [0.1, 0.2, 0.3, 0.4]),
        ("GLB.capacity=1KiB..4KiB:x2", [1024, 2048, 4096]),
        ("GLB.capacity=1KiB..2KiB:512B, 1e3, none", [1024, 1536, 2048, 1000, None]),
    ],
)
def test_lists_and_ranges(program, text, values):
    program.write("d.yaml", {**DESIGN, "mapping": {"nest": NEST}})
    swept = program.result("d.yaml", "--fixed", "--vary", text, verb="sweep")
    assert [point["parameters"][text.split("=")[0]] for point in swept["points"]] == values


def test_parameters_in_step_and_architectures_in_folders(program):
    program.write("w.yaml", {"workload": DESIGN["workload"]})
    program.write("m/a.yaml", {"architecture": MACHINE})
    text = "arch=m/a.yaml,gemmini/DRAM.bandwidth=1,2"
    first, second = program.result("w.yaml", "--vary", text, verb="sweep")["points"]
    assert second["parameters"] == {"arch": "gemmini", "DRAM.bandwidth": 2}
    assert first["energy"] == einloom.map(changed(DESIGN, {"DRAM.bandwidth": 1})).energy
    program.write("1.yaml", program.run("sweep", "w.yaml", "--vary", text, "--design", 1).stdout)
    assert program.result("1.yaml", verb="map")["total"]["cycles"] == second["cycles"]


@pytest.mark.unsanitized
def test_timeloops_files_and_models(program, root):
    files = root / "examples/timeloop/machine.yaml", root / "examples/timeloop/halo.yaml"
    (point,) = program.result(*files, "--fixed", "--vary", "clock=2", verb="sweep")["points"]
    assert point["energy"] == program.result(*files)["total"]["energy"]
    model = root / "examples/small.onnxtxt"
    for point in einloom.sweep(model, arch="gemmini", vary={"batch": [1, 3]}).points:
        assert point.energy == einloom.map(model, arch="gemmini", settings=point.parameters).energy


def test_a_cascade_with_a_second_unit(program, root):
    text = (root / "examples/fused.yaml").read_text()
    vary = {"vector.rate": [1, 16], "vector.area": [0, 2], "GLB.capacity": [100, "12KiB"]}
    points = einloom.sweep(root / "examples/fused.yaml", vary=vary, fixed=True).points
    assert sum(point.feasible for point in points) == 4
    assert max(x.area for x in points) - min(x.area for x in points if x.feasible) == pytest.approx(
        2
    )
    for point in (point for point in points if point.feasible):
        program.write(
            "d.yaml", text.replace("rate: 16", f"rate: {point.parameters['vector.rate']}")
        )
        total = program.result("d.yaml")["total"]
        assert (point.cycles, point.energy) == (total["cycles"], total["energy"])
        assert point.offchip_bytes == 2 * 64 * 32 + 2 * 32 * 128


def test_the_forms_agree(program):
    program.write("d.yaml", DESIGN)
    arguments = "d.yaml", "--vary", "GLB.capacity=1KiB,2KiB,1MiB", "--max-area", 5
    data = program.result(*arguments, verb="sweep")
    rows = list(csv.DictReader(io.StringIO(program.run("sweep", *arguments, "--csv").stdout)))
    for row, point in zip(rows, data["points"], strict=True):
        flat = {**point.pop("parameters"), **point}
        assert row == {k: "" if x is None else json.dumps(x).strip('"') for k, x in flat.items()}
    lines = program.run("sweep", *arguments).stdout.splitlines()
    assert lines[1].split()[:3] == ["0", "1KiB", f"{data['points'][0]['cycles']:,}"]
    assert lines[3].endswith(data["points"][2]["error"])
    assert "points" not in program.result(*arguments, "--front", verb="sweep")

    swept = einloom.sweep(program.folder / "d.yaml", vary={"GLB.capacity": [1024, 2048]})
    assert [x["energy"] for x in swept.to_records()] == [x["energy"] for x in data["points"][:2]]
    assert pickle.loads(pickle.dumps(swept)) == swept
    assert einloom.map(swept.design(swept.points[1])).energy == swept.points[1].energy


def test_the_traffic_curve_falls_to_the_tensors_sizes():
    workload = {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": {"m": 96, "n": 96, "k": 96}}
    design = {
        "workload": workload,
        "architecture": changed(DESIGN, {"RF.capacity": 0, "PEs.size": 1})["architecture"],
    }
    swept = einloom.sweep(design, vary={"GLB.capacity": "64B..16KiB:x4", "bits": [8, 16]})
    for bits in (8, 16):
        curve = [x for x in swept.traffic if x["workload"] == f"bits={bits}"]
        least = {x["buffer_bytes"]: x["offchip_bytes"] for x in curve}
        assert list(least.values()) == sorted(least.values(), reverse=True)
        assert curve[-2]["offchip_bytes"] > curve[-1]["offchip_bytes"] == 3 * 96**2 * bits / 8
        # Hong and Kung's bound, with Smith and van de Geijn's constant.
        for size, moved in least.items():
            words = size * 8 / bits
            assert moved * 8 / bits >= 2 * 96**3 / words**0.5 - 2 * words
        for point in swept.points:
            if point.parameters["bits"] == bits:
                assert point.offchip_bytes >= least[point.parameters["GLB.capacity"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "say what to vary"),
        (["--vary", "GLB.capacity"], "NAME=VALUES"),
        (["--vary", "GLB.capacity=1,,2"], "is empty"),
        (["--vary", "GBL.capacity=1"], "'GLB'"),
        (["--vary", "GLB.capacty=1"], "'capacity'"),
        (["--vary", "GLB.size=1"], "is a memory"),
        (["--vary", "GLB.capacity=1,2kb"], "unknown unit"),
        (["--vary", "GLB.capacity=1KiB..1MiB"], "needs a step"),
        (["--vary", "PEs.size=8..1"], "is empty"),
        (["--vary", "PEs.size=1..8:0"], "larger step"),
        (["--vary", "PEs.size=1..8:0.5"], "whole number"),
        (["--vary", "PEs.size=1..8:x1"], "factor above 1"),
        (["--vary", "PEs.size=1..1e6", "--vary", "batch=1..1e6"], "over the limit"),
        (["--vary", "PEs.size=1", "--vary", "PEs.size=2"], "twice"),
        (["--vary", "PEs.size=1,2/batch=1"], "in step"),
        (["--vary", "batch=1", "--set", "batch=2"], "both given and varied"),
        (["--vary", "k=1"], "sizes.k"),
        (["--vary", "sizes.z=1"], "unknown dimension"),
        (["--vary", "noc_bw_cstr=1"], "MAESTRO's hardware"),
        (["--vary", "pes=1"], "MAESTRO's machine"),
        (["--vary", "arch=gemmini,tpu", "--vary", "scratchpad.capacity=1"], "unknown level"),
        (["--vary", "batch=1", "--fixed"], "has no mapping"),
        (["--vary", "batch=1", "--design", "1"], "no point 1"),
    ],
)
def test_bad_arguments(program, arguments, message):
    done = program.run("sweep", program.write("d.yaml", DESIGN), *arguments, status=2)
    assert message in done.stderr
    assert not done.stdout


def test_without_a_feasible_point_the_status_is_1(program):
    program.write("d.yaml", changed(DESIGN, {"RF.keep": "I+W+O"}))
    done = program.run("sweep", "d.yaml", "--vary", "RF.capacity=1,2", status=1)
    assert done.stdout.count("no mapping exists") == 2
    assert "'RF' has its own energy" in done.stderr


@pytest.mark.unsanitized
def test_the_report_draws_the_rows_and_keeps_names_text(program):
    name = "<img src=x onerror=alert(1)>"
    program.write("d.yaml", json.dumps(DESIGN).replace("GLB", name))
    vary = {f"{name}.capacity": [1024, 4096, 1 << 20], "PEs.size": [2, 8]}
    swept = einloom.sweep(program.folder / "d.yaml", vary=vary, max_area=5)
    front = swept.figures()["front"].data[-1]
    assert list(front.x) == [point.cycles for point in swept.front]
    assert list(front.marker.color) == [point.area for point in swept.front]
    assert list(swept.figures()["traffic"].data[-1].y) == [
        x["offchip_bytes"] for x in swept.traffic
    ]
    swept.report(program.folder / "a.html")
    program.run("sweep", "d.yaml", "--vary", "PEs.size=2,8", "--report", "b.html")
    with offline_browser() as browser, opened(browser, program.folder / "a.html") as page:
        traces = page.locator(".figure").first.locator(".scatterlayer .trace")
        assert traces.last.locator(".point").count() == len(swept.front)
        assert page.locator(".point").count() > len(swept.points)
        assert page.locator(".xtitle", has_text=f"{name}.capacity").count() == 1
        assert page.locator("td", has_text="over the limit").count() == 2
        assert page.locator("img").count() == 0
    assert "The Pareto front" in (program.folder / "b.html").read_text()


def test_a_varied_key_without_effect_gets_a_note(program):
    def notes(design, *options):
        return program.run("sweep", program.write("d.yaml", design), *options).stderr

    latency = ["--vary", "DRAM.latency=0,9", "--gap", "50%"]
    assert "latency of 'DRAM' changes nothing" in notes(DESIGN, *latency)
    assert "changes nothing" not in notes(DESIGN, *latency, "--vary", "GLB.stages=2")
    fixed = {**DESIGN, "mapping": {"nest": NEST}}
    assert "departs from 'dims'" in notes(fixed, "--fixed", "--vary", "PEs.dims=k,p")

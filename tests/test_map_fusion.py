"""`map` decides what to fuse in a cascade."""

import copy

import pytest

import einloom
from searches import edp, mapped

CHAIN = {
    "workload": {
        "einsum": ["T[m,n] += A[m,k] * B[k,n]", "Z[m,j] += T[m,n] * C[n,j]"],
        "sizes": {"m": 256, "k": 16, "n": 64, "j": 16},
    },
    "architecture": {
        "levels": [
            {"memory": "DRAM", "energy": 100, "bandwidth": 1},
            {"memory": "GLB", "capacity": "3 KiB", "energy": 2},
            {"fanout": "PEs", "size": 16},
            {"compute": "MAC", "energy": 1},
        ]
    },
}


def chain_with(level, **keys):
    design = copy.deepcopy(CHAIN)
    design["architecture"]["levels"][level].update(keys)
    return design


def test_each_tensor_moves_once_and_the_intermediate_never(program):
    (layer,) = mapped(program, CHAIN)["layers"]
    moved = {name: each["reads"] + each["writes"] for name, each in layer["levels"]["DRAM"].items()}
    assert moved == {"A": 4096, "B": 1024, "C": 1024, "Z": 4096}
    assert layer["search"]["optimal"]
    assert "shared loops" in layer["search"]["mapspace"]


def test_the_mapping_gives_the_same_figures_to_eval_and_simulate(program):
    (layer,) = mapped(program, CHAIN)["layers"]
    again = program.checked_layer(
        program.write("mapped.json", CHAIN | {"mapping": layer["mapping"]})
    )
    assert again == {key: layer[key] for key in again}


def test_no_fusion_is_the_layers_one_by_one(program):
    sizes = CHAIN["workload"]["sizes"]
    layers = [
        {"name": einsum[0], "einsum": einsum, "sizes": {name: sizes[name] for name in names}}
        for einsum, names in zip(CHAIN["workload"]["einsum"], ("mkn", "mnj"), strict=True)
    ]
    apart = mapped(program, CHAIN, "--no-fusion")
    assert apart["total"] == mapped(program, CHAIN | {"workload": {"layers": layers}})["total"]
    assert "unfused" not in apart["search"]
    fused = mapped(program, CHAIN)
    assert fused["search"]["unfused"] == {key: apart["total"][key] for key in ("cycles", "energy")}
    gain = edp(apart["total"]) / edp(fused["total"])
    assert gain > 2
    assert f"{gain:.2f}x the EDP" in program.run("map", "design.json").stdout


def test_python_has_the_option_and_the_saving(program):
    path = program.folder / program.write("design.json", CHAIN)
    fused, apart = einloom.map(path), einloom.map(path, fusion=False)
    assert (fused.unfused.cycles, fused.unfused.energy) == (apart.cycles, apart.energy)
    assert apart.unfused is None
    assert fused.design.evaluate().energy == fused.energy < apart.energy


def test_a_memory_that_bypasses_the_intermediate_prevents_or_forces_fusion(program):
    prevented = mapped(program, chain_with(1, bypass="T"))
    assert prevented["search"]["unfused"]["energy"] == prevented["total"]["energy"]
    assert "No fusion in the mapspace saves anything" in program.run("map", "design.json").stdout
    assert mapped(program, chain_with(0, bypass="T"))["total"] == mapped(program, CHAIN)["total"]
    (refused,) = mapped(program, chain_with(0, bypass="T"), "--no-fusion", status=1)["layers"]
    assert "no mapping exists" in refused["error"]


def test_an_intermediate_that_must_reach_the_outermost_memory_is_written_through(program):
    (layer,) = mapped(program, chain_with(0, keep="output"))["layers"]
    outer = layer["levels"]["DRAM"]["T"]
    assert (outer["writes"], outer["reads"]) == (256 * 64, 0)


def test_einsums_fuse_in_whichever_shared_memory_is_best(program):
    design = copy.deepcopy(CHAIN)
    design["architecture"]["levels"].insert(1, {"memory": "L3", "capacity": "1 MiB", "energy": 60})
    (layer,) = mapped(program, design)["layers"]
    assert "T" in layer["levels"]["GLB"]
    assert "T" not in layer["levels"].get("L3", {})


@pytest.mark.parametrize("options", [(), ("--no-fusion",)])
def test_the_front_runs_from_the_fewest_cycles_to_the_least_energy(program, options):
    design = chain_with(1, bandwidth=8, capacity="1 KiB")
    design["architecture"]["levels"][0]["bandwidth"] = 32
    front = mapped(program, design, "--front", *options)["front"]
    assert len(front) > 1
    for point, objective in ((front[0], "cycles"), (front[-1], "energy")):
        best = mapped(program, design, "--objective", objective, *options)["total"]
        assert point[objective] == best[objective]
    for point in front:
        again = program.layer(program.write("point.json", design | {"mapping": point["mapping"]}))
        assert (again["cycles"], again["energy"]) == (point["cycles"], point["energy"])


def test_a_search_that_is_cut_short_has_a_mapping_and_a_true_gap(program):
    short = mapped(program, CHAIN, "--time-limit", "1e-9")
    assert (short["search"]["end"], short["search"]["optimal"]) == ("time_limit", False)
    best = edp(mapped(program, CHAIN)["total"])
    assert best < edp(short["total"]) <= best * (1 + short["search"]["gap"])


def test_a_network_may_mix_cascades_and_single_einsums(program):
    single = {"name": "one", "einsum": "Z[m] += A[m,k] * B[k]", "sizes": {"m": 64, "k": 64}}
    layers = [CHAIN["workload"] | {"name": "first"}, single, CHAIN["workload"] | {"name": "last"}]
    result = mapped(program, CHAIN | {"workload": {"layers": layers}}, "--objective", "energy")
    alone = [
        mapped(program, CHAIN | {"workload": {"layers": [layer]}}, "--objective", "energy")
        for layer in layers
    ]
    assert result["search"]["optimal"]
    assert [layer["energy"] for layer in result["layers"]] == [r["total"]["energy"] for r in alone]


def test_a_long_chain_stays_on_chip_in_a_mapping_that_can_be_read_back(program):
    einsums = [f"T{i + 1}[m,n] = relu(T{i}[m,n])" for i in range(100)]
    design = CHAIN | {"workload": {"einsum": einsums, "sizes": {"m": 64, "n": 64}}}
    (layer,) = mapped(program, design, "--save", "saved.yaml")["layers"]
    assert set(layer["levels"]["DRAM"]) == {"T0", "T100"}
    assert program.layer("saved.yaml")["energy"] == layer["energy"]


def test_a_given_nest_is_refused_with_the_way_out(program, root):
    (layer,) = program.result(root / "examples/fused.yaml", verb="map", status=1)["layers"]
    assert "--fresh" in layer["error"]
    found = program.result(root / "examples/fused.yaml", "--fresh", verb="map")
    assert edp(found["total"]) <= edp(program.result(root / "examples/fused.yaml")["total"])


def test_level_by_level_only_whole_tensors_stay_on_chip(program):
    result = mapped(
        program, chain_with(1, capacity="64 KiB", keep=["input", "output"]), "--by-level"
    )
    (layer,) = result["layers"]
    assert layer["search"]["mapspace"].startswith("fusions of whole tensors, over level-by-level")
    assert layer["levels"]["GLB"]["T"]["tile"] == 256 * 64
    assert "T" not in layer["levels"]["DRAM"]


@pytest.mark.unsanitized
def test_the_chain_and_the_block_of_accelforge_cost_no_more_than_it_finds(program, root):
    chain = program.result(root / "tests/cases/fusion/chain2.yaml", verb="map")
    assert edp(chain["total"]) <= 1077411840 * 131072
    block = program.result(root / "tests/cases/fusion/gpt3_tpu_v4i.yaml", verb="map")
    assert edp(block["total"]) <= 1.136142e18


def test_ragged_shared_tiles_are_tried_near_the_best(program):
    """Tiles of 26 rows fetch the weights five times; those of 16, a divisor, eight."""
    design = chain_with(1, capacity=1000, energy=1)
    design["workload"]["sizes"].update(m=128, n=256)
    design["architecture"]["levels"][2:] = [{"compute": "MAC", "energy": 0.1, "rate": 64}]
    layer = program.layer(program.write("design.json", design), verb="map")
    assert layer["cycles"] == 2 * (128 * 16 + 5 * 256 * 16)

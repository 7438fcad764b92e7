"""Counts against figures that come from neither the model nor the simulator."""

import json

import pytest

from nodes import keep, loop, spread


def design(einsum, sizes, levels, nest, **workload):
    return {
        "workload": {"einsum": einsum, "sizes": sizes, **workload},
        "architecture": {"levels": [*levels, {"compute": "MAC", "energy": 1}]},
        "mapping": {"nest": nest},
    }


def sliding(fanout=(), register=(), nest=None, sizes=None, **workload):
    """Four PEs with one output each, stepping through a filter of three."""
    levels = [
        {"memory": "GLB"},
        {"fanout": "PEs", "size": 4, **dict(fanout)},
        {"memory": "RF", **dict(register)},
    ]
    nest = nest or [keep("GLB"), spread("p"), loop("r"), keep("RF")]
    return design("O[p] += I[p+r] * W[r]", sizes or {"p": 4, "r": 3}, levels, nest, **workload)


@pytest.fixture
def cost(program):
    return lambda design: program.checked_layer(program.write("design.json", design))


@pytest.mark.parametrize("verb", ["eval", "simulate"])
@pytest.mark.unsanitized
def test_enumerated_cases(program, root, verb):
    lines = (root / "tests/cases/counts.jsonl").read_text().splitlines()
    assert len(lines) == 300
    for case in map(json.loads, lines):
        layer = program.layer(program.write("case.json", case["design"]), verb=verb)
        for tensors in layer["levels"].values():
            for counts in tensors.values():
                del counts["reuse"], counts["energy"]
        assert {key: layer[key] for key in case["expected"]} == case["expected"], case["design"]


@pytest.mark.parametrize("multicast", [True, False])
def test_forwarding_reads_each_input_once(cost, multicast):
    levels = cost(sliding({"forward": True, "multicast": multicast}))["levels"]
    assert levels["GLB"]["I"]["reads"] == 6
    assert levels["RF"]["I"]["writes"] == 12
    assert levels["RF"]["I"]["reads"] == 12 + 6
    assert cost(sliding({"multicast": multicast}))["levels"]["GLB"]["I"]["reads"] == 12


def test_the_busiest_instance_need_not_be_the_first(cost):
    levels = [
        {"memory": "GLB"},
        {"fanout": "PEs", "size": 2},
        {"memory": "RF", "write_bandwidth": 1},
    ]
    nest = [keep("GLB"), loop("k"), loop("p", 2), spread("p"), keep("RF", "I")]
    layer = cost(design("O[k,p] += I[p+r] * W[k,r]", {"k": 3, "p": 3, "r": 6}, levels, nest))
    assert layer["levels"]["RF"]["I"]["writes"] == 16 + 18
    assert layer["resources"]["RF"]["cycles"] == 18


def test_each_end_pays_at_its_own_width(cost):
    layer = cost(sliding(register={"bits": {"output": 32}, "energy": 1}, bits={"W": 4}))
    assert layer["levels"]["RF"]["O"]["energy"] == (12 + 12) * 4
    assert layer["levels"]["RF"]["W"]["energy"] == (12 + 12) / 2
    assert layer["resources"]["RF"]["bytes"] == 6
    assert layer["resources"]["GLB"]["bytes"] == 6 + 2 + 4


def test_a_fanout_pays_per_delivery_and_carries_a_multicast_once(cost):
    layer = cost(sliding({"energy": 1, "bandwidth": 1}))
    assert layer["resources"]["PEs"]["energy"] == 12 + 12 + 4
    assert (layer["cycles"], layer["limited_by"]) == (12 + 3 + 4, "PEs")
    assert layer["utilisation"] == pytest.approx(12 / (19 * 4))


def test_a_decimal_bandwidth_is_exact(cost):
    levels = [{"memory": "GLB", "bandwidth": 0.7}]
    assert cost(design("O[] += I[i]", {"i": 7}, levels, [keep("GLB", "IO")]))["cycles"] == 29
    levels = [{"memory": "GLB", "read_bandwidth": 0.7}]
    assert cost(design("O[i] = I[i]", {"i": 21}, levels, [keep("GLB", "IO")]))["cycles"] == 30


def test_stages_multiply_space(cost):
    nest = [keep("GLB"), spread("p"), loop("r"), keep("RF", "IW", stages=4), keep("RF", "O")]
    assert cost(sliding(register={"stages": [2, 4]}, nest=nest))["resources"]["RF"]["bytes"] == 10


def test_a_cut_index_keeps_inputs_stationary(program, root):
    layer = program.checked_layer(root / "examples/input-stationary.yaml")
    assert layer["compute_cycles"] == 6
    assert layer["levels"]["GLB"]["I"]["reads"] == 8
    assert layer["levels"]["RF"]["I"]["writes"] == 8


def test_an_idle_instance_with_no_held_input_forwards_nothing(cost):
    nest = [keep("GLB"), loop("p", 3), spread("r"), loop("p+r", 2), spread("p"), loop("p+r")]
    held = sliding({"size": 8, "forward": True}, nest=[*nest, keep("RF")], sizes={"p": 10, "r": 4})
    assert cost(held)["levels"]["GLB"]["I"]["reads"] == 31


def test_huge_windows_and_arrays_need_no_enumeration(program):
    outputs, pes = 10**15 + 7, 10**9
    nest = [keep("GLB"), loop("p", pes), spread("p"), loop("r"), keep("RF")]
    huge = sliding({"size": pes, "forward": True}, {"bandwidth": 1}, nest, {"p": outputs, "r": 3})
    layer = program.layer(program.write("huge.json", huge))
    folds = -(-outputs // pes)
    assert layer["compute_cycles"] == 3 * folds
    # Folds overlap by two inputs. Those are forwarded, except to the last fold: their holders idle.
    assert layer["levels"]["GLB"]["I"]["reads"] == (outputs + 2) + 2


def test_a_deep_ragged_nest_needs_no_enumeration(program):
    size, tile, nest = 10**12, 10**12, [keep("GLB")]
    for _ in range(45):
        tile = tile * 10 // 17
        nest.append(loop("p", tile))
    deep = sliding(nest=[*nest, keep("RF")], sizes={"p": size, "r": 5})
    assert (
        program.layer(program.write("deep.json", deep))["levels"]["GLB"]["I"]["reads"] == size + 4
    )

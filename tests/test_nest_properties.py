"""Recording, checking, lifting and the model against each other, on random nests."""

import collections
import random
import re

import numpy as np
import pytest
from hypothesis import given, note
from hypothesis import strategies as st

import einloom
from nests import designs, run_source


def assert_recorded_equals(result, namespace):
    (layer,) = result.layers
    for memory, tensors in layer.levels.items():
        level = namespace[memory]
        assert level.reads == {name: counts.reads for name, counts in tensors.items()}
        assert level.writes == {name: counts.writes for name, counts in tensors.items()}
        assert level.total_energy == layer.resources[memory]["energy"]
        assert level.cycles == layer.resources[memory]["cycles"]


@given(designs(retain=st.just(False)))
def test_recording_lifting_and_eval_agree(native):
    design = einloom.load(native)
    note(design.to_nest())
    namespace = run_source(design.to_nest())
    verdict = einloom.check(
        namespace["nest"], native["workload"]["einsum"], sizes=native["workload"]["sizes"]
    )
    assert verdict, verdict
    result = design.evaluate()
    assert_recorded_equals(result, namespace)
    for node in native["mapping"]["nest"][1:]:
        if "keep" in node:
            tile = result.levels[node["in"]][node["keep"]].tile
            assert namespace[node["in"]].usage[node["keep"]] == tile * (node["stages"] or 1)
    assert einloom.lift(namespace["nest"]).evaluate().levels == result.levels


@given(designs(retain=st.booleans()))
def test_a_printed_nest_lifts_back_to_its_mapping(native):
    design = einloom.load(native)
    note(design.to_nest())
    lifted = einloom.lift(run_source(design.to_nest())["nest"])
    assert lifted.to_dict() == design.to_dict()
    assert einloom.load(design.to_dict()).evaluate() == design.evaluate()


def test_directives_and_deep_nests_lift_back(root):
    deep = einloom.load(root / "examples/convolution.yaml").to_dict()
    deep["mapping"]["nest"][1:1] = [{"for": "p", "tile": tile} for tile in range(54, 14, -1)]
    all_designs = [einloom.load(deep), einloom.load(root / "examples/eyeriss-like.m", pes=7)]
    for held in ("row", "input"):
        all_designs += list(einloom.load("resnet50", dataflow=f"{held}-stationary"))[:4]
    for design in all_designs:
        assert einloom.lift(run_source(design.to_nest())["nest"]).to_dict() == design.to_dict()


TILED = """
from einloom import MemoryLevel, Tensor
I, W = Tensor("I", (2, {inputs})), Tensor("W", (2, {R}))
O = Tensor("O", {P}, is_output=True)
DRAM, GLB = MemoryLevel("DRAM"), MemoryLevel("GLB")

def nest():
    with DRAM.allocate(I) as i, DRAM.allocate(W) as w, DRAM.allocate(O) as o:
        for c in range(2):
            for p1 in range(({P} + {T} - 1) // {T}):
                with GLB.allocate(o[p1 * {T} : (p1 + 1) * {T}]) as o_tile:
                    with GLB.allocate(i[c, p1 * {T} : p1 * {T} + {T} + {R} - 1]) as i_tile:
                        for p0 in range(min({T}, {P} - p1 * {T})):
                            for r in range({R}):
                                o_tile[p0] += i_tile[0, p0 + r] * w[c, r]
"""


def mistaken(choose):
    """A tiled convolution with one or two slips in its indices and bounds."""
    P, R, T = choose.randint(2, 9), choose.randint(1, 3), choose.randint(1, 4)
    head, body = TILED.format(P=P, R=R, T=T, inputs=P + R - 1).split("def nest")
    for _ in range(choose.choice([0, 1, 1, 1, 2])):
        slip = choose.choice(list(re.finditer(r"(?<!for )\b(\d+|c|p1|p0|r)\b", body)))
        options = [
            "0",
            "1",
            "c",
            "p1",
            "p0",
            "r",
            *(f"({slip[0]} {x})" for x in ("+ 1", "- 1", "* 2")),
        ]
        body = body[: slip.start()] + choose.choice(options) + body[slip.end() :]
    return run_source(head + "def nest" + body), P, R


@pytest.mark.unsanitized
def test_the_checker_catches_every_slip_that_changes_the_result_and_lifting_is_never_wrong():
    choose, values = random.Random(0), np.random.default_rng(0)
    seen = collections.Counter()
    for _ in range(1500):
        namespace, P, R = mistaken(choose)
        inputs = namespace["I"].data = values.integers(1, 10**6, (2, P + R - 1))
        weights = namespace["W"].data = values.integers(1, 10**6, (2, R))
        try:
            verdict = einloom.check(namespace["nest"], "O[p] += I[c,p+r] * W[c,r]")
        except (einloom.NestError, NameError, ZeroDivisionError):
            verdict = None
        else:
            right = sum(np.correlate(inputs[c], weights[c]) for c in range(2))
            assert bool(verdict) == np.array_equal(namespace["O"].data, right)
        try:
            lifted = einloom.lift(namespace["nest"])
        except (einloom.LiftError, NameError, ZeroDivisionError):
            seen["refused", bool(verdict)] += 1
            continue
        assert verdict is not None
        assert_recorded_equals(lifted.evaluate(), namespace)
        seen["lifted", bool(verdict)] += 1
    assert min(seen["lifted", True], seen["refused", True], seen["refused", False]) > 20

"""Python nests of several statements: lifted, printed, recorded and checked."""

import numpy as np
import pytest

import einloom
from cascades import cascades
from nests import run_source

EINSUMS = ["T[m,n] += A[m,k] * B[k,n]", "Z[m,j] += T[m,n] * C[n,j]"]
NEST = """from einloom import MemoryLevel, Tensor
A, B, C = Tensor("A", (7, 2)), Tensor("B", (2, 3)), Tensor("C", (3, 5))
T, Z = Tensor("T", (7, 3), is_output=True), Tensor("Z", (7, 5), is_output=True)
DRAM, GLB = MemoryLevel("DRAM"), MemoryLevel("GLB")
def nest():
    with DRAM.allocate(A) as a, DRAM.allocate(B) as b, DRAM.allocate(C) as c, DRAM.allocate(Z) as z:
        for m1 in range(0, 7, 4):
            with GLB.allocate(T[m1 : m1 + 4]) as t:
                for m in range(min(4, 7 - m1)):
                    for n in range(3):
                        for k in range(2):
                            t[m, n] += a[m1 + m, k] * b[k, n]
                for row in range(min(4, 7 - m1)):
                    for n in range(3):
                        for j in range(5):
                            z[m1 + row, j] += t[row, n] * c[n, j]
"""
BUFFER = ("T[m1 : m1 + 4]", 'Tensor("T", (4, 3), is_output=True)')


def edited(*edits, source=NEST):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return run_source(source)


@pytest.mark.parametrize("edits", [[], [BUFFER]])
def test_statements_in_turn_lift_to_a_sequence(edits):
    design = einloom.lift(edited(*edits)["nest"]).to_dict()
    assert design["workload"]["einsum"] == EINSUMS
    assert design["workload"]["sizes"] == {"m": 7, "n": 3, "k": 2, "j": 5}
    assert design["mapping"]["nest"] == [
        {"keep": ["A", "B", "C", "Z"], "in": "DRAM"},
        {"for": "m", "tile": 4},
        {"keep": ["T"], "in": "GLB"},
        {"sequence": [[], []]},
    ]


SOFTMAX = """from einloom import MemoryLevel, Tensor, function, maximum
S, Z = Tensor("S", (6, 4)), Tensor("Z", (6, 4), is_output=True)
DRAM, RF, exp = MemoryLevel("DRAM"), MemoryLevel("RF"), function("exp")
def buffer(name, *shape):
    return RF.allocate(Tensor(name, shape, is_output=True))
def find_peak(s, m, peak):
    for n in range(4):
        peak[()] = maximum(peak[()], s[m, n])
def nest():
    with DRAM.allocate(S) as s, DRAM.allocate(Z) as z:
        for m in range(6):
            with buffer("M") as peak, buffer("E", 4) as e, buffer("D") as total:
                find_peak(s, m, peak)
                for n in range(4):
                    e[n] = exp(s[m, n] - peak[()])
                    total[()] += e[n]
                for n in range(4):
                    z[m, n] = e[n] / total[()]
"""


def test_buffers_get_the_ranks_of_the_loops_around_them():
    namespace = run_source(SOFTMAX)
    design = einloom.lift(namespace["nest"])
    assert [x.split()[0] for x in design.to_dict()["workload"]["einsum"]] == [
        "M[m]", "E[m,n]", "D[m]", "Z[m,n]",
    ]  # fmt: skip
    inner = [{"for": "n", "tile": 1}, {"sequence": [[], []]}]
    assert design.to_dict()["mapping"]["nest"][-1] == {"sequence": [[], inner, []]}
    scores = namespace["S"].data = np.arange(24.0).reshape(6, 4) % 5
    namespace["nest"]()
    assert namespace["Z"].data == pytest.approx(np.exp(scores) / np.exp(scores).sum(1)[:, None])
    counts = design.simulate().levels["RF"]
    assert namespace["RF"].reads == {name: each.reads for name, each in counts.items()}


@pytest.mark.parametrize(
    ("source", "edit", "line", "reason"),
    [
        (NEST, ("t[row, n]", "t[m, n]"), 16, "a loop that has ended"),
        (NEST, ("                for row", "            if 1:\n             for row"), 17, "ended"),
        (NEST, ("T[m1 : m1 + 4]", "T"), 8, "does not use"),
        (NEST, ("T[m1 : m1 + 4]", "T[m1 : m1 + 5]"), 8, "does not use"),
        (NEST, ("z[m1 + row, j] += t[row, n]", "t[row, j] += z[m1 + row, n]"), 16, "second state"),
        (NEST, ("t[row, n] * c[n, j]", "t[row, 0] * c[n, j]"), 16, "3 elements of 'T' are made"),
        (NEST, ("(7, 3), is_output=True", "(7, 3)"), 8, "in no memory"),
        (SOFTMAX, ("e[n]\n                for n in range(4):", "e[n]"), 14, "'D' is reduced over"),
        (SOFTMAX, ("total[()] += e[n]", "total[()] += peak[()]"), 14, "computed again"),
        (SOFTMAX, ("- peak[()])", "- total[()])"), 15, "before the Einsum that makes it"),
        (SOFTMAX, ("e[n] = exp(s[m, n] - peak[()])", "x = e[n]; e[n] = s[m, n]"), 15, "not use"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_an_illegal_fusion_is_explained_at_its_line(source, edit, line, reason):
    with pytest.raises(einloom.LiftError, match=f"^nest.py:{line}: .*{reason}"):
        einloom.lift(edited(edit, source=source)["nest"])


def test_a_fused_nest_computes_and_is_checked():
    namespace, values = edited(), np.random.default_rng(0)
    for name in "ABC":
        namespace[name].data = values.integers(9, size=namespace[name].shape)
    assert einloom.check(namespace["nest"], EINSUMS)
    a, b, c, z = (namespace[name].data for name in "ABCZ")
    assert (z == a @ b @ c).all()
    assert namespace["GLB"].usage["T"] == 12
    again = "            with GLB.allocate(T[m1 : m1 + 4]) as t:\n                for row"
    verdict = einloom.check(edited(("                for row", again))["nest"], EINSUMS)
    assert "after the block that made it has ended" in str(verdict)
    # Parts of a final result would go nowhere.
    assert not einloom.check(namespace["nest"], EINSUMS[0])


def test_recording_refuses_to_multicast_an_intermediate_where_that_cannot_be():
    spread = ("j in range(5)", "j in PEs.parallel(5)")
    fanout = "from einloom import Fanout\nPEs = Fanout('PEs', 5, multicast={})\n" + NEST
    edited(spread, source=fanout.format(True))["nest"]()
    with pytest.raises(einloom.NestError, match="lift the nest"):
        edited(spread, source=fanout.format(False))["nest"]()


@pytest.mark.unsanitized
def test_random_cascades_lift_back():
    shared = 0
    for native in cascades(250):
        design = einloom.load(native)
        lifted = einloom.lift(run_source(design.to_nest())["nest"])
        assert lifted.evaluate() == design.evaluate(), design.to_nest()
        assert lifted.to_dict() == design.to_dict(), design.to_nest()
        shared += any("tile" in node for node in design.to_dict()["mapping"]["nest"])
    assert shared > 25


def test_random_cascades_record_their_counts():
    for native in cascades(200, plain=True):
        design, workload = einloom.load(native), native["workload"]
        namespace = run_source(design.to_nest())
        verdict = einloom.check(namespace["nest"], workload["einsum"], sizes=workload["sizes"])
        assert verdict, f"{verdict}\n{design.to_nest()}"
        if "+s]" in workload["einsum"][1]:
            continue  # The model has padding in a tile that a recorded nest never fills.
        for memory, tensors in design.evaluate().levels.items():
            counts = {name: (each.reads, each.writes) for name, each in tensors.items()}
            level = namespace[memory]
            assert {x: (level.reads[x], level.writes[x]) for x in counts} == counts, (
                design.to_nest()
            )


def test_a_reshape_has_no_nest():
    workload = {"einsum": ["T[m,n] = A[m,n]", "Z[] += T[u]"], "sizes": {"m": 2, "n": 3, "u": 6}}
    machine = {"levels": [{"memory": "M"}, {"compute": "C"}]}
    nest = [{"keep": ["A", "T", "Z"], "in": "M"}, {"sequence": [[], []]}]
    design = einloom.load(
        {"workload": workload, "architecture": machine, "mapping": {"nest": nest}}
    )
    with pytest.raises(einloom.InputError, match="cannot reshape"):
        design.to_nest()

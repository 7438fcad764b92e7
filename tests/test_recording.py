import re
import textwrap

import numpy as np
import pytest

import einloom
from einloom import Fanout, MemoryLevel, Tensor, get_actual_throughput, maximum


@pytest.fixture
def DRAM():
    return MemoryLevel("DRAM")


@pytest.fixture
def GLB():
    return MemoryLevel("GLB")


def vector_times_matrix(K=2, N=2):
    return Tensor("A", shape=(K)), Tensor("B", shape=(K, N)), Tensor("Z", (N), is_output=True)


def test_the_lectures_listings_run_as_printed(shared):
    text = (shared / "lectures/loop-nest-mappings.txt").read_text()
    listings = re.findall(r"```\n(.*?)```", text, re.DOTALL)
    namespace = {"Tensor": Tensor, "MemoryLevel": MemoryLevel, "N1": 1, "N0": 2}
    for listing in listings:
        exec(textwrap.dedent(re.sub(r"(?m)^\d+ ?(?: (?=[KNABZ#] ))?", "", listing)), namespace)
    assert len(listings) == 7
    assert namespace["GLB"].usage["Z"] == 2


def test_dram_only(DRAM):
    A, B, Z = vector_times_matrix()
    with DRAM.allocate(A) as a, DRAM.allocate(B) as b, DRAM.allocate(Z) as z:
        for n in range(2):
            for k in range(2):
                z[n] += a[k] * b[k, n]
    assert DRAM.reads == {"A": 4, "B": 4, "Z": 2}
    assert DRAM.writes == {"A": 0, "B": 0, "Z": 4}
    assert DRAM.usage == {"A": 2, "B": 4, "Z": 2}
    assert get_actual_throughput(2, 1, DRAM, 4) == 4 / 7
    assert get_actual_throughput(100, 2, DRAM, 4) == 2
    DRAM.reset()
    assert DRAM.reads == DRAM.usage == {}


def test_one_output_in_a_buffer(DRAM):
    A, B, Z = vector_times_matrix()
    GLB = MemoryLevel("GLB", capacity=1, energy=3, bandwidth=0.5)
    with DRAM.allocate(A) as a, DRAM.allocate(B) as b, DRAM.allocate(Z) as z:
        for n in range(2):
            with GLB.allocate(z[n]) as held:
                for k in range(2):
                    held[0] += a[k] * b[k][n]
    assert (DRAM.reads["Z"], DRAM.writes["Z"]) == (0, 2)
    assert (GLB.reads["Z"], GLB.writes["Z"], GLB.usage["Z"]) == (4, 4, 1)
    assert (GLB.reads["A"], GLB.total_energy, GLB.cycles) == (0, 24, 16)


def test_spilled_sums_come_back_through_any_depth(DRAM, GLB):
    RF = MemoryLevel("RF")
    values = np.random.default_rng(0).integers(-9, 9, (2, 8, 8))
    A, B, Z = Tensor("A", data=values[0]), Tensor("B", data=values[1]), Tensor("Z", (8, 8), True)
    with DRAM.allocate(A) as a, DRAM.allocate(B) as b, DRAM.allocate(Z) as z:
        for m1, n1, k1 in np.ndindex(2, 2, 2):
            with GLB.allocate(z[4 * m1 : 4 * m1 + 4, 4 * n1 : 4 * n1 + 4]) as tile:
                for m, n in np.ndindex(4, 4):
                    with RF.allocate(tile[m, n]) as total:
                        for k in np.arange(4 * k1, 4 * k1 + 4):
                            total[0, 0] += a[4 * m1 + m, k] * b[k, 4 * n1 + n]
    assert (DRAM.reads["Z"], DRAM.writes["Z"]) == (64, 128)
    assert (GLB.reads["Z"], GLB.writes["Z"]) == (64 + 128, 64 + 128)
    assert (Z.data == values[0] @ values[1]).all()


def test_a_tile_moves_as_it_was_sliced(DRAM, GLB):
    with DRAM.allocate(Tensor("A", (4, 10))) as a:
        with GLB.allocate(a[1, 2::3]) as part:
            assert (part.shape, part.origin, part.steps) == ((1, 3), (1, 2), (1, 3))
            assert repr(part) == "<A[1:2, 2:9:3] in GLB>"
        with GLB.allocate(a[..., 8:12]), GLB.allocate(a[0]):
            pass
    assert DRAM.reads["A"] == GLB.writes["A"] == 3 + 8 + 10
    assert GLB.usage["A"] == 18


def test_two_einsums_fused_by_hand(DRAM, GLB):
    RF = MemoryLevel("RF")
    x = np.arange(6.0).reshape(2, 3) - 9
    out = np.zeros(2)
    with (
        DRAM.allocate(Tensor("X", data=x)) as a,
        DRAM.allocate(Tensor("Z", 2, True, data=out)) as z,
    ):
        for m in range(2):
            with GLB.allocate(Tensor("T", 3, is_output=True)) as t:
                for k in range(3):
                    t[k] += 2 * a[m, k]
                with RF.allocate(t) as copy:
                    for k in range(3):
                        z[m] = maximum(z[m], copy[k])
    assert "T" not in DRAM.reads
    assert (GLB.reads["T"], GLB.writes["T"], GLB.usage["T"]) == (6, 6, 3)
    assert (RF.reads["T"], RF.writes["T"]) == (6, 6)
    assert (out == 2 * x.max(axis=1)).all()


def test_control_flow_can_depend_on_data(DRAM):
    A, Z = Tensor("A", data=[0, 5, 0, 7]), Tensor("Z", 1, is_output=True)
    with DRAM.allocate(A) as a, DRAM.allocate(Z) as z:
        k = 0
        while k < 4:
            if (value := a[k]) != 0:
                z[0] += value
            k += 1
    assert (DRAM.reads, DRAM.writes["Z"], Z.data[0]) == ({"A": 4, "Z": 1}, 2, 12)


def test_siblings_share_what_they_take_in_the_same_step(GLB):
    RF, PEs = MemoryLevel("RF"), Fanout("PEs", 4)
    tensors = Tensor("I", 6), Tensor("W", 3), Tensor("O", 4, is_output=True)
    with (
        GLB.allocate(tensors[0]) as i,
        GLB.allocate(tensors[1]) as w,
        GLB.allocate(tensors[2]) as o,
    ):
        for p in PEs.parallel(4):
            for r in range(3):
                with RF.allocate(w[r]) as weight:
                    o[p] += i[p + r] * weight[0]
    assert (GLB.reads["W"], RF.writes["W"], RF.usage["W"], GLB.reads["I"]) == (3, 12, 1, 12)
    assert "range" not in globals()


def test_mistakes_raise_clear_exceptions(DRAM):
    A, B, Z = vector_times_matrix(4, 4)
    GLB = MemoryLevel("GLB", capacity=3)
    with DRAM.allocate(A) as a, DRAM.allocate(B) as b, DRAM.allocate(Z) as z:
        with GLB.allocate(z[2:4]) as tile:
            for index in (2, -1):
                with pytest.raises(IndexError, match=r"local, and start at Z\[2\]"):
                    tile[index]
            with pytest.raises(einloom.NestError, match=r"Z\[3\] in DRAM is out of date"):
                z[3] = 1
            with pytest.raises(einloom.CapacityError, match="'GLB' needs 4 B .* has 3 B"):
                GLB.allocate(a[:2]).__enter__()
        with pytest.raises(einloom.ClosedTileError, match="after its 'with' block"):
            tile[0]
        with pytest.raises(einloom.TileIndexError):
            GLB.allocate(a[-1:1]).__enter__()
        with pytest.raises(einloom.TileIndexError, match="has 1 ranks"):
            a[0, 0]
        with pytest.raises(einloom.NestError, match="each of its 2 ranks"):
            a[0] * b[0]
        with pytest.raises(einloom.NestError, match="is_output=True"):
            a[0] = 1
        with pytest.raises(einloom.NestError, match="no data"):
            bool(a[0])
        with pytest.raises(einloom.NestError, match="in no memory"):
            A[0]
        with pytest.raises(einloom.CapacityError, match="has 2 instances"):
            list(Fanout("PEs", 2).parallel(3))
        with pytest.raises(einloom.NestError, match="reduce=False"):
            for k in Fanout("PEs", 4, reduce=False).parallel(4):
                z[0] += a[k]
    with pytest.raises(einloom.InputError, match="did you mean 'latency'"):
        MemoryLevel("M", latncy=2)


@pytest.mark.parametrize(
    "taps",
    [lambda p: [0, 1, 2], lambda p: range(3), lambda p: (r for r in range(3))],
    ids=["list", "range", "generator"],
)
def test_lockstep_does_not_depend_on_how_a_loop_is_spelt(GLB, taps):
    spread = Fanout("PEs", 4).parallel(4)
    with GLB.allocate(Tensor("I", 6)) as i, GLB.allocate(Tensor("W", 3)) as w:
        for _ in range(2):
            for p in spread:
                assert isinstance(range(3), range) and range(3) == range(3)
                if p % 2:
                    for r in taps(p):
                        i[p + r] * w[r]
                else:
                    for r in taps(p):
                        w[r] * i[p + r]
    assert GLB.reads == {"I": 24, "W": 6}


def test_an_empty_output_is_no_operand(GLB):
    with GLB.allocate(Tensor("A", data=[2])) as a, GLB.allocate(Tensor("Z", 1, True)) as z:
        with pytest.raises(einloom.NestError, match="before it has a value"):
            z[0] *= a[0]
        with pytest.raises(einloom.NestError, match="before it has a value"):
            max(z[0], a[0])

import pytest

import einloom
from nests import run_source

NEST = """from einloom import MemoryLevel, Tensor
A, B, Z = Tensor("A", 2), Tensor("B", (2, 4)), Tensor("Z", 4, is_output=True)
DRAM, GLB = MemoryLevel("DRAM"), MemoryLevel("GLB")
def nest():
    with DRAM.allocate(A) as a, DRAM.allocate(B) as b, DRAM.allocate(Z) as z:
        for n1 in range(2):
            with GLB.allocate(z[2 * n1 : 2 * n1 + 2]) as tile:
                for n0 in range(2):
                    for k in range(2):
                        tile[n0] += a[k] * b[k, 2 * n1 + n0]
"""
EINSUM = "Z[n] += A[k] * B[k,n]"


def verdict_of(source, einsum=EINSUM):
    return einloom.check(run_source(source)["nest"], einsum)


@pytest.mark.parametrize(
    "statement",
    [
        "tile[n0] = b[k, 2 * n1 + n0] * a[k] + tile[n0]",
        "tile[n0] -= -a[1 - k] * b[1 - k, 2 * n1 + n0]",
        "tile[n0] = (tile[n0] if k else 0) + a[k] * b[k, 2 * n1 + n0]",
        "tile[n0] = sum(a[j] * b[j, 2 * n1 + n0] for j in range(2)) if k else 0",
        "globals()['s'] = tile[n0] = (s if k else 0) + a[k] * b[k, 2 * n1 + n0]",
    ],
)
def test_other_ways_to_write_it_are_right(statement):
    verdict = verdict_of(NEST.replace("tile[n0] += a[k] * b[k, 2 * n1 + n0]", statement))
    assert verdict
    assert repr(verdict) == "The nest computes the Einsum."


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        (
            "b[k, 2 * n1 + n0]",
            "b[k, n0]",
            "nest.py:10: Z[2] += A[0] * B[0, 0] is not an operation of the Einsum (and 3 more)\n"
            "nest.py:10: Z[2] += A[0] * B[0, 2] (n=2, k=0) is never done (and 3 more)",
        ),
        (
            "k in range(2)",
            "k in (0, 1, 1)",
            "nest.py:10: Z[0] += A[1] * B[1, 0] (n=0, k=1) is done twice (and 3 more)",
        ),
        ("+=", "=", "nest.py:10: Z[0] is overwritten, which loses its partial result (and 3 more)"),
        (
            "n1 in range(2)",
            "n1 in ()",
            "Z[0] += A[0] * B[0, 0] (n=0, k=0) is never done (and 7 more)",
        ),
    ],
)
def test_a_mistake_has_its_line_and_coordinates(old, new, report):
    verdict = verdict_of(NEST.replace(old, new))
    assert not verdict
    assert repr(verdict) == report


def test_allocating_the_whole_output_again_loses_it():
    source = NEST.replace("z[2 * n1 : 2 * n1 + 2]", "Z").replace("tile[n0]", "tile[2 * n1 + n0]")
    (problem,) = verdict_of(source).problems
    assert (problem.kind, problem.line) == ("overwritten", 10)


def test_an_intermediate_must_be_complete_before_it_is_used():
    memory = einloom.MemoryLevel("M")
    tensors = einloom.Tensor("A", 2), einloom.Tensor("T", 1, True), einloom.Tensor("Z", 1, True)
    for used_at, kinds in ((1, []), (0, ["early"])):
        with (
            einloom.checking(["T[m] += A[k]", "Z[m] = T[m] * 2"]) as verdict,
            memory.allocate(tensors[0]) as a,
            memory.allocate(tensors[1]) as t,
            memory.allocate(tensors[2]) as z,
        ):
            for k in range(2):
                t[0] += a[k]
                if k == used_at:
                    z[0] = 2 * t[0]
        assert [problem.kind for problem in verdict.problems] == kinds


@pytest.mark.parametrize(
    ("einsum", "message"),
    [
        ("Z[n] += A[k] * C[k,n]", "unknown tensor of the nest 'C'"),
        ("Z[n] += A[k] * B[n,k]", "rank 1 of 'B' has size 4"),
        ("Z[n] += A[k] * B[k]", "'B' has 2 ranks"),
        ("Z[n] += A[k] *", "expected a tensor"),
    ],
)
def test_an_einsum_that_does_not_fit_the_tensors(einsum, message):
    with pytest.raises(einloom.InputError, match=message):
        verdict_of(NEST, einsum)

import pytest

import einloom
from nests import run_source

NEST = """import itertools, math, random, types
from einloom import MemoryLevel, Tensor
K, N, N0 = 6, 10, 4
A, B, Z = Tensor("A", K), Tensor("B", (K, N)), Tensor("Z", N, is_output=True)
GLB, DRAM = MemoryLevel("GLB"), MemoryLevel("DRAM")
def nest():
    i, state, counter, sizes = 0, [0], itertools.count(), types.SimpleNamespace(k=K)
    with DRAM.allocate(A) as a, DRAM.allocate(B) as b, DRAM.allocate(Z) as z:
        for n1 in range(3):
            with GLB.allocate(z[n1 * N0 : (n1 + 1) * N0]) as tile:
                for n0 in range(min(N0, N - n1 * N0)):
                    for k in range(K):
                        n = n1 * N0 + n0
                        tile[n0] += a[k] * b[k, n]
def join(outer, inner):
    return outer * N0 + inner
def noisy(value):
    return value + random.randrange(2)
"""
STATEMENT = "tile[n0] += a[k] * b[k, n]"
INDENT = "\n" + " " * 24


def lift(old="", new=""):
    assert old in NEST
    return einloom.lift(run_source(NEST.replace(old, new, 1))["nest"])


def test_a_nest_becomes_a_native_design():
    assert lift().to_dict() == {
        "workload": {"name": "nest", "einsum": "Z[n] += A[k] * B[k,n]", "sizes": {"n": 10, "k": 6}},
        "architecture": {"levels": [{"memory": "DRAM"}, {"memory": "GLB"}, {"compute": "compute"}]},
        "mapping": {
            "retain": False,
            "nest": [
                {"keep": ["A", "B", "Z"], "in": "DRAM"},
                {"for": "n", "tile": 4},
                {"keep": ["Z"], "in": "GLB"},
            ],
        },
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("min(N0, N - n1 * N0)", "tile.shape[0]"),
        ("min(N0, N - n1 * N0)", "math.ceil(min(2 * N0 - 1, 2 * (N - n1 * N0) - 1) / 2)"),
        ("min(N0, N - n1 * N0)", "-(-min(2 * N0, 2 * N - 2 * n1 * N0) // 2)"),
        ("n = n1 * N0 + n0", "n = join(n1, n0)"),
        ("n = n1 * N0 + n0", "n = tile.origin[0] + n0"),
        ("range(K)", "range(sizes.k if K > 1 else 1)"),
        (STATEMENT, "tile[n0] = a[k] * b[k][n] + tile[n0]"),
    ],
)
def test_other_ways_to_write_it_lift_alike(old, new):
    assert lift(old, new).to_dict() == lift().to_dict()


@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        (STATEMENT, "if n < N: " + STATEMENT, 14, "condition"),
        (STATEMENT, STATEMENT + INDENT + "break", 12, "left early"),
        (STATEMENT, STATEMENT + INDENT + STATEMENT, 15, "second statement"),
        (STATEMENT, "tile[n0] += a[i] * b[k, n]; i += 1", 14, "'i' is passed from one iteration"),
        (STATEMENT, STATEMENT + "; state[0] += 1", 14, "second statement"),
        (STATEMENT, STATEMENT + "; state.append(1)", 14, "'append()'"),
        (STATEMENT, f"try: bool(k){INDENT}except Exception: {STATEMENT}", 14, "condition"),
        ("a[k]", "a[k + next(counter)]", 14, "'next'"),
        ("a[k]", "a[noisy(k)]", 18, "'random'"),
        (STATEMENT, f"if not K: i = 0{INDENT}tile[n0] += a[k + i] * b[k, n]; i = -1", 15, "'i' is"),
        ("a[k]", "a[k % 2]", 14, "sum of loop variables"),
        ("a[k]", "a[K - 1 - k]", 14, "backward"),
        ("a[k]", "a[k] * a[k]", 14, "read twice"),
        ("a[k]", "math.exp(a[k])", 14, "function()"),
        ("a[k]", "k * a[k]", 14, "sum of loop variables"),
        ("n = n1", "unused = a[k]; n = n1", 13, "does not use"),
        ("tile[n0] +=", "z[n] +=", 14, "innermost tile"),
        ("tile[n0] +=", "tile[n0] =", 14, "use '+='"),
        ("k in range(K)", "_, k in enumerate(range(K))", 12, "directly over a range"),
        ("min(N0, N - n1 * N0)", "N0", 8, "smaller than what its block uses"),
        ("min(N0, N - n1 * N0)", "min(N0 + 1, N - n1 * N0)", 11, "runs past"),
        ("min(N0, N - n1 * N0)", "min(N0 - 1, N - n1 * N0)", 11, "stops short"),
        ("(n1 + 1) * N0", "(n1 + 2) * N0", 10, "does not use"),
        ("GLB.allocate", "DRAM.allocate", 10, "already kept in 'DRAM'"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_nest_with_no_equal_tree_is_refused_at_its_line(old, new, line, reason):
    with pytest.raises(einloom.LiftError) as refusal:
        lift(old, new)
    assert reason in str(refusal.value)
    assert str(refusal.value).startswith(f"nest.py:{line}: cannot lift: ")


@pytest.mark.parametrize(("names", "reason"), [({"n": "k"}, "same name"), ({"z": "y"}, "no dim")])
def test_renaming_cannot_change_the_einsum(names, reason):
    with pytest.raises(einloom.LiftError, match=reason):
        einloom.lift(einloom.annotate(dimensions=names)(run_source(NEST)["nest"]))


def test_a_whole_tensor_with_unread_elements_is_refused_where_room_matters():
    strided = NEST.replace('"A", K', '"A", 2 * K').replace("a[k]", "a[2 * k]")
    assert einloom.evaluate(run_source(strided)["nest"]).levels["DRAM"]["A"].tile == 6
    with pytest.raises(einloom.LiftError, match="only_touched"):
        einloom.lift(run_source(strided.replace('"DRAM")', '"DRAM", capacity=80)'))["nest"])


def test_any_size_answers_at_once():
    source = NEST.replace("6, 10, 4", "10**8, 10**9 + 1, 4").replace(
        "range(3)", "range(N // 4 + 1)"
    )
    namespace = run_source(source)
    assert einloom.evaluate(namespace["nest"]).operations == 10**8 * (10**9 + 1)
    assert not namespace["DRAM"].reads
    assert "range" not in namespace


def test_users_names_stay_text_in_a_printed_nest():
    odd = 'x"); raise SystemExit #\n'
    design = einloom.load(
        {
            "workload": {
                "name": odd,
                "einsum": "range[in,d1] += d1[in,é] * min(nest[é,d1], 0.5)",
                "sizes": {"in": 2, "d1": 3, "é": 2},
            },
            "architecture": {"levels": [{"memory": odd}, {"memory": "in"}, {"compute": "7"}]},
            "mapping": {
                "nest": [
                    {"keep": ["input", "weight", "output"], "in": odd},
                    {"for": "d1", "tile": 2},
                    {"keep": "output", "in": "in", "retain": False},
                ]
            },
        }
    )
    nest = run_source(design.to_nest())["nest"]
    assert einloom.check(nest, design.to_dict()["workload"]["einsum"])
    assert einloom.lift(nest).to_dict() == design.to_dict()


def test_recording_says_that_it_does_not_retain(root):
    namespace = run_source(einloom.load(root / "examples/input-stationary.yaml").to_nest())
    with pytest.warns(UserWarning, match="moves whole"):
        namespace["nest"]()
    assert namespace["GLB"].reads["I"] == 18

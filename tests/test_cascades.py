"""Cascades with counts worked out from the rules, and the fusions that are refused."""

import pytest

from nodes import loop

CHAIN = ["T[m,n] += A[m,k] * B[k,n]", "Z[m,j] += T[m,n] * C[n,j]"]
SIZES = {"m": 8, "k": 3, "n": 4, "j": 5}
SOFTMAX = ["M[m] max= S[m,n]", "E[m,n] = exp(S[m,n] - M[m])", "D[m] += E[m,n]"]
LEVELS = [{"memory": "DRAM", "energy": 10}, {"memory": "GLB", "energy": 1}, {"compute": "MAC"}]


def keep(tensors, memory="GLB", **options):
    return {"keep": list(tensors), "in": memory, **options}


def sequence(*branches):
    return {"sequence": list(branches)}


def design(*nest, einsums=CHAIN, sizes=SIZES, levels=LEVELS):
    return {
        "workload": {"einsum": einsums, "sizes": sizes},
        "architecture": {"levels": levels},
        "mapping": {"nest": list(nest)},
    }


def traffic(layer, memory):
    return {name: (x["reads"], x["writes"]) for name, x in layer["levels"][memory].items()}


FUSED = [keep("ABCZ", "DRAM"), keep("C"), loop("m", 2), keep("T")]


def test_an_intermediate_stays_on_chip(program):
    file = program.write("d.json", design(*FUSED, sequence([keep("AB")], [keep("Z")])))
    layer = program.checked_layer(file)
    # B is fetched in each of the four runs of its branch, and C once.
    assert traffic(layer, "DRAM") == {"A": (24, 0), "B": (48, 0), "C": (20, 0), "Z": (0, 40)}
    assert traffic(layer, "GLB")["T"] == (96 - 32 + 160, 96)
    assert layer["operations"] == layer["cycles"] == 96 + 160
    assert [(x["name"], x["operations"]) for x in layer["einsums"]] == [("T", 96), ("Z", 160)]
    assert layer["resources"]["GLB"]["bytes"] == 20 + 8 + max(6 + 12, 10)


def test_space_is_that_of_the_fullest_branch(program):
    levels = [LEVELS[0], {**LEVELS[1], "capacity": 45}, LEVELS[2]]
    nest = [*FUSED, sequence([keep("AB")], [keep("Z")])]
    layer = program.layer(program.write("d.json", design(*nest, levels=levels)), status=1)
    assert "while 'T' is made, memory 'GLB' needs 46 B (C 20 B, T 8 B, A 6 B" in layer["error"]


def test_an_intermediate_with_an_outer_keep_is_written_through(program):
    nest = [keep("ABCTZ", "DRAM"), loop("m", 2), keep("T"), sequence([], [])]
    layer = program.checked_layer(program.write("d.json", design(*nest)))
    assert traffic(layer, "DRAM")["T"] == (0, 32)


def test_a_shared_input_is_fetched_once(program):
    nest = [keep("SD", "DRAM"), loop("m", 2), keep("SME"), sequence([], [], [])]
    file = program.write("d.json", design(*nest, einsums=SOFTMAX, sizes={"m": 8, "n": 4}))
    layer = program.checked_layer(file)
    assert traffic(layer, "DRAM")["S"] == (32, 0)
    assert traffic(layer, "GLB")["S"] == (64, 32)


def test_a_second_unit_runs_what_is_no_sum_of_products(program, root):
    layer = program.checked_layer(root / "examples" / "fused.yaml")
    assert layer["resources"]["vector"] == {"kind": "compute", "energy": 2 * 8192, "cycles": 512}
    assert layer["time"]["compute"] == 512 + 2 * 64 * 32 * 128 // 32


def test_a_staged_branch_drains_at_its_end(program):
    levels = [{"memory": "DRAM", "bandwidth": 2, "latency": 7}, *LEVELS[1:]]
    first = [loop("m", 1), keep("A", stages=2)]
    nest = [keep("AZ", "DRAM"), keep("BC"), loop("m", 2), keep("T"), sequence(first, [keep("Z")])]
    layer = program.checked_layer(program.write("d.json", design(*nest, levels=levels)))
    assert layer["einsums"][0]["cycles"] == 4 * (3 / 2 + 7 + 2 * 12)


@pytest.mark.parametrize(
    ("nest", "message"),
    [
        ([loop("k", 1), sequence([], [])], "'T' is reduced over 'k', so 'Z' would read it before"),
        ([loop("j", 1), sequence([], [])], "'j' does not index 'T', which would be computed again"),
        ([], "has 2 Einsums, and the nest has branches for 1"),
        ([sequence([], []), loop("m", 1)], "nothing can follow a sequence"),
        ([sequence([keep("C")], [])], "no Einsum below this keep uses 'C'"),
        ([sequence([loop("j", 1)], [])], "unknown dimension 'j'"),
    ],
)
def test_an_illegal_fusion_is_explained(program, nest, message):
    file = program.write("d.json", design(keep("ABCTZ", "DRAM"), *nest))
    assert message in program.layer(file, status=1)["error"]


@pytest.mark.parametrize(
    ("nest", "message"),
    [
        ([keep("ABCZ", "DRAM"), sequence([keep("T")], [])], "emptied when its branch ends"),
        ([keep("ACZ", "DRAM"), loop("m", 2), keep("TB"), sequence([], [])], "only an intermediate"),
    ],
)
def test_a_first_keep_holds_the_tensor_for_all_who_use_it(program, nest, message):
    assert message in program.layer(program.write("d.json", design(*nest)), status=1)["error"]


@pytest.mark.parametrize(
    ("einsums", "message"),
    [
        (["T[m] += A[m,n]", "T[m] += B[m,n]"], "made by two Einsums"),
        (["Z[m] += T[m,n]", "T[m,n] = A[m,n]"], "read before the Einsum that makes it"),
        (["T[m] += A[m,n]", "Z[n] = T[n]"], "made with the shape [8], and read here with"),
    ],
)
def test_a_cascade_must_make_sense(program, einsums, message):
    file = program.write("d.json", design(einsums=einsums, sizes={"m": 8, "n": 4}))
    assert message in program.run("eval", file, status=2).stderr

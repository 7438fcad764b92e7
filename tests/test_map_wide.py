"""Searches whose constraints leave very much open."""

from searches import edp, mapped

CONVOLUTION = {
    "einsum": "O[k,p,q] += I[c,p+r,q+s] * W[k,c,r,s]",
    "sizes": {"k": 37, "c": 43, "p": 41, "q": 113, "r": 3, "s": 3},
}


def array(workload, *sides):
    levels = [
        {"memory": "DRAM", "energy": 21, "bandwidth": 8},
        {"memory": "GLB", "energy": 6, "bandwidth": 16, "capacity": 42_000},
        *({"fanout": f"axis{i}", "size": side} for i, side in enumerate(sides)),
        {"memory": "RF", "energy": 1, "bandwidth": 24, "capacity": 200},
        {"compute": "MAC", "energy": 1},
    ]
    return {"workload": workload, "architecture": {"levels": levels}}


def test_a_search_that_is_cut_short_at_once_still_has_a_mapping(program):
    workload = {
        "einsum": "O[k,p,q] += I[c,p+r,q+s] * W[k,j] * U[j,r] * V[j,s] * X[j,c]",
        "sizes": {"k": 256, "p": 56, "q": 56, "c": 128, "r": 3, "s": 3, "j": 96},
    }
    result = mapped(program, {"workload": workload}, "--arch", "gemmini", "--time-limit", "1e-9")
    assert result["search"]["end"] == "time_limit"
    assert result["total"]["operations"] == 256 * 56 * 56 * 128 * 3 * 3 * 96


def test_placements_that_cannot_fit_do_not_count_toward_the_limit(program):
    product = " * ".join(f"T{i}[{'mk'[i % 2]}]" for i in range(7))
    design = {"workload": {"einsum": f"Z[m] += {product}", "sizes": {"m": 700, "k": 900}}}
    result = mapped(program, design, "--arch", "tpu", "--time-limit", "1e-9")
    assert result["total"]["operations"] == 700 * 900


def test_a_gap_ends_the_search_of_two_wide_axes(program):
    result = mapped(program, array(CONVOLUTION, 256, 256), "--gap", "12%")
    assert result["search"]["end"] == "finished"
    assert result["search"]["gap"] <= 0.12
    # Every nest of the small array is one of the large.
    assert edp(result["total"]) <= 1.12 * edp(mapped(program, array(CONVOLUTION, 4, 4))["total"])


def test_axes_of_twos_act_as_one_of_their_product(program):
    workload = {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": {"m": 64, "n": 32, "k": 128}}
    totals = [
        mapped(program, array(workload, *sides), "--exact-tiles")["total"]
        for sides in [(64,), (8, 8), (2, 16, 2)]
    ]
    assert len({edp(total) for total in totals}) == 1

"""Runs generated kernels on host threads."""

import os
import random
import re
import warnings

import pytest

import einloom
from gpu_designs import LAYOUTS, STAGINGS, product, random_product, searched, spread, with_technique
from host_runs import HostProgram, build_runtime, in_parallel, run_on_host

pytestmark = pytest.mark.unsanitized

EVEN = {"m": 32, "n": 64, "k": 48}
RAGGED = {"m": 36, "n": 44, "k": 52}
UNALIGNED = {"m": 37, "n": 35, "k": 45}
WIDE = {"vector": 16}
ASYNC = {"stages": 3, "async": True, **WIDE}
RANDOM_DESIGNS = int(os.environ.get("EINLOOM_RANDOM_KERNELS", 40))


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    return build_runtime(tmp_path_factory.mktemp("runtime"))


def generate(designs):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {
            name: (design, einloom.emit(design, arch="h100", name=name))
            for name, design in designs.items()
        }


def check(designs, folder, runtime):
    """Each kernel is right, and moves what the model counts at the global memory."""
    tallies = run_on_host(folder, runtime, generate(designs))
    for name, design in designs.items():
        levels = einloom.evaluate(design, arch="h100").to_dict()["layers"][0]["levels"]
        assert tallies[name]["c"] == levels["DRAM"]["C"]["writes"], name
        for tensor in levels.get("shared", {}):
            assert tallies[name][tensor.lower()] == levels["DRAM"][tensor]["reads"], name
    return tallies


def test_every_technique_on_ragged_and_unaligned_shapes(tmp_path, runtime):
    designs = {
        f"{name}_{shape}": with_technique(name, LAYOUTS[(index + 3 * shape) % 8], sizes)
        for index, name in enumerate(STAGINGS)
        for shape, sizes in enumerate([RAGGED, UNALIGNED])
    }
    check(designs, tmp_path, runtime)


def test_no_layout_has_bank_conflicts(tmp_path, runtime):
    tiles = {"block": (32, 128), "warp": (32, 64), "thread": (8, 8)}
    designs = {
        f"{name}_{layout}": with_technique(
            name, LAYOUTS[layout], {"m": 32, "n": 128, "k": step}, step=step, **tiles
        )
        for name, step in [("plain", 8), ("vector", 16), ("async2", 4), ("async4", 16)]
        for layout in (0, 1, 6, 7)
    }
    tallies = check(designs, tmp_path, runtime)
    assert {name: tally["conflict"] for name, tally in tallies.items()} == dict.fromkeys(designs, 1)


def test_special_shapes_and_mixed_techniques(tmp_path, runtime):
    naive = {"block": (2, 32), "warp": (1, 32), "thread": (1, 1), "shared": (None, None)}
    batched = {"b": 2, **UNALIGNED}
    designs = {
        "naive": product(UNALIGNED, **naive, registers=(None, None)),
        "direct": product(RAGGED, shared=(None, None), registers=(WIDE, WIDE), depths=(4, 1)),
        "batch": product(batched, einsum="C[b,m,n] += A[b,m,k] * B[b,k,n]"),
        "one_weight": product(batched, einsum="C[b,m,n] += A[b,m,k] * B[n,k]"),
        "heads": product(
            {"b": 2, "h": 3, **RAGGED}, einsum="C[b,h,m,n] += A[b,m,h,k] * B[b,n,h,k]"
        ),
        "vector": product({"m": 70, "k": 21}, einsum="C[m] += A[m,k] * B[k]"),
        "one": product({"m": 1, "n": 1, "k": 1}, shared=(ASYNC, ASYNC)),
        "short": product({**EVEN, "k": 7}, shared=(ASYNC, ASYNC), depths=(4, 2)),
        "deep": product({**EVEN, "k": 300}, step=128, registers=({"hoist": True}, {})),
        "bands": product({**RAGGED, "m": 130}, grid=[("m", 128), ("n", 32)]),
        "mixed": product(RAGGED, shared=({"hoist": True}, ASYNC)),
        "half_produced": product(RAGGED, shared=({}, STAGINGS["queue_async"])),
    }
    check(designs, tmp_path, runtime)


def test_neighbouring_dimensions_make_one_axis(tmp_path, runtime):
    designs = {}
    for name, operand in [("rows", "A[b,m,k]"), ("columns", "A[k,b,m]")]:
        einsum = f"C[b,m,n] += {operand} * B[k,n]"
        sizes = {"b": 7, "m": 12, "n": 40, "k": 20}
        designs[name] = with_technique("async4", einsum, sizes, thread=(6, 4))
        nest = designs[name]["mapping"]["nest"]
        nest[1]["tile"] = 4
        nest[7:7] = spread("warps", [("b", 2)]) + spread("threads", [("b", 1)])
    check(designs, tmp_path, runtime)


def test_kernels_from_the_search(tmp_path, runtime):
    workloads = [
        ("C[m,n] += A[m,k] * B[k,n]", {"m": 70, "n": 132, "k": 35}),
        ("C[m,n] += A[m,k] * B[n,k]", {"m": 1, "n": 50, "k": 68}),
        ("C[b,m,n] += A[b,m,k] * B[k,n]", {"b": 5, "m": 6, "n": 20, "k": 17}),
        ("C[m,b,n] += A[b,k,m] * B[n,k]", {"b": 3, "m": 2, "n": 5, "k": 9}),
    ]
    designs = {
        f"search{index}_{rank}": design
        for index, workload in enumerate(workloads)
        for rank, design in enumerate(searched(*workload, "h100", count=4))
    }
    check(designs, tmp_path, runtime)


def test_offsets_beyond_32_bits(tmp_path, runtime):
    sizes = {"b": 2**22, "m": 36, "n": 32, "k": 36}
    einsum = "C[b,m,n] += A[b,m,k] * B[k,n]"
    designs = {name: with_technique(name, einsum, sizes) for name in ("plain", "async4")}
    tallies = run_on_host(tmp_path, runtime, generate(designs))
    assert [tally["c"] for tally in tallies.values()] == [36 * 32] * 2


def test_random_designs(tmp_path, runtime):
    designs = {}
    for seed in range(RANDOM_DESIGNS):
        design = random_product(random.Random(seed))
        try:
            generate({"any": design})
            designs[f"seed{seed}"] = design
        except einloom.InputError as error:
            assert re.search(
                "one team of producers|copies in order|registers|shared memory", str(error)
            )
    assert len(designs) > 0.8 * RANDOM_DESIGNS
    check(designs, tmp_path, runtime)


def test_a_removed_barrier_or_wait_is_noticed(tmp_path, runtime):
    ordering = re.compile(r" +(if \(.*\) )?(__syncthreads|sync_at|arrive_at|await_|commit_).*;")
    mutants = {}
    for name in ("plain", "hoisted", "double", "swap_async", "queue", "queue_async", "async4"):
        design = with_technique(name, LAYOUTS[0], {**EVEN, "n": 32})
        lines = generate({name: design})[name][1].splitlines()
        places = [number for number, line in enumerate(lines) if ordering.fullmatch(line)]
        assert len(places) >= 2
        for place in places:
            source = "\n".join(lines[:place] + lines[place + 1 :])
            source = re.sub(rf"(einloom|launch)_{name}", rf"\g<0>_{place + 1}", source)
            mutants[f"{name}_{place + 1}"] = design, source
    program = HostProgram(tmp_path / "mutants", runtime, mutants)
    for name, done in zip(mutants, in_parallel(program.attempt, mutants), strict=True):
        assert re.search("data race|wrong result|deadlock|barrier|on their way", done.stderr), name

"""Checks the machine code of generated kernels for what their mappings promise."""

import shutil
from pathlib import Path

import pytest

import einloom
from gpu_designs import LAYOUTS, STAGINGS, searched, with_technique
from host_runs import in_parallel
from machine_code import accesses, compile_kernels

pytestmark = [
    pytest.mark.unsanitized,
    pytest.mark.skipif(shutil.which("nvcc") is None, reason="nvcc is absent"),
    pytest.mark.filterwarnings("ignore:.* bytes at a time"),
]

TARGETS = {"sm_80": "a100", "sm_90": "h100"}
TILES = {"block": (128, 128), "warp": (32, 64), "thread": (8, 8), "step": 8}
SIZES = [{"m": 4096, "n": 4096, "k": 1024}, {"m": 3000, "n": 3004, "k": 1012}]
TECHNIQUES = {
    name: with_technique(name, LAYOUTS[3 * index % 8], SIZES[index % 2], **TILES)
    for index, name in enumerate(STAGINGS)
}
STEPS = {
    path.stem.replace("-", "_"): path
    for path in sorted(Path(__file__).parent.parent.glob("examples/gpu/[0-9]*.yaml"))
}
OTHERS = {
    "unaligned": with_technique("async4", LAYOUTS[0], {"m": 999, "n": 1001, "k": 1002}, **TILES),
    "huge": with_technique("async4", LAYOUTS[0], {"m": 70000, "n": 70000, "k": 70000}, **TILES),
}
DESIGNS = TECHNIQUES | STEPS | OTHERS


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """For each target, the kernels by name."""
    folder = tmp_path_factory.mktemp("cubins")
    sources = {
        target: {name: einloom.emit(each, arch=gpu, name=name) for name, each in DESIGNS.items()}
        for target, gpu in TARGETS.items()
    }
    built = in_parallel(lambda to: compile_kernels(folder / to, sources[to], to), TARGETS)
    return dict(zip(TARGETS, built, strict=True))


@pytest.fixture(params=TARGETS)
def kernels(compiled, request):
    return compiled[request.param]


def test_nothing_spills(kernels):
    assert [name for name, kernel in kernels.items() if kernel.stack > 0] == []


def test_kernels_from_the_search_do_not_spill(tmp_path):
    def spilling(target):
        shapes = [(3072, 3072, 3072), (4096, 4096, 4096), (3001, 2999, 3003)]
        sources = {}
        for layout, shape in enumerate(shapes):
            sizes = dict(zip("mnk", shape, strict=True))
            for design in searched(LAYOUTS[layout], sizes, TARGETS[target], count=4):
                name = f"search{len(sources)}"
                sources[name] = einloom.emit(design, arch=TARGETS[target], name=name)
        built = compile_kernels(tmp_path / target, sources, target)
        return [name for name, kernel in built.items() if kernel.stack > 0]

    assert in_parallel(spilling, TARGETS) == [[], []]


@pytest.mark.parametrize("name", STAGINGS)
def test_a_technique_is_in_the_machine_code(kernels, name):
    staging, kernel = STAGINGS[name], kernels[name]
    code, loop = kernel.instructions, kernel.main_loop
    width = staging.get("vector", 4)
    copy, other = ("LDGSTS", "LDG") if staging.get("async") else ("LDG", "LDGSTS")
    assert accesses(code, copy).keys() == accesses(code, "STG").keys() == {width}
    assert not accesses(code, other)
    assert bool(accesses(code, "STS")) != bool(staging.get("async"))
    assert loop.count("FFMA") == 8 * 8 * 8
    assert accesses(loop, "LDS") == {width: 8 * (8 + 8) * 4 // width}
    tile_bytes = 2 * 128 * 8 * 4
    own_copies = {} if "producers" in staging else {width: tile_bytes // 256 // width}
    assert accesses(loop, copy) == own_copies
    assert loop.count("BAR.SYNC") == (1 if "stages" in staging else 2)
    assert ("BAR.ARV" in loop) == ("producers" in staging and "barrier" not in staging)


@pytest.mark.parametrize("target", TARGETS)
def test_registers_are_near_the_models_figure(compiled, target):
    for name, design in DESIGNS.items():
        predicted = einloom.evaluate(design, arch=TARGETS[target]).layers[0].gpu["registers"]
        assert predicted == pytest.approx(compiled[target][name].registers, rel=0.25), name


@pytest.mark.parametrize("name", [name for name in STEPS if "specialised" not in name])
def test_the_model_counts_the_instructions_of_the_main_loop(compiled, name):
    layer = einloom.evaluate(STEPS[name], arch="h100").to_dict()["layers"][0]
    loop = compiled["sm_90"][name].main_loop
    # An H100 can issue as many instructions as it can do products.
    for_each_product = layer["resources"]["issue"]["cycles"] / layer["compute_cycles"]
    assert for_each_product == pytest.approx(len(loop) / loop.count("FFMA"), rel=0.03)


def products_during_loads(loop):
    """Those between the last load of a tile and the first store of it."""
    last_load = max(i for i, each in enumerate(loop) if each.startswith("LDG."))
    first_store = min(i for i, each in enumerate(loop) if each.startswith("STS."))
    return loop[last_load:first_store].count("FFMA")


def test_loads_are_hoisted_only_where_the_mapping_says(kernels):
    for name in ("1_baseline", "plain", "vector"):
        assert products_during_loads(kernels[name].main_loop) == 0, name
    for name in ("2_hoisted", "4_vector", "hoisted", "hoisted_vector", "triple_hoisted"):
        assert products_during_loads(kernels[name].main_loop) > 8 * 8 * 8 / 2, name


def test_accesses_are_as_wide_as_the_rows_allow(kernels):
    code = kernels["unaligned"].instructions
    assert accesses(code, "LDGSTS").keys() == {8, 4}
    assert accesses(code, "STG").keys() == {4}
    assert accesses(kernels["huge"].instructions, "LDGSTS").keys() == {16}


def test_the_last_steps_issue_little_but_products(kernels):
    for name in ("4_vector", "5_specialised", "6_async"):
        loop = kernels[name].main_loop
        assert loop.count("FFMA") > 0.88 * len(loop), name

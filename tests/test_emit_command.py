import copy
import re

import pytest

import einloom
from gpu_designs import STAGINGS, product

SIZES = {"m": 64, "n": 64, "k": 64}
WIDE = {"vector": 16}


def emit(program, design, *arguments, status=0):
    file = program.write("design.json", design)
    return program.run("emit", file, "--arch", "h100", *arguments, status=status)


def edited(edit, **options):
    """The nest is: DRAM, two loops of blocks, k, A and B, four parallel loops, C, k, A and B."""
    design = copy.deepcopy(product(SIZES, **options))
    edit(design["mapping"]["nest"])
    return design


def workload(einsum, **sizes):
    return {"workload": {"einsum": einsum, "sizes": sizes}}


def test_the_program_and_python_write_the_same_file(program, tmp_path):
    design = product(SIZES)
    source = emit(program, design, "--name", "gemm").stdout
    assert 'extern "C" cudaError_t launch_gemm(' in source
    assert emit(program, design, "--name", "gemm", "-o", "out.cu").stdout == ""
    assert (tmp_path / "out.cu").read_text() == source
    assert einloom.emit(design, arch="h100", name="gemm", output=tmp_path / "again.cu") == source
    assert (tmp_path / "again.cu").read_text() == source
    assert einloom.emit(einloom.load(design, arch="h100"), name="gemm") == source


def test_without_a_mapping_it_takes_the_fastest(program):
    given = product(SIZES)
    unmapped = {"workload": given["workload"]}
    fastest = einloom.fastest_kernels(unmapped, arch="h100", count=3)
    cycles = [design.evaluate().cycles for design in fastest]
    assert cycles == sorted(set(cycles)) and len(cycles) == 3
    assert cycles[0] == einloom.map(unmapped, arch="h100", objective="cycles").cycles
    source = emit(program, unmapped).stdout
    assert source == emit(program, given, "--fresh").stdout != emit(program, given).stdout
    assert f"Predicted: {fastest[0].evaluate().layers[0].gpu['seconds'] * 1e3:.4g} ms" in source


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("gpu", ["a100", "a4000", "h100"])
@pytest.mark.unsanitized
def test_all_that_the_search_lists_is_emitted(gpu):
    for design in [
        workload("C[m,n] += A[m,k] * B[k,n]", m=3001, n=4096, k=1000),
        workload("C[b,m,n] += A[b,m,k] * B[n,k]", b=9, m=12, n=100, k=6),
        workload("C[m,n] += A[m,k] * B[k,n]", m=3001, n=2999, k=3002),
    ]:
        found = einloom.fastest_kernels(design, arch=gpu, count=10_000)
        assert len(found) > 20
        notes = (note for each in found for note in re.findall("Note: .*", einloom.emit(each)))
        assert [note for note in notes if "the reads of" not in note] == []


def test_resident_blocks_are_bounded_and_further_ones_kept_off():
    sizes = {"m": 4096, "n": 4096, "k": 64}
    source = einloom.emit(product(sizes, resident=3), arch="h100")
    with_reserve = int(re.search(r"kSharedBytes = (\d+)", source)[1]) + 1024
    assert "__launch_bounds__(kThreads, 3)" in source and 228 * 1024 // with_reserve == 3


REFUSALS = {
    "one plain dimension": workload("C[k,p] += A[p+r] * B[k,r]", k=4, p=8, r=3),
    "product of two operands": workload("C[m] max= A[m,k] * B[k]", m=4, k=8),
    "join 'k' and 'j'": workload("C[m] += A[m,k,j] * B[k,j]", m=4, k=8, j=2),
    "must index both operands": workload("C[m] += A[m,k] * B[m]", m=4, k=8),
    "sums stay in registers": edited(lambda nest: nest.pop(10)),
    "and retain it": edited(lambda nest: nest[10].update(retain=False)),
    "cut 'm' across 'blocks' first": edited(lambda nest: nest.insert(1, {"for": "m", "tile": 48})),
    "make the loop over 'm' parallel": edited(
        lambda nest: nest.insert(10, {"for": "m", "tile": 2})
    ),
    "under the same loops": edited(lambda nest: nest.insert(5, {"for": "k", "tile": 4})),
    "tile 3 of 'k' to divide the tile 8": product(SIZES, depths=(3, 3)),
    "each element of 'A' 4 times": product(SIZES, registers=(None, {})),
    "'barrier' only in 'shared'": product(SIZES, registers=({"barrier": True}, {})),
    "one team of producers": product(SIZES, shared=(STAGINGS["swap"], STAGINGS["queue"])),
    "copies in order": product(SIZES, shared=(STAGINGS["async2"], STAGINGS["async4"])),
    "{parallel: b, tile: 1, across: blocks}": {
        **product(SIZES),
        **workload("C[b,m,n] += A[b,m,k] * B[b,k,n]", b=2, **SIZES),
    },
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refusal_has_its_reason_and_leaves_the_file_whole(program, tmp_path, reason):
    program.write("out.cu", "before")
    done = emit(program, REFUSALS[reason], "-o", "out.cu", status=2)
    assert reason in done.stderr and "design.json:1:" in done.stderr
    assert (tmp_path / "out.cu").read_text() == "before"


def test_it_needs_one_layer_a_gpu_and_a_plain_name(program):
    for arguments, reason in [
        (["bert", "--arch", "h100"], "choose one with --layer"),
        (["resnet18", "--arch", "eyeriss", "--layer", "conv1"], "--arch h100"),
        (["bert", "--arch", "h100", "--name", "a(); b"], "only letters, digits"),
    ]:
        assert reason in program.run("emit", *arguments, status=2).stderr


def test_other_widths_are_refused(program):
    machine = program.write("half.yaml", einloom.show("h100").replace("bits: 32", "bits: 16"))
    done = program.run("emit", program.write("d.json", product(SIZES)), "--arch", machine, status=2)
    assert "works in FP32" in done.stderr


@pytest.mark.parametrize(
    ("sizes", "staging", "note"),
    [
        ({"k": 66}, WIDE, "'A' is loaded 8 bytes at a time, not 16: its rows are not aligned"),
        ({"n": 63}, WIDE, "'C' is stored 4 bytes at a time, not 16: its rows are not aligned"),
        ({}, STAGINGS["async4"], "'A' is copied 4 bytes at a time, not 16: the copies transpose"),
    ],
)
def test_a_narrower_access_is_told(program, sizes, staging, note):
    design = product(SIZES | sizes, shared=(staging, staging), registers=(WIDE, WIDE), output=WIDE)
    assert note in emit(program, design).stderr
    with pytest.warns(UserWarning) as caught:
        einloom.emit(design, arch="h100")
    assert any(note in str(warning.message) for warning in caught)


def test_a_name_from_the_design_stays_a_comment(program):
    name = "x\\\n#error ??/"
    machine = einloom.show("h100").replace("memory: shared", 'memory: "x\\\\\\n#error ??/"')
    design = edited(lambda nest: [node.update({"in": name}) for node in nest[4:6]])
    files = program.write("d.json", design), program.write("machine.yaml", machine)
    lines = [line for line in program.run("emit", *files).stdout.splitlines() if "#error" in line]
    assert lines and all(line.startswith("//") and "\\" not in line for line in lines)

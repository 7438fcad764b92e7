import csv
import io

import pytest


@pytest.fixture
def example(root):
    return (root / "examples/convolution.yaml").read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("# A strided", "\ufeff# Ä strided"),
        ("108 KiB", "108KiB"),
        ("108 KiB", "110.592 kB"),
        ("108 KiB", "110_592"),
        ("k: 32", "k: 3.2e1"),
        ("2*p+r", " r + 2p "),
        ("keep: [W]", "keep: weight"),
        ("architecture:", "---\nversion: 1\narchitecture:"),
        ("{fanout: cols, size: 14}", "{<<: &wide {size: 14, fanout: x}, fanout: cols}"),
    ],
)
def test_other_spellings_give_the_same_result(program, example, old, new):
    assert old in example
    changed = program.write("changed.yaml", example.replace(old, new))
    assert program.result(changed) == program.result(program.write("plain.yaml", example))


def test_files_merge_by_top_level_key(program, example):
    head, tail = example.split("mapping:")
    parts = program.write("a.yaml", "mapping:" + tail), program.write("b.yaml", head)
    whole = program.write("whole.yaml", example)
    assert program.result(*parts) == program.result(whole)
    assert "repeated key 'mapping'" in program.run("eval", whole, parts[0], status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        (
            "capacity: 108",
            "capcity: 108",
            2,
            ":9:21: unknown key 'capcity'; did you mean 'capacity'",
        ),
        ("bits: 8", "bits: 8\n  bits: 4", 2, ":6:3: repeated key 'bits'"),
        ("  bits", "\tbits", 2, "indent with spaces"),
        ("tile: 12", "tile:12", 2, ":17:"),
        ("tile: 12", "tile: 0", 2, ":17:22: 'tile' must be at least 1"),
        ("tile: 12", "tile: 1.5", 2, "whole number"),
        ("k: 32", "k: -32", 2, "must not be negative"),
        ("k: 32", "k: 1e30", 2, "too large"),
        ("k: 32", "k: 32, z: 2", 2, "'z' has a size but indexes no tensor"),
        ("108 KiB", "108 Kb", 2, "unknown unit 'Kb'"),
        ("bandwidth: 4", "bandwidth: 0", 2, "above 0"),
        ("energy: 200", "energy: .nan", 2, "must be a number"),
        ("bits: 8", "bits: {w: 4}", 2, "unknown tensor 'w'; did you mean 'W'?"),
        ("W[k,c,r]", "W[k,c,rr]", 2, ":3:40: unknown dimension 'rr'; did you mean 'r'?"),
        ("O[k,p]", "O[k,p+r]", 2, "plain dimensions"),
        ("2*p+r", "2*p+r-1", 2, "count padding as stored"),
        ("W[k,c,r]", "W[k,c,r] * W[c,k,r]", 2, "indexed in two ways"),
        ("{for: k,", "{fro: k,", 2, "did you mean 'for'?"),
        ("fanout: cols", "fanout: rows", 2, "two levels are named 'rows'"),
        ("    - {compute: MAC, energy: 1}\n", "", 2, "must end with a compute unit"),
        ("workload:", "version: 2\nworkload:", 2, "reads format version 1, not 2"),
        ("bits: 8", "bits: " + "[" * 100 + "]" * 100, 2, "nested over"),
        ("in: RF", "in: Rf", 1, ":23:29: unknown memory 'Rf'; did you mean 'RF'?"),
        ("across: rows", "across: GLB", 1, "'GLB' is not a fanout"),
        ("tile: 12", "tile: 13", 1, "fanout 'rows' has 12 instances, but the parallel loops"),
        ("512 B", "96 B", 1, "memory 'RF' needs 97 B (I 48 B, W 48 B, O 1 B) but has 96 B"),
        ("[I, W, O], in: DRAM", "[I, O], in: DRAM", 1, "first keep of 'W' must stand above"),
        ("[W], in: GLB", "[W], in: DRAM", 1, "outer memories to inner"),
        ("[W], in: GLB", "[W], in: RF", 1, "move it above the keep"),
        ("[I, W, O], in: RF", "[I], in: GLB", 1, "move it above the parallel"),
        ("k: 32, c: 16", "k: 4e9, c: 4e9", 1, "overflows"),
        ("{for: k, tile: 12}", "{sequence: [[], []]}", 1, "nothing can follow a sequence"),
        ("for: p,", "for: p+r,", 1, "'I' has these dimensions with other coefficients"),
        ("for: p,", "for: k+r,", 1, "'I' does not"),
        ("bits: 8", "bits: {I: 4, input: 16}", 1, "'I' gets two widths"),
        ("keep: [W]", "keep: []", 2, "names no tensor"),
        ("2*p+r", "2*(p+r)", 2, "multiply an index out"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(program, example, old, new, status, message):
    assert old in example
    done = program.run("eval", program.write("d.yaml", example.replace(old, new)), status=status)
    assert "d.yaml:" in done.stderr
    assert message in done.stderr


def test_a_fanout_that_cannot_reduce_refuses_a_summed_dimension(program, example):
    text = example.replace("size: 12", "size: 16, reduce: false")
    program.run("eval", program.write("d.yaml", text))
    summed = program.write("d.yaml", text.replace("parallel: k", "parallel: c"))
    assert "cannot carry 'c'" in program.run("eval", summed, status=1).stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.yaml", "No such file"), (".", "directory"), ("resnet5", "did you mean 'resnet50'")],
)
def test_unreadable_files(program, name, message):
    assert message in program.run("eval", name, status=2).stderr


def test_what_has_no_effect_is_noted(program, example):
    assert program.result(program.write("d.yaml", example))["notes"] == []
    text = example.replace("energy: 6,", "energy: 6, latency: 9, bypass: [W],")
    timing, constraint = program.result(program.write("d.yaml", text))["notes"]
    assert "the latency of 'GLB' changes nothing" in timing
    assert "departs from 'bypass' of 'GLB'" in constraint
    assert "--pes" in program.run("eval", "d.yaml", "--pes", 4, status=2).stderr


LAYERS = """
workload:
  bits: 16
  layers:
    - {name: "=1+1,\\"", einsum: "Z[m] += A[m,k]", sizes: {m: 2, k: 3}}
    - {name: large, einsum: "Z[m] += A[m,k]", sizes: {m: 200, k: 3}}
    - name: own
      einsum: Y[i] = X[i] + X[i]
      sizes: {i: 5}
      bits: {Y: 8}
      mapping: {nest: [{keep: [X, Y], in: M}]}
architecture: {levels: [{memory: M, capacity: 100, energy: 1}, {compute: ALU}]}
mapping: {nest: [{keep: [input, output], in: M}]}
"""


def test_one_layers_error_leaves_the_others(program):
    result = program.result(program.write("d.yaml", LAYERS), status=1)
    assert ["error" in layer for layer in result["layers"]] == [False, True, False]
    assert result["total"] == {
        "operations": 11,
        "compute_cycles": 11,
        "cycles": 11,
        "energy": 2 * (6 + 4 + 6) + 2 * 5 + 5,
        "layers_left_out": 1,
    }


def test_names_stay_text_in_csv(program):
    text = program.run("eval", program.write("d.yaml", LAYERS), "--csv", status=1).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["name"] for row in rows] == ["'=1+1,\"", "large", "own"]
    assert [row["M.X.reads"] for row in rows] == ["", "", "5"]
    assert "does not fit" in rows[1]["error"]


def test_a_sum_that_overflows_is_an_error(program):
    text = LAYERS.replace("capacity: 100, ", "").replace("m: 200", "m: 2e18").replace("16", "1")
    result = program.result(program.write("d.yaml", text.replace("i: 5", "i: 4e18")), status=1)
    assert "overflows" in result["layers"][2]["error"]


def test_a_large_simulation_is_refused_with_its_size(program, example):
    large = program.write("d.yaml", example.replace("c: 16", "c: 1e6"))
    assert "5280000000 operations" in program.run("simulate", large, status=2).stderr
    done = program.run("simulate", large, "--max-operations", "1e12", status=2)
    assert "'I' has 111000000 elements" in done.stderr

"""Timeloop's forms and spellings, and what cannot be read."""

import re
import textwrap

import pytest

from timeloop_designs import (
    DESIGN,
    FLAT,
    MAPPING,
    NODE_MAPPING,
    NODES,
    PROBLEM,
    TREE,
    changed,
    counts,
    figures,
)

NODE_DESIGN = PROBLEM + NODES + NODE_MAPPING


def layer_of(program, text):
    return program.checked_layer(program.write("design.yaml", text))


def test_words_and_blocks_become_bytes(program):
    layer = layer_of(program, DESIGN)
    assert layer["resources"]["GLB"]["capacity"] == 256
    assert [layer["resources"][f"GLB_{axis}"]["size"] for axis in "XY"] == [4, 2]
    assert counts(layer)["DRAM", "B"] == (96, 0)
    assert layer["levels"]["GLB"]["B"]["energy"] == (96 + 96) * 8 / 4
    assert layer["resources"]["MAC"]["energy"] == 2 * 8 * 12 * 4


SAME = {
    "flat": PROBLEM + FLAT + MAPPING,
    "numbered levels": PROBLEM + FLAT + MAPPING.replace("RF", "0").replace("DRAM", "2"),
    "nodes": NODE_DESIGN,
    "the front end's name of a fanout": changed(NODE_DESIGN, "t: PE", "t: inter_PE_spatial"),
    "a component that fans out": changed(
        changed(changed(NODE_DESIGN, ", spatial: {meshX: 4, meshY: 2}", ""), "t: PE", "t: RF"),
        "name: RF,",
        "name: RF, spatial: {meshX: 4, meshY: 2},",
    ),
    "constraints add to the mapping": changed(
        changed(NODE_DESIGN, "  - {target: RF, type: bypass, keep: [A, Z], bypass: [B]}\n", ""),
        "name: RF,",
        "name: RF, constraints: {dataspace: {keep_only: [A, Z]}},",
    ),
    "constraints are the mapping": changed(NODE_DESIGN, "mapping:", "constraints:"),
    "a disabled node": changed(
        NODE_DESIGN,
        "    - !Container {name: PE",
        "    - !Component {name: L3, class: SRAM, enabled: 1 > 2}\n    - !Container {name: PE",
    ),
    "hyphens": re.sub(r"(?<=[a-z])_(?=[a-z])", "-", DESIGN),
    "datatype": changed(DESIGN, "type: bypass", "type: datatype"),
    "dataspace": changed(DESIGN, "type: bypass", "type: dataspace"),
    "no equals signs": DESIGN.replace("=", ""),
    "lists": changed(DESIGN, "M=2 N=3, permutation: NMK", "[M=2, N=3], permutation: [N, M]"),
    "commas": changed(DESIGN, "M=2 N=3", "'M=2,N=3'"),
    "a named shape": "problem: {shape: gemm-ABZ, M: 8, N: 12, K: 4}\n" + TREE + MAPPING,
    "a variable": "variables: {DEPTH: 64}\n" + changed(DESIGN, "depth: 64", "depth: DEPTH"),
    "a recursive merge": changed(PROBLEM, "problem:", "base_ignore: &base").replace("M: 8", "M: 1")
    + "problem: {<<<: *base, instance: {M: 8}}\n"
    + TREE
    + MAPPING,
    "a byte-order mark and CRLF": "\ufeff" + DESIGN.replace("\n", "\r\n"),
    "UTF-16": DESIGN.encode("utf-16"),
    "Jinja in comments": DESIGN.replace("\n", "\t# {{ größe }}\n"),
    "no sparse optimizations": DESIGN + "sparse_optimizations: {version: 0.4, targets: []}\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_forms_and_spellings_agree(program, text):
    assert figures(layer_of(program, text)) == figures(layer_of(program, DESIGN))


def test_files_share_anchors_and_includes_and_each_problem_is_a_layer(program):
    program.write("base.yaml", changed(PROBLEM, "problem:", "base: &base"))
    for name, size in ("first", 4), ("second", 5):
        text = "{{include_text('../base.yaml')}}\nproblem:\n  <<<: *base\n"
        text += f"  instance: {{K: {size}}}"
        program.write(f"layers/{name}.yaml", text)
    rest = program.write("tree.yaml", TREE), program.write("mapping.yaml", MAPPING)
    first, second = program.result(*rest, "layers/first.yaml", "layers/second.yaml", status=1)[
        "layers"
    ]
    assert first["name"] == "first" and figures(first) == figures(layer_of(program, DESIGN))
    assert "the factors of 'K' make 4, but its size is 5" in second["error"]


def test_a_problem_names_its_shape_by_the_file(program):
    shape = textwrap.dedent("\n".join(PROBLEM.splitlines()[1:-1]))
    problem = "problem: {shape: my-gemm, instance: {M: 8, N: 12, K: 4}}\n"
    files = (
        program.write("shapes/my-gemm.yaml", shape),
        program.write("a.yaml", problem + TREE + MAPPING),
    )
    result = program.result(*files)
    assert result["notes"] == [] and result["layers"] == [layer_of(program, DESIGN)]
    (note,) = program.result(files[0], program.write("a.yaml", DESIGN))["notes"]
    assert "no problem has 'shape: my-gemm'" in note


@pytest.mark.parametrize(
    ("zeros", "index", "notes"),
    [("Wstride: 0", "R,Q+S", 0), ("Wstride: 0, Wdilation: 0", "Q+S", 1)],
)
def test_a_coefficient_of_zero_leaves_its_term_out(program, zeros, index, notes):
    text = f"problem: {{shape: cnn-layer, N: 1, K: 2, C: 2, R: 3, S: 3, P: 1, Q: 4, {zeros}}}"
    done = program.run("convert", program.write("a.yaml", text))
    assert f"Inputs[N,C,{index}]" in done.stdout
    assert done.stderr.count("'R' does not move the index") == notes == done.stderr.count("note:")


@pytest.mark.parametrize(
    "expression",
    [
        "2 ** 3 ** 2 // 8",
        "-2 ** 2 + 68",
        "100 - 30 - 6",
        "-7 % 71",
        "1 << 6",
        "6.4e+1",
        "max(1, ceil(log2(width)), 2 * width)",
        "1 / 0 if width < 8 else 64",
        "0 or (not 0 and 64)",
        "round(64.5)",
        "datawidth * datawidth",
        'System.attributes["datawidth"] * 8',
        "spec.problem.instance.M * (len(spec.problem.instance) + 5)",
        "variables.SIZES[1]",
    ],
)
def test_an_attribute_may_be_an_expression(program, expression):
    text = "variables: {SIZES: [1, 64], unused: 'lambda x: x'}\n" + NODE_DESIGN
    layer = layer_of(program, changed(text, "depth: 64", f"depth: '{expression}'"))
    assert layer["resources"]["GLB"]["capacity"] == 64 * 4


@pytest.mark.parametrize(
    ("attributes", "field", "value"),
    [
        ("sizeKB: 2", "capacity", 2048),
        ("depth: 64, multiple_buffering: 2.5", "capacity", 102),
        ("depth: 64, read_bandwidth: 0.5", "cycles", 2 * 288),
        ("depth: 64, bandwidth: 1", "cycles", 2 * 288),
        ("depth: 64, shared_bandwidth: 2", "cycles", (288 + 224) // 2),
        ("depth: 64, block_size: 1", "capacity", 64),
    ],
)
def test_attributes_set_limits(program, attributes, field, value):
    layer = layer_of(program, changed(DESIGN, "depth: 64", attributes))
    assert sum(reads for (memory, _), (reads, _) in counts(layer).items() if memory == "GLB") == 288
    assert layer["resources"]["GLB"][field] == value


TABLES = """\
ERT:
  version: 0.4
  tables:
    - name: System.GLB
      actions: [{name: read, energy: 4}, {name: read, energy: 12}, {name: write, energy: 20}]
    - name: System.PE[0..7].RF[0..0]
      actions: [{name: read, energy: 9}, {name: write, energy: 9}]
    - name: System.PE[0..7].MAC
      actions: [{name: mac_random, energy: 0.25}, {name: leak, energy: 1}]
ART: {version: 0.4, tables: [{name: "System.PE[0..7].RF", area: 250000}]}
"""


def test_the_ert_prices_what_has_no_energy_of_its_own(program):
    text = changed(DESIGN, ", vector_access_energy: 8", "") + TABLES
    result = program.result(program.write("design.yaml", text))
    (layer,) = result["layers"]
    assert layer["levels"]["GLB"]["B"]["energy"] == 96 * 12 / 4 + 96 * 20 / 4
    assert layer["levels"]["RF"] == layer_of(program, DESIGN)["levels"]["RF"]
    assert layer["resources"]["MAC"]["energy"] == 0.25 * layer["operations"]
    notes = "\n".join(result["notes"])
    assert "leakage is not counted" in notes and "take 2 mm^2" in notes


@pytest.mark.parametrize(("action", "notes"), [("access", 0), ("read", 1), ("write", 1)])
def test_a_table_with_one_action_prices_reads_and_writes(program, action, notes):
    table = f"ERT: {{tables: [{{name: System.GLB, actions: [{{name: {action}, energy: 8}}]}}]}}"
    text = changed(DESIGN, ", vector_access_energy: 8", "") + table
    result = program.result(program.write("a.yaml", text))
    assert result["layers"] == [layer_of(program, DESIGN)] and len(result["notes"]) == notes


def test_missing_energies_are_marked_as_estimates(program):
    result = program.result(program.write("a.yaml", re.sub(r", \w*energy: \d+", "", DESIGN)))
    resources = result["layers"][0]["resources"]
    assert resources["DRAM"]["estimate"]["energy_per_byte"] == 162.5
    assert 0 < resources["RF"]["estimate"]["energy_per_byte"] < 1
    assert any("'MAC' has no energy" in note for note in result["notes"])


def test_switches_turn_reuse_off_and_forwarding_on(program, root):
    plain = counts(layer_of(program, DESIGN))
    unshared = counts(layer_of(program, changed(DESIGN, "split: 1", "split: 1, no_reuse: [A, B]")))
    assert unshared["GLB", "A"][0] == 2 * plain["GLB", "A"][0]
    text = changed(DESIGN, "permutation: KNM", "permutation: KNM, no_temporal_reuse: [Z]")
    assert counts(layer_of(program, text))["GLB", "Z"][1] == 2 * plain["GLB", "Z"][1]

    examples = root / "examples/timeloop"
    text = (examples / "machine.yaml").read_text() + (examples / "links.yaml").read_text()
    asked = changed(text, "split: 1", "split: 1, no_link_transfer: [Outputs]")
    assert [counts(layer_of(program, x))["GLB", "Inputs"][0] for x in (text, asked)] == [12, 6]


def test_a_tensor_may_start_on_chip(program):
    text = changed(DESIGN, "M=2 N=3", "N=3").replace("factors: K=2,", "factors: K=2 M=2,")
    layer = layer_of(program, text + "  - {target: DRAM, type: bypass, bypass: [A]}\n")
    assert ("DRAM", "A") not in counts(layer) and counts(layer)["GLB", "A"][1] == 0


def test_a_problem_runs_on_a_native_architecture(program):
    text = program.run("convert", program.write("a.yaml", PROBLEM), "--arch", "tpu").stdout
    assert "Z[M,N] += A[M,K] * B[K,N]" in text and "compute:" in text


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (changed(DESIGN, "K: 4}", "K: 4, densities: {A: 0.5}}"), "'densities' is not used"),
        (
            changed(DESIGN, "  instance:", "  histograms: [1]\n  instance:"),
            "Timeloop: 'histograms'",
        ),
        (changed(DESIGN, "depth: 64", "depth: null"), "'GLB' has no 'entries', 'depth' or"),
        (DESIGN + "mappng: [1]\n", "'mappng' is not used"),
        (
            changed(DESIGN, "K: 4}", "K: 4, HStride: 2}"),
            "no dimension or coefficient for 'HStride'",
        ),
        (
            changed(DESIGN, "depth: 64", "depth: 64, read_bandwith: 1"),
            "reads them: 'read_bandwith'",
        ),
        (
            changed(DESIGN, "local:\n", "local:\n        - {name: X, class: adder}\n"),
            "'X' is left out",
        ),
        (changed(DESIGN, "depth: 64", "depth: 64, energy: 7"), "reads them: 'energy'"),
        (changed(DESIGN, "energy: 2", "energy: 2, bandwidth: 1"), "reads them: 'bandwidth'"),
        (
            changed(DESIGN, "System\n", "System\n      attributes: {read_bandwidth: 1}\n"),
            "reads them: 'read_bandwidth'",
        ),
        (
            PROBLEM + changed(NODES, "datawidth: 8", "datawidth: 8, bandwith: 1") + NODE_MAPPING,
            "reads them: 'bandwith'",
        ),
        (changed(DESIGN, "class: intmac", "class: intmac, energy_scale: 2"), "through the ERT"),
        (DESIGN + "model: {auto_bypass_on_failure: true}", "'auto_bypass_on_failure' is not"),
        (
            changed(DESIGN, ", vector_access_energy: 8", "") + changed(TABLES, "GLB", "Glb"),
            "the ERT has no table for 'GLB'",
        ),
        (DESIGN + changed(TABLES, "mac_random", "multiply"), "the table of 'MAC' is not used"),
        (changed(DESIGN, "depth: 64", "depth: 64, min_utilization: 0.5"), "only to a search"),
        (changed(DESIGN, "depth: 64", "depth: 64, network_fill_latency: 3"), "changes nothing"),
    ],
)
def test_what_is_not_used_gets_a_note(program, text, note):
    assert note in program.run("eval", program.write("a.yaml", text)).stderr


@pytest.mark.parametrize(
    "text",
    [
        changed(DESIGN, "depth: 64", "rows: 64, depth: rows"),
        changed(DESIGN, "depth: 64", "depth: 0x40"),
        changed(DESIGN, "class: intmac", "class: intmac, energy_scale: 1.0"),
        DESIGN + "model: {verbose: true, auto_bypass_on_failure: false}",
    ],
)
def test_what_is_used_or_changes_nothing_gets_no_note(program, text):
    result = program.result(program.write("a.yaml", text))
    assert result["notes"] == [] and result["layers"] == [layer_of(program, DESIGN)]


UNREADABLE = [
    (DESIGN + "sparse_optimizations: {targets: [{name: RF}]}", "'sparse_optimizations' would"),
    (DESIGN + "layout: [{target: GLB}]", "'layout' would change"),
    (changed(DESIGN, "depth: 64", "depth: 64, energy-per-hop: 0.1"), "'energy_per_hop' would"),
    (changed(DESIGN, "split: 1", "split: 1, no_reuse: [A]"), "some inputs and not others"),
    (changed(DESIGN, ": KNM", ": KNM, rmw_first_update: [Z]"), "'rmw_first_update' would"),
    (changed(DESIGN, "[B]}", "[B], no_coalesce: [A]}"), "'no_coalesce' would"),
    (changed(DESIGN, "type: bypass", "type: skew"), "'skew' would"),
    (DESIGN + "globals: {environment_variables: {TIMELOOP_ENABLE_X: 1}}", "'TIMELOOP_ENABLE_X'"),
    ("{% set x = 1 %}\n" + DESIGN, "pass the parsed-processed-input.yaml"),
    (changed(DESIGN, "depth: 64", "depth: {{ depth }}"), "needs Jinja"),
    ("{{include_text('absent.yaml')}}\n" + DESIGN, "'absent.yaml', which is not there"),
    ("{{include_text('a.yaml')}}\n" + DESIGN, "does one include itself?"),
    (changed(NODE_DESIGN, "depth: 64", "depth: my_function(3)"), "parsed-processed-input.yaml"),
    (changed(NODE_DESIGN, "depth: 64", "depth: deep"), "no attribute or variable is named 'deep'"),
    (changed(NODE_DESIGN, "width: 32, depth: 64", "width: depth, depth: width"), "its own value"),
    (changed(NODE_DESIGN, "depth: 64", "depth: 1 // 0"), "divides by zero"),
    (changed(NODE_DESIGN, "depth: 64", "depth: 5 / 2"), "must be a whole number"),
    (changed(NODE_DESIGN, "depth: 64", "depth: 9 ** 999"), "must be a finite number"),
    (changed(NODE_DESIGN, "depth: 64", "depth: (1 + 2"), "it is not arithmetic"),
    (changed(NODE_DESIGN, "!Container {name: PE", "!Contaner {name: PE"), "mean '!Container'"),
    (changed(NODE_DESIGN, "class: SRAM", "class: cache"), "neither storage nor compute"),
    (changed(DESIGN, "width: 32", "width: 36"), "is 36 bits wide"),
    (changed(DESIGN, "meshX: 4,", "meshX: 3,"), "do not lay out in a full rectangle"),
    (changed(DESIGN, "meshX: 4, energy", "meshX: 2, energy"), "do not divide among"),
    (changed(DESIGN, "class: intmac", "class: alu"), "there is no compute unit"),
    (
        changed(DESIGN, "class: DRAM", "class: dram"),
        "'DRAM' is no level, since its class is 'dram'",
    ),
    (changed(DESIGN, "M: 8", "M: 1,024"), "the comma before '024'"),
    (changed(DESIGN, "energy: 2", "energy: 1e99 * 1e99"), "over the limit of 1e+100"),
    (changed(DESIGN, "target: GLB", "target: GBL"), "unknown target 'GBL'"),
    (changed(DESIGN, "M=2 N=3", "M=2 X=3"), "unknown dimension 'X'"),
    (changed(DESIGN, "M=2 N=3", "M=two"), "cannot read the factors"),
    (changed(DESIGN, "M=2 N=3", "M<=2"), "needs a fixed factor"),
    (changed(DESIGN, "M=2 N=3", "'M=2,3'"), "last is from 1 to n"),
    (changed(DESIGN, ": NMK", ": NMN"), "has 'N' twice"),
    (changed(DESIGN, "factors: K=2", "factor: K=2"), "did you mean 'factors'"),
    (changed(DESIGN, "bypass: [B]", "bypass: [A]"), "both kept and bypassed"),
    (DESIGN + "  - {target: RF, type: temporal}", "gives these loops too"),
    (changed(DESIGN, ", K: 4}", "}"), "dimension 'K' has no size"),
    (changed(DESIGN, ", read_write: true", ""), "needs one data space with 'read_write: true'"),
    (changed(DESIGN, "[[N]]], read", "[[N], [K]]], read"), "outputs that overlap"),
    (PROBLEM + MAPPING, "need Timeloop's 'architecture'"),
    (PROBLEM + TREE, "has no mapping"),
]


@pytest.mark.parametrize(("text", "message"), UNREADABLE, ids=[x for _, x in UNREADABLE])
def test_unreadable_input_is_refused_with_its_place(program, text, message):
    error = program.run("eval", program.write("a.yaml", text), status=2).stderr
    assert re.match(r"error: a\.yaml:\d+:\d+: ", error) and message in error, error


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (changed(DESIGN, "M=2 N=3", "M=2 N=2"), "the factors of 'N' make 8, but its size is 12"),
        (changed(DESIGN, "split: 1", "split: 2"), "need 8 instances along X"),
        (changed(DESIGN, "entries: 16", "entries: 3"), "memory 'RF' needs 4 B"),
        (DESIGN + "  - {target: DRAM, type: bypass, bypass: [A]}", "would come from nowhere"),
        (changed(DESIGN, ": KMN", ": KMN, no_reuse: [A]"), "while one inside it does not"),
    ],
)
def test_an_invalid_mapping_is_the_layers_error(program, text, message):
    assert message in program.layer(program.write("a.yaml", text), status=1)["error"]


def test_native_files_that_use_timeloops_words_stay_native(program):
    text = """
    workload: {name: problem, einsum: "target[nodes] += local[nodes]", sizes: {nodes: 5}}
    architecture: {levels: [{memory: subtree}, {compute: arithmetic}]}
    mapping: {nest: [{keep: [target, local], in: subtree}]}
    """
    assert program.layer(program.write("a.yaml", text))["operations"] == 5
    error = program.run("eval", "a.yaml", program.write("b.yaml", PROBLEM), status=2).stderr
    assert "'workload' is a native key" in error


@pytest.mark.parametrize(
    ("key", "used"), [("sizeKB", 0), ("memory_depth", 64), ("memory_width", 32)]
)
def test_an_overruled_attribute_gets_a_note_if_it_disagrees(program, key, used):
    def notes(value):
        text = changed(DESIGN, "depth: 64,", f"depth: 64, {key}: {value},")
        return [
            x for x in program.result(program.write("d.yaml", text))["notes"] if "precedence" in x
        ]

    assert len(notes(used + 16)) == 1 and not notes(used)


@pytest.mark.parametrize("name", ["PE[0:7]", "PE[8]", "PE[0-7]", "PE[0..7"])
def test_brackets_that_are_no_range_are_refused(program, name):
    file = program.write("d.yaml", changed(DESIGN, "PE[0..7]", name))
    assert "a range is written as" in program.run("eval", file, status=2).stderr

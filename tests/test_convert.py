"""Writing a design as native YAML, and a mapping as Timeloop's."""

import json
import resource
import signal

import pytest

import einloom
from timeloop_designs import DESIGN, NODE_MAPPING, NODES, PROBLEM, changed, figures


@pytest.mark.parametrize(
    "inputs",
    [
        "examples/convolution.yaml",
        "examples/input-stationary.yaml",
        "examples/clusters.m examples/six-pes.m",
        "examples/conv1d.m",
        "examples/eyeriss-like.m",
        "examples/timeloop/nodes.yaml",
        "alexnet --dataflow row-stationary --pes 168",
    ],
)
def test_the_native_file_has_the_same_numbers(program, root, inputs):
    (program.folder / "examples").symlink_to(root / "examples")
    assert program.run("convert", *inputs.split(), "-o", "out.yaml").stdout == ""
    results = [program.result(*x) for x in (inputs.split(), ["out.yaml"])]
    for result in results:
        for layer in result["layers"]:
            layer["resources"].get("DRAM", {}).pop("estimate", None)
    assert results[0]["layers"] == results[1]["layers"]
    assert program.run("convert", "out.yaml").stdout == (program.folder / "out.yaml").read_text()


def test_layers_that_share_a_machine_keep_its_roles(program):
    text = program.run("convert", "bert", "--arch", "eyeriss").stdout
    assert text.count("architecture:") == 1 and "keep: [input, output]" in text
    assert "architecture" not in program.run("convert", "bert").stdout


@pytest.mark.parametrize("name", ["007", "no", "1e3", "a: b", "[x], #y", "<<", " ä\n\"'", "*a"])
def test_a_users_name_stays_text(program, name):
    design = {
        "workload": {"name": name, "einsum": "Z[m] += A[m]", "sizes": {"m": 2}},
        "architecture": {"levels": [{"memory": name}, {"compute": "MAC"}]},
        "mapping": {"nest": [{"keep": ["A", "Z"], "in": name}]},
    }
    text = program.run("convert", program.write("a.json", design)).stdout
    assert f"name: {name}\n" not in text
    assert program.layer(program.write("b.yaml", text)) == program.layer("a.json")


def test_a_failed_write_leaves_the_old_file(program):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    program.write("out.yaml", "old")
    done = program.run("convert", "bert", "-o", "out.yaml", status=2, preexec_fn=limit_files)
    assert "cannot write out.yaml" in done.stderr
    assert [path.read_text() for path in program.folder.iterdir()] == ["old"]


def native(nest, einsum="Z[M,N] += A[M,K] * B[K,N]", fanouts="XY"):
    """The machine of `DESIGN`. A node is `A,B@GLB`, `M/4`, or `M/1@X` for a parallel."""
    nodes = []
    for step in ["A,B,Z@DRAM", *nest.split()]:
        what, _, where = step.partition("@")
        dimension, _, tile = what.partition("/")
        if not tile:
            nodes.append({"keep": what.split(","), "in": where})
        elif where:
            nodes.append({"parallel": dimension, "tile": int(tile), "across": where})
        else:
            nodes.append({"for": dimension, "tile": int(tile)})
    levels = [
        {"memory": "DRAM", "energy": 100},
        {"memory": "GLB", "capacity": 256, "energy": 2},
        *({"fanout": name, "size": 4 if name == "X" else 2} for name in fanouts),
        {"memory": "RF", "capacity": 16, "energy": 1},
        {"compute": "MAC", "energy": 2},
    ]
    return {
        "workload": {"einsum": einsum, "sizes": {"M": 8, "N": 12, "K": 4}},
        "architecture": {"levels": levels},
        "mapping": {"nest": nodes},
    }


@pytest.mark.parametrize(
    "nest",
    [
        "M/4 A,B,Z@GLB N/2 M/1@X N/1@Y A,Z@RF",
        "M/3 N/10 A,B,Z@GLB N/2 M/1@X N/1@Y A,Z@RF",
        "M/4 A@GLB N/2 B,Z@GLB M/1@X A@RF",
        "M/4 M/2 A,B,Z@GLB",
        "M/2@X N/1 A@RF",
        "M/2@X",
    ],
)
def test_a_mapping_that_timeloop_can_express_keeps_its_cost(program, nest):
    text = program.run("convert", program.write("a.json", native(nest)), "--to", "timeloop").stdout
    again = program.layer(program.write("b.yaml", DESIGN.partition("mapping:")[0] + text))
    layer = program.layer("a.json")
    assert (again["cycles"], again["energy"]) == (layer["cycles"], layer["energy"])


def test_a_mapping_for_nodes_names_what_is_replicated(program):
    machine = program.write("machine.yaml", PROBLEM + NODES)
    given = program.write("given.yaml", NODE_MAPPING)
    program.run("convert", machine, given, "--to", "timeloop", "-o", "out.yaml")
    assert "target: PE\n  type: spatial" in (program.folder / "out.yaml").read_text()
    assert figures(program.layer(machine, "out.yaml")) == figures(program.layer(machine, given))


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        (
            native("N/5 M/4 A,B,Z@GLB N/3 K/1 M/1 B,Z@RF"),
            "tile 3 of 'N' does not divide the tile 5",
        ),
        (native("M/2@X M/1@Y A@RF"), "'M' is spread along both axes"),
        (native("N/6 M/1 A@RF N/1 K/1 B@GLB"), "it goes level by level"),
        (native("M/4@W", fanouts="XYW"), "no place for 'W'"),
        (native("K/1 A@RF", "Z[M,N] += A[3*M,K] * B[K,N]"), "needs 22 B of 'RF'"),
        (native("M+K/2 A@GLB", "Z[M,N] += A[M+K] * B[K,N]"), "a loop cuts an index"),
        (json.loads(json.dumps(native("")).replace("K", "Ka")), "'Ka' is not"),
    ],
)
def test_a_mapping_that_timeloop_cannot_express_says_why(program, design, reason):
    program.run("eval", program.write("a.json", design))
    error = program.run("convert", "a.json", "--to", "timeloop", status=2).stderr
    assert "Timeloop cannot express this mapping" in error and reason in error


def test_timeloop_gets_one_layer(program):
    layers = [program.write(f"{x}.yaml", PROBLEM) for x in ("first", "second")]
    rest = program.write("rest.yaml", changed(DESIGN, PROBLEM, ""))
    assert (
        "choose one" in program.run("convert", *layers, rest, "--to", "timeloop", status=2).stderr
    )
    one = program.run("convert", *layers, rest, "--to", "timeloop", "--layer", "second").stdout
    assert one.startswith("mapping:\n")


def test_python_converts_as_the_program_does(program, tmp_path):
    path = tmp_path / program.write("a.yaml", DESIGN)
    for to in ("native", "timeloop"):
        text = program.run("convert", path, "--to", to).stdout
        assert einloom.convert(path, to=to) == text
        assert einloom.convert(einloom.load(path), to=to, output=tmp_path / "out") == text
        assert (tmp_path / "out").read_text() == text
    assert einloom.convert("bert", settings={"seq": 7}).count(": 7") > 1
    with pytest.warns(UserWarning, match="'other' is not used"):
        einloom.convert(tmp_path / program.write("b.yaml", DESIGN + "other: 1"))
    with pytest.raises(einloom.InputError, match="did you mean 'timeloop'"):
        einloom.convert(path, to="timelop")


def test_a_json_ending_gives_json(program, root):
    design = root / "examples/convolution.yaml"
    program.run("convert", design, "-o", "out.json")
    assert json.loads((program.folder / "out.json").read_text())["version"] == 1
    assert program.layer("out.json") == program.layer(design)

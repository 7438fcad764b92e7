import collections
import csv
import itertools
import random
import re

import pytest

CONV = "K: 4, C: 2, R: 3, S: 3, Y: 7, X: 9"


def network(dataflow, dimensions=CONV, kind="CONV", stride=1):
    return (
        f"Network n {{\nLayer l {{\nType: {kind}\nStride {{ X: {stride}, Y: {stride} }}\n"
        f"Dimensions {{ {dimensions} }}\nDataflow {{\n{dataflow}\n}}\n}}\n}}\n"
    )


def miscounts(layer):
    error = layer.get("error", "")
    found = [re.search(rf"{verb} (\d+)", error) for verb in ("omits", "repeats")]
    return tuple(int(match[1]) if match else 0 for match in found)


@pytest.fixture
def cost(program):
    return lambda text, pes=6: program.checked_layer(program.write("n.m", text), "--pes", pes)


def test_maestros_own_files(program, shared):
    expected = collections.defaultdict(list)
    with (shared / "cases/maestro-layers.csv").open() as table:
        for row in csv.DictReader(table):
            expected[row["file"]].append(row)
    outcomes = collections.Counter()
    for path in (shared / "data/maestro/mapping").glob("*.m"):
        layers = program.result(path, "--pes", 256, status=None)["layers"]
        for layer, row in zip(layers, expected[path.stem], strict=True):
            assert layer["operations"] == int(row["operations"])
            assert miscounts(layer) == (int(row["omitted"]), int(row["duplicated"]))
            assert str(layer.get("compute_cycles", "")) == row["compute_cycles"]
            outcomes["error" in layer] += 1
    assert outcomes == {False: 1800, True: 17}


@pytest.mark.parametrize("held", ["row", "weight", "output", "input"])
def test_one_dataflow_applies_to_every_model(program, shared, held):
    for path in (shared / "data/maestro/model").glob("*.m"):
        result = program.result(path, "--dataflow", f"{held}-stationary", "--pes", 4096)
        assert result["total"]["operations"] > 0


@pytest.mark.parametrize("held", ["row", "weight", "output", "input"])
def test_the_built_in_resnet50(program, held):
    result = program.result("resnet50", "--dataflow", f"{held}-stationary")
    assert len(result["layers"]) == 54
    assert result["total"]["operations"] == 4_089_184_256


@pytest.mark.parametrize("verb", ["eval", "simulate"])
def test_the_conv1d_table(program, root, verb):
    layers = program.result(root / "examples/conv1d.m", "--pes", 3, verb=verb)["layers"]
    l1 = [layer["levels"]["L1"] for layer in layers]
    table = [(x["weight"]["reuse"], x["output"]["reuse"], x["output"]["tile"]) for x in l1]
    assert table == [(6, 1, 1), (1, 2, 1), (2, 1, 1), (6, 1, 3)]


def test_the_cluster_examples_fill_their_pes(program, root):
    clusters = program.checked_layer(root / "examples/clusters.m", "--pes", 6)
    assert (clusters["operations"], clusters["compute_cycles"]) == (54, 9)
    eyeriss = program.checked_layer(root / "examples/six-pes.m", root / "examples/eyeriss-like.m")
    assert (eyeriss["operations"], eyeriss["compute_cycles"]) == (7776, 1296)
    assert [eyeriss["levels"]["L1"][t]["tile"] for t in ("input", "weight", "output")] == [6, 12, 2]
    assert eyeriss["levels"]["L2"]["input"]["tile"] == 2 * 4 * 3


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize(
    "dataflow",
    [
        "TemporalMap(1,1) Y; TemporalMap(6,6) X; Cluster(6,P); SpatialMap(1,1) X;",
        "SpatialMap(1,1) X; TemporalMap(1,1) S;",
        "SpatialMap(1,1) X; TemporalMap(Sz(S),Sz(S)) S;",
        "TemporalMap(1,1) Y; TemporalMap(2,2) X; SpatialMap(1,1) C; TemporalMap(1,1) K;",
        "TemporalMap(1,1) X; Cluster(3,P); SpatialMap(1,1) S;",
    ],
)
def test_input_stationary_dataflows_fetch_each_input_once(cost, dataflow, stride):
    levels = cost(network(dataflow, stride=stride))["levels"]
    assert levels["L2"]["input"]["reads"] == 2 * 7 * 9


@pytest.mark.parametrize(
    ("dataflow", "taps", "inputs", "stride", "cycles"),
    [
        ("SpatialMap(1,1) X;", 16, 64, 16, 1),
        ("SpatialMap(1,1) X;", 3, 3, 1, 1),
        ("SpatialMap(1,1) X; TemporalMap(1,1) X';", 7, 21, 1, 7),
    ],
)
def test_a_pe_does_its_held_inputs_operations_back_to_back(
    cost, dataflow, taps, inputs, stride, cycles
):
    text = network(dataflow, f"K: 1, C: 1, R: 1, Y: 1, S: {taps}, X: {inputs}", stride=stride)
    assert cost(text, 64)["compute_cycles"] == cycles


def test_spreading_a_dimension_that_the_layer_lacks_is_noted(program):
    text = network("SpatialMap(1,1) C;", "M: 4, N: 4, K: 4", "GEMM")
    (note,) = program.result(program.write("n.m", text), "--pes", 4)["notes"]
    assert "a GEMM layer has no C" in note


def test_the_order_of_input_and_filter_maps_decides_what_stays(cost):
    held = cost(network("SpatialMap(1,1) X; TemporalMap(1,1) S;"))
    assert held["levels"]["L1"]["input"]["writes"] == 2 * 7 * 9
    moving = cost(network("TemporalMap(1,1) S; SpatialMap(1,1) X;"))
    assert moving == cost(network("TemporalMap(1,1) S; SpatialMap(1,1) X';"))


@pytest.mark.parametrize(
    "spelling",
    [
        "Spatial_Map(size=2, offset=2) K\nTemporal_Map(size=1, offset=1) X’\nCluster (size=3)\n"
        "Spatial_Map(size=1, offset=1) R",
        "SpatialMap(Sz(K)/2, (Sz(R)+1)/2) K; TemporalMap(Sz(S),Sz(R)-2) X; Cluster(2*2-1,L);\n"
        "SpatialMap 1 1 R",
        "# one\nSpatialMap(2,2) K; /* two */ TemporalMap(3,1) X;// três\nCluster(3,P);"
        "SpatialMap(5,1) Y; SpatialMap(1,1) R;",
    ],
)
def test_spellings(cost, spelling):
    plain = cost(network("SpatialMap(2,2) K; TemporalMap(3,1) X; Cluster(3,P); SpatialMap(1,1) R;"))
    assert cost(network(spelling)) == plain
    assert cost("\ufeff" + network(spelling).replace("\n", "\r\n").replace(" {", "{")) == plain


@pytest.mark.parametrize(
    ("kind", "dimensions", "sizes"),
    [
        ("CONV", "N: 2, " + CONV, (252, 72, 280)),
        ("TRCONV", CONV, (126, 72, 140)),
        ("DSCONV", CONV.replace("K: 4", "K: 1"), (126, 18, 70)),
        ("NGCONV", "G: 5, " + CONV, (630, 360, 700)),
        ("GEMM", "M: 2, K: 3, N: 5", (6, 15, 10)),
        ("BMM", "B: 7, M: 2, K: 3, N: 5", (42, 105, 70)),
    ],
)
def test_layer_types(cost, kind, dimensions, sizes):
    dram = cost(network("SpatialMap(1,1) K;", dimensions, kind))["levels"]["DRAM"]
    assert tuple(dram[tensor]["tile"] for tensor in ("input", "weight", "output")) == sizes


def test_a_layer_without_a_dataflow_repeats_the_previous_one(program):
    text = network("SpatialMap(1,1) K;").removesuffix("}\n")
    text += f"Layer l {{ Type: CONV Dimensions {{ {CONV} }} }} }}"
    first, second = program.result(program.write("n.m", text))["layers"]
    assert first == second


def tiles(begin, end, size, offset):
    while True:
        yield begin, min(begin + size, end)
        if begin + size >= end:
            return
        begin += offset


@pytest.mark.unsanitized
def test_omitted_and_repeated_operations_match_enumeration(program):
    choose = random.Random(1)
    seen = collections.Counter()
    for _ in range(200):
        sizes = {"K": choose.randint(1, 12), "C": choose.randint(1, 5), "X": choose.randint(3, 25)}
        boxes = [{name: (0, size) for name, size in sizes.items()}]
        dataflow = ""
        for _ in range(choose.randint(1, 3)):
            name = choose.choice("KCX")
            size = choose.randint(1, 6) + (2 if name == "X" else 0)
            offset = choose.randint(1, 6)
            dataflow += f"TemporalMap({size},{offset}) {name};"
            boxes = [{**b, name: tile} for b in boxes for tile in tiles(*b[name], size, offset)]
        done = collections.Counter()
        for box in boxes:
            outputs = range(box["X"][0], box["X"][1] - 2)
            done.update(itertools.product(range(*box["K"]), range(*box["C"]), outputs))
        omitted = sizes["K"] * sizes["C"] * (sizes["X"] - 2) - len(done)
        expected = (3 * omitted, 3 * (done.total() - len(done)))
        dimensions = "K: {K}, C: {C}, R: 1, Y: 1, S: 3, X: {X}".format(**sizes)
        layer = program.layer(program.write("n.m", network(dataflow, dimensions)), status=None)
        assert miscounts(layer) == expected, (dataflow, sizes)
        seen[tuple(map(bool, expected))] += 1
    assert len(seen) == 4


@pytest.mark.parametrize(
    ("dataflow", "dimensions", "expected", "words"),
    [
        ("SpatialMap(1,1) K; SpatialMap(1,1) C;", CONV, (1890, 0), "diagonal"),
        ("SpatialMap(1,1) Y; SpatialMap(1,1) R;", CONV, (2016, 0), "SpatialMap(1,1) Y"),
        ("TemporalMap(1,2) X;", CONV, (1200, 0), "TemporalMap(1,2) X leave gaps"),
        ("TemporalMap(2,1) X;", CONV, (0, 2280), "TemporalMap(2,1) X overlap"),
        ("TemporalMap(2,1) K;", "K: 1e12, C: 1, R: 1, S: 1, Y: 1, X: 1", (0, 10**12 - 2), "K"),
    ],
)
def test_a_wrong_dataflow_names_the_directive(program, dataflow, dimensions, expected, words):
    layer = program.layer(program.write("n.m", network(dataflow, dimensions)), status=1)
    assert miscounts(layer) == expected
    assert layer["error"].startswith("n.m:7:")
    assert words in layer["error"]


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        (
            "SpatialMap",
            "SpacialMap",
            2,
            "n.m:7:1: unknown directive 'SpacialMap'; did you mean 'Sp",
        ),
        ("Network", "Netwrok", 2, "n.m:1:1: unknown keyword 'Netwrok'; did you mean 'Network'?"),
        ("CONV", "FC", 2, "n.m:3:7: type FC is reserved"),
        ("C: 2, ", "", 2, "n.m:5:1: a CONV layer needs dimension C"),
        ("C: 2", "C: 2, C: 3", 2, "C is given twice"),
        ("C: 2", "C: 0", 2, "must be at least 1"),
        ("C: 2", "C: 2x", 2, "n.m:5:23: a size must be a plain number"),
        ("C: 2", "C: 99999999999999999999", 2, "too large"),
        ("Y: 7", "Y: 7, Y': 5", 2, "not both"),
        ("(1,1) K", "(Tile,1) K", 2, "n.m:7:12: unknown constant 'Tile'"),
        ("(1,1) K", "(1,1) k", 2, "did you mean 'K'?"),
        ("}\n}\n}", "}\n}", 2, "close the block of line 1"),
        ("(1,1) K", "(" * 5000, 2, "too long"),
        ("(1,1) K", "(Sz(R)-3,1) K", 1, "comes to 0"),
        ("(1,1) K", "(1/0,1) K", 1, "divides by 0"),
        ("K;", "K; Cluster(300,P);", 1, "needs 300 PEs, but the hardware has 256"),
        ("Y: 7", "Y: 2", 1, "larger than the input"),
        ("K: 4, C: 2", "K: 4e9, C: 4e9", 1, "overflows"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(program, old, new, status, message):
    text = network("SpatialMap(1,1) K;").replace(old, new)
    assert message in program.run("eval", program.write("n.m", text), status=status).stderr


def test_hardware_is_told_by_content_and_its_limits_bind(program):
    mapping = program.write("a.txt", network("SpatialMap(1,1) K;"))
    hardware = program.write("b.txt", "NumPEs: 2\nl1_size_cstr: 100 // small\nnoc_bw_cstr: 1\n")
    layer = program.layer(hardware, mapping, status=1)
    assert "memory 'L1' needs 358 B" in layer["error"]
    assert "but has 100 B" in layer["error"]
    assert layer["resources"]["NoC"]["cycles"] == 126 + 72
    stderr = program.run("eval", mapping, program.write("c.m", "num_pe: 2"), status=2).stderr
    assert "c.m:1:1: unknown hardware key 'num_pe'; did you mean 'num_pes'?" in stderr

"""Shapes across whole graphs, what is left out, and the files themselves."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from einloom import InputError, onnx_reader
from einloom.onnx_reader.files import read_model
from onnx_models import MICROSOFT, Reader, graph, model, node, ones, operations

WEIGHT = {"w": ones(6, 5)}


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


def attention():
    """Splits heads by a computed shape, as exporters do."""
    nodes = [
        node("Shape", "x", "shape"),
        node("Gather", "shape zero", "batch"),
        node("Unsqueeze", "batch axis", "batches"),
        node("Shape", "x", "tokens", start=1, end=2),
        node("Shape", "x", "width", start=2),
        node("Div", "width heads", "depth"),
        node("Concat", "batches tokens heads depth", "split", axis=0),
        node("Reshape", "x split", "h"),
        node("Transpose", "h", "q", perm=[0, 2, 1, 3]),
        node("Transpose", "h", "k", perm=[0, 2, 3, 1]),
        node("MatMul", "q k", name="scores"),
    ]
    return model(nodes, {"x": ["batch", "tokens", 12]}, {"zero": 0, "axis": [0], "heads": [3]})


def test_computed_shapes_resolve(reader):
    layer = reader.layer(attention(), batch=2, tokens=7)
    assert (layer["name"], layer["sizes"]) == ("scores", {"g": 6, "n": 7, "k": 7, "c": 4})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, r"node 'scores' .* give --set batch=N --set tokens=N$"),
        ({"batch": 1}, r"give --set tokens=N$"),
        ({"bacth": 1}, "no 'bacth' to set; this model has: batch, tokens, bits"),
        ({"batch": "two"}, "'batch' must be a whole number"),
        ({"batch": -1}, "'batch' must be a whole number"),
        ({"batch": 1, "tokens": 0}, "no operations at these sizes: scores"),
    ],
)
def test_settings_are_checked(reader, settings, message):
    with pytest.raises(InputError, match=message):
        reader.workload(attention(), **settings)


def test_only_dimensions_that_matter_need_a_value(reader):
    nodes = [node("Relu", "other", "unused"), node("MatMul", "x w")]
    proto = model(nodes, {"x": [None, 6], "other": ["length"]}, WEIGHT)
    assert reader.layer(proto, **{"x.0": 4})["sizes"]["n"] == 4
    with pytest.raises(InputError, match=r"give --set x\.0=N$"):
        reader.workload(proto)


def test_a_size_that_depends_on_data_can_be_set(reader):
    nodes = [node("Compress", "x keep", "kept", axis=0), node("MatMul", "kept w")]
    proto = model(nodes, {"x": [9, 6], "keep": (TensorProto.BOOL, [9])}, WEIGHT)
    with pytest.raises(InputError, match=r"give --set kept\.0=N$"):
        reader.workload(proto)
    assert reader.layer(proto, **{"kept.0": 4})["sizes"]["n"] == 4


def test_a_size_that_depends_on_constants_is_computed(reader):
    nodes = [
        node("NonZero", "mask", "places"),
        node("Gather", "x places", "rows"),
        node("MatMul", "rows w"),
    ]
    proto = model(nodes, {"x": [4, 6]}, {"mask": [1, 0, 1, 1], **WEIGHT})
    assert reader.layer(proto)["sizes"]["n"] == 3


def test_a_batch_that_was_fixed_at_export_is_not_hidden(reader):
    nodes = [node("Reshape", "x flat", "rows"), node("MatMul", "rows w")]
    proto = model(nodes, {"x": ["batch", 2, 3]}, {"flat": [1, 6], **WEIGHT})
    assert operations(reader.layers(proto, batch=1)) == 30
    with pytest.raises(InputError, match=r"node 'rows' .* cannot reshape \[4, 2, 3\] to \[1, 6\]"):
        reader.workload(proto, batch=4)


def test_recorded_shapes_serve_only_where_no_rule_does(reader):
    def after(first, declared):
        nodes = [first, node("MatMul", "h w")]
        return model(nodes, {"x": ["batch", 6]}, WEIGHT, declared=declared)

    stale, own = after(node("Relu", "x", "h"), {"h": [1, 6]}), node("Mine", "x", "h", domain="own")
    assert reader.layer(stale, batch=4)["sizes"]["n"] == 4
    with pytest.raises(InputError, match="give --set batch=N"):
        reader.workload(stale)
    assert reader.layer(after(own, {"h": ["batch", 2, 6]}), batch=4)["sizes"]["n"] == 8
    with pytest.raises(InputError, match=r"node 'h' \(Mine\) gives is not known; record 'h'"):
        reader.workload(after(own, {}), batch=4)


def test_shapes_pass_through_onnx_runtimes_operators(reader):
    nodes = [
        node("QuantizeLinear", "x s z", "q", domain=MICROSOFT),
        node("QLinearAdd", "bias s z q s z s z", "sum", domain=MICROSOFT),
        node("QLinearConcat", "s z sum s z q s z", "both", domain=MICROSOFT, axis=1),
        node("QLinearGlobalAveragePool", "both s z s z", "pooled", domain=MICROSOFT),
        node("Flatten", "pooled", "flat"),
        node("MatMulInteger", "flat w"),
    ]
    constants = {"s": np.float32(1), "z": np.uint8(0), "bias": ones(1, dtype=np.uint8)}
    proto = model(nodes, {"x": [2, 3, 4, 4]}, {"w": ones(6, 5, dtype=np.int8), **constants})
    layer = reader.layer(proto)
    assert (layer["sizes"], layer["bits"]["I"]) == ({"g": 1, "n": 2, "k": 5, "c": 6}, 8)


def test_local_functions_are_counted_at_each_call(reader):
    body = [node("MatMul", "a b", "c", name="product"), node("Relu", "c", "d")]
    dense = helper.make_function("own", "Dense", "ab", "d", body, [helper.make_opsetid("", 21)])
    nodes = [node("Dense", "x w", "h", domain="own"), node("Dense", "h v", domain="own")]
    proto = model(nodes, {"x": [2, 6]}, {"v": ones(5, 7), **WEIGHT}, functions=[dense])
    first, second = reader.layers(proto)
    assert (operations([first]), operations([second])) == (60, 70)
    assert first["name"] != second["name"]
    assert reader.notes(proto) == ["not counted: 2 Relu"]


def branching(condition, inputs):
    wide, narrow = (graph([node("MatMul", f"x {w}", f"by_{w}")]) for w in "wv")
    nodes = [
        *condition,
        node("If", "flag", "h", then_branch=wide, else_branch=narrow),
        node("Gemm", "x h", transA=1),
    ]
    return model(nodes, {"x": [2, 6], **inputs}, {"v": ones(6, 3), **WEIGHT})


def test_a_flag_chooses_the_branch(reader):
    proto = branching([], {"flag": (TensorProto.BOOL, [1])})
    assert [x["sizes"]["k"] for x in reader.layers(proto, flag=1)] == [5, 5]
    assert [x["sizes"]["k"] for x in reader.layers(proto, flag=0)] == [3, 3]
    with pytest.raises(InputError, match=r"\(If\) .* give --set flag=N"):
        reader.workload(proto)


def test_a_branch_that_data_chooses_is_listed(reader):
    proto = branching([node("Cast", "level", "flag", to=TensorProto.BOOL)], {"level": []})
    assert reader.notes(proto, **{"h.1": 5}) == [
        "not counted: 1 Cast, 1 If",
        "the totals lack 2 MatMul inside node 'h' (If), as it is not known how often they run",
    ]


def test_every_uncounted_node_is_listed(reader):
    nodes = [
        node("Einsum", "x", "t", equation="ij->ji"),
        node("Einsum", "t", "same", equation="ij->ji"),
        node("MatMul", "x w", "h"),
        node("Attention", "h", domain=MICROSOFT),
    ]
    assert reader.notes(model(nodes, {"x": [2, 6]}, WEIGHT)) == [
        "not counted: 2 Einsum, 1 com.microsoft.Attention",
        "the totals lack the matrix products inside 1 com.microsoft.Attention",
    ]


def test_weights_are_not_read(reader):
    constant = node("Constant", "", "v", value=numpy_helper.from_array(ones(300, 200)))
    nodes = [constant, node("MatMul", "x w", "h"), node("MatMul", "h v")]
    proto = model(nodes, {"x": [2, 400]}, {"w": ones(400, 300)})
    assert operations(reader.layers(proto)) == 2 * 400 * 300 + 2 * 300 * 200
    assert read_model(str(reader.path)).ByteSize() < 1000

    onnx.save(proto, reader.path, save_as_external_data=True, location="weights")
    (reader.path.parent / "weights").unlink()
    assert operations(onnx_reader.read(str(reader.path), {})["layers"]) == 360_000


def test_a_damaged_file_is_an_input_error(reader):
    whole = attention().SerializeToString()
    for content in (b"", b"plain text", whole[: len(whole) // 2], b"\xff" * 40):
        reader.path.write_bytes(content)
        with pytest.raises(InputError, match=r"model\.onnx: this is not an ONNX model"):
            onnx_reader.read(str(reader.path), {})
    reader.path.write_bytes(whole.replace(b"batch", b"bat\xffh"))
    with pytest.raises(InputError, match="not UTF-8"):
        onnx_reader.read(str(reader.path), {"batch": 1})


@pytest.mark.parametrize(
    ("name", "count", "total"), [("resnet18", 21, 1_814_073_344), ("mobilenetv2", 53, 300_774_272)]
)
def test_published_networks(shared, name, count, total):
    layers = onnx_reader.read(str(shared / f"data/onnx/{name}.onnx"), {})["layers"]
    assert (len(layers), operations(layers)) == (count, total)

"""`opshift check`, and what `convert` makes of the faults of a source."""

import base64
import hashlib
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.io.support import (
    X,
    chain,
    change_keys,
    convert,
    evaluate,
    holding,
    load,
    opshift,
    parse,
    refusal,
    save,
    save_external,
)


def complaint(path, *flags):
    return opshift("check", *flags, path, status=1)["error"]["message"]


def edited(model, edit):
    edit(model)
    return model


def unary(nodes, opset=21, **options):
    return parse(f"g (float[1,20] x) => (float[1,20] y) {{ {nodes} }}", opset, **options)


def normalizing(node, opset):
    ones = ", ".join(["1"] * 20)
    return parse(f"g (float[1,20] x) => (float[1,20] y) <float[20] s = {{{ones}}}> {{ y = {node} }}", opset)


def spell_domain(model):
    model.opset_import[0].domain = model.graph.node[0].domain = "ai.onnx"


# onnx's full check rejects each of these, and yet they convert soundly.
TOLERATED = {
    "wrong output shape": (parse("g (float[1,20] x) => (float[1,7] y) { y = Neg(x) }"), "strict shape inference"),
    "fault in a subgraph": (
        unary("""c = Constant<value = bool {1}>()
                 y = If(c) <then_branch = a () => (float[1,20] o) { o = Neg(x) },
                            else_branch = b () => (float[1,20] o) { o = Transpose(x) }>"""),
        "strict shape inference",
    ),
    "onnxruntime's operator": (normalizing("SimplifiedLayerNormalization(x, s)", 21), "not an operator of ONNX"),
    "early LayerNormalization": (normalizing("LayerNormalization(x, s)", 14), "not an operator of ONNX"),
    "output without a type": (
        edited(unary("y = Neg(x)"), lambda m: m.graph.output[0].ClearField("type")),
        "not fully declared",
    ),
    "input without a shape": (
        edited(unary("y = Neg(x)"), lambda m: m.graph.input[0].type.tensor_type.ClearField("shape")),
        "not fully declared",
    ),
    "graph without a name": (edited(unary("y = Neg(x)"), lambda m: m.graph.ClearField("name")), "has no name"),
}


@pytest.mark.parametrize("case", TOLERATED)
@pytest.mark.parametrize("step", [0, 1])
def test_a_tolerated_fault_fails_the_check_and_only_warns_in_convert(tmp_path, case, step):
    model, cause = TOLERATED[case]
    with pytest.raises((onnx.checker.ValidationError, onnx.shape_inference.InferenceError)):
        onnx.checker.check_model(model, full_check=True)
    source, target = save(model, tmp_path / "m.onnx"), model.opset_import[0].version + step
    assert "fails the check" in complaint(source)
    warnings = convert(source, tmp_path / "new.onnx", "--target-opset", target)["warnings"]
    assert any(cause in warning and "runtimes may reject it" in warning for warning in warnings), warnings
    assert load(tmp_path / "new.onnx").graph == model.graph


def test_a_deprecated_operator_warns_until_a_conversion_replaces_it(tmp_path):
    source = save(normalizing("GroupNormalization<num_groups = 20>(x, s, s)", 18), tmp_path / "m.onnx")
    assert "deprecated in opset 18" in complaint(source)
    assert "deprecated in opset 18" in convert(source, tmp_path / "same.onnx")["warnings"][0]
    assert convert(source, tmp_path / "new.onnx", "--target-opset", 21)["warnings"] == []
    onnx.checker.check_model(tmp_path / "new.onnx", full_check=True)


def test_the_long_spelling_of_the_default_domain(tmp_path):
    source = save(edited(unary("y = Neg(x)"), spell_domain), tmp_path / "m.onnx")
    assert "'ai.onnx'" in complaint(source)
    assert "'ai.onnx'" in convert(source, tmp_path / "same.onnx", "--target-opset", 21)["warnings"][0]
    assert load(tmp_path / "same.onnx") == load(source)
    assert convert(source, tmp_path / "new.onnx", "--target-opset", 22)["warnings"] == []
    onnx.checker.check_model(tmp_path / "new.onnx", full_check=True)


def test_nodes_out_of_order_are_sorted(tmp_path):
    source = save(unary("y = Neg(t) t = Relu(x)"), tmp_path / "m.onnx")
    assert "topologically sorted" in complaint(source)
    assert "sorted" in convert(source, tmp_path / "new.onnx", "--target-opset", 22)["notices"][0]
    onnx.checker.check_model(tmp_path / "new.onnx", full_check=True)
    np.testing.assert_equal(evaluate(tmp_path / "new.onnx", X), [-X])


@pytest.mark.parametrize(
    ("inputs", "node", "cause"),
    [
        ("float[2,2] x, int64[2,-1] i", "y = GatherND(x, i)", "width of its indices"),
        ("float[2,2] x, int64[2,1] i", "y = GatherND<batch_dims = -5>(x, i)", "batch_dims"),
        ("float[2,2] x", "y, m = LayerNormalization<axis = 2147483648>(x, x)", "axis"),
        ("float[2,4,8] x", "y = Attention<q_num_heads = 2, kv_num_heads = 0>(x, x, x)", "kv_num_heads"),
        ("float[2] x, int64[2147483648] s", "y = Reshape(x, s)", "its shape"),
        ("float[2] x, int64[2147483648] s", "y = Expand(x, s)", "its shape"),
        ("float[2] x, int64[2147483648] s", "y = Resize(x, , , s)", "its sizes"),
        ("int64[2147483648] s", "y = ConstantOfShape(s)", "its shape"),
    ],
)
def test_nodes_that_crash_onnx_are_plain_faults(tmp_path, inputs, node, cause):
    source = save(parse(f"g ({inputs}) => (float[2] y) {{ {node} }}", 24, ir_version=12), tmp_path / "m.onnx")
    assert f"{cause} is out of range" in complaint(source)
    assert cause in convert(source, tmp_path / "new.onnx", "--target-opset", 25)["warnings"][0]


def short_of_values(size):
    return holding(TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[size], raw_data=bytes(4 * size - 4)))


MALFORMED = {
    "unknown attribute": (unary("y = Neg<colour = 1>(x)"), "colour"),
    "missing input": (unary("y = Add(x)"), "input size 1"),
    "undefined value": (unary("y = Neg(ghost)"), "'ghost'"),
    "value defined twice": (unary("y = Neg(x) y = Relu(x)"), "'y'"),
    "domain not imported": (unary("y = other.Op(x)"), "other"),
    "short tensor": (short_of_values(4), "holds 12 bytes"),
    "short tensor on disk": (short_of_values(4000), "holds 15996 bytes"),
    "values in the wrong field": (
        holding(TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[4000], int64_data=[1] * 4000)),
        "holds 0 bytes",
    ),
}


@pytest.mark.parametrize("case", MALFORMED)
def test_a_malformed_source_is_bad_input(tmp_path, case):
    model, cause = MALFORMED[case]
    source = save(model, tmp_path / "m.onnx")
    assert cause in complaint(source, "--basic")
    for flags in [], ["--target-opset=22"]:
        message = refusal(source, tmp_path / "new.onnx", *flags, status=3)
        assert cause in message and "m.onnx" in message


def test_check_levels(tmp_path):
    inference = save(TOLERATED["wrong output shape"][0], tmp_path / "inference.onnx")
    opshift("check", "--basic", inference)
    assert convert(inference, tmp_path / "basic.onnx", "--check=basic")["warnings"] == []
    malformed = save(MALFORMED["unknown attribute"][0], tmp_path / "malformed.onnx")
    assert "--check none" in refusal(malformed, tmp_path / "none.onnx", "--check=basic", status=3)
    convert(malformed, tmp_path / "none.onnx", "--check=none")
    assert load(tmp_path / "none.onnx") == load(malformed)


def test_every_independent_fault_is_listed_and_no_echo(tmp_path):
    nodes = "[first] a = Add(x, z) [echo] b = Neg(a) [second] c = MatMul(x, z) y = Neg(x)"
    message = complaint(save(parse(f"g (float[2] x, float[3] z) => (float[2] y) {{ {nodes} }}"), tmp_path / "m.onnx"))
    assert "'first'" in message and "'second'" in message and "'echo'" not in message


@pytest.mark.parametrize(("shape", "status"), [([4, 5], 0), ([5, 4], 1)])
def test_inference_sees_small_values_in_a_data_file(tmp_path, shape, status):
    model = parse("g (float[1,20] x) => (float[4,5] y) { y = Reshape(x, shape) }")
    model.graph.initializer.append(numpy_helper.from_array(np.array(shape), "shape"))
    opshift("check", save_external(model, tmp_path / "m.onnx"), status=status)


def test_checksums(tmp_path):
    source = save_external(chain(), tmp_path / "m.onnx")
    digest = hashlib.sha1((tmp_path / "weights.bin").read_bytes()).digest()
    for index, spelling in enumerate([digest.hex(), digest.hex().upper(), base64.b64encode(digest).decode()]):
        change_keys(source, index, checksum=spelling)
    opshift("check", source)
    with (tmp_path / "weights.bin").open("ab") as file:
        file.write(b"\0")
    assert "'w0': its checksum is " + digest.hex() in complaint(source, "--basic")


COUNT = 50_000  # Indices that fill several chunks.
RISING = np.arange(COUNT) * 2
ROWS = np.stack([RISING // 1000, RISING % 1000], axis=1)


def with_last(indices, last):
    return np.concatenate([indices[:-1], [last]])


@pytest.mark.parametrize(
    ("indices", "cause"),
    [
        (RISING, None),
        (ROWS, None),
        (with_last(RISING, 100_000), "position 49999 is out of range"),
        (with_last(RISING, RISING[-2]), "position 49999 is not in rising order"),
        (with_last(ROWS, [99, 1000]), "position 49999 is out of range"),
        (with_last(ROWS, [98, 999]), "position 49999 is not in rising order"),
        (RISING[1:], "one index or one row for each value"),
        (RISING.astype(np.int32), "must be int64"),
    ],
)
def test_sparse_indices_are_checked_on_disk(tmp_path, indices, cause):
    values = numpy_helper.from_array(np.ones(COUNT, np.float32), "w")
    typed = helper.make_tensor("i", helper.np_dtype_to_tensor_dtype(indices.dtype), indices.shape, indices)
    for write, tensor in (save, typed), (save_external, numpy_helper.from_array(indices)):
        model = holding()
        model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, tensor, [100, 1000]))
        source = write(model, tmp_path / "m.onnx")
        assert opshift("check", source)["ok"] if cause is None else cause in complaint(source)


@pytest.mark.parametrize("path", sorted(Path(onnx.__file__).parent.glob("backend/test/data/*/*/model.onnx"))[::16])
def test_agrees_with_onnx_on_its_own_models(path):
    try:
        onnx.checker.check_model(path, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        complaint(path)
    else:
        opshift("check", path)

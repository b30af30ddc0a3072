"""Models as exporters and editors really write them."""

import numpy as np
import pytest

from tests.rewrite.files import convert_with
from tests.support import models
from tests.support.rewrite import Converted, assert_refused, convert
from tools.python import opshift

PLAIN = "g (float[2,3] x) => (float[1,3] y) { t = Relu(x)  y = ReduceMax<axes = [0]>(t) }"


def test_the_default_domain_may_be_spelled_out(tmp_path):
    model = models.parse(PLAIN, 13)
    model.opset_import[0].domain = model.graph.node[1].domain = "ai.onnx"
    result, report = convert_with(tmp_path, model, 18)
    assert [(entry.domain, entry.version) for entry in result.model.opset_import] == [("", 18)]
    assert any("ai.onnx" in notice for notice in report.notices)
    result.assert_same(like=models.parse(PLAIN, 13))


def test_a_model_without_the_default_domain_gains_it():
    model = models.parse("g (float[2,3] x) => (float[2,3] y) { y = ai.onnx.ml.Binarizer(x) }", 13, ml=1)
    del model.opset_import[0]
    convert(model, None, 21).assert_same()


def test_a_standard_node_without_its_import_is_malformed():
    model = models.parse(PLAIN, 13, ml=1)
    del model.opset_import[0]
    with pytest.raises(opshift.InputError, match=r"no opset of ai\.onnx is imported"):
        opshift.convert_version(model, 21)


def test_nodes_out_of_order_are_sorted(tmp_path):
    model = models.parse("g (float[2,3] x) => (float[1,3] y) { y = ReduceMax<axes = [0]>(t)  t = Relu(x) }", 13)
    result, report = convert_with(tmp_path, model, 18)
    assert result.ops == ["Relu", "ReduceMax"]
    assert any("out of order" in notice for notice in report.notices)
    result.assert_same()


def test_a_cycle_is_malformed():
    model = models.parse("g (float[2] x) => (float[2] y) { y = Add(x, t)  t = Relu(y) }", 13)
    with pytest.raises(opshift.InputError, match="cycle"):
        opshift.convert_version(model, 14)


def test_an_output_may_lack_its_type(tmp_path):
    model = models.parse(PLAIN, 13)
    model.graph.output[0].ClearField("type")
    result, _ = convert_with(tmp_path, model, 18)
    assert result.model.graph.output == model.graph.output
    result.assert_same()


@pytest.mark.parametrize("op", ["SimplifiedLayerNormalization", "LayerNormalization"])
def test_runtime_operators_in_the_default_domain_pass_with_a_warning(tmp_path, op):
    text = f"g (float[2,3] x, float[3] s) => (float[2,3] y) {{ t = {op}<axis = -1>(x, s)  y = Softmax(t) }}"
    result, report = convert_with(tmp_path, models.parse(text, 12), 14)
    assert result.ops == [op, "Softmax"]
    assert any(op in warning for warning in report.warnings)
    result.assert_same()


def test_an_early_layer_normalization_becomes_the_standard_one(tmp_path):
    text = "g (float[2,3] x, float[3] s) => (float[2,3] y) { y = LayerNormalization<axis = -1>(x, s) }"
    result, _ = convert_with(tmp_path, models.parse(text, 12), 21)
    opshift.check(tmp_path / "result.onnx")
    result.assert_same()


@pytest.mark.parametrize(
    ("attributes", "misfit"), [('equation = "ij->ji", N = 1', "no attribute 'N'"), ("equation = 1", "wrong type")]
)
def test_an_unknown_operator_that_does_not_fit_its_later_namesake_is_refused(attributes, misfit):
    text = f"g (float[2,3] x) => (float[3,2] y) {{ y = Einsum<{attributes}>(x) }}"
    assert assert_refused(text, 10, 13, misfit).reachable_opset == 11


def test_stale_declared_lengths_are_not_built_into_the_result():
    text = "g (float[N,3,4] x) => (float[N,3,4] y) <float[1,3,4] t> { t = Relu(x)  y = Softmax<axis = 1>(t) }"
    model = models.parse(text, 11)
    Converted(model, opshift.convert_version(model, 13)).assert_same(dims={"N": 5})


@pytest.mark.parametrize(("opset", "ir", "message"), [(28, 13, "ai.onnx opset 28"), (13, 99, "IR version 99")])
def test_a_source_newer_than_the_schemas_is_refused(opset, ir, message):
    with pytest.raises(opshift.RefusedError, match=message):
        opshift.convert_version(models.parse(PLAIN, opset, ir=ir), 11)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("y = Softmax(x, x)", "cannot have 2 inputs"),
        ("y, z = Softmax(x)", "cannot have 2 outputs"),
        ('y = Gemm(x, "", x)', "input 'B' is missing"),
        ("y = Unsqueeze(x)", "attribute 'axes' is missing"),
        ("y = Softmax<axis = 0.5>(x)", "attribute 'axis' has the wrong type"),
    ],
)
def test_a_malformed_node_is_named(node, message):
    with pytest.raises(opshift.InputError, match=f"node 'bad' in graph 'g': .*{message}"):
        opshift.convert_version(models.parse(f"g (float[2,2] x) => (float[2,2] y) {{ [bad] {node} }}", 11), 13)


def test_values_that_the_oldest_schemas_cannot_infer_get_a_type():
    result = convert("g (uint8[2,3] x) => (uint8[2,3] y) { y = Flatten(x) }", 13, 2)
    assert result.ops == ["Cast", "Flatten", "Cast"]
    assert [entry.name for entry in result.model.graph.value_info] == list(result.node("Flatten").input)
    result.to(13).assert_same({"x": np.uint8([[0, 1, 2], [253, 254, 255]])})


@pytest.mark.parametrize(
    ("inputs", "node"),
    [
        ("float[1,8,2,2] x", "y = DepthToSpace<blocksize = 1099511627776>(x)"),
        ("float[1,8,2,2] x", "y = SpaceToDepth<blocksize = 1099511627776>(x)"),
        ("float[2,2] x, int64[2,2] i", "y = GatherND<batch_dims = -7>(x, i)"),
        ("int64[2] i, float[0] depth, float[2] v", "y = OneHot(i, depth, v)"),
        ("int64[2147483648] s", "y = ConstantOfShape(s)"),
        ("float[2] x, int64[2147483648] s", "y = Expand(x, s)"),
        ("float[2] x, int64[2147483648] s", "y = Reshape(x, s)"),
        ("float[4] x", "y, mean = LayerNormalization<axis = -7>(x, x)"),
        ("float[4] x", "n = Constant<value = int64 {0}>()  s = SplitToSequence(x, n)  y = SequenceAt(s, n)"),
        ("float[4] x", "y, z = Split<num_outputs = 2147483648>(x)"),
        ("float[4] x", "y = Scan<num_scan_inputs = 2147483648, body = b (float a) => (float o) { o = Neg(a) }>(x)"),
    ],
)
def test_nodes_that_would_crash_inference_are_faults(tmp_path, inputs, node):
    _, report = convert_with(tmp_path, models.parse(f"g ({inputs}) => (float[?] y) {{ {node} }}", 18), 19)
    assert any("out of range" in warning for warning in report.warnings)
    with pytest.raises(opshift.RefusedError, match="out of range"):
        opshift.check(tmp_path / "source.onnx")


@pytest.mark.parametrize(
    "text",
    [
        "g (float[2,3] x, float[3] s) => (float[2,3] y, float[9,9] mean) { y, mean = LayerNormalization(x, s) }",
        "g (float[2,3] x) => (float[9,9] y) <float[2,9] t> { t = Relu(x)  y = HardSwish(t) }",
    ],
    ids=["second output", "further on"],
)
def test_a_wrong_declared_shape_stays_the_sources_fault_wherever_it_shows(tmp_path, text):
    _, report = convert_with(tmp_path, models.parse(text, 17), 13)
    assert any("the source fails strict shape inference" in warning for warning in report.warnings)

"""Declared shapes that are wrong, where only the target's inference can tell."""

import numpy as np
import onnx
import pytest

from tests.rewrite.files import convert_with
from tests.support import models
from tests.support.rewrite import convert

# Before opset 14, Reshape infers nothing from a shape that is computed. `t` is [4, 6].
RESHAPE = "flat = Flatten(x)  s = Shape(flat)  t = Reshape(x, s)"


def dims(value):
    return [dim.dim_param or dim.dim_value or None for dim in value.type.tensor_type.shape.dim]


def retracted(folder, model, target):
    onnx.checker.check_model(model, full_check=True)
    result, report = convert_with(folder, model, target)
    onnx.checker.check_model(result.model, full_check=True)
    (warning,) = report.warnings
    assert "declares a shape for 't' that its nodes do not produce" in warning
    return result


@pytest.mark.parametrize("declared", ["float[4,2,3]", "float[n]", "float"])
def test_an_output_of_the_wrong_rank_gets_the_right_one(tmp_path, declared):
    result = retracted(tmp_path, models.parse(f"g (float[4,2,3] x) => ({declared} t) {{ {RESHAPE} }}", 12), 21)
    assert dims(result.model.graph.output[0]) == [None, None]
    result.assert_same()


def test_only_the_wrong_length_goes(tmp_path):
    text = """g (float[N,6,2] x) => (float[N,5,2] t) <int64[1] minus_one = {-1}> {
        axes = Neg(minus_one)  t = ReduceMax(x, axes) }"""
    result = retracted(tmp_path, models.parse(text, 18), 13)
    assert dims(result.model.graph.output[0]) == ["N", None, 2]
    result.assert_same(dims={"N": 3})


def test_a_value_in_a_subgraph_loses_its_shape_and_keeps_its_type(tmp_path):
    text = f"""g (float[4,2,3] x, bool c) => (float[?] y) <int64[1] all = {{-1}}> {{
        y = If<then_branch = a () => (float[?] r) <float[?] t> {{ {RESHAPE}  r = Reshape(t, all) }},
               else_branch = b () => (float[?] e) {{ e = Reshape(x, all) }}>(c) }}"""
    result = retracted(tmp_path, models.parse(text, 12), 21)
    (entry,) = result.attributes("If")["then_branch"].value_info
    assert entry.type == onnx.helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, None)
    result.assert_same({"c": np.array(True)})


def test_the_output_of_a_call(tmp_path):
    text = f"g (float[4,2,3] x) => (float[n] t) {{ t = local.f(x) }} <local> f (x) => (t) {{ {RESHAPE} }}"
    result = retracted(tmp_path, models.parse(text, 12), 21)
    assert dims(result.model.graph.output[0]) == [None, None]
    result.assert_same()


def test_two_targets_declared_as_one_as_skl2onnx_does(tmp_path):
    text = """g (float[N,1] x) => (float[N,1] t) { t = ai.onnx.ml.TreeEnsembleRegressor<
        n_targets = 2, nodes_treeids = [0, 0, 0], nodes_nodeids = [0, 1, 2], nodes_featureids = [0, 0, 0],
        nodes_modes = ["BRANCH_LEQ", "LEAF", "LEAF"], nodes_values = [0.0, 0.0, 0.0],
        nodes_truenodeids = [1, 0, 0], nodes_falsenodeids = [2, 0, 0], target_treeids = [0, 0, 0, 0],
        target_nodeids = [1, 1, 2, 2], target_ids = [0, 1, 0, 1], target_weights = [1.0, 2.0, 3.0, 4.0]>(x) }"""
    for target in (3, 5):
        result = retracted(tmp_path, models.parse(text, 17, ml=1), {models.ML: target})
        assert dims(result.model.graph.output[0]) == ["N", None]
        result.assert_same(dims={"N": 8})


def test_a_declaration_that_the_target_accepts_stays():
    result = convert(f"g (float[4,2,3] x) => (float[n] t) {{ {RESHAPE} }}", 11, 12)
    assert dims(result.model.graph.output[0]) == ["n"]


def test_a_source_that_fails_by_itself_keeps_its_declaration(tmp_path):
    result, report = convert_with(tmp_path, models.parse("g (float[2] x) => (float[3] t) { t = Relu(x) }", 12), 21)
    assert dims(result.model.graph.output[0]) == [3]
    assert ["the source fails strict shape inference" in warning for warning in report.warnings] == [True]

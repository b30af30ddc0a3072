"""Nothing changes but what the conversion must change."""

import onnx
import pytest

from tests.support import models
from tests.support.rewrite import convert
from tools.python import opshift

UNKNOWN_FIELD = b"\xf8\x7f\x2a"


def decorated(opset):
    """A model with notes at every level, whose first node changes at opset 13."""
    model = models.parse(
        """g (float[2,3,4] x) => (float[2,3,4] y) <float[4] w = {1, 2, 3, 4}, float scale = {0.5}, float[2,3,4] t> {
               [soft] t = Softmax<axis = 1>(x)  [scaled] u = Mul(t, w)  [call] y = local.f(u) }
           <local> f (a) => (b) { [inner] b = Relu(a) }""",
        opset,
        ir=10,
    )
    graph, function = model.graph, model.functions[0]
    parts = [model, graph, function, *graph.node, *function.node, *graph.input, *graph.value_info, *graph.initializer]
    for number, part in enumerate(parts):
        part.doc_string = f"part {number}"
        part.metadata_props.add(key="number", value=str(number))
        part.MergeFromString(UNKNOWN_FIELD)
    graph.quantization_annotation.add(tensor_name="t").quant_parameter_tensor_names.add(
        key="SCALE_TENSOR", value="scale"
    )
    return model


def test_a_model_at_its_own_opset_equals_its_source():
    model = decorated(11)
    assert opshift.convert_version(model, 11).SerializeToString() == model.SerializeToString()


def test_a_step_that_rewrites_no_node_changes_only_the_imports():
    model = decorated(13)
    result = opshift.convert_version(model, 21)
    model.opset_import[0].version = model.functions[0].opset_import[0].version = 21
    assert result.SerializeToString() == model.SerializeToString()


@pytest.mark.parametrize(("opset", "target"), [(11, 21), (13, 11)])
def test_a_rewritten_node_keeps_its_name_and_notes(opset, target):
    model = decorated(opset)
    result = convert(model, None, target)
    assert len(result.ops) > 3
    heir, original = result.node("Softmax"), model.graph.node[0]
    assert (heir.name, heir.doc_string, heir.metadata_props) == ("soft", original.doc_string, original.metadata_props)
    assert UNKNOWN_FIELD in heir.SerializeToString()
    assert result.model.graph.node[-2:] == model.graph.node[-2:]
    assert result.model.graph.value_info == model.graph.value_info
    assert result.model.graph.initializer[:2] == model.graph.initializer[:2]
    assert len({node.name for node in result.model.graph.node}) == len(result.model.graph.node)
    result.assert_same()


def test_an_orphan_that_an_annotation_names_stays():
    model = models.parse("g (float[3] x) => (float[3] y) <float low = {0}> { y = Clip(x, low) }", 13)
    assert not convert(model, None, 10).model.graph.initializer
    model.graph.quantization_annotation.add(tensor_name="x").quant_parameter_tensor_names.add(key="ZERO", value="low")
    assert [tensor.name for tensor in opshift.convert_version(model, 10).graph.initializer] == ["low"]


def test_equal_new_constants_are_one():
    text = """g (float[2,3] x) => (float[1,3] y, float[1,3] z) {
        y = ReduceMax<axes = [0]>(x)  z = ReduceMin<axes = [0]>(x) }"""
    assert len(convert(text, 13, 18).model.graph.initializer) == 1


def test_the_same_input_gives_the_same_bytes():
    nodes = " ".join(f"t{i + 1} = LayerNormalization<epsilon = 0.{i + 1}>(t{i}, s)" for i in range(40))
    model = models.parse(f"g (float[N,4] t0, float[4] s) => (float[N,4] t40) {{ {nodes} }}", 17)
    results = {
        opshift.convert_version(onnx.ModelProto.FromString(model.SerializeToString()), 9).SerializeToString()
        for _ in range(4)
    }
    assert len(results) == 1

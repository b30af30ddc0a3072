"""Subgraphs, training graphs, and what counts as a constant."""

import numpy as np
import onnx
import pytest

from tests.rewrite.files import convert_with
from tests.support import models
from tests.support.rewrite import assert_refused, convert
from tools.python import opshift

REDUCE = "g (float[2,3] x%s) => (float[?,?] y) %s { %s y = ReduceMax(x, axes) }"


@pytest.mark.parametrize(
    ("initializers", "nodes"),
    [
        ("<int64[1] axes = {1}>", ""),
        ("", "axes = Constant<value_ints = [1]>()"),
        ("", "axes = Constant<value = int64[1] {1}>()"),
        ("<int32 one = {1}, int64[1] zero = {0}>", "wide = Cast<to = 7>(one)  axes = Unsqueeze(wide, zero)"),
        ("<int64[1] one = {1}>", "s = Shape(x)  rank = Shape(s)  axes = Sub(rank, one)"),
    ],
    ids=["initializer", "value_ints", "value", "cast", "shape arithmetic"],
)
def test_a_constant_is_found_and_its_leftovers_go(initializers, nodes):
    result = convert(REDUCE % ("", initializers, nodes), 18, 17)
    assert [node.op_type for node in result.model.graph.node] == ["ReduceMax"]
    assert not result.model.graph.initializer
    assert result.attributes("ReduceMax") == {"axes": [1]}
    result.assert_same()


def test_a_constant_is_read_from_a_data_file(tmp_path):
    model = models.parse(REDUCE % ("", '<int64[1] axes = ["location": "axes.bin"]>', ""), 18)
    (tmp_path / "axes.bin").write_bytes(np.int64([1]).tobytes())
    result, _ = convert_with(tmp_path, model, 17)
    assert result.attributes("ReduceMax") == {"axes": [1]}
    assert_refused(model, None, 17, "the model has no folder")


def test_an_initializer_that_is_an_input_is_no_constant():
    assert_refused(REDUCE % (", int64[1] axes", "<int64[1] axes = {1}>", ""), 18, 17, "may override")


def test_a_large_tensor_is_never_read():
    model = models.parse("g (float[2] x) => (float[?] y) { y = Reshape(x, shape) }", 5)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(70000, np.int64), "shape"))
    assert_refused(model, None, 4, "too large")


def test_nodes_and_initializers_that_were_unused_before_stay():
    result = convert(REDUCE % ("", "<int64[1] axes = {1}, float spare = {1}>", "idle = Relu(x)"), 18, 17)
    assert result.ops == ["Relu", "ReduceMax"]
    assert [tensor.name for tensor in result.model.graph.initializer] == ["spare"]


NESTED = """
    g (float[2,3] x, bool c) => (float[?,?,?] y) <int64[1] axes = {1}, int64 twice = {2}> {
        y = Loop<body = each (int64 i, bool go) => (bool on, float[?,?] row) {
            on = Identity(go)
            row = If<then_branch = outer () => (float[?,?] t) { t = ReduceMax(x, axes) },
                     else_branch = own () => (float[?,?] e) {
                         mine = Constant<value_ints = [0]>()  e = ReduceMax(x, mine) }>(c)
        }>(twice, "") }"""


@pytest.mark.parametrize("condition", [True, False])
def test_subgraphs_see_outer_constants_at_any_depth(condition):
    result = convert(NESTED, 18, 11)
    assert sorted(result.attributes("ReduceMax", index)["axes"] for index in (0, 1)) == [[0], [1]]
    result.assert_same({"c": np.array(condition)})
    result.to(21).assert_same({"c": np.array(condition)})


def test_new_names_avoid_those_of_nested_graphs():
    text = """g (float[2,3] x, bool c) => (float[1,3] y, float[2,3] z) {
        y = ReduceMax<axes = [0]>(x)
        z = If<then_branch = a () => (float[2,3] NAME) { NAME = Relu(x) },
               else_branch = b () => (float[2,3] e) { e = Neg(x) }>(c) }"""
    first = convert(text, 13, 18).node("ReduceMax").input[1]
    result = convert(text.replace("NAME", first), 13, 18)
    assert result.node("ReduceMax").input[1] != first
    result.assert_same({"c": np.array(True)})


def test_a_subgraph_of_a_custom_operator_is_converted():
    model = models.parse(
        """g (float[2,3] x) => (float[1,3] y) {
               y = acme.Run<body = b () => (float[1,3] r) { r = ReduceMax<axes = [0]>(x) }>() }""",
        13,
    )
    model.opset_import.add(domain="acme", version=7)
    result = convert(model, None, 18)
    assert result.constant("ReduceMax", 1).tolist() == [0]
    assert models.opset_of(result.model, "acme") == 7


def with_training(opset, algorithm):
    model = models.parse("g (float[2,3] x) => (float[2,3] y) <int64[1] axes = {1}> { y = Relu(x) }", opset)
    model.training_info.add().algorithm.CopyFrom(onnx.parser.parse_graph(algorithm))
    return model


def test_training_graphs_are_converted():
    model = with_training(13, "step () => (float[2,1] loss) { loss = ReduceMean<axes = [1]>(y) }")
    result = opshift.convert_version(model, 18)
    algorithm = result.training_info[0].algorithm
    assert not algorithm.node[-1].attribute
    assert models.own_constants(algorithm)[algorithm.node[-1].input[1]].tolist() == [1]


def test_an_initializer_that_training_updates_is_no_constant():
    model = with_training(
        18, "step () => (float[?,?] loss, int64[1] next) { loss = ReduceMax(y, axes)  next = Neg(axes) }"
    )
    assert models.attributes(opshift.convert_version(model, 17).training_info[0].algorithm.node[0]) == {"axes": [1]}
    model.training_info[0].update_binding.add(key="axes", value="next")
    assert_refused(model, None, 17, "may override")

"""Local functions stay functions, and are specialised only where a body depends on its caller."""

import numpy as np
import onnx
import pytest

from tests.rewrite.files import convert_with
from tests.support import models
from tests.support.rewrite import assert_refused, convert
from tools.python import opshift

NESTED = """
    g (float[2,3,4] x, float[5,6] v) => (float[2,3,4] y, float[5,6] w) { y = local.outer(x)  w = local.outer(v) }
    <local> outer (a) => (b) { t = local.inner(a)  b = Add(t, a) }
    <local> inner (a) => (b) { b = ReduceMax<axes = [0]>(a) }"""

REFERENCES = """
    g (float[2,3,4] x) => (float[2,3,4] given, float[2,3,4] same, float[2,3,4] usual) {
        given = local.f<axis = 0>(x)  same = local.f<axis = 0>(x)  usual = local.f(x) }
    <local> f <%s> (a) => (b) { b = Softmax<axis: int = @axis>(a) }"""


def names(result):
    return [function.name for function in result.model.functions]


def test_bodies_that_ignore_their_callers_stay_single():
    result = convert(NESTED, 13, 21)
    assert names(result) == ["outer", "inner"]
    assert [models.opset_of(function) for function in result.model.functions] == [21, 21]
    assert result.constant("ReduceMax", 1).tolist() == [0]
    result.assert_same()


@pytest.mark.parametrize("declaration", ["axis", "axis: int = 2"], ids=["omitted", "defaulted"])
@pytest.mark.parametrize(("opset", "target"), [(11, 13), (13, 11)])
def test_each_distinct_attribute_gets_its_variant(declaration, opset, target):
    result = convert(REFERENCES % declaration, opset, target)
    assert len(names(result)) == 2
    assert result.ops[0] == result.ops[1] != result.ops[2]
    result.assert_same()


def test_a_reference_that_no_rule_reads_stays_one():
    result = convert(
        """g (float[3] x) => (float[3] y, float[3] z) { y = local.f<slope = 0.1>(x)  z = local.f<slope = 0.5>(x) }
           <local> f <slope> (a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) }""",
        13,
        21,
    )
    assert names(result) == ["f"]
    assert result.node("LeakyRelu").attribute[0].ref_attr_name == "slope"
    result.assert_same()


def test_a_reference_is_followed_through_nested_calls():
    result = convert(
        """g (float[2,3] x) => (float[2,1,3] y) { y = local.outer<where = [1]>(x) }
           <local> outer <where> (a) => (b) { b = local.inner<axes: ints = @where>(a) }
           <local> inner <axes> (a) => (b) { b = Unsqueeze<axes: ints = @axes>(a) }""",
        11,
        13,
    )
    assert result.constant("Unsqueeze", 1).tolist() == [1]
    result.assert_same()


def test_constants_and_types_come_from_the_arguments():
    result = convert(
        """g (float[2,3] x, double[2,3] d) => (float[2,1] y, double[1,3] z) <int64[1] one = {1}, int64[1] zero = {0}> {
               y = local.f(x, one)  z = local.f(d, zero) }
           <local> f (a, axes) => (b) {
               s = ReduceSum(a, axes)  k = Constant<value_float = 2.0>()  c = CastLike(k, a)  b = Mul(s, c) }""",
        15,
        12,
    )
    assert [result.attributes("ReduceSum", index)["axes"] for index in (0, 1)] == [[1], [0]]
    result.assert_same()


def test_an_omitted_argument_is_an_absent_input():
    result = convert(
        """g (float[4] x) => (float[4] y) <float low = {0}> { y = local.f(x, low) }
           <local> f (a, min, max) => (b) { b = Clip(a, min, max) }""",
        13,
        10,
    )
    assert result.attributes("Clip") == {"min": 0}
    assert result.run({"x": np.float32([-1, 0, 1, 9])})[0].tolist() == [0, 0, 1, 9]


def test_overloads_stay_apart():
    model = models.parse(
        """g (float[2,3] x) => (float[1,3] y, float[2,1] z) { y = local.f(x)  z = local.f(x) }
           <local> f (a) => (b) { b = ReduceMax<axes = [0]>(a) }
           <local> f (a) => (b) { b = ReduceMin<axes = [1]>(a) }""",
        13,
        ir=10,
    )
    model.functions[1].overload = model.graph.node[1].overload = "least"
    result = convert(model, None, 18)
    assert [(f.name, f.overload) for f in result.model.functions] == [("f", ""), ("f", "least")]
    result.assert_same()


def test_a_body_is_read_in_the_opset_that_it_imports():
    model = models.parse(
        "g (float[2,3] x) => (float[1,3] y) { y = local.f(x) } <local> f (a) => (b) { b = ReduceMax<axes = [0]>(a) }",
        17,
    )
    model.functions[0].opset_import[0].version = 13
    result = convert(model, None, 18)
    assert models.opset_of(result.model.functions[0]) == 18
    result.assert_same()


def test_an_unused_function_is_converted_and_keeps_its_references():
    result = convert(
        """g (float[2] x) => (float[2] y) { y = Relu(x) }
           <local> f <axes> (a) => (b) { b = Unsqueeze<axes: ints = @axes>(a) }""",
        11,
        13,
    )
    assert result.node("Constant").attribute[0].ref_attr_name == "axes"
    assert len(result.node("Unsqueeze").input) == 2


def test_an_unused_function_that_depends_on_a_caller_is_refused():
    text = """g (float[2] x) => (float[2] y) { y = Relu(x) }
              <local> f <axis> (a) => (b) { b = Softmax<axis: int = @axis>(a) }"""
    assert_refused(text, 11, 13, "nothing calls the function")


@pytest.mark.parametrize("text", [NESTED, REFERENCES % "axis", REFERENCES % "axis: int = 2"])
@pytest.mark.parametrize("target", [None, 11, 21])
def test_inlining_leaves_no_function(tmp_path, text, target):
    result, _ = convert_with(tmp_path, models.parse(text, 13), target, inline_functions=True)
    assert not result.model.functions
    assert all(node.domain == "" for node in result.model.graph.node)
    onnx.checker.check_model(result.model, full_check=True)
    result.assert_same()


def test_inlining_refuses_another_version_of_a_custom_domain(tmp_path):
    model = models.parse(
        "g (float[2] x) => (float[2] y) { y = local.f(x) } <local> f (a) => (b) { b = acme.Op(a) }", 13
    )
    model.opset_import.add(domain="acme", version=1)
    model.functions[0].opset_import.add(domain="acme", version=2)
    with pytest.raises(opshift.RefusedError, match="another version of 'acme'"):
        convert_with(tmp_path, model, 14, inline_functions=True)


def test_inlining_refuses_a_graph_argument(tmp_path):
    model = models.parse(
        """g (bool c) => (float y) { y = local.f<branch = b () => (float r) { r = Constant<value_float = 1.0>() }>(c) }
           <local> f <branch> (a) => (o) { o = If<then_branch: graph = @branch, else_branch: graph = @branch>(a) }""",
        13,
    )
    with pytest.raises(opshift.RefusedError, match="passes a graph"):
        convert_with(tmp_path, model, 14, inline_functions=True)


def test_recursion_is_malformed():
    model = models.parse(
        "g (float[2] x) => (float[2] y) { y = local.f(x) } <local> f (a) => (b) { b = local.f(a) }", 13
    )
    with pytest.raises(opshift.InputError, match=r"'f'|local\.f"):
        opshift.convert_version(model, 14)


def test_an_unused_function_may_take_its_subgraphs_from_a_caller():
    text = """g (float[2] x) => (float[2] y) { y = Relu(x) }
              <local> f <p> (c, n, a) => (b) { b = %s }"""
    assert_refused(text % "If<then_branch: graph = @p, else_branch: graph = @p>(c)", 16, 10, "nothing calls")
    result = convert(text % "Loop<body: graph = @p>(n, , a)", 16, 13)
    assert result.node("Loop").input == ["n", "", "a"]

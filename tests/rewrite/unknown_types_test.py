"""After an operator without a schema, a value has no known type or rank."""

import numpy as np
import onnx
import pytest

from tests.support import models, runtime
from tests.support.rewrite import Converted
from tools.python import opshift


def hidden(element, nodes, opset, *, others="", output="float"):
    """`nodes` compute `y` from `t`, a copy of `x` made by an operator that only onnxruntime knows."""
    model = models.parse(
        f"""g ({element}[2,3,4] x {others}) => ({output}[2,?,?] y) <int32 first = {{0}}, int64[1] axes = {{0}}> {{
                wide = com.microsoft.ExpandDims(x, first)
                t = Squeeze{"(wide, axes)" if opset > 12 else "<axes = [0]>(wide)"}
                {nodes} }}""",
        opset,
    )
    model.opset_import.add(domain="com.microsoft", version=1)
    return model


def converted(model, target):
    result = Converted(model, opshift.convert_version(model, target))
    onnx.checker.check_model(result.model, full_check=True)
    return result


def test_a_declared_output_tells_the_type_of_its_input():
    result = converted(hidden("float", "y = Clip<min = -0.5, max = 0.25>(t)", 10), 13)
    assert result.ops == ["ExpandDims", "Squeeze", "Clip"]
    result.assert_same(exact=True)


@pytest.mark.parametrize("element", ["float", "double"])
@pytest.mark.parametrize(("target", "maker"), [(13, "Gemm"), (15, "CastLike")])
def test_a_constant_takes_the_type_at_run_time(element, target, maker):
    nodes = "p = Pad<pads = [0, 1, 0, 0, 0, 2], value = -2.75>(t)  y = Cast<to = 1>(p)"
    result = converted(hidden(element, nodes, 10), target)
    assert maker in result.ops
    result.assert_same(exact=True)


def test_a_constant_that_float32_cannot_hold_is_made_in_two_parts():
    result = converted(hidden("float", "a = Gelu(t)  y = Cast<to = 1>(a)", 20), 13)
    assert result.ops.count("Gemm") == 4
    result.assert_same()


@pytest.mark.parametrize("node", ["Mul<broadcast = 1, axis = 1>", "PRelu"])
@pytest.mark.parametrize("target", [7, 13])
def test_legacy_broadcasting_needs_no_rank(node, target):
    result = converted(hidden("float", f"y = {node}(t, c)", 6, others=", float[3] c"), target)
    assert result.ops[-2] == "Reshape"
    x, c = -np.arange(1, 25, dtype=np.float32).reshape(2, 3, 4), np.float32([1, 2, 3])
    assert runtime.difference(result.run({"x": x, "c": c}), [x * c[:, None]], exact=True) is None


def test_a_type_that_the_target_may_lack_gives_a_warning():
    with pytest.warns(UserWarning, match="the type of an input of Equal is unknown"):
        opshift.convert_version(hidden("float", "y = Equal(t, t)", 11, output="bool"), 10)

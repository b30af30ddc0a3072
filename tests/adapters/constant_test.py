"""The forms of Constant, and Range's 16-bit floats."""

import numpy as np
import pytest
from onnx import helper, numpy_helper

from tests.support import models
from tests.support.cases import Exact, Refused
from tests.support.rewrite import assert_refused, convert

# An attribute, its text and its value.
LITERALS = [
    ("value_int", "-3", -3),
    ("value_ints", "[1, 2]", [1, 2]),
    ("value_float", "0.5", 0.5),
    ("value_floats", "[0.5, 2.0]", [0.5, 2]),
    ("value_string", '"a"', "a"),
    ("value_strings", '["a", ""]', ["a", ""]),
]


def function(value):
    return f"<local> f (x) => (y) {{ c = Constant<value = {value}>() y = Add(x, c) }}"


def sparse_constant(length):
    """ONNX text cannot spell a sparse tensor."""
    values = numpy_helper.from_array(np.float32([7, 9]), "values")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64([1, 4])), [2, length])
    model = models.parse(f"g () => (float[2,{length}] y) {{}}", 11)
    model.graph.node.append(helper.make_node("Constant", [], ["y"], sparse_value=sparse))
    return model


CASES = [
    Exact("integers_become_an_initializer", 9, 8, "int64[2] x",
          "c = Constant<value = int64[2] {9007199254740993, -1}>() y = Add(x, c)", "Add", consts={1: [2**53 + 1, -1]}),
    Exact("integer_output_gets_an_Identity", 9, 8, "float[1] x", "y = Constant<value = int32[2] {1, 2}>()", "Identity",
          of="Identity", consts={0: [1, 2]}),
    Exact("floats_stay_a_node", 9, 8, "float[1] x", "y = Constant<value = float[1] {1.5}>()", "",
          attrs={"value": [1.5]}),
    Exact("integers_in_a_function_are_cast", 9, 8, "int64[2] x", "y = local.f(x)", "f",
          functions=function("int64[2] {16777217, -1}"), of="Cast", attrs={"to": 7}),
    Refused("huge_integers_in_a_function", 9, 8, "int64[1] x", "y = local.f(x)", "cannot hold its values",
            functions=function("int64[1] {9007199254740993}")),
    *(Exact(f"{name}_becomes_a_tensor", 12, 11, "float[1] x", f"y = Constant<{name} = {text}>()", "",
            attrs={"value": value})
      for name, text, value in LITERALS),
    Exact("Range_of_float16_counts_in_float", 27, 26, "float16 a, float16 b, float16 c", "y = Range(a, b, c)",
          "Cast Cast Cast Range Cast", attrs={}, feed={"a": 2040, "b": 2060, "c": 1},
          want=lambda a, b, c: np.arange(2040, 2060)),
    Exact("Range_of_float16_counts_in_double", 27, 26, "float16 a, float16 b, float16 c",
          "y = Range<stash_type = 11>(a, b, c)", "Cast Cast Cast Range Cast", feed={"a": 1, "b": -1, "c": -0.5},
          want=lambda a, b, c: [1, 0.5, 0, -0.5]),
    Exact("Range_of_integers_ignores_stash_type", 27, 26, "int64 a, int64 b, int64 c",
          "y = Range<stash_type = 10>(a, b, c)", "Range", attrs={}, feed={"a": 1, "b": 6, "c": 2},
          want=lambda a, b, c: [1, 3, 5]),
    Refused("Range_that_counts_in_float16", 27, 26, "float16 a", "y = Range<stash_type = 10>(a, a, a)", "16-bit type"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()


def test_sparse_value_is_written_densely():
    result = convert(sparse_constant(3), None, 10)
    assert list(result.attributes("Constant")) == ["value"]
    assert result.run()[0].tolist() == [[0, 7, 0], [0, 9, 0]]


def test_large_sparse_value_is_refused():
    assert_refused(sparse_constant(100_000), None, 10, "too large")

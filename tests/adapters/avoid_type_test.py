"""Element types that the older version of an operator lacks."""

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from tests.support.cases import SPECIALS, Exact, Refused
from tests.support.rewrite import convert

INT8 = {"x": [-128, 127, -1, 100], "z": [-1, 127, 3, 100]}
# Neighbours that a double cannot tell apart.
HUGE = {"x": [2**62 + 1, -(2**62) - 1, 5, -7], "z": [2**62, -(2**62), 5, 0]}
EXTREMES = [-(2**63), -1, 2**24 - 1, 2**24, 2**24 + 1, 2**63 - 2, 2**63 - 1]
INT32 = {"x": [2**31 - 1, -(2**31), 2**24 + 1, 0]}
SEQUENCE = "s = SequenceConstruct(x, x) t = Identity(s)"

CASES = [
    *(Exact(f"{op}_of_int8_wraps_around", 14, 13, "int8[4] x, int8[4] z", f"y = {op}(x, z)", f"Cast Cast {op} Cast",
            feed=INT8)
      for op in ("Add", "Sub", "Mul")),
    Exact("Div_of_uint8_truncates", 14, 13, "uint8[3] x, uint8[3] z", "y = Div(x, z)", "Cast Cast Div Cast",
          feed={"x": [255, 7, 0], "z": [2, 8, 1]}),
    Exact("Relu_of_int8", 14, 13, "int8[4] x", "y = Relu(x)", "Cast Relu Cast", feed={"x": INT8["x"]}),
    Exact("Clip_of_int8", 13, 11, "int8[4] x, int8 a = {-5}, int8 b = {101}", "y = Clip(x, a, b)", "Cast Clip Cast",
          feed={"x": INT8["x"]}),
    Exact("Flatten_of_int32_goes_through_double", 9, 8, "int32[4] x", "y = Flatten(x)", "Cast Flatten Cast",
          feed=INT32),
    Exact("Less_of_int32_keeps_its_bool_output", 9, 8, "int32[4] x, int32[4] z", "y = Less(x, z)", "Cast Cast Less",
          feed={**INT32, "z": [0, 0, 2**24 + 2, 0]}, run_at=9),
    Exact("Pad_of_bool", 13, 11, "bool[3] x, int64[2] p = {1, 2}", "y = Pad(x, p)", "Cast Pad Cast"),
    Exact("MaxPool_of_uint8_keeps_its_indices", 12, 11, "uint8[1,1,6] x", "y, i = MaxPool<kernel_shape = [2]>(x)",
          "Cast MaxPool Cast"),
    Exact("Equal_of_uint64", 13, 9, "uint64[2] x, uint64[2] z", "y = Equal(x, z)", "Cast Cast Equal",
          feed={"x": [2**64 - 1, 2**63], "z": [2**64 - 2, 2**63]}, want=lambda x, z: x == z),
    *(Exact(f"{op}_of_bool", 20, 18, "bool[N,2] x, int64[1] a = {0}", f"y = {op}(x, a)", f"Cast {op} Greater",
            empty="N", want=lambda x, f=f: f(x, 0, keepdims=True))
      for op, f in (("ReduceMax", np.any), ("ReduceMin", np.all))),
    *(Exact(f"{op}_of_no_int8_is_its_own_limit", 13, 11, "int8[N,2] x", f"y = {op}<axes = [0]>(x)",
            f"Cast {op} ... Where Cast", of="Where", consts={2: limit}, empty="N")
      for op, limit in (("ReduceMax", -128), ("ReduceMin", 127))),
    Exact("ReduceMax_of_some_int8_needs_no_limit", 13, 11, "int8[3,2] x", "y = ReduceMax(x)", "Cast ReduceMax Cast"),
    Exact("Erf_of_integers", 9, 13, "int32[3] x", "y = Erf(x)", "Cast Erf Cast", feed={"x": [-9, 1, 9]},
          want=lambda x: [-1, 0, 1]),
    Exact("Max_of_int64_compares", 13, 11, "int64[4] x, int64[4] z", "y = Max(x, z)", "Greater Where", feed=HUGE,
          want=lambda x, z: np.maximum(x, z)),
    Exact("Min_of_three_int64", 13, 11, "int64[4] x, int64[4] z, int64 c = {3}", "y = Min(x, z, c)",
          "Less Where Less Where", feed=HUGE, want=lambda x, z: np.minimum(np.minimum(x, z), 3)),
    Exact("Relu_of_int32_compares", 14, 13, "int32[4] x", "y = Relu(x)", "Greater Where", feed=INT32),
    Exact("Clip_of_int64_with_crossed_bounds", 13, 11, "int64[5] x, int64 a, int64 b", "y = Clip(x, a, b)",
          "Greater Where Less Where", feed=[{"a": -2, "b": 3}, {"a": 3, "b": -2}]),
    Exact("Clip_of_int64_without_min", 13, 11, "int64[5] x, int64 b = {1}", "y = Clip(x, , b)", "Less Where"),
    *(Exact(f"{op}_of_int64_before_integers_compare", 9, 7, "int64[7,1] x, int64[7] z", f"y = {op}(x, z)",
            "... Sub ... Or", feed={"x": np.c_[EXTREMES], "z": EXTREMES})
      for op in ("Greater", "Less")),
    Exact("Less_than_a_small_int64", 9, 7, "int64[7] x, int64 z = {16777215}", "y = Less(x, z)", "Cast Greater",
          feed={"x": EXTREMES}),
    Exact("Max_of_int64_before_Where", 13, 7, "int64[4] x, int64[4] z", "y = Max(x, z)", "... Or ... Add", feed=HUGE,
          want=lambda x, z: np.maximum(x, z)),
    Exact("Max_of_uint64", 13, 11, "uint64[2] x, uint64[2] z", "y = Max(x, z)", "Greater Cast Cast Where Cast",
          feed={"x": [2**64 - 1, 1], "z": [1, 2**63]}, run_at=13),
    Exact("Less_of_int64_along_an_axis", 13, 6, "int64[3,3] x, int64[3,1] z", "y = Less(x, z)", "... Or"),
    Exact("Equal_of_floats_along_an_axis", 13, 6, "float[6,6] x, float[6,1] z", "y = Equal(x, z)", "... And",
          feed={"x": [SPECIALS] * 6, "z": np.c_[SPECIALS]}),
    Exact("Equal_of_floats_is_false_for_nan", 11, 10, "float[6,1] x, float[6] z", "y = Equal(x, z)",
          "Less Greater Or Not ...", feed={"x": np.c_[SPECIALS], "z": SPECIALS}),
    Exact("Equal_to_a_constant_tests_one_side_for_nan", 11, 10, "float[6] x, float z = {2.5}", "y = Equal(x, z)",
          "Less Greater Or Not IsNaN Not And", feed={"x": SPECIALS}),
    Exact("bfloat16_computes_in_float", 22, 21, "float[4] x", "h = Cast<to = 16>(x) r = Round(h) y = Cast<to = 1>(r)",
          "Cast Cast Round Cast Cast", feed={"x": [0.5, 1.5, -2.5, 100]}, want=lambda x: np.round(x)),
    Exact("bfloat16_dtype_attribute", 22, 21, "float[2,3] x", "e = EyeLike<dtype = 16>(x) y = Cast<to = 1>(e)",
          "EyeLike Cast Cast", of="EyeLike", attrs={"dtype": 1}, want=lambda x: np.eye(2, 3)),
    Exact("float8_keeps_infinity", 21, 19, "float[6] x",
          "h = Cast<to = 19, saturate = 0>(x) t = Transpose(h) y = Cast<to = 1>(t)", "Cast Cast Transpose Cast Cast",
          feed={"x": SPECIALS}, want=lambda x: x),
    Exact("Identity_of_a_sequence_is_bypassed", 14, 13, "float[2] x", f"{SEQUENCE} y = ConcatFromSequence<axis = 0>(t)",
          "SequenceConstruct ConcatFromSequence"),
    Exact("Identity_of_a_sequence_as_an_output", 14, 13, "float[N,2] x => seq(float[N,2]) t", SEQUENCE,
          "SequenceConstruct SequenceInsert SequenceErase"),
    Refused("Identity_of_an_optional_as_an_output", 16, 15, "optional(float[2]) x => optional(float[2]) y",
            "y = Identity(x)", "optional type"),
    Refused("Equal_of_strings", 19, 18, "string[2] x", "y = Equal(x, x)", "type string"),
    Refused("Flatten_of_int64", 9, 8, "int64[2] x", "y = Flatten(x)", "type int64"),
    Refused("bfloat16_before_it_exists", 13, 12, "bfloat16[2] x", "y = Relu(x)", "bfloat16"),
    Refused("Cast_to_string", 9, 8, "float[2] x", "y = Cast<to = 8>(x)", "type string"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()


def test_constant_of_shape_of_bfloat16_is_expanded():
    source = "g (int64[2] s) => (bfloat16[?,?] y) { y = ConstantOfShape<value = bfloat16[1] {16320}>(s) }"
    result = convert(source, 20, 19)
    assert result.ops == ["Expand"]
    # onnxruntime expands no bfloat16. The literal above is the bits of 1.5.
    [y] = ReferenceEvaluator(result.model).run(None, {"s": np.int64([2, 1])})
    assert np.float32(y).tolist() == [[1.5], [1.5]]

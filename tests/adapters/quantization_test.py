"""QuantizeLinear and DequantizeLinear."""

import numpy as np
import pytest

from tests.support.cases import INF, Exact, Refused

Q, DQ = "y = QuantizeLinear(x, s, z)", "y = DequantizeLinear(x, s, z)"
PER_AXIS = "float[2] s = {0.5, 2}, int8[2] z = {1, -128}"
# Halves, which round to even before an odd zero point is added, and values that saturate.
HALVES = {"x": [[0.25, 1], [0.75, 3], [-0.25, 5], [1000, -1000], [-INF, INF]]}
BLOCKS = "float[2,2] s = {0.5, 1, 2, 4}, uint8[2,2] z = {1, 2, 3, 4}"


def quantized(x, scale, low, high):
    return np.clip(np.round(x / scale), low, high)


CASES = [
    Exact("one_scale_loses_its_axis", 13, 10, "float[2,3] x, float[1] s = {0.5}, uint8[1] z = {3}",
          "y = QuantizeLinear<axis = 0>(x, s, z)", "QuantizeLinear", attrs={}, consts={1: 0.5, 2: 3}),
    Exact("quantize_per_axis", 13, 10, f"float[N,2] x, {PER_AXIS}", Q, "Div ... Add QuantizeLinear", feed=HALVES),
    Exact("quantize_per_axis_without_zero_points", 13, 11, "float[2,2,2] x, float[2] s = {0.5, 0.1}",
          "y = QuantizeLinear(x, s)", "Div QuantizeLinear"),
    Exact("dequantize_per_axis", 13, 10, f"int8[N,2,2] x, {PER_AXIS}", DQ, "Cast Sub Mul"),
    Exact("negative_axis_needs_no_rank", 13, 10, f"int8[2,2,2] x, {PER_AXIS}",
          "y = DequantizeLinear<axis = -3>(x, s, z)", "Cast Sub Mul", unranked="x"),
    Exact("scales_of_run_time_length", 13, 10, "uint8[3,C] x, float[C] s, uint8[C] z", DQ, "Cast Cast Sub Mul"),
    Refused("data_of_unknown_rank", 13, 10, f"int8[2,2] x, {PER_AXIS}", DQ, "rank", unranked="x"),
    Refused("scale_of_unknown_rank", 13, 10, "int8[2,2] x, float[2] s, int8[2] z", DQ, "rank", unranked="s"),
    Refused("zero_point_of_unknown_type", 13, 10, "float[2,2] x, float[2] s, int8[2] z", Q, "element type",
            untyped="z"),
    Exact("int32_input_is_cast", 13, 19, "int32[3] x, float s = {2}, int8 z = {0}", Q, "Cast QuantizeLinear",
          feed={"x": [5, 7, 1000]}, want=lambda x: [2, 4, 127]),
    Exact("saturate_is_dropped", 19, 13, "float[5,2] x, float s = {0.5}, int8 z = {1}",
          "y = QuantizeLinear<saturate = 0>(x, s, z)", "QuantizeLinear", attrs={}, feed=HALVES, like=(19, Q)),
    Exact("float16_divides_in_float16", 19, 13, "float16[64] x, float16 s, int8 z = {0}", Q, "Div Cast QuantizeLinear",
          feed={"s": 0.25}, want=lambda x, s: quantized(x, s, -128, 127)),
    Exact("float16_scale_multiplies_in_float", 19, 13, "int8[8] x, float16 s, int8 z = {3}", DQ,
          "Cast DequantizeLinear Cast"),
    Exact("quantize_in_blocks", 21, 19, f"float[2,5] x, {BLOCKS}", "y = QuantizeLinear<block_size = 3>(x, s, z)",
          "Gather Div Round Add QuantizeLinear"),
    Exact("dequantize_in_blocks", 21, 19, "uint8[N,5] x, float[N,2] s, uint8[N,2] z",
          "y = DequantizeLinear<block_size = 3, axis = -1>(x, s, z)", "Cast Cast Gather Sub Gather Mul"),
    Exact("float8_in_blocks_without_saturation", 21, 19, "float[1,4] x, float[1,2] s = {1, 2}",
          "q = QuantizeLinear<block_size = 2, saturate = 0, output_dtype = 19>(x, s) y = Cast<to = 1>(q)",
          "Div QuantizeLinear Cast", of="QuantizeLinear", attrs={"saturate": 0}, feed={"x": [[1.5, 1e9, 8, -1e9]]},
          want=lambda x: [[1.5, INF, 4, -INF]]),
    *(Exact(f"quantize_to_{kind}", 21, 19, f"float[5,2] x, float s = {{0.01}}, {kind} z = {{7}}", Q,
            "Div Round Add Clip Cast", feed=HALVES)
      for kind in ("int16", "uint16")),
    Exact("dequantize_int16", 21, 19, "int16[2] x, float s = {0.1}, int16 z = {-32768}", DQ, "Cast Sub Mul",
          feed={"x": [32767, 0]}),
    Exact("output_dtype_becomes_a_zero_point", 21, 19, "float[5,2] x, float[2] s = {0.5, 2}",
          "y = QuantizeLinear<output_dtype = 3>(x, s)", "QuantizeLinear", attrs={}, consts={2: [0, 0]}, feed=HALVES),
    Exact("zero_points_of_run_time_length", 21, 19, "float[3,C] x, float[C] s",
          "y = QuantizeLinear<output_dtype = 3>(x, s)", "Shape ConstantOfShape QuantizeLinear"),
    Refused("int4", 21, 19, "float[4] x, float s = {1}",
            "q = QuantizeLinear<output_dtype = 22>(x, s) y = DequantizeLinear(q, s)", "int4"),
    Exact("input_takes_the_type_of_the_scale", 23, 21, "float16[8] x, float s = {0.1}, int8 z = {0}", Q,
          "Cast QuantizeLinear", want=lambda x: quantized(np.float32(x), np.float32(0.1), -128, 127)),
    Exact("precision_decides_the_type", 23, 21, "float16[8] x, float16 s, int8 z = {0}",
          "y = QuantizeLinear<precision = 1>(x, s, z)", "Cast Cast QuantizeLinear", attrs={}, feed={"s": 0.1},
          want=lambda x, s: quantized(np.float32(x), np.float32(s), -128, 127)),
    Refused("precision_of_double", 23, 21, "float[8] x, float s, int8 z", "y = QuantizeLinear<precision = 11>(x, s, z)",
            "divides in double"),
    Exact("output_of_another_type", 23, 21, "int8[8] x, float s = {0.1}",
          "y = DequantizeLinear<output_dtype = 10>(x, s)", "DequantizeLinear Cast", attrs={},
          want=lambda x: x * np.float32(0.1)),
    Exact("output_of_the_type_of_the_scale", 23, 21, "int8[8] x, float s = {0.1}",
          "y = DequantizeLinear<output_dtype = 1>(x, s)", "DequantizeLinear", attrs={}),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

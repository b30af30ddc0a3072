"""The quantised operators of opset 10."""

import numpy as np
import pytest

from tests.support.cases import INF, Exact, Malformed, Refused

HALVES = {"x": [0.25, 0.75, 1.25, -0.25, -0.75, 1000, -1000, INF, -INF]}
CONVOLUTION = "uint8[1,2,4,4] x, uint8[3,2,2,2] w"

CASES = [
    *(Exact(f"quantize_to_{kind}", 10, 7, f"float[9] x, float s = {{0.5}}, {kind} z = {{3}}",
            "y = QuantizeLinear(x, s, z)", "Div ... Add Clip Cast", feed=HALVES)
      for kind in ("int8", "uint8")),
    Exact("quantize_without_a_zero_point", 10, 9, "float[9] x, float s", "y = QuantizeLinear(x, s)",
          "Div ... Clip Cast", feed={**HALVES, "s": 0.5}),
    Exact("quantize_per_axis", 13, 9, "float[3,2] x, float[2] s = {0.5, 0.1}, int8[2] z = {1, -1}",
          "y = QuantizeLinear(x, s, z)", "Div ... Add Clip Cast"),
    Exact("dequantize", 10, 7, "uint8[3] x, float s = {0.1}, uint8 z = {200}", "y = DequantizeLinear(x, s, z)",
          "Cast Sub Mul", feed={"x": [0, 200, 255]}),
    Exact("dequantize_int32", 10, 9, "int32[2] x, float s = {0.1}", "y = DequantizeLinear(x, s)", "Cast Mul",
          feed={"x": [2**31 - 1, -5]}),
    *(Exact("dynamic_quantization", 11, target, "float[N] x", "y, s, z = DynamicQuantizeLinear(x)",
            f"ReduceMin ... {last} ...", feed=[{}, {"x": [0, 0]}, {"x": [1, 2, 7]}, {"x": [-3, -1]}])
      for target, last in ((10, "QuantizeLinear"), (7, "Clip"))),
    Exact("MatMulInteger", 10, 9, "uint8[N,300] a, uint8[300,2] b, uint8 p = {255}, uint8[2] q = {255, 3}",
          "y = MatMulInteger(a, b, p, q)", "Cast Sub Cast Sub MatMul"),
    Exact("MatMulInteger_without_zero_points", 10, 9, "int8[2,3] a, int8[3,2] b", "y = MatMulInteger(a, b)",
          "Cast Cast MatMul"),
    Exact("MatMulInteger_with_a_zero_point_for_each_row", 10, 9, "uint8[2,2] a, uint8[2,2] b, uint8[2] p = {1, 9}",
          "y = MatMulInteger(a, b, p)", "Cast Sub Cast MatMul", want=lambda a, b: (np.int32(a) - [[1], [9]]) @ b),
    Refused("MatMulInteger_zero_point_of_unknown_rank", 10, 9, "uint8[2,2] a, uint8 p", "y = MatMulInteger(a, a, p)",
            "rank", unranked="p"),
    Refused("MatMulInteger_before_MatMul_takes_integers", 10, 8, "uint8[2,2] a", "y = MatMulInteger(a, a)",
            "type int32"),
    Exact("ConvInteger_pads_with_its_zero_point", 10, 7, f"{CONVOLUTION}, uint8 p = {{200}}, uint8 q = {{100}}",
          "y = ConvInteger<pads = [1, 0, 1, 1], strides = [2, 1]>(x, w, p, q)", "Cast Sub Cast Sub Conv Cast"),
    Exact("ConvInteger_with_a_zero_point_for_each_filter", 10, 9, "uint8[1,1,2] x, uint8[2,1,2] w, uint8[2] q = {1, 9}",
          "y = ConvInteger(x, w, , q)", "Cast Cast Sub Conv Cast",
          want=lambda x, w: [(np.int32(w[:, 0]) - [[1], [9]]) @ x[0].T]),
    Exact("ConvInteger_with_the_largest_exact_sum", 10, 9, "uint8[1,258,1] x", "y = ConvInteger(x, x)",
          "Cast Cast Conv Cast", feed={"x": np.full((1, 258, 1), 255)}),
    Refused("ConvInteger_with_larger_sums", 10, 9, "uint8[1,259,1] x", "y = ConvInteger(x, x)", "2^24"),
    Refused("ConvInteger_with_weights_of_run_time_shape", 10, 9, "uint8[1,C,1] x", "y = ConvInteger(x, x)",
            "input's shape"),
    Refused("ConvInteger_zero_point_of_unknown_rank", 10, 9, f"{CONVOLUTION}, uint8 q", "y = ConvInteger(x, w, , q)",
            "rank", unranked="q"),
    Malformed("ConvInteger_without_a_spatial_axis", 10, 9, "uint8[1,2] x", "y = ConvInteger(x, x)", "no spatial axis"),
    Refused("QLinearMatMul", 10, 9, "uint8[2,2] a, float s, uint8 z", "y = QLinearMatMul(a, s, z, a, s, z, s, z)",
            "first appears at opset 10"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

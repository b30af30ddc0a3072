"""Broadcasting before and after opsets 7 and 8, PRelu's slope and Gemm's bias."""

import numpy as np
import pytest

from tests.support.cases import SPECIALS, Close, Exact, Malformed, Refused

BINARY = [
    *[(op, "float", f) for op, f in {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}.items()],
    *[(op, "bool", f) for op, f in {"And": np.logical_and, "Or": np.logical_or, "Xor": np.logical_xor}.items()],
    ("Greater", "float", np.greater),
    ("Less", "float", np.less),
    ("Equal", "int32", np.equal),
]
GEMM = "float[2,3] a, float[3,4] b"


def prelu(x, slope):
    return np.where(x < 0, x * slope, x)


CASES = [
    *(Exact(f"{op}_along_an_axis", 6, 7, f"{kind}[3,3,3] x, {kind}[3] z", f"y = {op}<broadcast = 1, axis = 1>(x, z)",
            f"Unsqueeze {op}", attrs={}, want=lambda x, z, f=f: f(x, z[:, None]))
      for op, kind, f in BINARY),
    Close("Pow_along_the_first_axis", 6, 7, "float[2,2] x, float[2] z", "y = Pow<broadcast = 1, axis = 0>(x, z)",
          "Unsqueeze Pow", feed={"z": [2, 3]}, want=lambda x, z: x ** z[:, None]),
    Exact("suffix_needs_no_rank", 6, 7, "float[2,3] x, float[3] z", "y = Add<broadcast = 1>(x, z)", "Add", attrs={},
          unranked="x", want=lambda x, z: x + z),
    Exact("one_element_needs_no_rank", 6, 7, "float[2,3] x, float[1] z", "y = Add<broadcast = 1, axis = 0>(x, z)",
          "Add", attrs={}, unranked="x", want=lambda x, z: x + z),
    Exact("axis_without_broadcast_is_ignored", 6, 7, "float[2,3] x, float[2,3] z", "y = Add<axis = 1>(x, z)", "Add",
          attrs={}, want=lambda x, z: x + z),
    *(Exact(f"axis_with_unknown_rank_of_{name}", 6, 7, "float[2,3] x, float[2] z",
              "y = Add<broadcast = 1, axis = 0>(x, z)", "... Reshape Add", unranked=name,
            want=lambda x, z: x + z[:, None])
      for name in "xz"),
    Malformed("second_input_sticks_out", 6, 7, "float[2,3] x, float[3,2] z", "y = Add<broadcast = 1, axis = 1>(x, z)",
              "does not fit at that axis"),
    Exact("equal_shapes_need_no_flag", 7, 6, "float[N,3] x, float[N,3] z", "y = Sub(x, z)", "Sub", attrs={}),
    Exact("scalar_needs_no_rank", 7, 6, "float[2,3] x, float z", "y = Sub(x, z)", "Sub", attrs={"broadcast": 1},
          unranked="x"),
    Exact("suffix", 7, 6, "float[N,3] x, float[1,3] z", "y = Div(x, z)", "Squeeze Div", attrs={"broadcast": 1}),
    Exact("inner_run_of_axes", 7, 6, "float[N,3,3,3] x, float[3,1,1] z", "y = Sub(x, z)", "Squeeze Sub",
          attrs={"broadcast": 1, "axis": 1}),
    Exact("one_element_of_rank_2", 7, 6, "float[N,3] x, float[1,1] z", "y = Sub(x, z)", "Squeeze Sub",
          attrs={"broadcast": 1}),
    Exact("commuting_inputs_swap", 7, 6, "float[3] x, float[N,3] z", "y = Mul(x, z)", "Mul", attrs={"broadcast": 1}),
    *(Exact(f"{op}_does_not_swap", 7, 6, "float[3] x, float[2,3] z", f"y = {op}(x, z)", f"Unsqueeze Tile {op}",
            attrs={})
      for op in ("Sub", "Div", "Pow", "Greater", "Less")),
    Exact("both_inputs_grow", 7, 6, "float[2,1] x, float[1,3] z", "y = Add(x, z)", "Tile Tile Add", attrs={}),
    Refused("both_grow_at_run_time", 7, 6, "float[N,1] x, float[1,M] z", "y = Add(x, z)",
            "only the second input broadcasts"),
    Exact("Max_of_equal_shapes", 8, 7, "float[N,3] x, float[N,3] z", "y = Max(x, z, x)", "Max"),
    Close("Sum_is_a_chain_of_Add", 8, 7, "float[N,1] x, float[M] z, float w", "y = Sum(x, z, w)", "Add Add"),
    Close("Mean_divides_once", 8, 7, "float[N,1] x, float[M] z, float w", "y = Mean(x, z, w)", "Add Add Div"),
    Close("Mean_of_float16_does_not_overflow", 8, 7, "float16[2] x, float16 z", "y = Mean(x, z)",
          "Cast Cast Add Div Cast", feed={"x": [60000, 1], "z": 60000}),
    *(Exact(f"{op}_broadcasts_nan_and_infinity", 8, 7, "float[N,1] x, float[M] z", f"y = {op}(x, z)", f"... {op}",
            lacks="Shape", feed={"x": np.c_[SPECIALS], "z": SPECIALS})
      for op in ("Max", "Min")),
    Exact("Max_grows_only_the_smaller_input", 8, 7, "float[N,3] x, float z", "y = Max(x, z)", "Pow Mul Max", empty="N"),
    Exact("Min_of_three_of_unknown_rank", 8, 7, "float[2,1] x, float[3] z, float[4,1,1] w", "y = Min(x, z, w)",
          "... Min ... Min", unranked="x z w"),
    Exact("slope_for_each_channel", 6, 7, "float[N,3,3,3] x, float[3] s", "y = PRelu(x, s)", "Unsqueeze PRelu",
          want=lambda x, s: prelu(x, s[:, None, None])),
    Exact("shared_slope", 6, 7, "float[2,3] x, float[1] s", "y = PRelu(x, s)", "PRelu", unranked="x",
          want=lambda x, s: prelu(x, s)),
    Exact("slope_of_full_rank", 6, 7, "float[2,3,3] x, float[3,1] s", "y = PRelu(x, s)", "PRelu",
          want=lambda x, s: prelu(x, s)),
    Exact("slopes_for_unknown_rank", 6, 7, "float[2,3,3] x, float[3] s", "y = PRelu(x, s)", "Shape ... Reshape PRelu",
          unranked="x", want=lambda x, s: prelu(x, s[:, None])),
    Exact("slopes_for_a_list", 6, 7, "float[3] x, float[3] s", "y = PRelu(x, s)", "PRelu",
          want=lambda x, s: prelu(x, s)),
    Refused("slope_of_unknown_rank", 6, 7, "float[2,3,3] x, float[3] s", "y = PRelu(x, s)", "rank", unranked="s"),
    Exact("slope_for_each_channel", 7, 6, "float[N,3,3,3] x, float[3,1,1] s", "y = PRelu(x, s)", "Reshape PRelu"),
    Exact("scalar_slope", 7, 6, "float[N,3] x, float s = {0.25}", "y = PRelu(x, s)", "PRelu", consts={1: [0.25]}),
    Refused("slope_along_the_width", 7, 6, "float[2,3,3] x, float[3] s", "y = PRelu(x, s)", "neither shared nor"),
    Refused("slope_of_run_time_shape", 7, 6, "float[2,C] x, float[C] s", "y = PRelu(x, s)", "input's shape"),
    Refused("slopes_for_unknown_rank", 7, 6, "float[2,3] x, float[3] s", "y = PRelu(x, s)", "rank", unranked="x"),
    Close("Gemm_loses_its_flag", 6, 7, f"{GEMM}, float[4] c", "y = Gemm<broadcast = 1>(a, b, c)", "Gemm", attrs={},
          want=lambda a, b, c: a @ b + c),
    Exact("Gemm_gains_its_flag", 7, 6, f"{GEMM}, float[4] c", "y = Gemm(a, b, c)", "Gemm", attrs={"broadcast": 1}),
    Exact("Gemm_with_a_full_bias", 7, 6, f"{GEMM}, float[2,4] c", "y = Gemm(a, b, c)", "Gemm", attrs={}),
    Exact("Gemm_gains_a_zero_bias", 11, 9, "double[N,3] a, double[3,4] b", "y = Gemm<alpha = 2.0, beta = inf>(a, b)",
          "Gemm", attrs={"alpha": 2}, consts={2: [0]}),
    Exact("Gemm_keeps_its_bias", 11, 9, f"{GEMM}, float[4] c", "y = Gemm<beta = 2.0>(a, b, c)", "Gemm",
          attrs={"beta": 2}),
    Close("Gemm_bias_of_unknown_type", 11, 9, GEMM, "y = Gemm(a, b)", "... ReduceSum Reshape Gemm", untyped="a b"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

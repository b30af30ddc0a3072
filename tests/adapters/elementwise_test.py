"""Cast, Clip, Selu, Pow and Mod."""

import numpy as np
import pytest

from tests.support.cases import INF, SPECIALS, Close, Exact, Malformed, Refused

X = {"x": SPECIALS}
FLOAT_MAX = float(np.finfo(np.float32).max)


def selu(x, alpha, gamma):
    return gamma * np.where(x > 0, x, alpha * np.expm1(x))


CASES = [
    Exact("Cast_to_a_name", 5, 6, "float[4] x => int32[4] y", 'y = Cast<to = "INT32">(x)', "Cast", attrs={"to": 6},
          want=lambda x: np.trunc(x)),
    Exact("Cast_to_a_number", 6, 5, "float[4] x", "y = Cast<to = 6>(x)", "Cast", attrs={"to": "INT32"}),
    Malformed("Cast_to_no_type", 5, 6, "float[4] x", 'y = Cast<to = "REAL">(x)', "names no type"),
    Exact("Cast_loses_saturate", 19, 18, "float[4] x", "y = Cast<to = 10, saturate = 0>(x)", "Cast", attrs={"to": 10},
          want=lambda x: x),
    Exact("CastLike_loses_saturate", 19, 18, "float[4] x, double[1] z", "y = CastLike<saturate = 0>(x, z)", "CastLike",
          attrs={}, want=lambda x, z: x),
    Exact("Cast_loses_round_mode", 24, 23, "float[4] x", 'y = Cast<to = 10, round_mode = "down">(x)', "Cast",
          attrs={"to": 10}, want=lambda x: x),
    *(Exact("infinity_saturates_to_fnuz", *opsets, "float[6] x", "h = Cast<to = 18>(x) y = Cast<to = 1>(h)",
            "Cast Cast", feed=X)
      for opsets in ((24, 19), (19, 24))),
    Refused("Cast_to_float8", 19, 18, "float[4] x", "h = Cast<to = 17>(x) y = Cast<to = 1>(h)", "float8e4m3fn"),
    Exact("bounds_become_inputs", 6, 13, "float[6] x", "y = Clip<min = -1.0, max = 2.0>(x)", "Clip", attrs={},
          consts={1: -1, 2: 2}, feed=X),
    Exact("absent_float_bound_stays_absent", 6, 11, "float[6] x", "y = Clip<max = 2.0>(x)", "Clip",
          consts={1: None, 2: 2}, feed=X),
    Exact("absent_double_bound_was_that_of_float", 6, 13, "double[3] x", "y = Clip<min = 0.0>(x)", "Clip",
          consts={2: FLOAT_MAX}, feed={"x": [1e300, -1, 1]}, want=lambda x: [FLOAT_MAX, 0, 1]),
    Exact("absent_float16_bound_lets_infinity_through", 6, 13, "float16[6] x", "y = Clip<min = 0.0>(x)", "Clip",
          consts={2: INF}, feed=X),
    Exact("bounds_of_unknown_type_use_CastLike", 6, 15, "float[6] x", "y = Clip<min = 0.0>(x)",
          "CastLike CastLike Clip", untyped="x", feed=X),
    Exact("bounds_of_unknown_type", 6, 13, "float[6] x", "y = Clip<min = 0.0>(x)", "... Gemm ... Clip", untyped="x",
          feed=X),
    Exact("bounds_become_attributes", 13, 10, "float[6] x, float a = {-1}, float b = {2}", "y = Clip(x, a, b)", "Clip",
          attrs={"min": -1, "max": 2}, feed=X),
    Exact("absent_float_bound_stays_absent", 13, 10, "float[6] x, float b = {2}", "y = Clip(x, , b)", "Clip",
          attrs={"max": 2}, feed=X),
    Exact("absent_double_bound_is_not_that_of_float", 13, 10, "double[3] x, double a = {0}", "y = Clip(x, a)",
          "Max Min", feed={"x": [1e300, -1, INF]}),
    Exact("absent_float16_bound_is_infinite", 11, 10, "float16[6] x", "y = Clip(x)", "Clip",
          attrs={"min": -INF, "max": INF}, feed=X),
    Exact("run_time_bounds", 13, 10, "float[6] x, float a, float b", "y = Clip(x, a, b)", "Max Min",
          feed={**X, "a": -1, "b": 2}),
    *(Exact(f"absent_{kind}_bound_beside_a_run_time_one", 13, 10, f"{kind}[6] x, {kind} a", "y = Clip(x, a)", "Max Min",
            feed={**X, "a": -1})
      for kind in ("float", "float16")),
    Exact("bound_tells_the_type", 13, 10, "float[6] x, float a = {0}", "y = Clip(x, a)", "Clip", attrs={"min": 0},
          untyped="x", feed=X),
    Refused("absent_bound_of_unknown_type", 13, 10, "float[6] x, float a", "y = Clip(x, a)", "element type",
            untyped="x a"),
    Exact("crossed_bounds_give_max", 13, 10, "float[6] x, float a = {2}, float b = {1}", "y = Clip(x, a, b)", "Max Min",
          feed=X),
    Exact("bound_that_float_cannot_hold", 13, 10, "double[3] x, double b = {0.1}", "y = Clip(x, , b)", "Max Min",
          feed={"x": [1, -INF, 0.1]}),
    Exact("float16_infinity_stays_unclipped", 11, 13, "float16[6] x", "y = Clip(x)", "Clip", consts={1: -INF, 2: INF},
          feed=X),
    Exact("float16_infinity_stays_clipped", 13, 11, "float16[6] x", "y = Clip(x)", "Clip", consts={1: -65504, 2: 65504},
          feed=X),
    Close("Selu_keeps_the_old_defaults", 5, 6, "float[6] x", "y = Selu(x)", "Selu",
          attrs={"alpha": np.float32(1.6732), "gamma": np.float32(1.0507)}, want=lambda x: selu(x, 1.6732, 1.0507)),
    Exact("Selu_keeps_the_new_default", 6, 5, "float[6] x", "y = Selu<gamma = 2.0>(x)", "Selu",
          attrs={"alpha": np.float32(1.67326319217681884765625), "gamma": 2}),
    Exact("Mod_of_integers_keeps_fmod", 10, 13, "int32[6] x, int32 z = {-4}", "y = Mod<fmod = 1>(x, z)", "Mod",
          attrs={"fmod": 1}),
    Exact("Pow_of_one_type", 13, 11, "float[4] x, float[4] z", "y = Pow(x, z)", "Pow"),
    Close("Pow_retypes_a_constant_exponent", 13, 11, "float[6] x, int64 z = {3}", "y = Pow(x, z)", "Pow", consts={1: 3},
          feed=X),
    Exact("Pow_of_int64_by_squaring", 13, 11, "int64[3] x, int64 z = {5}", "y = Pow(x, z)", "Mul Mul Mul",
          feed={"x": [-3, 0, 4001]}, want=lambda x: x**5),
    Exact("Pow_of_integers_goes_through_double", 13, 11, "int32[4] x, int32[4] z", "y = Pow(x, z)",
          "Cast Cast Pow Cast", feed={"x": [3, -2, 7, 2], "z": [19, 3, 0, -1]}),
    Exact("Pow_whose_exponent_broadcasts_the_base", 13, 11, "int32[4] x, int32[1,1] z = {2}", "y = Pow(x, z)",
          "Cast Pow Cast"),
    Close("Pow_keeps_the_parity_of_a_large_exponent", 13, 11, "float[2] x, int64 z = {16777217}", "y = Pow(x, z)",
          "Cast Pow Cast", feed={"x": [-1, 1]}),
    Close("Pow_of_float16_and_float", 13, 11, "float16[4] x, float[4] z", "y = Pow(x, z)", "Cast Pow Cast"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

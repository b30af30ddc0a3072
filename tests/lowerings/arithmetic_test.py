"""Comparisons, rounding and other arithmetic on single elements."""

import numpy as np
import pytest

from tests.support.cases import INF, SPECIALS, Exact, Refused

X = {"x": SPECIALS}
PAIRS = {"x": np.c_[SPECIALS], "z": SPECIALS}
HALVES = {"x": [*SPECIALS, 0.5, 1.5, -0.5, -2.5, 0.49999997, 2.5000002, 8388609, 4194304.5, 1e30]}
SIGNS = {"x": np.c_[[-7, -6, 0, 6, 7, -128, 127]], "z": [3, -3, 1, 127]}

CASES = [
    Exact("CastLike", 15, 13, "float[4] x, int32[1] z", "y = CastLike(x, z)", "Cast", of="Cast", attrs={"to": 6}),
    Exact("CastLike_to_the_same_type_vanishes", 15, 13, "float[4] x, float[1] z", "c = CastLike(x, z) y = Neg(c)",
          "Neg"),
    Exact("CastLike_as_an_output", 15, 13, "float[4] x, float[1] z", "y = CastLike(x, z)", "Identity"),
    Refused("CastLike_to_an_unknown_type", 15, 13, "float[4] x, int32[1] z", "y = CastLike(x, z)", "element type",
            untyped="z"),
    *(Exact(f"{op}OrEqual_is_false_for_nan", 16, target, "float[6,1] x, float[6] z", f"y = {op}OrEqual(x, z)",
            ops.format(op), feed=PAIRS)
      for op in ("Greater", "Less") for target, ops in ((11, "{} Equal Or"), (7, "{} ... Or"))),
    *(Exact(f"{op}OrEqual_of_integers", 12, 9, "int64[9,1] x, int64[9] z", f"y = {op}OrEqual(x, z)", f"{other} Not")
      for op, other in (("Greater", "Less"), ("Less", "Greater"))),
    *(Exact(f"Round_{kind}_to_even", 11, 10, f"{kind}[N] x", "y = Round(x)", "... Floor ...", feed=HALVES,
            run_at=13 if kind == "double" else None)
      for kind in ("float", "double")),
    Exact("Round_float16_to_even", 11, 7, "float16[N] x", "y = Round(x)", "Cast ... Cast",
          feed={"x": [0.5, 1.5, -2.5, 1023.5, 2047]}),
    Exact("Round_keeps_negative_zero", 11, 10, "float[2] x", "r = Round(x) y = Reciprocal(r)", "... Reciprocal",
          feed={"x": [-0.25, 0.25]}),
    *(Exact(f"Mod_of_{kind}_has_the_sign_of_the_divisor", 10, 9, f"{kind}[7,1] x, {kind}[4] z", "y = Mod(x, z)",
            "... Less ... Add ...", feed=SIGNS)
      for kind in ("int8", "int64")),
    Exact("fmod_has_the_sign_of_the_dividend", 10, 7, "int32[7,1] x, int32[4] z", "y = Mod<fmod = 1>(x, z)",
          "Div Mul Sub", feed=SIGNS),
    Exact("Mod_of_unsigned", 10, 9, "uint8[3] x, uint8 z = {7}", "y = Mod(x, z)", "... Sub Cast", lacks="Less",
          feed={"x": [255, 7, 0]}),
    Refused("Mod_of_floats", 10, 9, "float[4] x", "y = Mod<fmod = 1>(x, x)", "remainder of floats"),
    Exact("Mod_of_a_product_that_overflows", 10, 9, "uint32[3] x, int64 k = {4611686018427387905}, int64 m = {7}",
          "w = Cast<to = 7>(x) h = Mul(w, k) y = Mod(h, m)", "... Less ... Add", feed={"x": [1, 2, 3]}),
    Refused("Mod_of_unknown_type", 10, 9, "int32[4] x", "y = Mod(x, x)", "element type", untyped="x"),
    *(Exact(f"IsInf_{positive}_{negative}", 10, 7, "float[8] x",
            f"y = IsInf<detect_positive = {positive}, detect_negative = {negative}>(x)", ops,
            feed={"x": [*SPECIALS, 3.4028235e38, -3.4028235e38]})
      for positive, negative, ops in ((1, 1, "Greater Less Or"), (1, 0, "Greater"), (0, 1, "Less"), (0, 0, "Less"))),
    Exact("IsInf_of_double", 10, 9, "double[3] x", "y = IsInf(x)", "Greater Less Or", feed={"x": [1e308, INF, -INF]}),
    Exact("IsInf_of_float16", 20, 9, "float16[6] x", "y = IsInf(x)", "Cast Greater Less Or", feed=X),
    Refused("IsInf_of_unknown_type", 10, 9, "float[4] x", "y = IsInf(x)", "element type", untyped="x"),
    Exact("IsNaN", 9, 8, "float[7] x", "y = IsNaN(x)", "... Or Not", feed={"x": [*SPECIALS, 1]}),
    Exact("Sign", 9, 8, "float[7] x", "y = Sign(x)", "... Sub ...", feed={"x": [*SPECIALS, -1e-40]}),
    Exact("Sign_of_tiny_doubles", 9, 8, "double[3] x", "y = Sign(x)", "... Sub ...", feed={"x": [1e-300, -1e-300, 0]},
          run_at=13),
    Exact("Sign_of_int64", 9, 8, "int64[3] x", "y = Sign(x)", "Cast ... Sub Cast", feed={"x": [-(2**63), 0, 1]}),
    Refused("Sign_of_unknown_type", 9, 8, "float[4] x", "y = Sign(x)", "element type", untyped="x"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

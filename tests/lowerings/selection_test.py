"""Where, Trilu and OneHot."""

import numpy as np
import pytest

from tests.support.cases import SPECIALS, Exact, Refused

WHERE = "y = Where(c, x, z)"
MATRIX = {"x": np.reshape(SPECIALS * 2, (3, 4))}

CASES = [
    Exact("Where_of_floats_keeps_nan_to_itself", 9, 7, "bool[N,1] c, float[6] x, float[1,1] z", WHERE, "... Gather",
          feed={"x": SPECIALS}),
    Exact("Where_broadcasts_all_three", 9, 8, "bool[4,1,1] c, float[3,1] x, float[2] z", WHERE, "... Gather"),
    Exact("Where_of_strings", 9, 8, "bool[4] c, string[4] x, string z", WHERE, "... Gather"),
    Exact("Where_of_integers_wraps_around", 9, 7, "bool[N] c, int64[N] x, int64[N] z", WHERE, "... Mul Add",
          feed={"c": [1, 0], "x": [2**63 - 1] * 2, "z": [-(2**63)] * 2}),
    Exact("Where_of_bool", 9, 8, "bool[16] c, bool[16] x, bool[16] z", WHERE, "Cast ... Add Cast",
          want=lambda c, x, z: np.where(c, x, z)),
    Exact("Where_of_dynamic_floats", 9, 7, "bool[N,M] c, float[N,1] x, float[M] z", WHERE, "... Loop ... Gather",
          empty="N"),
    Refused("Where_of_floats_of_unknown_rank", 9, 8, "bool[2] c, float[2] x, float z", WHERE, "rank", unranked="x"),
    Refused("Where_of_unknown_type", 9, 8, "bool[2] c, float[2] x, float z", WHERE, "element type", untyped="x z"),
    *(Exact(f"Trilu_{upper}_{k}", 14, 13, f"float[3,4] x, int64 k = {{{k}}}", f"y = Trilu<upper = {upper}>(x, k)",
            "Where", feed=MATRIX)
      for upper in (0, 1) for k in (-1, 0, 2, 9)),
    Exact("Trilu_of_dynamic_matrices", 14, 11, "float[2,N,M] x, int64 k", "y = Trilu(x, k)", "Shape ... Less Where",
          feed=[{"k": -1}, {"k": 1}], empty="N"),
    Exact("Trilu_of_unknown_rank", 14, 13, "int64[2,3,4] x", "y = Trilu<upper = 0>(x)", "Shape ... Greater Where",
          unranked="x"),
    Exact("Trilu_of_bool", 14, 13, "bool[5,5] x", "y = Trilu(x)", "And"),
    Exact("Trilu_of_strings", 14, 13, "string[2,2] x", "y = Trilu(x)", "Where", want=lambda x: [x[0], ["", x[1, 1]]]),
    Exact("Trilu_before_integers_compare", 14, 7, "float[3,4] x, int64 k", "y = Trilu(x, k)", "... Gather",
          feed={**MATRIX, "k": 1}),
    *(Exact(f"OneHot_along_axis_{axis}", 11, 8, "int64[N,3] i, int64 d = {4}, float[2] v",
            f"y = OneHot<axis = {axis}>(i, d, v)", "... Equal Cast Gather")
      for axis in (-1, 0, 1)),
    Exact("OneHot_of_float_indices", 9, 7, "float[3] i, float[1] d = {3}, float[2] v = {0, inf}", "y = OneHot(i, d, v)",
          "Cast ... Gather", feed={"i": [0, 2, 3]}),
    Exact("OneHot_of_run_time_depth", 9, 8, "int64[9] i, int64 d, float[2] v", "y = OneHot(i, d, v)",
          "... Loop ... Gather", feed={"d": 4}),
    Refused("OneHot_of_unknown_rank", 9, 8, "int64[3] i, int64 d = {4}, float[2] v", "y = OneHot(i, d, v)", "rank",
            unranked="i"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

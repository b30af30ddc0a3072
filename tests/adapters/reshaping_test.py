"""Reshape, Shape, Squeeze and Unsqueeze."""

import numpy as np
import pytest

from tests.support.cases import Exact, Malformed, Refused

ALLOW_ZERO = "y = Reshape<allowzero = 1>(x, s)"
LENGTHS = "n = Shape<end = 1>(x) m = Shape<start = 1, end = 2>(x)"


def reshapes(*pairs):
    return [{"x": np.arange(np.prod(have)).reshape(have), "s": wanted} for have, wanted in pairs]


CASES = [
    Exact("shape_becomes_an_input", 4, 5, "float[2,3,4] x => float[?,?] y", "y = Reshape<shape = [0, -1]>(x)",
          "Reshape", attrs={}, consts={1: [0, -1]}, want=lambda x: x.reshape(2, 12)),
    Exact("shape_becomes_an_attribute", 5, 4, "float[N,3,4] x, int64[2] s = {0, -1}", "y = Reshape(x, s)", "Reshape",
          attrs={"shape": [0, -1]}),
    Refused("run_time_shape", 5, 4, "float[2,3] x, int64[2] s", "y = Reshape(x, s)", "shape is only known"),
    Exact("allowzero_0_is_dropped", 14, 13, "float[N,6] x, int64[3] s = {0, 2, 3}", "y = Reshape<allowzero = 0>(x, s)",
          "Reshape", attrs={}, empty="N"),
    Exact("input_that_is_not_empty", 14, 13, "float[2,3] x, int64[2] s", ALLOW_ZERO, "Reshape", attrs={},
          feed={"s": [3, 2]}),
    Exact("constant_shape_without_a_0", 14, 13, "float[N,6] x, int64[2] s = {-1, 3}", ALLOW_ZERO, "Reshape", attrs={},
          empty="N"),
    Exact("constant_shape_with_a_0", 14, 13, "float[3,0] x, int64[2] s = {0, 4}", ALLOW_ZERO, ""),
    Refused("empty_result_of_unknown_type", 14, 13, "float[3,0] x, int64[2] s = {0, 4}", ALLOW_ZERO, "element type",
            untyped="x"),
    Exact("lengths_that_stay_in_place", 15, 13, "float[N,M,6] x, int64[2] t = {2, 3} => float[?,?,?,?] y",
          f"{LENGTHS} s = Concat<axis = 0>(n, m, t) {ALLOW_ZERO}", "... Concat Reshape", lacks="Mul If", empty="N M"),
    Exact("one_open_length_becomes_minus_1", 15, 13, "float[N,6] x, int64[1] t = {6}",
          f"n = Shape<end = 1>(x) s = Concat<axis = 0>(t, n) {ALLOW_ZERO}", "Reshape", consts={1: [6, -1]}, empty="N"),
    Exact("lengths_that_swap", 15, 13, "float[N,M] x", f"{LENGTHS} s = Concat<axis = 0>(m, n) {ALLOW_ZERO}",
          "... Mul Slice Reshape", empty="N M"),
    Exact("run_time_shape_of_rank_1", 14, 13, "float[N,M] x, int64[1] s => float[?] y", ALLOW_ZERO, "Reshape",
          feed=reshapes(((2, 3), [6]), ((3, 0), [0]))),
    Exact("run_time_shape_of_known_rank", 14, 13, "float[N,M] x, int64[3] s => float[?,?,?] y", ALLOW_ZERO,
          "Unsqueeze Abs Mul Slice Reshape",
          feed=reshapes(((4, 3), [1, -1, 2]), ((3, 0), [0, 5, 0]), ((0, 2), [4, 0, 3]))),
    Exact("input_of_unknown_rank", 14, 13, "float[N,M] x, int64[2] s", ALLOW_ZERO,
          "Reshape Unsqueeze ... Slice Reshape", unranked="x", feed=reshapes(((4, 3), [2, 6]), ((3, 0), [5, 0]))),
    Exact("run_time_shape_of_unknown_rank", 14, 13, "float[N,M] x, int64[K] s", ALLOW_ZERO, "... If",
          feed=reshapes(((4, 3), [-1, 6]), ((3, 0), [0, 5]))),
    Exact("strings_to_a_shape_of_unknown_rank", 14, 13, "string[N] x, int64[K] s => string[?,?] y", ALLOW_ZERO,
          "... If", feed=[{"x": [], "s": [3, 0]}, {"x": ["a"], "s": [1, 1]}]),
    Malformed("endless_shape", 14, 13, "float[N] x, int64[2000] s => float[?] y", ALLOW_ZERO, "too long"),
    Exact("whole_shape", 15, 13, "float[N,M] x", "y = Shape<start = 0, end = 9>(x)", "Shape", attrs={}),
    *(Exact(f"shape_from_{start}_to_{end}", 15, 13, "float[N,M,K] x", f"y = Shape<start = {start}, end = {end}>(x)",
            "Shape Slice", unranked="x")
      for start, end in ((1, 9), (-9, -1), (2, 1))),
    Exact("fixed_part_of_a_shape_is_folded", 15, 13, "float[N,3,4] x", "y = Shape<start = -2>(x)", ""),
    *(Exact(f"{op}_axes_become_an_input", 11, 13, "float[1,N,1] x", f"y = {op}<axes = [-1, 0]>(x)", op, attrs={},
            consts={1: [-1, 0]})
      for op in ("Squeeze", "Unsqueeze")),
    Exact("Squeeze_axes_count_in_the_input", 13, 10, "float[1,N,1] x, int64[1] a = {-1}", "y = Squeeze(x, a)",
          "Squeeze", attrs={"axes": [2]}),
    Exact("Unsqueeze_axes_count_in_the_output", 13, 10, "float[N,3] x, int64[2] a = {-1, -3}", "y = Unsqueeze(x, a)",
          "Unsqueeze", attrs={"axes": [3, 1]}),
    *(Exact("absent_axes_stay_absent", *opsets, "float[1,3,1] x", "y = Squeeze(x)", "Squeeze", attrs={},
            consts={1: None})
      for opsets in ((11, 13), (13, 11))),
    Exact("Squeeze_with_nothing_to_remove", 13, 11, "float[2,3] x, int64[0] a = {}", "y = Squeeze(x, a)", "Identity"),
    Refused("Squeeze_with_empty_axes", 13, 11, "float[1,3] x, int64[0] a = {}", "y = Squeeze(x, a)", "axes are empty"),
    Exact("Unsqueeze_with_empty_axes", 13, 11, "float[3] x, int64[0] a = {}", "y = Unsqueeze(x, a)", "Identity"),
    Exact("Squeeze_run_time_axes", 13, 11, "float[1,N,1] x, int64[1] a => float[?,?] y", "y = Squeeze(x, a)",
          "... NonZero ... Reshape", feed=[{"a": [0]}, {"a": [-1]}], empty="N"),
    Exact("Unsqueeze_run_time_axes", 13, 11, "float[N,3] x, int64[2] a => float[?,?,?,?] y", "y = Unsqueeze(x, a)",
          "... NonZero ... Reshape", feed=[{"a": [0, 1]}, {"a": [-1, 1]}], empty="N"),
    Refused("Squeeze_axes_of_run_time_length", 13, 11, "float[1,3] x, int64[K] a", "y = Squeeze(x, a)", "may be empty"),
    Refused("negative_axes_of_unknown_rank", 11, 10, "float[3] x", "y = Unsqueeze<axes = [-1]>(x)", "rank is unknown",
            unranked="x"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

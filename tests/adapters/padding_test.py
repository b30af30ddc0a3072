"""Pad."""

import numpy as np
import pytest

from tests.support.cases import INF, NAN, Exact, Malformed, Refused

WRAP = 'y = Pad<mode = "wrap">(x, p)'

CASES = [
    Exact("paddings_are_renamed", 1, 2, "float[2,3] x", "y = Pad<paddings = [0, 1, 2, 3]>(x)", "Pad",
          attrs={"pads": [0, 1, 2, 3]}, want=lambda x: np.pad(x, [(0, 2), (1, 3)])),
    Exact("pads_are_renamed", 2, 1, "float[2,3] x", "y = Pad<pads = [0, 1, 2, 3]>(x)", "Pad",
          attrs={"paddings": [0, 1, 2, 3]}),
    *(Exact(f"value_becomes_{kind}", 10, 11, f"{kind}[3] x", "y = Pad<pads = [1, -1], value = 1.5>(x)", "Pad", attrs={},
            consts={1: [1, -1], 2: 1.5}, want=lambda x: [1.5, *x[:2]])
      for kind in ("float", "double", "float16")),
    Exact("zero_needs_no_type", 10, 11, "float[3] x", "y = Pad<pads = [1, 1], value = 0.0>(x)", "Pad", consts={2: None},
          untyped="x"),
    Exact("negative_zero_is_a_value", 10, 11, "float[1] x", "p = Pad<pads = [1, 0], value = -0.0>(x) y = Reciprocal(p)",
          "Pad Reciprocal", want=lambda x: [-INF, 1 / x[0]]),
    Exact("reflect_ignores_the_value", 10, 11, "float[3] x", 'y = Pad<pads = [2, 1], mode = "reflect", value = 3.0>(x)',
          "Pad", consts={2: None}),
    Exact("value_of_unknown_type", 10, 11, "float[3] x", "y = Pad<pads = [1, 1], value = 1.0>(x)", "... Gemm ... Pad",
            untyped="x"),
    *(Exact(f"value_{value}_becomes_an_attribute", 11, 10, f"float[N] x, int64[2] p = {{1, 2}}, float v = {{{value}}}",
            "y = Pad(x, p, v)", "Pad", attrs={"pads": [1, 2], "value": value})
      for value in (1.5, -INF, NAN)),
    Exact("edge_ignores_a_run_time_value", 11, 10, "float[3] x, int64[2] p = {1, 2}, float v",
          'y = Pad<mode = "edge">(x, p, v)', "Pad", attrs={"pads": [1, 2], "mode": "edge"}),
    Exact("int32_goes_through_double", 11, 10, "int32[2] x, int64[2] p = {1, 0}, int32 v = {-7}", "y = Pad(x, p, v)",
          "Cast Pad Cast", feed={"x": [2**31 - 1, 1]}),
    Exact("run_time_value_is_concatenated", 11, 10, "float[N,3] x, int64[4] p = {1, -1, 2, 1}, float v",
          "y = Pad(x, p, v)", "... Concat Slice", lacks="Pad", feed={"v": NAN}),
    Exact("value_that_float_cannot_hold", 11, 10, "double[3] x, int64[2] p = {1, -2}, double v = {0.1}",
          "y = Pad(x, p, v)", "Concat Slice"),
    Exact("int64_is_concatenated", 11, 7, "int64[2] x, int64[2] p = {0, 2}", "y = Pad(x, p)", "Concat",
          feed={"x": [2**62 + 1, -1]}),
    Exact("strings_are_padded_with_empty_ones", 13, 10, "string[2] x, int64[2] p = {1, 0}", "y = Pad(x, p)",
          "... Concat", want=lambda x: ["", *x]),
    Exact("int32_value_that_float_cannot_hold", 11, 10, "int32[2] x, int64[2] p = {1, 0}, int32 v = {16777217}",
          "y = Pad(x, p, v)", "Concat"),
    Exact("reflected_int64", 11, 10, "int64[3] x, int64[2] p = {1, 1}", 'y = Pad<mode = "reflect">(x, p)', "Gather"),
    Refused("run_time_pads_of_unknown_rank", 11, 10, "float[3] x, int64[K] p", "y = Pad(x, p)",
            "length of an input's axis 0", unranked="x"),
    Malformed("endless_pads", 11, 10, "float[3] x, int64[5000] p", "y = Pad(x, p)", "too many pads", unranked="x"),
    Exact("without_axes", 18, 13, "float[3] x, int64[2] p = {1, 2}", "y = Pad(x, p)", "Pad"),
    Exact("axes_are_spread", 18, 13, "float[N,3,4] x, int64[4] p = {1, 2, 3, 4}, int64[2] a = {-1, 0}",
          "y = Pad(x, p, , a)", "Pad", consts={1: [2, 0, 1, 4, 0, 3], 3: None}),
    Exact("run_time_pads_are_spread", 18, 13, "float[2,3] x, int64[2] p, float v, int64[1] a = {1}",
          "y = Pad(x, p, v, a)", "Concat Gather Pad", feed={"p": [2, -1]}),
    Exact("run_time_axes", 18, 13, "float[2,3,4] x, int64[4] p = {1, 2, 3, 4}, int32[2] a", "y = Pad(x, p, , a)",
          "... ScatterElements Pad", feed={"a": [-1, 0]}),
    Exact("axes_of_unknown_rank", 18, 13, "float[2,3] x, int64[2] p = {1, 2}, int64[1] a = {-1}", "y = Pad(x, p, , a)",
          "Shape ... ScatterElements Pad", unranked="x"),
    Exact("other_modes_stay", 19, 18, "float[3] x, int64[2] p = {1, 2}", 'y = Pad<mode = "edge">(x, p)', "Pad"),
    Exact("wrap_is_sliced", 19, 18, "float[N,3] x, int64[4] p = {0, 2, 0, 3}", WRAP, "Slice Concat"),
    Exact("wrap_by_1_needs_no_length", 19, 18, "float[N] x, int64[2] p = {1, 1}", WRAP, "Slice Slice Concat"),
    Exact("wrap_more_than_once", 19, 18, "float[3] x, int64[2] p = {7, 4}", WRAP, "Gather",
          want=lambda x: np.pad(x, (7, 4), "wrap")),
    Exact("wrap_of_a_dynamic_axis", 19, 18, "float[2,N] x, int64[2] p = {3, 2}, int64[1] a = {-1}",
          'y = Pad<mode = "wrap">(x, p, , a)', "Shape ... Mod Gather",
          want=lambda x: np.pad(x, [(0, 0), (3, 2)], "wrap")),
    Exact("wrap_after_cropping", 19, 18, "float[5] x, int64[2] p = {-1, 2}", WRAP, "Slice Slice Concat"),
    Refused("wrap_along_run_time_axes", 19, 18, "float[3] x, int64[2] p = {1, 1}, int64[1] a",
            'y = Pad<mode = "wrap">(x, p, , a)', "axes, in wrap mode"),
    Malformed("wrap_by_the_lowest_integer", 19, 18, "float[3] x, int64[2] p = {-9223372036854775808, 0}", WRAP,
              "out of range"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

"""Gather, GatherND, Scatter, OneHot, TopK and Compress."""

import numpy as np
import pytest

from tests.support.cases import Exact, Refused

HOT = "int64 depth = {3}, float[2] values = {-1, 5}"
TIES = {"x": [[3, 1, 1, 7, 3], [2, 2, 2, 0, 9]]}
SMALLEST = "y, i = TopK<largest = 0>(x, k)"

CASES = [
    Exact("constant_negative_indices", 11, 10, "float[2,5] x, int64[3] i = {-1, 0, -5}", "y = Gather<axis = -1>(x, i)",
          "Gather", consts={1: [4, 0, 0]}),
    Exact("natural_indices_stay", 11, 10, "float[N] x, int32[2] i = {0, 0}", "y = Gather(x, i)", "Gather"),
    Exact("indices_from_ArgMax_stay", 11, 10, "float[N] x", "i = ArgMax(x) y = Gather(x, i)", "ArgMax Gather"),
    Exact("run_time_indices_are_wrapped", 11, 10, "float[5] x, int32[3] i", "y = Gather(x, i)",
          "Cast Less Cast Mul Add Gather", feed={"i": [-5, -1, 4]}),
    Exact("run_time_indices_before_integers_compare", 11, 7, "float[5] x, int64[3] i", "y = Gather(x, i)",
          "Cast Less Cast Mul Add Gather", feed={"i": [-5, -1, 4]}),
    Exact("last_of_a_dynamic_axis", 11, 10, "float[2,N] x, int64 i = {-1}", "y = Gather<axis = -1>(x, i)",
          "Shape ... Add Gather", unranked="x"),
    Exact("GatherND_without_batch_axes", 12, 11, "float[2,3] x, int64[1,2] i = {1, -1}",
          "y = GatherND<batch_dims = 0>(x, i)", "GatherND", attrs={}),
    Exact("GatherND_with_a_batch_axis", 12, 11, "float[2,3,4] x, int64[2,2,1] i", "y = GatherND<batch_dims = 1>(x, i)",
          "... Gather", feed={"i": [[[-1], [0]], [[1], [-3]]]}),
    Exact("GatherND_with_dynamic_batch_axes", 12, 11, "float[N,M,3,K] x, int64[N,M,1] i",
          "y = GatherND<batch_dims = 2>(x, i)", "... Gather ...", feed={"i": [[[-1], [0], [2]], [[1], [-3], [2]]]},
          dims=[{"N": 2, "M": 3, "K": 1}, {"N": 2, "M": 3, "K": 4}]),
    Refused("GatherND_of_unknown_width", 12, 11, "float[2,3] x, int64[2,W] i", "y = GatherND<batch_dims = 1>(x, i)",
            "length of an input's axis"),
    Exact("OneHot_wraps_negative_indices", 11, 9, f"int64[6] i, {HOT}", "y = OneHot(i, depth, values)",
          "... Where OneHot", feed={"i": [-7, -4, -3, -1, 2, 3]}),
    Exact("OneHot_of_constant_indices", 11, 9, f"int64[3] i = {{-4, -1, 1}}, {HOT}",
          "y = OneHot<axis = -2>(i, depth, values)", "OneHot", attrs={"axis": 0}, consts={0: [3, 2, 1]}),
    # The text truncates a fractional index. onnxruntime matches it with nothing.
    Exact("OneHot_of_float_indices", 11, 9, "float[3] i, float[1] depth = {3}, float[2] values = {0, 1}",
          "y = OneHot(i, depth, values)", "Cast ... Cast OneHot", feed={"i": [-1, 1.75, -3]},
          want=lambda i: np.eye(3)[[2, 1, 0]]),
    Exact("OneHot_of_natural_indices", 11, 9, f"int64[2] i = {{0, 2}}, {HOT}", "y = OneHot(i, depth, values)",
          "OneHot"),
    Exact("OneHot_keeps_what_onnxruntime_computed", 9, 11, f"int64[2] i, {HOT}", "y = OneHot(i, depth, values)",
          "OneHot", feed={"i": [-1, 1]}),
    Refused("OneHot_axis_of_unknown_rank", 11, 9, f"int64[2] i, {HOT}", "y = OneHot<axis = -2>(i, depth, values)",
            "rank is unknown", unranked="i"),
    Exact("deprecated_Scatter_wraps_indices", 11, 10, "float[4] x, int64[2] i = {-1, 0}, float[2] u",
          "y = Scatter(x, i, u)", "Scatter", consts={1: [3, 0]}, like=(11, "y = ScatterElements(x, i, u)")),
    Exact("k_becomes_an_input", 9, 10, "float[2,5] x", "y, i = TopK<k = 3>(x)", "TopK", attrs={}, consts={1: [3]},
          feed=TIES),
    Exact("k_becomes_an_attribute", 10, 9, "float[2,5] x, int64[1] k = {3}", "y, i = TopK(x, k)", "TopK",
          attrs={"k": 3}, feed=TIES),
    Exact("TopK_negative_axis", 11, 10, "float[4,5] x, int64[1] k = {1}", "y, i = TopK<axis = -2, sorted = 0>(x, k)",
          "TopK", attrs={"axis": 0}),
    Exact("smallest_keeps_the_order_of_ties", 11, 10, "float[2,5] x, int64[1] k = {3}", SMALLEST, "Neg TopK Neg",
          feed=TIES),
    Exact("smallest_int32", 11, 10, "int32[4] x, int64[1] k = {3}", SMALLEST, "Cast Neg TopK Neg Cast",
          feed={"x": [2**24 + 1, -(2**31), 2**24, 2**31 - 1]}, run_at=11),
    Exact("smallest_uint8", 11, 10, "uint8[3] x, int64[1] k = {2}", SMALLEST, "Cast Neg TopK Neg Cast",
          feed={"x": [255, 0, 7]}, want=lambda x: ([0, 7], [1, 2])),
    Refused("smallest_int64", 11, 10, "int64[4] x, int64[1] k = {3}", SMALLEST, "64-bit integer"),
    Refused("largest_int64", 11, 10, "int64[4] x, int64[1] k = {3}", "y, i = TopK(x, k)", "type int64"),
    Refused("smallest_of_unknown_type", 11, 10, "float[4] x, int64[1] k = {3}", SMALLEST, "element type", untyped="x"),
    Exact("Compress_negative_axis", 11, 9, "float[2,3] x, bool[3] c = {1, 0, 1}", "y = Compress<axis = -1>(x, c)",
          "Compress", attrs={"axis": 1}),
    Exact("Compress_without_an_axis", 11, 9, "float[2,3] x, bool[3] c = {1, 0, 1} => float[?] y", "y = Compress(x, c)",
          "Compress", attrs={}),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

"""The newer gathers and scatters, written with the older ones."""

import pytest

from tests.support.cases import Exact, Malformed, Refused

INDICES = {"i": [[-1, 0], [2, -4]]}
TUPLES = {"i": [[1, -1], [-2, 0]]}
CACHE = "float[2,2,5,3] x, float[2,2,S,3] u"
SIZES = [{"S": 1}, {"S": 2}]

CASES = [
    Exact("GatherElements_with_smaller_indices", 11, 7, "float[3,4] x, int32[2,2] i",
          "y = GatherElements<axis = -1>(x, i)", "... Reshape Gather", feed=INDICES),
    Exact("GatherElements_of_dynamic_data", 13, 9, "float[N,M] x, int64[2,2] i", "y = GatherElements(x, i)",
          "... Reshape Gather", feed=INDICES, dims=[{"N": 4, "M": 2}, {"N": 6, "M": 3}]),
    Exact("indices_tell_the_rank", 11, 10, "float[4,4] x, int64[2,2] i", "y = GatherElements(x, i)", "... Gather",
          feed=INDICES, unranked="x"),
    Refused("GatherElements_of_unknown_rank", 11, 10, "float[4] x, int64[2] i", "y = GatherElements(x, i)", "rank",
            unranked="x i"),
    Exact("GatherND_of_rows", 11, 10, "float[N,3] x, int64[2,1] i = {0, 0}", "y = GatherND(x, i)", "Gather"),
    Exact("GatherND_of_elements", 11, 7, "float[2,3] x, int64[2,2] i", "y = GatherND(x, i)", "... Reshape Gather",
          feed=TUPLES),
    Exact("GatherND_of_slices", 13, 10, "float[2,3,N,2] x, int64[2,2] i", "y = GatherND(x, i)",
          "... Flatten Gather ... Reshape", feed=TUPLES, empty="N"),
    Exact("GatherND_of_one_tuple", 11, 10, "float[2,3,4] x, int64[2] i = {-1, 1}", "y = GatherND(x, i)",
          "Flatten Gather"),
    Refused("GatherND_of_unknown_rank", 11, 10, "float[2,3] x, int64[2,2] i", "y = GatherND(x, i)", "rank",
            unranked="i"),
    Malformed("GatherND_of_long_tuples", 11, 10, "float[2] x, int64[2,2] i", "y = GatherND(x, i)",
              "do not fit the rank"),
    Exact("Scatter", 9, 11, "float[2,4] x, int64[2,1] i = {3, 0}, float[2,1] u", "y = Scatter<axis = 1>(x, i, u)",
          "ScatterElements"),
    Refused("Scatter_before_it_exists", 9, 8, "float[4] x, int64[1] i, float[1] u", "y = Scatter(x, i, u)",
            "before opset 9 scatters"),
    Exact("ScatterElements", 13, 9, "float[2,4] x, int32[2,2] i, float[2,2] u",
          "y = ScatterElements<axis = -1>(x, i, u)", "... Add Scatter", feed=INDICES),
    Exact("ScatterND_of_elements", 11, 9, "float[2,3] x, int64[2,2] i, float[2] u", "y = ScatterND(x, i, u)",
          "... Scatter Reshape", feed=TUPLES),
    Exact("ScatterND_of_slices", 13, 10, "float[2,3,N] x, int64[2,2] i, float[2,N] u", "y = ScatterND(x, i, u)",
          "... Scatter ... Reshape", feed=TUPLES),
    Exact("ScatterND_of_one_tuple", 11, 10, "float[2,3] x, int64[1] i = {-1}, float[3] u", "y = ScatterND(x, i, u)",
          "... Scatter"),
    Refused("ScatterND_of_run_time_width", 11, 10, "float[2,3] x, int64[2,W] i, float[2] u", "y = ScatterND(x, i, u)",
            "length of an input's axis"),
    Exact("TensorScatter_at_the_start", 24, 13, CACHE, "y = TensorScatter(x, u)", "... Slice Concat"),
    Exact("TensorScatter_at_positions", 24, 13, f"{CACHE}, int64[2] w", "y = TensorScatter(x, u, w)",
          "... ScatterElements", feed={"w": [3, 0]}, dims=SIZES),
    Exact("TensorScatter_in_a_circle", 24, 11, "float[2,5,3] x, float[2,3,3] u, int64[2] w",
          'y = TensorScatter<mode = "circular", axis = 1>(x, u, w)', "Unsqueeze Add Mod Expand ScatterElements",
          feed={"w": [4, 7]}),
    Refused("TensorScatter_of_unknown_rank", 24, 13, CACHE, "y = TensorScatter(x, u)", "rank", unranked="x"),
    Exact("ReverseSequence_with_time_first", 10, 7, "float[4,3,2] x, int64[3] n", "y = ReverseSequence(x, n)",
          "... Gather", feed={"n": [1, 4, 3]}),
    Exact("ReverseSequence_with_the_batch_first", 10, 9, "float[3,T] x, int64[3] n",
          "y = ReverseSequence<batch_axis = 0, time_axis = 1>(x, n)", "... Gather Reshape", feed={"n": [1, 4, 3]},
          dims=[{"T": 4}, {"T": 6}]),
    Malformed("ReverseSequence_along_a_third_axis", 10, 9, "float[4,3,2] x, int64[3] n",
              "y = ReverseSequence<time_axis = 2>(x, n)", "time_axis"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

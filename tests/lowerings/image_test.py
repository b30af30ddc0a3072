"""Upsample, Resize, Col2Im and GridSample."""

import numpy as np
import pytest

from tests.support.cases import INF, NAN, Close, Exact, Malformed, Refused

IMAGE = "float[N,2,4,5] x"
GRID = "float[N,2,4,5] x, float[N,6,7,2] g"
COLUMNS = "int64[2] i = {4, 5}, int64[2] b = {2, 3}"
PADDINGS = ["zeros", "border", "reflection"]
# On pixels, on edges, and half way between pixels.
EXACT_POINTS = {"g": np.linspace(-1.5, 1.5, 25).repeat(2).reshape(1, 5, 5, 2)}


def sample(mode, padding="zeros", aligned=0):
    return f'y = GridSample<mode = "{mode}", padding_mode = "{padding}", align_corners = {aligned}>(x, g)'


CASES = [
    *(Exact(f"{mode}_Upsample", 9, target, f"{IMAGE}, float[4] s", f'y = Upsample<mode = "{mode}">(x, s)', "Resize",
            feed={"s": [1, 1, 1.7, 2.5]})
      for mode in ("nearest", "linear") for target in (10, 11, 19)),
    *(Exact(f"{mode}_Resize_that_grows", 10, 9, f"{IMAGE}, float[4] s = {{1, 1, 1.7, 2.5}}",
            f'y = Resize<mode = "{mode}">(x, s)', "Upsample")
      for mode in ("nearest", "linear")),
    Exact("nearest_Resize_that_shrinks", 10, 9, f"{IMAGE}, float[4] s = {{1, 1, 1.7, 0.7}}", "y = Resize(x, s)",
          "Gather Gather"),
    Close("linear_Resize_that_shrinks", 10, 9, f"{IMAGE}, float[4] s = {{1, 1, 1, 0.7}}",
          'y = Resize<mode = "linear">(x, s)', "Gather Mul ReduceSum"),
    Refused("Resize_by_run_time_scales", 10, 9, f"{IMAGE}, float[4] s", "y = Resize(x, s)", "scales is only known"),
    Refused("Resize_that_shrinks_a_dynamic_axis", 10, 9, "float[N] x, float[1] s = {0.5}", "y = Resize(x, s)",
            "cannot shrink"),
    *(Close(f"AffineGrid_of_an_image_{aligned}", 20, 13, "float[2,2,3] t, int64[4] s = {2, 1, 3, 4}",
            f"y = AffineGrid<align_corners = {aligned}>(t, s)", "Gather ... Add")
      for aligned in (0, 1)),
    *(Close(f"AffineGrid_of_a_run_time_volume_{aligned}", 20, 11, "float[2,3,4] t, int64[5] s => float[?,?,?,?,?] y",
            f"y = AffineGrid<align_corners = {aligned}>(t, s)", "Gather ... Add",
            feed=[{"s": [2, 1, 2, 3, 4]}, {"s": [2, 1, 3, 1, 2]}])
      for aligned in (0, 1)),
    Refused("AffineGrid_of_unknown_axes", 20, 13, "float[2,A,B] t, int64[K] s", "y = AffineGrid(t, s)",
            "length of an input's axis 1"),
    Refused("AffineGrid_of_unknown_type", 20, 13, "float[2,2,3] t, int64[4] s", "y = AffineGrid(t, s)", "element type",
            untyped="t"),
    Malformed("AffineGrid_of_a_line", 20, 13, "float[2,1,2] t, int64[3] s", "y = AffineGrid(t, s)",
              "two or three spatial axes"),
    Close("Col2Im", 18, 13, f"float[N,12,9] x, {COLUMNS}", "y = Col2Im(x, i, b)",
          "Reshape Transpose Reshape Pad Gather ReduceSum Gather ReduceSum"),
    Close("Col2Im_with_every_option", 18, 9, f"float[2,C,6] x, {COLUMNS}",
          "y = Col2Im<dilations = [2, 1], strides = [1, 2], pads = [1, 0, 0, 1]>(x, i, b)", "... ReduceSum",
          lacks="Shape", dims=[{"C": 6}, {"C": 12}]),
    Exact("Col2Im_keeps_infinity_to_its_pixel", 18, 13, "float[1,2,3] x, int64[1] i = {4}, int64[1] b = {2}",
          "y = Col2Im(x, i, b)", "... Gather ReduceSum", feed={"x": [[[INF, 1, 2], [3, 4, NAN]]]},
          want=lambda x: [[[INF, 4, 6, NAN]]]),
    Refused("Col2Im_to_a_run_time_image", 18, 13, "float[1,2,3] x, int64[1] i, int64[1] b = {2}", "y = Col2Im(x, i, b)",
            "image_shape is only known"),
    Refused("Col2Im_of_run_time_blocks", 18, 13, "float[1,2,3] x, int64[1] i = {4}, int64[1] b", "y = Col2Im(x, i, b)",
            "block_shape is only known"),
    Refused("Col2Im_to_a_huge_image", 18, 13, "float[1,2,L] x, int64[1] i = {4000000}, int64[1] b = {2}",
            "y = Col2Im(x, i, b)", "too large"),
    Malformed("Col2Im_with_stride_0", 18, 13, f"float[1,6,9] x, {COLUMNS}", "y = Col2Im<strides = [0, 1]>(x, i, b)",
              "out of range"),
    Malformed("Col2Im_with_blocks_beyond_the_image", 18, 13, f"float[1,6,9] x, {COLUMNS}",
              "y = Col2Im<dilations = [9, 1]>(x, i, b)", "larger than its image"),
    *(Close(f"{mode}_{padding}_{aligned}", 16, 13, GRID, sample(mode, padding, aligned), "... Gather ... Transpose",
            dims=[{"N": 2}])
      for mode in ("bilinear", "nearest", "bicubic") for padding in PADDINGS for aligned in (0, 1)),
    *(Exact(f"nearest_ties_{padding}_{aligned}", 16, 11, "float[1,1,4,5] x, float[1,5,5,2] g",
            sample("nearest", padding, aligned), "... Round ... Transpose", feed=EXACT_POINTS)
      for padding in PADDINGS for aligned in (0, 1)),
    *(Close(f"dynamic_image_{padding}", 20, 11, "float[N,C,H,W] x, float[N,3,4,2] g", sample("linear", padding, 1),
            "... Gather ... Transpose", lacks="If Loop")
      for padding in PADDINGS),
    Close("before_Round_and_Range", 16, 7, "float[2,2,4,5] x, float[2,3,3,2] g", sample("nearest"),
          "... Gather Transpose"),
    Close("float16_image", 16, 13, "float16[1,2,4,5] x, float16[1,3,3,2] g", sample("bilinear"), "Cast ... Cast"),
    Refused("GridSample_of_unknown_rank", 20, 13, GRID, sample("linear"), "rank", unranked="x g"),
    Refused("GridSample_of_unknown_type", 16, 13, GRID, sample("bilinear"), "element type", untyped="x"),
    Refused("interpolated_integers", 16, 13, "int32[1,1,4,5] x, float[1,3,3,2] g", sample("bilinear"),
            "interpolated integers"),
    Refused("five_spatial_axes", 20, 13, "float[1,1,2,2,2,2,2] x, float[1,1,1,1,1,1,5] g", sample("linear"),
            "too many spatial axes"),
    Malformed("no_spatial_axis", 20, 13, "float[1,1] x, float[1,0] g", sample("linear"), "no spatial axis"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

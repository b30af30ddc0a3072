"""RoiAlign, GridSample and DFT."""

import pytest

from tests.support.cases import Close, Exact, Refused

FEATURES = "float[1,2,6,6] x, int64[2] b = {0, 0}"
LARGE, SMALL = "float[2,4] r = {0, 1, 8, 7, 2.5, 3, 4.5, 11}", "float[2,4] r = {0, 1, 8, 7, 2, 3, 9, 4}"
ALIGN = "y = RoiAlign<output_height = 2, spatial_scale = 0.5>(x, r, b)"
SIZES = {"output_height": 2, "spatial_scale": 0.5}
IMAGE = "float[1,2,4,5] x, float[1,3,3,2] g"
SIGNAL = "float[2,4,6,1] x"

CASES = [
    Exact("old_boxes_stay_unshifted", 10, 16, f"{FEATURES}, {SMALL}", ALIGN, "RoiAlign",
          attrs={**SIZES, "coordinate_transformation_mode": "output_half_pixel"}),
    Exact("unshifted_mode_is_dropped", 16, 10, f"{FEATURES}, {SMALL}",
          'y = RoiAlign<coordinate_transformation_mode = "output_half_pixel">(x, r, b)', "RoiAlign", attrs={}),
    Close("large_boxes_are_shifted", 16, 10, f"{FEATURES}, {LARGE}", ALIGN, "RoiAlign", attrs=SIZES),
    Refused("box_under_a_pixel", 16, 10, f"{FEATURES}, {SMALL}", ALIGN, "enlarges boxes"),
    Refused("run_time_boxes", 16, 10, f"{FEATURES}, float[2,4] r", ALIGN, "enlarges boxes"),
    *(Exact(f"{given}_is_renamed", *opsets, IMAGE, f'y = GridSample<mode = "{given}">(x, g)', "GridSample",
            attrs={"mode": wanted})
      for old, new in (("bilinear", "linear"), ("bicubic", "cubic"), ("nearest", "nearest"))
      for opsets, given, wanted in (((16, 20), old, new), ((20, 16), new, old))),
    Exact("grid_tells_the_rank", 20, 16, IMAGE, "y = GridSample(x, g)", "GridSample", attrs={}, unranked="x"),
    Close("volume_is_gathered", 20, 16, "float[2,2,3,4,5] x, float[2,2,3,3,3] g",
          'y = GridSample<padding_mode = "border">(x, g)', "... Gather ...", lacks="GridSample"),
    Refused("GridSample_of_unknown_rank", 20, 16, IMAGE, "y = GridSample(x, g)", "rank", unranked="x g"),
    Exact("old_default_axis_is_written_out", 17, 20, SIGNAL, "y = DFT(x)", "DFT", attrs={}, consts={1: None, 2: 1}),
    Exact("axis_joins_the_length", 17, 20, f"{SIGNAL}, int64 n = {{8}}", "y = DFT<axis = 2>(x, n)", "DFT",
          consts={1: 8, 2: 2}),
    Exact("new_default_axis_is_written_out", 20, 17, SIGNAL, "y = DFT(x)", "DFT", attrs={"axis": 2}),
    Exact("axis_of_unknown_rank_stays_negative", 20, 17, f"{SIGNAL}, int64 a = {{-3}}", "y = DFT(x, , a)", "DFT",
          attrs={"axis": -3}, unranked="x"),
    Refused("run_time_axis", 20, 17, f"{SIGNAL}, int64 a", "y = DFT(x, , a)", "axis is only known"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

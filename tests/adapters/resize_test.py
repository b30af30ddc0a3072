"""Resize and Upsample."""

import pytest

from tests.support.cases import Close, Exact, Malformed, Refused

TRANSFORM = "coordinate_transformation_mode"
TRANSFORMS = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
ROUNDINGS = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
IMAGE, DYNAMIC = "float[N,2,5,8] x", "float[1,2,H,W] x"
NO_REGION = "float[0] r = {}"


def resize(inputs="x, , s", transform=None, **attributes):
    given = {**attributes, **({TRANSFORM: transform} if transform else {})}
    text = ", ".join(f"{name} = {value!r}" for name, value in given.items()).replace("'", '"')
    return f"y = Resize{f'<{text}>' if text else ''}({inputs})"


def scales(height, width, image=IMAGE):
    return f"{image}, float[4] s = {{1, 1, {height}, {width}}}"


def sizes(height, width):
    return f"float[1,2,5,8] x, int64[4] s = {{1, 2, {height}, {width}}}"


SIZED = "x, , , s"
NOTHING_ROUNDED = [
    ("sizes", sizes(7, 3), SIZED),
    ("whole_scales", scales(2, 3, DYNAMIC), "x, , s"),
    ("whole_lengths", scales(1, 0.75), "x, , s"),
]


CASES = [
    Close("two_scales_become_a_list", 6, 7, IMAGE,
          'y = Upsample<height_scale = 2.0, width_scale = 3.0, mode = "bilinear">(x)', "Upsample",
          attrs={"scales": [1, 1, 2, 3], "mode": "linear"},
          like=(7, 'y = Upsample<scales = [1.0, 1.0, 2.0, 3.0], mode = "linear">(x)')),
    Exact("list_becomes_two_scales", 7, 6, IMAGE, 'y = Upsample<scales = [1.0, 1.0, 2.0, 3.0], mode = "linear">(x)',
          "Upsample", attrs={"height_scale": 2, "width_scale": 3, "mode": "bilinear"}),
    Refused("scaled_channels", 7, 6, IMAGE, "y = Upsample<scales = [1.0, 2.0, 2.0, 3.0]>(x)",
            "only the height and width"),
    Exact("scales_become_an_input", 7, 9, IMAGE, "y = Upsample<scales = [1.0, 1.0, 1.5, 3.0]>(x)", "Upsample", attrs={},
          consts={1: [1, 1, 1.5, 3]}),
    Exact("scales_become_an_attribute", 9, 7, scales(1.5, 3), "y = Upsample(x, s)", "Upsample",
          attrs={"scales": [1, 1, 1.5, 3]}),
    Refused("run_time_scales", 9, 7, f"{IMAGE}, float[4] s", "y = Upsample(x, s)", "scales is only known"),
    Exact("linear_stays_asymmetric", 10, 11, scales(0.6, 1.7), resize("x, s", mode="linear"), "Resize",
          attrs={"mode": "linear", TRANSFORM: "asymmetric"}, consts={1: []}),
    Exact("growing_rounds_down", 10, 13, scales(1.5, 1.7, DYNAMIC), resize("x, s"), "Resize",
          attrs={"nearest_mode": "floor", TRANSFORM: "asymmetric"}, consts={1: None}),
    Exact("shrinking_rounds_up", 10, 13, scales(0.7, 0.4), resize("x, s"), "Resize",
          attrs={"nearest_mode": "ceil", TRANSFORM: "asymmetric"}),
    Exact("mixed_scales", 10, 13, scales(0.7, 1.7), resize("x, s"), "Resize Resize"),
    Exact("mixed_scales_of_dynamic_axes", 10, 13, scales(0.7, 1.19, DYNAMIC), resize("x, s"),
          "Unsqueeze Resize Resize Squeeze", dims=[{"H": 5, "W": 5}, {"H": 4, "W": 9}]),
    Exact("mixed_scales_where_no_length_grows", 10, 13, scales(1.19, 0.4), resize("x, s"), "Gather Gather"),
    Exact("run_time_scales", 10, 13, f"{IMAGE}, float[4] s", resize("x, s"), "... Resize ... Resize Squeeze",
          feed=[{"s": [1, 1, 0.7, 1.7]}, {"s": [1, 1, 2.5, 1.5]}, {"s": [1, 1, 1.19, 0.4]}]),
    Exact("asymmetric_linear_stays", 13, 10, f"{DYNAMIC}, float[4] s", resize(transform="asymmetric", mode="linear"),
          "Resize", attrs={"mode": "linear"}, feed={"s": [1, 1, 1.5, 2.5]}),
    *(Exact(f"asymmetric_{rounding}_stays", 13, 10, scales(scale, scale),
            resize(transform="asymmetric", nearest_mode=rounding), "Resize", attrs={})
      for rounding, scale in (("floor", 1.5), ("ceil", 0.7))),
    *(Exact(f"whole_factors_of_{transform}_repeat_pixels", 13, 10, scales(2, 3, DYNAMIC), resize(transform=transform),
            "Resize", attrs={})
      for transform in TRANSFORMS[:2]),
    Exact("sizes_become_scales", 13, 10, sizes(10, 12), resize(SIZED, "asymmetric", mode="linear"), "Resize",
          consts={1: [1, 1, 2, 1.5]}),
    Exact("sizes_that_no_scale_gives", 13, 10, "float[10] x, int64[1] s = {13}",
          resize(SIZED, "asymmetric", nearest_mode="floor"), "Gather"),
    Exact("sizes_with_a_dynamic_batch", 15, 10, f"{IMAGE}, int64[2] t = {{7, 3}}",
          f"n = Shape<end = 2>(x) s = Concat<axis = 0>(n, t) {resize(SIZED)}", "Gather Gather"),
    *(Exact(f"nearest_{transform}_{rounding}", 13, 10, scales(1.5, 0.75),
            resize(transform=transform, nearest_mode=rounding), "Gather Gather")
      for transform in TRANSFORMS for rounding in ROUNDINGS),
    *(Close(f"{mode}_{transform}", 13, 10, scales(1.7, 0.6), resize(transform=transform, mode=mode),
            "Gather Mul ReduceSum Gather Mul ReduceSum")
      for mode, count in (("linear", 3), ("cubic", 4)) for transform in TRANSFORMS[:count]),
    *(Close(f"{transform}_to_one_pixel", 13, 10, sizes(1, 8), resize(SIZED, transform, mode="linear"),
            "Gather Mul ReduceSum")
      for transform in TRANSFORMS[:3]),
    Close("cubic_options", 13, 10, scales(2, 1), resize(mode="cubic", cubic_coeff_a=-0.5, exclude_outside=1),
          "Gather Mul ReduceSum"),
    Close("float16_is_interpolated_in_float", 13, 10, scales(2, 1, "float16[1,1,3,2] x"), resize(mode="linear"),
          "Cast Gather Mul ReduceSum Cast"),
    Exact("scales_that_change_no_length", 13, 10, scales(1.1, 1.1), resize(mode="linear"), "Identity"),
    Refused("interpolation_of_dynamic_axes", 13, 10, scales(2, 2, DYNAMIC), resize(mode="linear"),
            "length of an input's axis 2"),
    Refused("run_time_scales", 13, 10, f"{IMAGE}, float[4] s", resize(), "scales is only known"),
    Refused("run_time_sizes", 13, 10, f"{IMAGE}, int64[4] s", resize(SIZED, "asymmetric", mode="linear"),
            "takes no sizes"),
    Refused("unknown_rank", 13, 10, scales(2, 2), resize(mode="linear"), "rank", unranked="x"),
    Refused("integers", 13, 10, scales(2, 2, "int32[1,1,2,2] x"), resize(mode="linear"), "interpolated integers"),
    Refused("cropping", 13, 10, f"{sizes(3, 3)}, float[8] r", resize("x, r, , s", "tf_crop_and_resize"),
            "it also crops"),
    Refused("huge_table_of_indices", 13, 10, sizes(5, 5000001), resize(SIZED), "table of indices"),
    Refused("huge_table_of_weights", 13, 10, sizes(5, 3000001), resize(SIZED, mode="linear"), "table of weights"),
    Malformed("negative_scale", 13, 10, f"{scales(-2, 1)} => float[?,?,?,?] y", resize(mode="linear"),
              "a scale is out of range"),
    Malformed("negative_size", 13, 10, f"{sizes(-2, 1)} => float[?,?,?,?] y", resize(SIZED, mode="linear"),
              "a size is out of range"),
    Exact("empty_inputs_are_left_out", 11, 13, f"{sizes(7, 3)}, {NO_REGION}", resize("x, r, r, s"), "Resize",
          consts={1: None, 2: None}),
    Exact("empty_inputs_are_supplied", 13, 11, sizes(7, 3), resize(SIZED), "Resize", consts={1: [], 2: []}),
    *(Exact(f"tf_half_pixel_for_nn_{old}", 11, 13, f"{scales(1.5, 0.5)}, {NO_REGION}",
            resize("x, r, s", "tf_half_pixel_for_nn", nearest_mode=old), "Resize",
            attrs={TRANSFORM: "half_pixel", "nearest_mode": new})
      for old, new in (("floor", "round_prefer_ceil"), ("round_prefer_floor", "ceil"))),
    *(Exact(f"tf_half_pixel_for_nn_{rounding}", 11, 13, f"{scales(1.5, 0.5)}, {NO_REGION}",
            resize("x, r, s", "tf_half_pixel_for_nn", nearest_mode=rounding), "Gather Gather")
      for rounding in ("ceil", "round_prefer_ceil")),
    Refused("tf_half_pixel_for_nn_of_dynamic_axes", 11, 13, f"{scales(2, 2, DYNAMIC)}, {NO_REGION}",
            resize("x, r, s", "tf_half_pixel_for_nn", mode="linear"), "removes tf_half_pixel_for_nn"),
    Exact("scales_are_spread", 18, 13, f"{DYNAMIC}, float[2] s = {{2, 3}}", resize(axes=[3, 2]), "Resize", attrs={},
          consts={2: [1, 1, 3, 2]}),
    Exact("sizes_are_spread", 18, 13, f"{IMAGE}, int64[1] s", resize(SIZED, axes=[-2]), "Shape Concat Gather Resize",
          like=(18, resize(SIZED, axes=[2])), feed={"s": [7]}),
    Exact("region_is_spread", 18, 13, "float[1,2,5,8] x, float[4] r = {0.25, 0.5, 0.75, 1.25}, int64[2] s = {3, 4}",
          resize("x, r, , s", "tf_crop_and_resize", axes=[3, 2], mode="linear"), "Resize",
          consts={1: [0, 0, 0.5, 0.25, 1, 1, 1.25, 0.75], 3: [1, 2, 4, 3]}),
    Refused("axes_of_unknown_rank", 18, 13, f"{IMAGE}, float[1] s = {{2}}", resize(axes=[3]), "rank", unranked="x"),
    Close("antialias_does_nothing_when_growing", 18, 13, scales(2, 1.5, DYNAMIC), resize(mode="linear", antialias=1),
          "Resize", attrs={"mode": "linear"}),
    *(Close(f"cubic_antialias_when_growing_{exclude}", 18, 13, scales(2, 1.5),
            resize(mode="cubic", antialias=1, exclude_outside=exclude), "Resize")
      for exclude in (0, 1)),
    Close("antialias_that_grows_one_axis", 18, 13, scales(2, 0.5),
          resize(mode="linear", antialias=1, transform="align_corners"), "Gather Mul ReduceSum Gather Mul ReduceSum"),
    *(Close(f"{mode}_antialias_exclude_outside_{exclude}", 18, 13, scales(0.6, 0.3),
            resize(mode=mode, antialias=1, exclude_outside=exclude), "Gather Mul ReduceSum Gather Mul ReduceSum")
      for mode in ("linear", "cubic") for exclude in (0, 1)),
    Refused("antialias_of_dynamic_axes", 18, 13, scales(0.5, 0.5, DYNAMIC), resize(mode="linear", antialias=1),
            "cannot antialias"),
    Exact("aspect_ratio_with_whole_lengths", 18, 13, f"{IMAGE}, int64[2] s = {{10, 99}}",
          resize(SIZED, axes=[2, 3], keep_aspect_ratio_policy="not_larger"), "... Resize", attrs={}),
    Exact("aspect_ratio_that_changes_nothing", 18, 13, f"{IMAGE}, int64[2] s = {{5, 99}}",
          resize(SIZED, axes=[2, 3], keep_aspect_ratio_policy="not_larger"), "Identity"),
    Close("aspect_ratio_with_rounded_lengths", 18, 13, f"{IMAGE}, int64[2] s = {{7, 3}}",
          resize(SIZED, axes=[2, 3], keep_aspect_ratio_policy="not_smaller", mode="linear"),
          "Gather Mul ReduceSum Gather Mul ReduceSum"),
    Refused("aspect_ratio_of_dynamic_axes", 18, 13, f"{DYNAMIC}, int64[2] s = {{7, 3}}",
            resize(SIZED, axes=[2, 3], keep_aspect_ratio_policy="not_smaller"), "aspect ratio"),
    *(Close(f"symmetric_with_{name}", 19, 18, inputs, resize(given, "half_pixel_symmetric", mode="linear"), "Resize",
            attrs={"mode": "linear", TRANSFORM: "half_pixel"})
      for name, inputs, given in NOTHING_ROUNDED),
    Exact("symmetric_nearest_keeps_its_last_bit", 19, 18, sizes(7, 3), resize(SIZED, "half_pixel_symmetric"),
          "Gather Gather"),
    Close("symmetric_with_rounded_lengths", 19, 18, scales(1.5, 1),
          resize(transform="half_pixel_symmetric", mode="linear"), "Gather Mul ReduceSum"),
    Refused("symmetric_of_dynamic_axes", 19, 18, scales(1.5, 1, DYNAMIC), resize(transform="half_pixel_symmetric"),
            "half_pixel_symmetric"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

"""Slice and Split."""

import pytest

from tests.support.cases import Exact, Malformed, Refused

STEPPED = "y = Slice(x, s, e, a, t)"
LARGEST = 2**63 - 1
# Start, end and step, in and out of range.
RANGES = [(1, LARGEST, 2), (-9, -1, 3), (-1, -LARGEST, -1), (9, 0, -2), (-9, -9, -1), (3, 1, 2), (-2, LARGEST, -1)]
RANGES += [(0, LARGEST, LARGEST), (-1, -LARGEST, -LARGEST - 1)]


def bounds(start, end, step):
    return f"int64[1] s = {{{start}}}, int64[1] e = {{{end}}}, int64[1] a = {{-1}}, int64[1] t = {{{step}}}"


CASES = [
    Exact("bounds_become_inputs", 9, 10, "float[N,5] x", "y = Slice<starts = [-3], ends = [99], axes = [1]>(x)",
          "Slice", attrs={}, consts={1: [-3], 2: [99], 3: [1]}),
    Exact("absent_axes_stay_absent", 9, 10, "float[4,5] x", "y = Slice<starts = [1], ends = [3]>(x)", "Slice",
          consts={3: None}),
    Exact("int32_bounds_become_attributes", 10, 9, "float[N,5] x, int32[2] s = {0, -3}, int32[2] e = {2, 99}",
          "y = Slice(x, s, e)", "Slice", attrs={"starts": [0, -3], "ends": [2, 99], "axes": [0, 1]}),
    *(Exact(f"fixed_axis_{start}_{end}_{step}", 11, 7, f"float[N,5] x, {bounds(start, end, step)}", STEPPED, "Gather")
      for start, end, step in RANGES),
    *(Exact(f"dynamic_axis_{start}_{end}_{step}", 11, 9, f"float[2,N] x, {bounds(start, end, step)}", STEPPED,
            "Shape ... Gather", empty="N")
      for start, end, step in RANGES),
    Exact("steps_on_one_of_two_axes", 10, 9,
          "float[5,5] x, int64[2] s = {1, 0}, int64[2] e = {4, 5}, int64[2] a = {1, 0}, int64[2] t = {1, 2}", STEPPED,
          "Gather Slice", attrs={"starts": [1], "ends": [4], "axes": [1]}),
    Exact("run_time_bounds", 10, 9, "float[5] x, int64[1] s, int64[1] e", "y = Slice(x, s, e)",
          "... NonZero ... Gather", feed=[{"s": [s], "e": [e]} for s, e, _ in RANGES]),
    Refused("run_time_axes", 10, 9, "float[5] x, int64[1] s, int64[1] a", "y = Slice(x, s, s, a)",
            "axes is only known"),
    Refused("run_time_steps", 10, 9, "float[5] x, int64[1] s, int64[1] t", "y = Slice(x, s, s, , t)",
            "steps is only known"),
    Refused("bounds_of_run_time_length", 10, 9, "float[5] x, int64[K] s", "y = Slice(x, s, s)",
            "length of an input's axis 0"),
    Exact("dynamic_axis_before_NonZero", 11, 8, f"float[N] x, {bounds(-1, -LARGEST, -2)}", STEPPED,
          "Shape ... Loop ... Gather", empty="N"),
    Malformed("step_of_0", 11, 9, f"float[5] x, {bounds(0, 9, 0)}", STEPPED, "a step is 0"),
    Malformed("endless_starts", 10, 9, "float[5] x, int64[2000] s", "y = Slice(x, s, s)", "too many starts"),
    Exact("negative_axes", 11, 10, f"float[2,5] x, {bounds(1, 4, 2)}", STEPPED, "Slice", consts={3: [1]}),
    Exact("run_time_int32_axes", 11, 10, "float[3,5] x, int32[1] s = {1}, int32[1] e = {2}, int32[1] a",
          "y = Slice(x, s, e, a)", "... Add Cast Slice", feed=[{"a": [-2]}, {"a": [1]}]),
    Refused("negative_axes_of_unknown_rank", 11, 10, f"float[2,5] x, {bounds(1, 4, 2)}", STEPPED, "rank", unranked="x"),
    Exact("first_Split_takes_sizes_as_an_input", 1, 2, "float[5] x, float[2] s = {2, 3}", "y, z = Split(x, s)", "Split",
          attrs={"split": [2, 3]}, want=lambda x: (x[:2], x[2:])),
    Refused("first_Split_with_run_time_sizes", 1, 2, "float[5] x, float[2] s", "y, z = Split(x, s)",
            "split is only known"),
    Exact("first_Split_has_no_default_axis", 2, 1, "float[4] x", "y, z = Split(x)", "Split", attrs={"axis": 0}),
    Exact("sizes_become_an_input", 11, 18, "float[5] x", "y, z = Split<split = [2, 3]>(x)", "Split", attrs={},
          consts={1: [2, 3]}),
    Exact("sizes_become_an_attribute", 18, 10, "float[N,5] x, int64[2] s = {2, 3}", "y, z = Split<axis = -1>(x, s)",
          "Split", attrs={"axis": 1, "split": [2, 3]}),
    Exact("run_time_sizes_become_slices", 13, 11, "float[2,5] x, int64[3] s", "y, z, w = Split<axis = -1>(x, s)",
          "... Slice", lacks="Split", feed=[{"s": [1, 2, 2]}, {"s": [0, 5, 0]}]),
    Exact("equal_parts_are_counted", 11, 18, "float[6] x", "y, z, w = Split(x)", "Split", attrs={"num_outputs": 3}),
    Exact("equal_parts_need_no_sizes", 18, 11, "float[6] x", "y, z, w = Split<num_outputs = 3>(x)", "Split", attrs={}),
    Exact("short_last_part", 18, 11, "float[7] x", "y, z, w = Split<num_outputs = 3>(x)", "Split",
          attrs={"split": [3, 3, 1]}),
    Exact("sizes_of_a_dynamic_axis_are_computed", 18, 13, "float[N] x", "y, z, w = Split<num_outputs = 3>(x)",
          "Shape ... Concat Split", dims=[{"N": 6}, {"N": 7}, {"N": 8}]),
    Exact("dynamic_axis_is_sliced", 18, 11, "float[N] x", "y, z, w = Split<num_outputs = 3>(x)",
          "Shape ... Slice Slice Slice", dims=[{"N": 6}, {"N": 7}, {"N": 8}]),
    Malformed("wrong_num_outputs", 18, 13, "float[6] x", "y, z = Split<num_outputs = 3>(x)", "num_outputs"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

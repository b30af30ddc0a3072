"""AveragePool, MaxPool and LpPool."""

import numpy as np
import pytest

from tests.support.cases import Close, Exact, Malformed, Refused


def pool(op, kernel, stride=1, *options, outputs="y"):
    return f"{outputs} = {op}<{', '.join([f'kernel_shape = [{kernel}]', f'strides = [{stride}]', *options])}>(x)"


CEIL, COUNT, PADS, DILATED = "ceil_mode = 1", "count_include_pad = 1", "pads = [1, 1]", "dilations = [2]"
UPPER, LOWER = 'auto_pad = "SAME_UPPER"', 'auto_pad = "SAME_LOWER"'
POOLS = ["AveragePool", "LpPool", "MaxPool"]
FIXED, DYNAMIC = "float[N,2,6] x", "float[1,2,L] x"
# Every remainder of the strides in use.
LENGTHS = [{"L": length} for length in range(5, 11)]


CASES = [
    Close("counted_pads_become_a_Pad", 7, 6, FIXED, pool("AveragePool", 3, 1, COUNT, PADS), "Pad AveragePool",
          attrs={"kernel_shape": [3], "strides": [1], "pads": [0, 0]}),
    Exact("uncounted_pads_stay", 7, 6, FIXED, pool("AveragePool", 3, 1, "count_include_pad = 0", PADS), "AveragePool",
          attrs={"kernel_shape": [3], "strides": [1], "pads": [1, 1]}),
    *(Close(f"counted_{name}_pads", 7, 6, FIXED, pool("AveragePool", 3, 2, COUNT, same), "Pad AveragePool", of="Pad",
            attrs={"pads": pads})
      for name, same, pads in (("upper", UPPER, [0, 0, 0, 0, 0, 1]), ("lower", LOWER, [0, 0, 1, 0, 0, 0]))),
    Close("counted_same_pads_without_strides", 7, 6, DYNAMIC, pool("AveragePool", 4, 1, COUNT, UPPER),
          "Pad AveragePool"),
    Refused("counted_same_pads_of_a_dynamic_axis", 7, 6, DYNAMIC, pool("AveragePool", 3, 2, COUNT, UPPER),
            "length of an input's axis 2"),
    *(Close(f"{op}_ceil_mode_becomes_an_end_pad", 18, 9, FIXED, pool(op, 3, 2, CEIL), op,
            attrs={"kernel_shape": [3], "strides": [2], "pads": [0, 1]})
      for op in POOLS),
    *(Close(f"{op}_ceil_mode_of_a_dynamic_axis_{kernel}_{stride}_{pad}", 22, 9, DYNAMIC,
            pool(op, kernel, stride, CEIL, f"pads = [{pad}, {pad}]"), op, dims=LENGTHS)
      for op in POOLS for kernel, stride, pad in ((3, 2, 1), (2, 3, 0), (3, 3, 2))),
    Exact("ceil_mode_means_nothing_with_same_pads", 10, 9, FIXED, pool("MaxPool", 3, 2, CEIL, UPPER), "MaxPool",
          attrs={"kernel_shape": [3], "strides": [2], "auto_pad": "SAME_UPPER"}),
    Exact("ceil_mode_with_valid_pads", 10, 9, FIXED, pool("MaxPool", 3, 2, CEIL, 'auto_pad = "VALID"'), "MaxPool"),
    Exact("ceil_mode_keeps_the_indices", 10, 9, FIXED, pool("MaxPool", 3, 2, CEIL, outputs="y, i"), "MaxPool"),
    Close("old_divisor_counts_the_overhang", 10, 9, FIXED, pool("AveragePool", 3, 2, CEIL, COUNT, PADS), "AveragePool"),
    Close("old_divisor_is_kept", 18, 19, DYNAMIC, pool("AveragePool", 3, 2, CEIL, COUNT, PADS), "AveragePool",
          attrs={"kernel_shape": [3], "strides": [2], "pads": [1, 2], "count_include_pad": 1}, dims=LENGTHS),
    Close("new_divisor_is_kept", 19, 18, DYNAMIC, pool("AveragePool", 3, 2, CEIL, COUNT, PADS), "Pad AveragePool",
          attrs={"kernel_shape": [3], "strides": [2], "pads": [0, 1]}, dims=LENGTHS),
    Close("no_overhang_no_change", 18, 19, "float[1,2,7] x", pool("AveragePool", 3, 2, CEIL, COUNT), "AveragePool",
          attrs={"kernel_shape": [3], "strides": [2], "ceil_mode": 1, "count_include_pad": 1}),
    Exact("dilations_of_1_are_dropped", 19, 7, FIXED, pool("AveragePool", 2, 1, "dilations = [1]"), "AveragePool",
          attrs={"kernel_shape": [2], "strides": [1]}),
    Close("dilated_average_is_a_convolution", 19, 18, DYNAMIC, pool("AveragePool", 2, 1, DILATED), "Conv Div",
          dims=LENGTHS),
    Close("dilated_average_counts_its_pads", 19, 18, FIXED, pool("AveragePool", 3, 1, DILATED, PADS, COUNT),
          "Conv Div"),
    Close("dilated_average_leaves_out_its_pads", 19, 18, FIXED, pool("AveragePool", 3, 1, DILATED, PADS),
          "Conv Conv Div"),
    *(Close(f"dilated_average_with_overhang_{count}", source, 18, DYNAMIC,
            pool("AveragePool", 2, 3, DILATED, PADS, CEIL, f"count_include_pad = {count}"), "... Conv Conv Div",
            dims=LENGTHS)
      for count in (0, 1) for source in (19, 22)),
    Close("dilated_float16_average_does_not_overflow", 19, 18, "float16[1,1,3] x", pool("AveragePool", 2, 1, DILATED),
          "Cast Conv Div Cast", feed={"x": [[[60000, 0, 60000]]]}),
    Close("dilated_norm_is_a_convolution", 18, 17, FIXED, pool("LpPool", 2, 2, DILATED, PADS, CEIL, "p = 3"),
          "Abs Pow Conv Pow"),
    Refused("dilated_average_of_dynamic_channels", 19, 18, "float[1,C,6] x", pool("AveragePool", 2, 1, DILATED),
            "axis 1"),
    Refused("dilated_average_of_unknown_type", 19, 18, FIXED, pool("AveragePool", 2, 1, DILATED), "element type",
            untyped="x"),
    *(Refused(f"dilated_{op}_with_same_pads", 19, 9, FIXED, pool(op, 2, 1, DILATED, UPPER),
              "SAME padding with dilations")
      for op in POOLS),
    Exact("dilated_maximum_of_slices", 10, 9, DYNAMIC, pool("MaxPool", 3, 2, DILATED, PADS, CEIL),
          "Pad Slice Slice Slice Max MaxPool", dims=LENGTHS),
    Exact("maximum_dilated_along_one_axis", 10, 7, "float[1,1,6,7] x",
          pool("MaxPool", "2, 3", "1, 2", "dilations = [3, 1]"), "Slice Slice Max MaxPool"),
    Exact("dilated_int8_maximum_ignores_its_pads", 12, 9, "int8[1,1,4] x", pool("MaxPool", 2, 1, DILATED, PADS),
          "... Max ... MaxPool Cast", feed={"x": [[[-128, -5, -7, -128]]]}),
    Refused("dilated_maximum_with_indices", 10, 9, FIXED, pool("MaxPool", 2, 1, DILATED, outputs="y, i"),
            "indices are in use"),
    Refused("huge_dilated_kernel", 10, 9, DYNAMIC, pool("MaxPool", 2000, 1, DILATED), "too large"),
    Malformed("stride_of_0", 10, 9, f"{FIXED} => float[?,?,?] y", pool("MaxPool", 2, 0, CEIL),
              "window is out of range"),
    *(Close(f"{op}_drops_a_window_in_the_padding", 22, 21, "float[1,1,5] x", pool(op, 2, 2, CEIL, PADS), op,
            attrs={"kernel_shape": [2], "strides": [2], "pads": [1, 1]})
      for op in POOLS),
    Exact("ceil_mode_stays_where_no_window_is_dropped", 22, 21, DYNAMIC, pool("MaxPool", 3, 2, CEIL, PADS), "MaxPool",
          attrs={"kernel_shape": [3], "strides": [2], "pads": [1, 1], "ceil_mode": 1}),
    *(Close(f"dilated_{op}_with_an_overhang_as_long_as_its_kernel", 22, 21, DYNAMIC, pool(op, 2, 4, DILATED, CEIL),
            f"Pad {op}", dims=LENGTHS)
      for op in ("LpPool", "MaxPool")),
    Refused("long_overhang_with_indices", 22, 21, DYNAMIC, pool("MaxPool", 2, 4, DILATED, CEIL, outputs="y, i"),
            "shift the indices"),
    Exact("window_in_the_padding_was_never_computed", 21, 22, "float[1,1,5] x",
          f"{pool('MaxPool', 2, 2, CEIL, PADS, outputs='p')} y = Relu(p)", "MaxPool Relu"),
    Exact("unused_indices_are_dropped", 8, 7, FIXED, pool("MaxPool", 2, 1, "storage_order = 1", outputs="y, _i"),
          "MaxPool", attrs={"kernel_shape": [2], "strides": [1]}),
    Refused("indices_in_use", 8, 7, FIXED, pool("MaxPool", 2, outputs="y, i"), "no output 'Indices'"),
    Close("norm_becomes_an_integer", 1, 2, FIXED, "y = GlobalLpPool<p = 3.0>(x)", "GlobalLpPool", attrs={"p": 3},
          want=lambda x: np.linalg.norm(x, 3, 2, keepdims=True)),
    Exact("norm_becomes_a_float", 2, 1, FIXED, pool("LpPool", 2, 1, "p = 3"), "LpPool",
          attrs={"kernel_shape": [2], "strides": [1], "p": 3.0}),
    Refused("fractional_norm", 1, 2, FIXED, "y = GlobalLpPool<p = 1.5>(x)", "whole number"),
    Malformed("LpPool_without_a_kernel", 1, 2, FIXED, "y = LpPool(x)", "kernel_shape"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

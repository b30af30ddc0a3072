"""Normalisations, in the forms that exporters write."""

import numpy as np
import pytest

from tests.support.cases import Close, Malformed, Refused

LAYER = "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul"
RMS = "Pow ReduceMean Add Sqrt Div Mul"
AFFINE = "float[4] s, float[4] b"
GROUPS = "y = GroupNormalization<num_groups = 2, epsilon = 0.25>(x, s, b)"
# E[x^2] - E[x]^2 loses all of its variance.
LARGE_MEAN = np.float32([10000, 10001, 10002, 10005])


def normal(x, axes, epsilon=1e-5):
    x = np.float64(x)
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + np.float32(epsilon))


def by_groups(x, s, b):
    """Two groups of a tensor of rank 3, with parameters for each channel or for each group."""
    y = normal(x.reshape(len(x), 2, -1), 2, 0.25).reshape(len(x), len(s), -1)
    return (y * s[:, None] + b[:, None]).reshape(x.shape)


CASES = [
    *(Close("layer_is_what_exporters_write", 17, target, f"float[N,S,4] x, {AFFINE}", "y = LayerNormalization(x, s, b)",
            f"{LAYER} Add", empty="N")
      for target in (16, 11, 7)),
    Close("layer_without_a_bias", 17, 13, "float[N,3,4] x, float[3,4] s",
          "y = LayerNormalization<axis = 1, epsilon = 0.5>(x, s)", LAYER, of="ReduceMean",
          attrs={"axes": [-2, -1], "keepdims": 1}),
    Close("layer_with_a_large_mean", 17, 13, "float[4] x, float[4] s", "y = LayerNormalization(x, s)", LAYER,
          feed={"x": LARGE_MEAN}, want=lambda x, s: normal(x, 0) * s),
    Close("layer_statistics", 17, 13, f"float[N,4] x, {AFFINE}", "y, mean, inverse = LayerNormalization(x, s, b)",
          f"{LAYER} Add Reciprocal"),
    Close("layer_of_float16_squares_in_float", 17, 13, "float16[4] x, float16[4] s", "y = LayerNormalization(x, s)",
          "Cast ReduceMean ... Div Cast Mul", feed={"x": [1000, -1000, 500, 0]}),
    Close("layer_of_double", 17, 13, "double[2,4] x, double[4] s", "y = LayerNormalization(x, s)", LAYER,
          want=lambda x, s: normal(x, 1) * s),
    Close("layer_of_unknown_rank", 17, 13, "float[2,4] x, float[4] s", "y = LayerNormalization(x, s)", LAYER,
          unranked="x"),
    Close("layer_of_unknown_rank_is_flattened", 17, 14, "float[2,3,4] x, float[3,4] s",
          "y = LayerNormalization<axis = 1>(x, s)", "Flatten ... Div Shape Reshape Mul", unranked="x"),
    Close("scale_tells_the_type", 17, 13, "float[2,4] x, float[4] s", "y = LayerNormalization(x, s)", f"... {LAYER}",
          untyped="x"),
    Close("scale_tells_that_it_is_double", 17, 13, "double[2,4] x, double[4] s", "y = LayerNormalization(x, s)",
          f"... {LAYER}", untyped="x", want=lambda x, s: normal(x, 1) * s),
    Refused("layer_statistics_of_unknown_rank", 17, 13, "float[2,4] x, float[4] s",
            "y, mean = LayerNormalization<axis = 1>(x, s)", "rank", unranked="x"),
    Malformed("layer_axis_out_of_range", 17, 13, "float[2,4] x, float[4] s => float[?,?] y",
              "y = LayerNormalization<axis = 3>(x, s)", "out of range"),
    *(Close("rms_is_what_exporters_write", 23, target, "float[N,S,4] x, float[4] s", "y = RMSNormalization(x, s)", RMS)
      for target in (22, 7)),
    Close("rms_of_float16_squares_in_float", 23, 13, "float16[2,2] x, float16[2,2] s",
          "y = RMSNormalization<axis = 0>(x, s)", "Cast Pow ... Div Cast Mul", feed={"x": [[1000, -1000], [500, 0]]}),
    *(Close("groups_are_what_exporters_write", 21, target,
            "float[N,4,3,2] x, float[4] s = {1, 2, 3, 4}, float[4] b = {4, 3, 2, 1}", GROUPS,
            "Reshape InstanceNormalization ... Reshape Mul Add")
      for target in (18, 7)),
    Close("groups_of_a_fixed_shape", 21, 13, f"float[2,4,3] x, {AFFINE}", GROUPS,
          "Reshape InstanceNormalization Reshape Unsqueeze Unsqueeze Mul Add"),
    Close("groups_of_a_dynamic_image", 21, 13, f"float[N,4,H,W] x, {AFFINE}", GROUPS,
          "Reshape InstanceNormalization Shape ... Add"),
    Close("groups_with_a_large_mean", 21, 13, f"float[1,4,2] x, {AFFINE}", GROUPS, "... InstanceNormalization ...",
          feed={"x": np.tile(LARGE_MEAN - 9000, 2).reshape(1, 4, 2)}, want=by_groups),
    Close("groups_of_double", 21, 13, "double[2,4,3] x, double[4] s, double[4] b", GROUPS, "Reshape ReduceMean ... Add",
          want=by_groups),
    Close("groups_of_float16", 21, 13, "float16[2,4,3] x, float16[4] s, float16[4] b", GROUPS,
          "Cast Reshape InstanceNormalization ... Cast Mul Add", want=by_groups),
    Close("groups_of_unknown_rank", 21, 13, f"float[2,4,3,2] x, {AFFINE}", GROUPS, "... Mul Add Reshape", unranked="x"),
    *(Close("deprecated_parameters_for_each_group", 18, target, "float[N,4,3] x, float[2] s, float[2] b", GROUPS,
            "Reshape InstanceNormalization ... Mul Add Reshape", want=by_groups)
      for target in (13, 20)),
    Malformed("more_groups_than_channels", 21, 13, "float[2,1,3] x, float[1] s, float[1] b", GROUPS, "num_groups"),
    Close("mean_and_variance", 9, 8, "float[N,2,3,4] x", "y = MeanVarianceNormalization(x)",
          "ReduceMean Sub Mul ReduceMean Sqrt Add Div"),
    Close("mean_and_variance_with_a_large_mean", 13, 8, "float[1,4] x", "y = MeanVarianceNormalization<axes = [-1]>(x)",
          "ReduceMean ... Div", feed={"x": [LARGE_MEAN]}, want=lambda x: normal(x, 1, 0)),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

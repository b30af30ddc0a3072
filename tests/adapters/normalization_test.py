"""BatchNormalization's modes and types, and GroupNormalization's scale."""

import numpy as np
import pytest

from tests.support.cases import Close, Exact, Malformed, Refused


def parameters(shape="3", scale="float", statistics="float"):
    return f"{scale}[{shape}] s, {scale}[{shape}] b, {statistics}[{shape}] m, {statistics}[{shape}] v"


def batch_norm(outputs="y", attributes=""):
    return f"{outputs} = BatchNormalization{f'<{attributes}>' if attributes else ''}(x, s, b, m, v)"


def group_norm(x, s, b):
    """With a scale and a bias for each group."""
    grouped = x.astype(np.float64).reshape(len(x), len(s), -1)
    normal = (grouped - grouped.mean(2, keepdims=True)) / np.sqrt(grouped.var(2, keepdims=True) + 1e-5)
    return (normal * s[:, None] + b[:, None]).reshape(x.shape)


IMAGE = f"float[N,3,2,3] x, {parameters()}"
VARIANCES = {"v": [0.5, 1, 2]}
ALL = "y, mean, var, _saved_mean, _saved_var"
STATISTICS = "float[?,?,?,?] y, float[?] mean, float[?] var"
INFERENCE, TRAINING = (15, batch_norm()), (15, batch_norm("y, mean, var", "training_mode = 1"))
GROUPS = "y = GroupNormalization<num_groups = 2>(x, s, b)"


CASES = [
    Exact("consumed_inputs_is_required", 6, 5, IMAGE, batch_norm("y", "is_test = 1"), "BatchNormalization",
          attrs={"is_test": 1, "consumed_inputs": [0, 0, 0, 1, 1]}, feed=VARIANCES, like=INFERENCE),
    Exact("InstanceNormalization_of_images", 6, 5, "float[2,3,2,3] x, float[3] s", "y = InstanceNormalization(x, s, s)",
          "InstanceNormalization", attrs={}),
    Refused("InstanceNormalization_of_rank_3", 6, 5, "float[2,3,4] x, float[3] s", "y = InstanceNormalization(x, s, s)",
            "rank 4"),
    Refused("unknown_rank", 6, 5, IMAGE, batch_norm(), "rank", unranked="x"),
    Exact("test_mode_loses_unused_statistics", 6, 7, IMAGE, batch_norm("y, _m, _v, _sm, _sv", "is_test = 1"),
          "BatchNormalization", attrs={}, feed=VARIANCES, like=INFERENCE),
    Exact("one_output_means_test_mode", 6, 14, IMAGE, batch_norm(), "BatchNormalization", warns="test mode", attrs={},
          feed=VARIANCES, like=INFERENCE),
    Exact("is_test_0_means_training", 6, 14, IMAGE, batch_norm("y", "is_test = 0"), "BatchNormalization",
          attrs={"training_mode": 1}, like=(15, batch_norm("y, _m, _v", "training_mode = 1"))),
    Exact("statistics_mean_training", 6, 14, f"{IMAGE} => {STATISTICS}", batch_norm(ALL), "BatchNormalization",
          attrs={"training_mode": 1}, like=TRAINING),
    Refused("statistics_in_test_mode", 6, 7, f"{IMAGE} => {STATISTICS}", batch_norm(ALL, "is_test = 1"),
            "in test mode"),
    Exact("is_test_is_set", 14, 6, IMAGE, batch_norm(), "BatchNormalization", attrs={"is_test": 1}, feed=VARIANCES),
    Exact("training_needs_no_flag", 15, 6, IMAGE, TRAINING[1], "BatchNormalization", attrs={}, run_at=15),
    Exact("spatial_is_dropped", 7, 9, IMAGE, batch_norm("y", "spatial = 1"), "BatchNormalization", attrs={},
          feed=VARIANCES),
    Close("statistics_for_each_element", 7, 9, f"float[N,3,2] x, {parameters('3,2')}", batch_norm("y", "spatial = 0"),
          "Flatten Reshape Reshape Reshape Reshape BatchNormalization Reshape", attrs={},
          feed={"v": [[1, 2], [3, 4], [5, 6]]}),
    Exact("spatial_0_with_parameters_for_each_channel", 6, 9, IMAGE, batch_norm("y", "spatial = 0, is_test = 1"),
          "BatchNormalization", attrs={}, feed=VARIANCES, like=INFERENCE),
    Exact("spatial_0_is_not_taken_for_the_new_meaning", 6, 7, IMAGE, batch_norm("y", "spatial = 0, is_test = 1"),
          "BatchNormalization", attrs={}, feed=VARIANCES, like=INFERENCE),
    Refused("spatial_0_in_training", 6, 7, IMAGE, batch_norm("y", "spatial = 0, is_test = 0"),
            "trains on each element"),
    Close("parameters_for_each_element_are_flattened", 7, 6, f"float[N,3,2] x, {parameters('3,2')}",
          batch_norm("y", "spatial = 0"), "Flatten ... BatchNormalization Reshape", attrs={"is_test": 1},
          feed={"v": [[1, 2], [3, 4], [5, 6]]}),
    Close("training_for_each_element", 7, 14, f"float[4,3,2] x, {parameters('3,2')} => float[?,?,?] y, float[?,?] mean",
          batch_norm("y, mean, _v, _sm, _sv", "spatial = 0"), "Flatten ... BatchNormalization Reshape Reshape",
          want=lambda x, s, b, m, v: ((x - x.mean(0)) / np.sqrt(x.var(0) + 1e-5) * s + b, 0.9 * m + 0.1 * x.mean(0))),
    Exact("training_mode_is_set", 9, 14, f"{IMAGE} => {STATISTICS}", batch_norm(ALL), "BatchNormalization",
          attrs={"training_mode": 1}),
    Refused("saved_mean_in_use", 9, 14, f"{IMAGE} => float[?] saved", batch_norm("_y, _m, _v, saved, _sv"),
            "saved mean"),
    Exact("training_mode_becomes_five_outputs", 15, 13, IMAGE, TRAINING[1], "BatchNormalization", attrs={}),
    Malformed("statistics_outside_training", 14, 13, f"{IMAGE} => {STATISTICS}", batch_norm("y, mean, var"),
              "outside training mode"),
    Close("statistics_of_another_type", 14, 13, f"float16[2,3,2] x, {parameters(scale='float16')}", batch_norm(),
          "Cast Cast Cast BatchNormalization Cast", feed=VARIANCES),
    Close("scale_of_another_type", 15, 14, f"float[2,3] x, {parameters(scale='double')}", batch_norm(),
          "Cast Cast Cast BatchNormalization Cast", feed=VARIANCES,
          want=lambda x, s, b, m, v: (x - m) / np.sqrt(v + 1e-5) * s + b),
    Close("group_parameters_are_repeated", 18, 21, "float[N,6,4] x, float[2] s = {2, 3}, float[2] b = {-1, 1}", GROUPS,
          "GroupNormalization", consts={1: [2, 2, 2, 3, 3, 3]},
          want=lambda x: group_norm(x, np.array([2, 3]), np.array([-1, 1]))),
    Close("run_time_channel_count", 18, 21, "float[2,C,4] x, float[2] s, float[2] b", GROUPS,
          "Shape ... GroupNormalization", dims=[{"C": 2}, {"C": 6}], want=group_norm),
    Close("double_keeps_its_precision", 18, 21, "double[2,4,4] x, double[2] s, double[2] b",
          "y = GroupNormalization<num_groups = 2, epsilon = 0.0>(x, s, b)", "... GroupNormalization",
          attrs={"num_groups": 2, "epsilon": 0, "stash_type": 11}, want=lambda x, s, b: group_norm(x * 1e6, s, b)),
    Malformed("no_groups", 18, 21, "float[2,4,4] x, float[2] s", "y = GroupNormalization<num_groups = 0>(x, s, s)",
              "num_groups"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

"""Dropout's mode, ratio and mask."""

import pytest

from tests.support.cases import Exact, Refused

TRAINING = "float[4] x, float r = {0.25}, bool t = {1}"

CASES = [
    Exact("is_test_is_dropped", 6, 7, "float[4] x", "y = Dropout<is_test = 1, ratio = 0.25>(x)", "Dropout",
          attrs={"ratio": 0.25}, want=lambda x: x),
    Exact("training_that_drops_nothing", 6, 7, "float[4] x", "y = Dropout<ratio = 0.0>(x)", "Dropout",
          want=lambda x: x),
    # Whatever is drawn, the output is the input scaled by the mask.
    Exact("training_is_kept_with_its_mask", 6, 13, "float[64] x",
          "d, m = Dropout<ratio = 0.5>(x) k = Mul(x, m) s = Add(k, k) y = Sub(s, d)", "Dropout Cast Mul Add Sub",
          of="Dropout", consts={1: 0.5, 2: True}, want=lambda x: 0 * x),
    Refused("training_before_training_mode", 6, 11, "float[4] x", "y = Dropout(x)", "it trains"),
    Exact("is_test_is_set", 7, 6, "float[4] x", "y = Dropout(x)", "Dropout", attrs={"is_test": 1}),
    Exact("float_mask_is_cast_back", 7, 10, "float[N] x => float[N] y, float[N] m", "y, m = Dropout(x)",
          "Dropout Cast"),
    Exact("bool_mask_is_cast_back", 10, 7, "float[N] x", "y, m = Dropout(x)", "Dropout Cast"),
    Exact("unused_mask_is_dropped", 7, 10, "float[4] x", "y, _m = Dropout(x)", "Dropout"),
    Exact("ratio_becomes_an_input", 10, 12, "double[4] x", "y = Dropout<ratio = 0.25>(x)", "Dropout", attrs={},
          consts={1: 0.25}),
    Exact("old_mask_keeps_its_values", 10, 13, "float[N] x", "y, m = Dropout(x)", "Dropout Shape ConstantOfShape"),
    Exact("new_mask_stays_true", 13, 10, "float[N] x", "y, m = Dropout(x)", "Dropout Shape ConstantOfShape"),
    Exact("ratio_becomes_an_attribute", 13, 11, "float[4] x, float r = {0.25}, bool t = {0}",
          "y = Dropout<seed = 1>(x, r, t)", "Dropout", attrs={"ratio": 0.25}),
    Exact("run_time_ratio_is_unused_outside_training", 13, 11, "float[4] x, float r", "y = Dropout(x, r)", "Dropout",
          attrs={}, feed={"r": 0.5}),
    Exact("ratio_0_makes_the_mode_irrelevant", 13, 11, "float[4] x, float r = {0}, bool t", "y = Dropout(x, r, t)",
          "Dropout", feed={"t": True}),
    Refused("training_mode", 13, 11, TRAINING, "y = Dropout(x, r, t)", "it trains"),
    Refused("run_time_training_mode", 13, 11, "float[4] x, bool t", "y = Dropout(x, , t)",
            "training_mode is only known"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

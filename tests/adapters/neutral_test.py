"""Changes that leave a node as it is."""

import numpy as np
import pytest

from tests.support.cases import Exact

CASES = [
    Exact("consumed_inputs_is_dropped", 1, 6, "float[4] x", "y = Relu<consumed_inputs = [0]>(x)", "Relu", attrs={},
          want=lambda x: np.maximum(x, 0)),
    Exact("attributes_survive_every_step_up", 6, 26, "float[4] x", "y = LeakyRelu<alpha = 0.25>(x)", "LeakyRelu",
          attrs={"alpha": 0.25}),
    Exact("attributes_survive_every_step_down", 26, 1, "float[4] x", "y = LeakyRelu<alpha = 0.25>(x)", "LeakyRelu",
          attrs={"alpha": 0.25}),
    *(Exact("ConvTranspose_keeps_its_odd_pad", *opsets, "float[1,1,4] x, float[1,1,3] w",
            'y = ConvTranspose<auto_pad = "SAME_UPPER", strides = [2]>(x, w)', "ConvTranspose")
      for opsets in ((10, 11), (11, 10))),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

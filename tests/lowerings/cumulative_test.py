"""CumSum and CumProd."""

import numpy as np
import pytest

from tests.support.cases import INF, NAN, Close, Exact, Refused

OPTIONS = [(exclusive, reverse) for exclusive in (0, 1) for reverse in (0, 1)]
# Neither infinity nor NaN may reach the elements before it.
SPECIAL = {"x": [[1, 2, INF, 3, 4], [1, 0, 2, NAN, 4]]}


def accumulate(op, exclusive, reverse):
    return f"y = {op}<exclusive = {exclusive}, reverse = {reverse}>(x, a)"


def products(x, exclusive, reverse):
    x = x[:, ::-1] if reverse else x
    y = np.cumprod(np.c_[np.ones(len(x)), x], 1)
    y = y[:, :-1] if exclusive else y[:, 1:]
    return y[:, ::-1] if reverse else y


CASES = [
    *(Close(f"sum_of_a_fixed_axis_{e}_{r}", 11, 10, "float[N,5] x, int32 a = {-1}", accumulate("CumSum", e, r),
            "... Add ...", lacks="Scan", feed=[SPECIAL, {}])
      for e, r in OPTIONS),
    *(Close(f"sum_of_a_dynamic_axis_{e}_{r}", 11, 10, "float[2,L] x, int64 a = {1}", accumulate("CumSum", e, r),
            "... Scan ...", feed=[SPECIAL, {}], empty="L")
      for e, r in OPTIONS),
    *(Close(f"product_of_{length}_{e}_{r}", 26, 13, f"float[2,{length}] x, int64 a = {{1}}",
            accumulate("CumProd", e, r), ops, feed=[SPECIAL, {}], want=lambda x, e=e, r=r: products(x, e, r))
      for length, ops in ((5, "... Mul ..."), ("L", "... Scan ...")) for e, r in OPTIONS),
    Exact("rounds_are_logarithmic", 11, 7, "int64[8] x, int64 a = {0}", "y = CumSum(x, a)",
          "Slice Slice Slice Add Concat " * 3),
    Exact("axis_of_length_1", 11, 10, "float[1,3] x, int64 a = {0}", "y = CumSum(x, a)", "Identity"),
    Refused("unknown_rank", 11, 10, "int32[2,3,2] x, int64 a = {1}", "y = CumSum(x, a)", "input's rank", unranked="x"),
    Exact("float16_adds_up_in_float", 14, 10, "float16[4] x, int64 a = {0}", "y = CumSum(x, a)", "Cast ... Cast",
          feed={"x": [2048, 1, 1, 1]}, want=lambda x: np.cumsum(np.float32(x))),
    Refused("run_time_axis", 11, 10, "float[4] x, int64 a", "y = CumSum(x, a)", "axis is only known"),
    Refused("unknown_type", 11, 10, "float[4] x, int64 a = {0}", "y = CumSum(x, a)", "element type", untyped="x"),
    Refused("negative_axis_of_unknown_rank", 11, 10, "float[4] x, int64 a = {-1}", "y = CumSum(x, a)",
            "rank is unknown", unranked="x"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

"""The Reduce operators, ArgMax and ArgMin."""

import numpy as np
import pytest

from tests.support.cases import INF, NAN, Close, Exact, Refused

SUMS = ["ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceMean", "ReduceSumSquare"]
OTHERS = ["ReduceLogSumExp", "ReduceMax", "ReduceMin", "ReduceProd"]
ALL = [*SUMS, *OTHERS, "ReduceSum"]
# What each does to an element when it reduces no axis.
ELEMENTWISE = {
    "ReduceL1": ("Abs", np.abs),
    "ReduceL2": ("Abs", np.abs),
    "ReduceLogSum": ("Log", np.log),
    "ReduceSumSquare": ("Mul", np.square),
    **dict.fromkeys([*OTHERS, "ReduceMean", "ReduceSum"], ("Identity", np.copy)),
}
TIES = {"x": [[1, 3, 3, 1, 2], [4, 4, 4, 4, 4]]}

CASES = [
    *(Exact(f"{op}_axes_become_an_input", 11, 18, "float[N,3,4] x", f"y = {op}<axes = [-1, 0], keepdims = 0>(x)", op,
            attrs={"keepdims": 0}, consts={1: [-1, 0]})
      for op in ALL),
    *(Exact(f"{op}_axes_become_an_attribute", 18, 10, "float[N,3,4] x, int64[2] a = {-1, 0}",
            f"y = {op}<noop_with_empty_axes = 1>(x, a)", op, attrs={"axes": [2, 0]})
      for op in ALL),
    *(Exact(f"{op}_over_no_axes", 18, 12, "float[6] x", f"y = {op}<noop_with_empty_axes = 1>(x)", ops,
            feed={"x": [-2, 0, 1, INF, NAN, 1]}, want=lambda x, f=f: f(x))
      for op, (ops, f) in ELEMENTWISE.items()),
    *(Close(f"{op}_over_run_time_axes", 18, 13, "float[N,3,4] x, int64[1] a => float[?,?] y",
            f"y = {op}<keepdims = 0>(x, a)", "... ReduceSum ...", feed=[{"a": [0]}, {"a": [-1]}])
      for op in SUMS),
    *(Close(f"run_time_axes_that_are_empty_{noop}", 18, 13, "float[2,3] x, int64[K] a",
            f"y = ReduceMean<noop_with_empty_axes = {noop}>(x, a)", "ReduceSum Size ... Div", feed={"a": []})
      for noop in (0, 1)),
    Close("float16_mean_over_run_time_axes", 18, 13, "float16[3] x, int64[1] a", "y = ReduceMean(x, a)",
          "Cast ReduceSum Size ... Div Cast", feed={"x": [60000] * 3, "a": [0]}),
    Exact("integer_mean_over_run_time_axes", 18, 13, "int32[4,3] x, int64[1] a", "y = ReduceMean(x, a)",
          "ReduceSum Size ... Div", feed={"a": [1]}),
    Exact("integer_norm_over_run_time_axes", 18, 13, "int32[4,3] x, int64[1] a", "y = ReduceL2(x, a)",
          "... ReduceSum ... Sqrt Cast", feed={"a": [1]}),
    *(Refused(f"{op}_over_run_time_axes", 18, 13, "float[2,3] x, int64[1] a", f"y = {op}(x, a)", "axes is only known")
      for op in OTHERS),
    *(Refused(f"{op}_over_run_time_axes", 18, 12, "float[2,3] x, int64[1] a", f"y = {op}(x, a)", "axes is only known")
      for op in ("ReduceSum", "ReduceMean")),
    Exact("absent_axes_stay_absent", 11, 18, "float[2,3] x", "y = ReduceSum(x)", "ReduceSum", consts={1: None}),
    Exact("empty_axes_mean_all", 18, 11, "float[2,3] x, int64[0] a = {}", "y = ReduceMax(x, a)", "ReduceMax", attrs={}),
    Refused("negative_axes_of_unknown_rank", 11, 10, "float[2,3] x", "y = ReduceSum<axes = [-1]>(x)", "rank is unknown",
            unranked="x"),
    *(Exact(f"{op}_negative_axis", 12, 10, "float[2,5] x", f"y = {op}<axis = -1, select_last_index = 0>(x)", op,
            attrs={"axis": 1}, feed=TIES)
      for op in ("ArgMax", "ArgMin")),
    *(Exact(f"{op}_of_the_last_tie", 12, 11, "float[2,5] x", f"y = {op}<axis = -1, select_last_index = 1>(x)",
            f"Slice {op} Sub", feed=TIES)
      for op in ("ArgMax", "ArgMin")),
    Exact("last_tie_along_a_dynamic_axis", 12, 11, "int32[N,40] x",
          "y = ArgMax<select_last_index = 1, keepdims = 0>(x)", "Shape ... ArgMax Sub"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

"""Softmax, LogSoftmax and Hardmax, whose `axis` changes its meaning at opset 13."""

import pytest

from tests.support.cases import INF, Close, Exact, Malformed, Refused

OPS = ["Softmax", "LogSoftmax", "Hardmax"]
TIES = {"x": [[[1, 3], [3, 3], [3, 0]], [[-INF, 2], [5, 2], [5, 2]]]}
LARGE = {"x": [[[1000, -1000], [1001, -1002], [999, -INF]]] * 2}

CASES = [
    *(Close(f"{op}_over_trailing_axes_is_flattened", 11, 13, "float[2,3,2] x", f"y = {op}(x)", f"Flatten {op} Reshape",
            feed=[TIES, {}])
      for op in OPS),
    *(Close(f"{op}_on_an_inner_axis_is_transposed", 13, 11, "float[2,3,2] x", f"y = {op}<axis = 1>(x)",
            f"Transpose {op} Transpose", feed=[TIES, LARGE])
      for op in OPS),
    *(Exact(f"{op}_writes_out_the_new_default", 13, 9, "float[N,3,4] x", f"y = {op}(x)", op, attrs={"axis": 2})
      for op in OPS),
    Exact("last_axis_writes_out_the_old_default", 11, 13, "float[N,3] x", "y = Softmax(x)", "Softmax",
          attrs={"axis": 1}),
    Exact("later_axes_of_length_1_do_not_count", 11, 13, "float[N,3,1,1] x", "y = Softmax(x)", "Softmax",
          attrs={"axis": 1}),
    Exact("later_axes_of_length_1_need_no_transpose", 13, 11, "float[N,3,1] x", "y = Softmax<axis = 1>(x)", "Softmax"),
    Exact("axis_minus_1_needs_no_rank", 11, 13, "float[2,3,4] x", "y = Softmax<axis = -1>(x)", "Softmax", unranked="x"),
    Close("dynamic_batch_needs_no_shape", 11, 13, "float[N,3,4] x", "y = Softmax(x)", "Flatten Softmax Reshape",
          empty="N"),
    *(Close("dynamic_and_empty_axes", 11, target, "float[N,M,K] x", "y = Softmax(x)", "... Softmax ... Reshape",
            lacks="If", empty="N M K")
      for target in (13, 14)),
    *(Close("unknown_rank_is_flattened", 11, target, "float[N,M,K] x", "y = Hardmax<axis = -2>(x)",
            "Shape Flatten Hardmax ...", unranked="x", empty="N K")
      for target in (13, 14)),
    Close("Softmax_of_unknown_rank", 13, 11, "float[2,3,2] x", "y = Softmax<axis = 1>(x)",
          "ReduceMax Sub Exp ReduceSum Div", unranked="x", feed=[LARGE, {}]),
    Close("LogSoftmax_of_unknown_rank", 13, 11, "float[2,3,2] x", "y = LogSoftmax<axis = -2>(x)",
          "ReduceMax Sub Exp ReduceSum Log Sub", unranked="x", feed=[LARGE, {}]),
    Exact("Hardmax_of_unknown_rank_picks_the_first_tie", 13, 11, "float[2,3,2] x", "y = Hardmax<axis = 1>(x)",
          "... ArgMax Equal Cast", unranked="x", feed=TIES),
    Close("float16_of_unknown_rank_sums_in_float", 13, 11, "float16[300,2] x", "y = Softmax<axis = 0>(x)",
          "Cast ... Div Cast", unranked="x"),
    Exact("negative_axis", 11, 9, "float[2,3,4] x", "y = Softmax<axis = -2>(x)", "Softmax", attrs={"axis": 1}),
    Refused("negative_axis_of_unknown_rank", 11, 9, "float[2,3] x", "y = Softmax<axis = -1>(x)", "rank is unknown",
            unranked="x"),
    Malformed("axis_out_of_range", 13, 11, "float[2,3] x", "y = Softmax<axis = 2>(x)", "out of range"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

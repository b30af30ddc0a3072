"""RNN, GRU and LSTM."""

import pytest

from tests.support.cases import Close, Exact, Refused

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
GRU = "float[T,N,3] x, float[1,6,3] w, float[1,6,2] r"
SEQUENCE = "=> float[?,?,?,?] y"


def batch_first(op):
    """Two directions and two hidden units. onnxruntime has no layout=1, so the text's transposes stand in."""
    states = "hc" if op == "LSTM" else "h"
    inputs = f"float[N,3,4] x, float[2,{2 * GATES[op]},4] w, float[2,{2 * GATES[op]},2] r"
    inputs += "".join(f", float[N,2,2] {name}" for name in states)
    call = f'{op}<hidden_size = 2, direction = "bidirectional"'
    nodes = f"y, {', '.join(f'last_{name}' for name in states)} = {call}, layout = 1>(x, w, r, , , {', '.join(states)})"
    swap = "Transpose<perm = [1, 0, 2]>"
    like = [f"{name}0 = {swap}({name})" for name in "x" + states]
    like.append(f"y1, {'1, '.join(states)}1 = {call}>(x0, w, r, , , {'0, '.join(states)}0)")
    like += ["y = Transpose<perm = [2, 0, 1, 3]>(y1)", *(f"last_{name} = {swap}({name}1)" for name in states)]
    transposes = "Transpose " * (1 + len(states))
    return Close(
        f"{op}_with_the_batch_first", 14, 13, inputs, nodes, f"{transposes}{op} {transposes}", like=(14, " ".join(like))
    )


CASES = [
    *map(batch_first, GATES),
    Exact("layout_0_is_dropped", 14, 13, GRU, "y = GRU<hidden_size = 2, layout = 0>(x, w, r)", "GRU",
          attrs={"hidden_size": 2}),
    Exact("output_sequence_is_dropped", 6, 7, f"{GRU} {SEQUENCE}",
          "y = GRU<hidden_size = 2, output_sequence = 1>(x, w, r)", "GRU", attrs={"hidden_size": 2},
          like=(7, "y = GRU<hidden_size = 2>(x, w, r)")),
    Exact("output_sequence_is_set", 7, 6, GRU, "y = GRU<hidden_size = 2>(x, w, r)", "GRU",
          attrs={"hidden_size": 2, "output_sequence": 1}),
    Exact("final_state_alone", 7, 6, GRU, '"", h = GRU<hidden_size = 2>(x, w, r)', "GRU", attrs={"hidden_size": 2}),
    Exact("first_GRU_names_its_state_and_direction", 7, 2, GRU,
          "y = GRU<hidden_size = 2, linear_before_reset = 0>(x, w, r)", "GRU",
          attrs={"hidden_size": 2, "output_sequence": 1, "direction": "forward"}),
    Refused("linear_before_reset", 7, 2, GRU, "y = GRU<hidden_size = 2, linear_before_reset = 1>(x, w, r)",
            "linear_before_reset"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

"""Each thing that a row of a table says can fail."""

from dataclasses import replace

import pytest

from tests.support.cases import Close, Exact, Malformed, Refused

GRAPH = ("reduce", 13, 18, "float[N,3] x", "y = ReduceMax<axes = [1]>(x)")
RIGHT = Exact(*GRAPH, "ReduceMax", attrs={}, consts={1: [1]}, want=lambda x: x.max(1, keepdims=True))
WRONG = {
    "ops": {"ops": "... Reshape"},
    "lacks": {"lacks": "ReduceMax"},
    "attrs": {"attrs": {"axes": [1]}},
    "consts": {"consts": {1: [0]}},
    "absent_input": {"consts": {1: None}},
    "warning": {"warns": "slow"},
    "last_bit": {"want": lambda x: x.max(1, keepdims=True) * (1 + 2e-7)},
    "one_length_only": {"want": lambda x: x.max(1, keepdims=True)[:5].repeat(5 // len(x), 0)},
    "empty_run": {"empty": "N", "want": lambda x: x.max(1, keepdims=True) if len(x) else [[0]]},
    "equal_model": {"like": (13, "y = ReduceMin<axes = [1]>(x)")},
}


def test_true_row_passes():
    RIGHT.check()
    Close(*GRAPH, "...", **WRONG["last_bit"]).check()


@pytest.mark.parametrize("change", WRONG.values(), ids=WRONG)
def test_false_row_fails(change):
    with pytest.raises(AssertionError):
        replace(RIGHT, **change).check()


@pytest.mark.parametrize("kind", [Refused, Malformed])
def test_expected_failure_must_happen(kind):
    with pytest.raises(pytest.fail.Exception):
        kind(*GRAPH, "").check()

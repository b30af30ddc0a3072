"""If, Loop, Scan with and without its batch axis, and optionals that are plain values."""

import pytest

from tests.support.cases import Exact, Malformed, Refused
from tests.support.rewrite import convert

BODY = "body = b (float[2] s, float[2] e) => (float[2] t, float[2] o) { t = Add(s, e) o = Mul(t, e) }"
OUTPUTS = "float[?,?] last, float[?,?,?] all"


def scan(inputs, *attributes, count=1):
    return f"last, all = Scan<{', '.join([f'num_scan_inputs = {count}', BODY, *attributes])}>({inputs})"


def branches(otherwise):
    return (
        "y = If<then_branch = t () => (float[?] a) { a = Neg(x) },"
        f" else_branch = e () => (float[?] b) {{ b = {otherwise} }}>(c)"
    )


def counted_loop(condition, kind="bool"):
    body = f"b (int64 i, {kind} go, float[2] s) => ({kind} on, float[2] t) {{ {condition} t = Add(s, s) }}"
    return f"y = Loop<body = {body}>(n, , x)"


COUNTED, COUNTS = "int64 n, float[2] x => float[2] y", [{"n": 0}, {"n": 3}]

CASES = [
    Exact("Loop_gets_a_condition", 16, 13, COUNTED, counted_loop("g = Identity(go) on = Identity(g)"), "Loop",
          consts={1: True}, feed=COUNTS),
    Exact("Loop_with_a_constant_condition", 19, 11, COUNTED, counted_loop("on = Constant<value = bool {1}>()"), "Loop",
          consts={1: True}, feed=COUNTS),
    Exact("Loop_with_a_list_as_condition", 16, 13, COUNTED, counted_loop("on = Identity(go)", "bool[1]"), "Loop",
          consts={1: [True]}, feed=COUNTS),
    Exact("If_with_equal_shapes", 11, 10, "float[N] x, bool c", branches("Abs(x)"), "If",
          feed=[{"c": True}, {"c": False}]),
    Refused("If_with_different_shapes", 11, 10, "float[2] x, bool c", branches("Concat<axis = 0>(x, x)"),
            "both branches"),
    Exact("batch_of_1_is_squeezed", 8, 9, "float[1,2] i, float[1,T,2] x", scan(", i, x"),
          "Squeeze Squeeze Scan Unsqueeze Unsqueeze"),
    Exact("batch_gets_an_outer_Scan", 8, 9, "float[N,2] i, float[N,T,2] x", scan(", i, x"), "Scan"),
    Exact("directions_are_renamed", 8, 13, "float[3,2] i, float[3,4,2] x", scan(", i, x", "directions = [1]"), "Scan"),
    *(Exact(f"sequence_lens_in_direction_{way}", 8, target, "float[3,2] i, float[3,T,2] x, int64[3] n",
            scan("n, i, x", f"directions = [{way}]"), "Unsqueeze Scan", feed={"n": [4, 1, 3]},
            dims=[{"T": 4}, {"T": 6}])
      for way, target in ((0, 9), (1, 10), (0, 11), (1, 18))),
    Malformed("too_many_scan_inputs", 8, 9, f"float[3,2] i, float[3,4,2] x => {OUTPUTS}", scan(", i, x", count=3),
              "num_scan_inputs"),
    Exact("batch_axis_is_added", 9, 8, "float[2] i, float[T,2] x", scan("i, x", "scan_input_directions = [1]"),
          "Unsqueeze Unsqueeze Scan Squeeze Squeeze"),
    Exact("axes_are_transposed", 11, 8, "float[2] i, float[2,T] x",
          scan("i, x", "scan_input_axes = [-1]", "scan_output_axes = [1]"),
          "Unsqueeze Transpose Unsqueeze Scan Squeeze Squeeze Transpose"),
    Exact("output_is_reversed", 9, 8, "float[2] i, float[4,2] x", scan("i, x", "scan_output_directions = [1]"),
          "Unsqueeze Unsqueeze Scan Squeeze Squeeze Gather"),
    Refused("input_axis_of_unknown_rank", 9, 8, "float[2] i, float[2,4] x", scan("i, x", "scan_input_axes = [1]"),
            "rank", unranked="x"),
    Refused("output_axis_of_unknown_rank", 9, 8, "float[2] i, float[4,2] x => float[?] last, float[?,?] all",
            scan("i, x", "scan_output_axes = [1]").replace("[2]", "[]"), "rank", unranked="i x"),
    Exact("negative_axes", 11, 9, "float[2] i, float[2,T] x",
          scan("i, x", "scan_input_axes = [-1]", "scan_output_axes = [-1]"), "Scan"),
    Refused("negative_axis_of_unknown_rank", 11, 9, "float[2] i, float[2,4] x", scan("i, x", "scan_input_axes = [-1]"),
            "rank is unknown", unranked="x"),
    Exact("plain_value_is_present", 18, 17, "float[2] x", "y = OptionalHasElement(x)", "", of="Constant",
          attrs={"value": True}),
    Exact("absent_value_is_absent", 18, 17, "float[2] x => bool y", "y = OptionalHasElement()", "", of="Constant",
          attrs={"value": False}, want=lambda x: False),
    Exact("plain_value_is_its_element", 18, 17, "float[2] x", "y = OptionalGetElement(x)", "Identity"),
    Exact("real_optional_stays", 18, 17, "float[2] x", "o = Optional(x) y = OptionalGetElement(o)",
          "Optional OptionalGetElement"),
    Refused("value_of_unknown_type", 18, 17, "float[2] x", "y = OptionalHasElement(x)", "element type", untyped="x"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()


@pytest.mark.parametrize(
    ("condition", "opset", "target"),
    [
        ("on = Not(go)", 16, 13),
        ("on = Constant<value = bool {0}>()", 16, 13),
        ("on = Identity(go)", 19, 16),
        ("on = Identity(go)", 13, 16),
    ],
)
def test_loop_stays_without_a_condition(condition, opset, target):
    result = convert(f"g (int64 n, float[2] x) => (float[2] y) {{ {counted_loop(condition)} }}", opset, target)
    assert result.node("Loop").input == ["n", "", "x"]
    result.assert_same({"n": 3}, exact=True)

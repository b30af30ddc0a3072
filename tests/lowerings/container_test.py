"""Sequences and optionals whose contents are known node by node."""

import pytest

from tests.support.cases import Exact, Malformed, Refused

PAIR = "float[2] x, float[2] z"
BUILT = "s = SequenceConstruct(x, z)"
JOIN = "y = ConcatFromSequence<axis = 0>(s)"

CASES = [
    Exact("element_of_a_built_sequence", 11, 10, f"{PAIR}, int64 i = {{-1}}",
          f"{BUILT} e = SequenceAt(s, i) y = Sub(e, x)", "... Sub"),
    Exact("length", 11, 10, PAIR, f"{BUILT} y = SequenceLength(s)", ""),
    Exact("edits_apply_in_order", 11, 10, f"{PAIR}, float[2] w, int64 i = {{-1}}, int64 j = {{0}}",
          "a = SequenceEmpty() b = SequenceInsert(a, x) c = SequenceInsert(b, z) d = SequenceInsert(c, w, "
          f"i) e = SequenceInsert(d, z, j) s = SequenceErase(e) {JOIN}", "Concat"),
    Exact("erase_by_position", 11, 10, f"{PAIR}, int32 i = {{-3}}",
          f"a = SequenceConstruct(x, z, x) s = SequenceErase(a, i) {JOIN}", "Concat"),
    Exact("stack_along_a_new_last_axis", 11, 10, PAIR, f"{BUILT} y = ConcatFromSequence<axis = -1, new_axis = 1>(s)",
          "Unsqueeze Unsqueeze Concat"),
    Exact("only_the_part_that_is_read_is_sliced", 11, 10, "float[N,5] x, int64[3] n = {1, 3, 1}, int64 i = {1}",
          "s = SplitToSequence<axis = -1>(x, n) y = SequenceAt(s, i)", "Slice"),
    Exact("split_with_a_short_last_part", 11, 10, "float[5] x, int64 n = {2}, int64 i = {-1}",
          "s = SplitToSequence(x, n) y = SequenceAt(s, i)", "Slice"),
    Exact("unbind", 11, 9, "float[2,N] x", f"s = SplitToSequence<keepdims = 0>(x) {JOIN}",
          "Slice Squeeze Slice Squeeze Concat"),
    Exact("sequence_through_Identity", 14, 10, PAIR, f"t = SequenceConstruct(x, z) s = Identity(t) {JOIN}", "Concat"),
    Exact("optional_with_a_value", 15, 14, "float[2] x",
          "o = Optional(x) h = OptionalHasElement(o) y = OptionalGetElement(o)", "Identity"),
    Exact("optional_without_a_value", 18, 14, "float[2] x", "o = Optional<type = float[2]>() y = OptionalHasElement(o)",
          ""),
    Exact("optional_sequence", 15, 14, PAIR,
          f"t = SequenceConstruct(x, z) o = Optional(t) s = OptionalGetElement(o) {JOIN}",
          "SequenceConstruct ... ConcatFromSequence"),
    Exact("optional_sequence", 15, 10, PAIR,
          f"t = SequenceConstruct(x, z) o = Optional(t) s = OptionalGetElement(o) {JOIN}", "Concat"),
    Refused("sequence_as_an_output", 11, 10, f"{PAIR} => seq(float[2]) s", BUILT, "leaves its graph"),
    Refused("sequence_as_an_input", 11, 10, "seq(float[2]) s => float[?] y", JOIN, "only known at run time"),
    Refused("sequence_from_a_branch", 13, 10, f"{PAIR}, bool c",
            f"s = If<then_branch = t () => (seq(float[2]) a) {{ a = SequenceConstruct(x) }}, "
            f"else_branch = e () => (seq(float[2]) b) {{ b = SequenceConstruct(z) }}>(c) {JOIN}",
            "contents are only known"),
    Refused("run_time_position", 11, 10, f"{PAIR}, int64 i", f"{BUILT} y = SequenceAt(s, i)",
            "a position in its sequence"),
    Refused("run_time_split", 11, 10, "float[4] x, int64[2] n", f"s = SplitToSequence(x, n) {JOIN}",
            "the split of its sequence"),
    Refused("split_of_a_dynamic_axis", 11, 10, "float[N] x", f"s = SplitToSequence(x) {JOIN}",
            "length of an input's axis 0"),
    Refused("endless_sequence", 11, 10, "float[100000] x", f"s = SplitToSequence(x) {JOIN}", "too long"),
    Refused("empty_optional", 15, 14, "float[2] x", "o = Optional<type = float[2]>() y = OptionalGetElement(o)",
            "reads an empty"),
    Refused("empty_sequence", 11, 10, "float[2] x", f"s = SequenceEmpty() {JOIN}", "reads an empty"),
    Malformed("position_outside", 11, 10, f"{PAIR}, int64 i = {{2}}", f"{BUILT} y = SequenceAt(s, i)",
              "outside its sequence"),
    Malformed("negative_split", 11, 10, "float[4] x, int64 n = {-2}", f"s = SplitToSequence(x, n) {JOIN}",
              "not positive"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

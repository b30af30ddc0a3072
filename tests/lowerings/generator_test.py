"""Range, Expand, EyeLike and ConstantOfShape."""

import onnx
import pytest

from tests.support import models
from tests.support.cases import Close, Exact, Malformed, Refused
from tests.support.rewrite import assert_refused

RANGE = "y = Range(a, b, c)"


def ranges(*triples):
    return [dict(zip("abc", triple, strict=True)) for triple in triples]


CASES = [
    Exact("constant_Range", 11, 7, "int32 a = {10}, int32 b = {3}, int32 c = {-3}", "r = Range(a, b, c) y = Neg(r)",
          "Neg", consts={0: [10, 7, 4]}),
    Exact("constant_Range_of_floats", 11, 7, "float a = {1}, float b = {2.1}, float c = {0.25}", RANGE, ""),
    *(Exact(f"Range_of_{kind}", 11, 9, f"{kind} a, {kind} b, {kind} c", RANGE, "... NonZero ...",
            feed=ranges((1, 10, 3), (1, 11, 3), (10, 3, -2), (3, 3, 1), (5, 4, 3), (4, 5, -3), (-30000, 30000, 20000)))
      for kind in ("int16", "int64", "float")),
    Exact("Range_of_large_integers", 11, 9, "int64 a, int64 b, int64 c", RANGE, "... NonZero ...",
          feed=ranges((2**40 + 1, 2**40 + 4, 1))),
    Close("Range_whose_count_is_close_to_whole", 11, 9, "float a, float b, float c", RANGE, "... NonZero ...",
          feed=ranges((0, 0.3, 0.1), (0.1, 1.1, 0.1), (1, 1.3, 0.1), (-0.1, 0.9, 0.25), (1e-9, -1, -0.5))),
    Exact("Range_up_to_a_length", 11, 9, "float[N] x, int64 a = {0}, int64 c = {1}",
          f"s = Shape(x) b = Gather(s, a) {RANGE}", "Shape Gather Unsqueeze ConstantOfShape NonZero Reshape",
          empty="N"),
    Exact("Range_before_NonZero", 11, 7, "int64 a, int64 b, int64 c", RANGE, "... Loop ...",
          feed=ranges((1, 11, 3), (10, 3, -2), (5, 4, 3))),
    Refused("Range_of_unknown_type", 11, 9, "int64 a", "y = Range(a, a, a)", "element type", untyped="a"),
    Exact("Expand_tiles_axes_of_length_1", 8, 7, "float[3,1] x, int64[3] s = {2, 1, 4}", "y = Expand(x, s)",
          "Unsqueeze Tile", of="Tile", consts={1: [2, 1, 4]}),
    Exact("Expand_to_a_run_time_shape", 8, 7, "float[N,1] x, int64[2] s", "y = Expand(x, s)", "... Tile",
          feed=[{"s": [1, 4]}, {"s": [3, 0]}], dims=[{"N": 1}, {"N": 3}]),
    Exact("Expand_to_a_shorter_shape", 8, 7, "float[2,1] x, int64[1] s = {3}", "y = Expand(x, s)", "Tile"),
    Exact("Expand_that_changes_nothing", 8, 7, "float[2,3] x, int64[2] s = {1, 3}", "y = Expand(x, s)", "Identity"),
    Exact("Expand_to_an_empty_shape", 8, 7, "float[2,3] x, int64[0] s = {}", "y = Expand(x, s)", "Identity"),
    Refused("Expand_of_unknown_rank", 8, 7, "float[2] x, int64[1] s", "y = Expand(x, s)", "rank", unranked="x"),
    Refused("Expand_to_an_unknown_rank", 8, 7, "float[2] x, int64[K] s", "y = Expand(x, s)",
            "length of an input's axis 0"),
    Malformed("Expand_to_an_endless_shape", 8, 7, "float[2] x, int64[2000] s => float[?] y", "y = Expand(x, s)",
              "too long"),
    *(Exact(f"EyeLike_{k}", 9, 8, "float[3,4] x", f"y = EyeLike<k = {k}>(x)", "...", lacks="EyeLike")
      for k in (-1, 0, 5)),
    Exact("EyeLike_of_another_type", 9, 8, "float[3,2] x", "y = EyeLike<dtype = 7>(x)", "...", lacks="EyeLike"),
    Exact("EyeLike_of_a_dynamic_shape", 9, 8, "float[N,2] x", "y = EyeLike(x)", "Shape ... Loop ... Equal Cast"),
    Exact("ConstantOfShape_of_zeros", 9, 8, "int64[2] s => float[?,?] y", "y = ConstantOfShape(s)", "Expand",
          feed=[{"s": [2, 3]}, {"s": [0, 3]}]),
    Exact("ConstantOfShape_of_a_value", 9, 7, "int64[2] s => int64[?,?] y",
          "y = ConstantOfShape<value = int64[1] {9007199254740993}>(s)", "... Tile", feed={"s": [2, 3]}),
    Exact("large_ConstantOfShape_is_not_written_out", 9, 8, "int64[2] s = {300, 300}",
          "y = ConstantOfShape<value = float[1] {2}>(s)", "Expand"),
    Malformed("ConstantOfShape_of_two_values", 9, 8, "int64[1] s", "y = ConstantOfShape<value = float[2] {1, 2}>(s)",
              "one element"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()


def test_constant_of_shape_whose_value_cannot_be_read():
    model = models.parse("g (int64[1] s) => (float[?] y) { y = ConstantOfShape<value = float[1] {1}>(s) }", 9)
    value = model.graph.node[0].attribute[0].t
    value.ClearField("float_data")
    value.data_location = onnx.TensorProto.EXTERNAL
    value.external_data.add(key="location", value="value.bin")
    assert_refused(model, None, 8, "in a data file")

"""Ranks and lengths that libonnx's inference loses, and that rules need."""

import numpy as np
import pytest

from tests.support.rewrite import convert


@pytest.mark.parametrize(
    ("opset", "nodes", "rank"),
    [
        (11, "s = Shape(x)  t = Reshape(x, s)", 3),
        (11, "t = Reshape(x, pair)", 2),
        (11, "t = Expand(x, one)", 3),
        (13, "t = Unsqueeze(x, one)", 4),
        (13, "t = Squeeze(x, one)", 2),
        (11, "t = Slice(x, one, end)", 3),
    ],
)
def test_a_rank_survives_run_time_arguments(opset, nodes, rank):
    text = f"""g (float[N,1,4] x, int64[1] one, int64[2] pair, int64[1] end) => (float[{",".join("?" * rank)}] y) {{
        {nodes}  y = Softmax<axis = -1>(t) }}"""
    result = convert(text, opset, 10)
    assert result.attributes("Softmax") == {"axis": rank - 1}
    result.assert_same({"one": np.int64([1]), "pair": np.int64([2, 6]), "end": np.int64([3])}, dims={"N": 3})


@pytest.mark.parametrize("opset", [11, 18])
def test_lengths_are_followed_through_shape_arithmetic(opset):
    text = """g (float[N,S,32] x) => (float[N,S,4,4] y) <int64[1] zero = {0}, int64[1] two = {2},
            int64[2] tail = {-1, 8}, int64[1] last = {3}, int64[1] end = {8}> {
        s = Shape(x)  head = Slice(s, zero, two)  wanted = Concat<axis = 0>(head, tail)
        t = Reshape(x, wanted)  y = Slice(t, zero, end, last, two) }"""
    result = convert(text, opset, 9)
    assert result.constant("Gather", 1).tolist() == [0, 2, 4, 6]
    result.assert_same(dims={"N": 2, "S": 3})

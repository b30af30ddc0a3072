"""Inputs that older opsets want as attributes, where they are only known at run time."""

import numpy as np
import pytest

from tests.support.rewrite import assert_refused, convert


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
@pytest.mark.parametrize("target", [10, 9, 7])
def test_pads_become_a_gather_for_each_axis(mode, target):
    text = f'g (float[N,5] x, int64[4] pads, float v) => (float[?,?] y) {{ y = Pad<mode = "{mode}">(x, pads, v) }}'
    result = convert(text, 19, target)
    assert "Pad" not in result.ops
    assert result.ops[-1] == "Gather"
    for pads in ([0, 0, 0, 0], [1, 2, 2, 1], [0, -1, 1, 2], [2, 1, -1, -2]):
        result.assert_same({"pads": np.int64(pads)}, dims={"N": 4}, exact=True)


def test_axes_that_are_known_to_have_no_pads_are_left_alone():
    text = """g (float[N,5] x, int64[1] p) => (float[N,?] y) <int64[1] no = {0}> {
        pads = Concat<axis = 0>(no, p, no, p)  y = Pad<mode = "wrap">(x, pads) }"""
    result = convert(text, 19, 18)
    assert result.ops.count("Range") == 1
    result.assert_same({"p": np.int64([3])}, dims={"N": 2}, exact=True)


def test_int64_edges_are_gathered_by_constant_indices():
    text = 'g (int64[3] x) => (int64[6] y) <int64[2] pads = {1, 2}> { y = Pad<mode = "edge">(x, pads) }'
    result = convert(text, 13, 10)
    assert result.ops == ["Gather"]
    assert result.constant("Gather", 1).tolist() == [0, 0, 1, 2, 2, 2]
    result.assert_same({"x": np.int64([2**60 + 1, 5, -7])})


def test_top_k_sorts_a_fixed_axis_whole():
    text = "g (float[2,%s] x, int64[1] k) => (float[2,?] v, int64[2,?] i) { v, i = TopK(x, k) }"
    result = convert(text % 5, 10, 9)
    assert result.attributes("TopK") == {"k": 5}
    for k in (0, 2, 5):
        result.assert_same({"x": np.float32([[1, 3, 3, 2, 0], [5, 4, 4, 4, 9]]), "k": np.int64([k])}, exact=True)
    assert_refused(text % "N", 10, 9, "K is only known at run time")

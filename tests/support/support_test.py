"""The checks that other tests rely on can fail."""

import numpy as np
import pytest

from tests.support import models, runtime, text_rules
from tests.support.rewrite import Converted, assert_refused, convert, structural_faults

RELU = "g (float[N] x) => (float[N] y) { y = Relu(x) }"


def test_reads_the_structure_of_a_result():
    text = """g (float[3] x) => (float[3] y) { y = local.f(x) }
        <local> f (a) => (b) { k = Constant<value = float {2}>() t = Mul(a, k) b = LeakyRelu<alpha = 0.5>(t) }"""
    result = convert(text, 13, 16)
    assert (result.ops, result.all_ops) == (["f"], ["f", "Mul", "LeakyRelu"])
    assert result.attributes("LeakyRelu") == {"alpha": 0.5}
    assert result.constant("Mul", 1) == 2
    assert result.to(14).assert_same({"x": [-1, 0, 1]}, exact=True)[0].tolist() == [-1, 0, 2]


def test_other_values_fail():
    wrong = Converted(models.parse(RELU, 13), models.parse(RELU.replace("Relu", "Abs"), 13))
    with pytest.raises(AssertionError, match="elements differ"):
        wrong.assert_same(dims={"N": 9})


def test_a_refusal_must_happen_and_give_the_reason():
    text = "g (float[2,2] x) => (float y) { y = Det(x) }"
    assert_refused(text, 11, 10, "first appears at opset 11")
    with pytest.raises(AssertionError):
        assert_refused(text, 11, 10, "another reason")
    with pytest.raises(pytest.fail.Exception):
        assert_refused(text, 11, 12, "")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("g (float[N] x) => (float[N] y) { y = Relu<a = 1>(x) }", "full check"),
        ("g (float[N] x) => (float[?] y) { y = Relu(x) }", "inputs or outputs"),
        ("g (float[N] x) => (float[N] y) { t = Abs(x) y = Relu(x) }", "nothing reads ['t']"),
        ("g (float[N] x) => (float[N] y) <float k = {1}> { y = Relu(x) }", "nothing reads ['k']"),
    ],
)
def test_structural_faults(text, fault):
    (found,) = structural_faults(models.parse(RELU, 13), models.parse(text, 13))
    assert fault in found


@pytest.mark.parametrize(
    ("node", "forbidden", "allowed"),
    [
        ("Concat<axis = -1>(x)", 10, 11),
        ("Gather(x, negative)", 10, 11),
        ("Slice(x, x, x, negative)", 10, 11),
        ('Pad<mode = "wrap">(x, x)', 18, 19),
        ('GridSample<mode = "bilinear">(x, x)', 20, 19),
        ('ScatterND<reduction = "max">(x, x, x)', 17, 18),
        ("QuantizeLinear(x, pair)", 12, 13),
        ("Max(pair, negative)", 7, 8),
        ("Resize(x, x, x, x)", 13, 12),
    ],
)
def test_values_that_only_the_text_forbids(node, forbidden, allowed):
    text = f"g (float[2] x) => (float[2] y) <int64[1] negative = {{-1}}, float[2] pair = {{1, 2}}> {{ y = {node} }}"
    assert text_rules.violations(models.parse(text, forbidden))
    assert not text_rules.violations(models.parse(text, allowed))


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (np.float32([1.001]), np.float32([1])),
        (np.float64([1 + 1e-8]), np.float64([1])),
        (np.float16([1.02]), np.float16([1])),
        (np.float32([1e30, 1]), np.float32([1e30, 2])),
        (np.float32([0]), np.float32([np.nan])),
        (np.float32([3e38]), np.float32([np.inf])),
        (np.float32([[1]]), np.float32([1])),
        (np.int32([1]), np.int64([1])),
        (np.int64([2**60]), np.int64([2**60 + 1])),
        ([np.float32(1)], [np.float32(1)] * 2),
        ([{1: 0.5}], [{1: 0.25}]),
        (None, np.float32(1)),
    ],
)
def test_differences(got, want):
    assert runtime.difference(got, want)
    assert runtime.difference(want, want) is None

"""The IR version follows the target."""

import onnx
import pytest

from tests.rewrite.files import convert_with
from tests.support import models
from tests.support.rewrite import convert
from tools.python import opshift

RELU = "g (float[2] x) => (float[2] y) { y = Relu(x) }"
WEIGHTED = "g (float[2] x%s) => (float[2] y) <float[2] w = {1, 2}> { y = Mul(x, w) }"
CALLING = "g (float[2] x) => (float[2] y) { y = local.f(x) } <local> f (a) => (b) { b = Relu(a) }"


@pytest.mark.parametrize("target", range(7, 27))
def test_it_is_the_one_that_the_target_was_released_with(target):
    released = onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", target)])
    assert convert(models.parse(RELU, 6, ir=3), None, target).model.ir_version == released
    assert convert(models.parse(RELU, 27, ir=13), None, target).model.ir_version == released


def test_an_upgrade_never_lowers_it():
    assert convert(models.parse(RELU, 11, ir=10), None, 13).model.ir_version == 10


def test_metadata_does_not_hold_it_up():
    model = models.parse(RELU, 21)
    model.graph.node[0].metadata_props.add(key="stack", value="trace")
    result = convert(model, None, 11)
    assert result.model.ir_version == 6
    assert result.node("Relu").metadata_props


def test_the_report_says_what_holds_it_up(tmp_path):
    _, report = convert_with(tmp_path, models.parse(CALLING, 18), 11)
    assert report.ir_version == 8
    assert any("function 'f'" in notice for notice in report.notices)
    assert convert_with(tmp_path, models.parse(CALLING, 18), 11, inline_functions=True)[1].ir_version == 6


@pytest.mark.parametrize(
    ("text", "target", "ir_version", "cause"),
    [
        (RELU, 21, 9, "opset 21 needs 10"),
        (CALLING, 11, 7, "function 'f'"),
        (WEIGHTED % ", float[2] w", 8, 3, "input 'w'"),
    ],
)
def test_a_request_that_is_too_low_is_refused_with_its_cause(tmp_path, text, target, ir_version, cause):
    with pytest.raises(opshift.RefusedError, match=cause):
        convert_with(tmp_path, models.parse(text, 13), target, ir_version=ir_version)


def test_a_higher_request_is_honoured(tmp_path):
    assert convert_with(tmp_path, models.parse(RELU, 13), 11, ir_version=9)[0].model.ir_version == 9


def test_ir_3_lists_initializers_as_inputs(tmp_path):
    result, _ = convert_with(tmp_path, models.parse(WEIGHTED % "", 13), 8, ir_version=3)
    assert [entry.name for entry in result.model.graph.input] == ["x", "w"]
    result.assert_same()


def test_initializers_of_ir_3_stay_constants_when_it_rises():
    model = models.parse(WEIGHTED % ", float[2] w", 8, ir=3)
    assert [entry.name for entry in opshift.convert_version(model, 13).graph.input] == ["x"]


def test_a_default_value_stays_overridable():
    assert [entry.name for entry in convert(WEIGHTED % ", float[2] w", 9, 13).model.graph.input] == ["x", "w"]

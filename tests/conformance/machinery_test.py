"""The conformance suite finds what it looks for."""

import os
import signal

import numpy as np
import onnx
import pytest

from tests.conformance import trial, workers
from tests.conformance.generator import generate
from tests.conformance.recipes import RECIPES
from tests.conformance.trial import Expected, Outcome, Trial, Verdict
from tests.support import models, runtime


def relabel(model, targets):
    """A converter that changes the version number and nothing else."""
    result = onnx.ModelProto()
    result.CopyFrom(model)
    result.opset_import[0].version = targets[""]
    return result


@pytest.mark.parametrize(
    ("text", "source", "target", "outcome", "cause"),
    [
        ("y = Relu(x)", 13, 14, Outcome.OK, ""),
        ("y = Relu(x)", 13, 27, Outcome.OK_BACK, "opsets 7 to 26"),
        ("y = Softmax<axis = 0>(x)", 11, 13, Outcome.WRONG, "case"),
        ("y = HardSwish(x)", 14, 13, Outcome.INVALID, "full check"),
        ("y = Concat<axis = -1>(x)", 11, 10, Outcome.INVALID, "Concat has a negative"),
        ("j = Identity(i) y = Gather(x, j)", 11, 10, Outcome.INVALID, "Gather has negative indices"),
    ],
)
def test_a_converter_that_only_relabels_is_caught(monkeypatch, text, source, target, outcome, cause):
    monkeypatch.setattr(trial.opshift, "convert_version", relabel)
    model = models.parse(f"g (float[2,3] x, int64[2] i) => (float[2,3] y) {{ {text} }}", source)
    feeds = runtime.feeds_for(model, {"i": [-1, 0]}, {})
    verdict = trial.judge(Trial("case", model, feeds, [Expected(*runtime.run(model, feeds))], "", target))
    assert verdict.outcome is outcome
    assert cause in verdict.cause


def test_a_crash_costs_one_verdict():
    def work(job, watch):
        watch(Verdict(Outcome.CRASH, f"job {job}"))
        if job == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        return Verdict(Outcome.OK)

    assert dict(workers.run_all(work, range(3))) == {
        0: Verdict(Outcome.OK),
        1: Verdict(Outcome.CRASH, "job 1"),
        2: Verdict(Outcome.OK),
    }


def test_a_seed_gives_one_trial():
    first, second = generate(7, "down"), generate(7, "down")
    assert (first.model, first.target) == (second.model, second.target)
    np.testing.assert_equal(first.feeds, second.feeds)
    assert generate(8, "down").model != first.model


def test_every_operator_that_onnxruntime_runs_has_a_recipe():
    schemas = [schema for schema in onnx.defs.get_all_schemas_with_history() if schema.domain == ""]
    assert {schema.name for schema in schemas} - RECIPES.keys() == {
        "CausalConvWithState",
        "ImageDecoder",
        "LinearAttention",
    }

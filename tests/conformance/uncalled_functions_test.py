"""In a function that nothing calls, a rule knows no type, shape or referenced attribute. It converts or refuses."""

import functools
import random
import warnings

import onnx
import pytest
from onnx import helper

from tests.conformance import workers
from tests.conformance.generator import generate
from tests.conformance.recipes import RECIPES
from tests.conformance.tally import Tally
from tests.conformance.trial import Outcome, Verdict, gist, passes_full_check
from tests.support import models
from tools.python import opshift

SEEDS = 6


def uncalled(model, rng):
    """The model's nodes as a function, with all or some of their attributes left to a caller."""
    graph, names, share = model.graph, [], rng.choice([1, 0.5])
    for attribute in (attribute for node in graph.node for attribute in node.attribute if rng.random() < share):
        names.append(f"a{len(names)}")
        attribute.CopyFrom(onnx.AttributeProto(name=attribute.name, type=attribute.type, ref_attr_name=names[-1]))
    inputs = list(dict.fromkeys(value.name for value in (*graph.input, *graph.initializer)))
    outputs = [value.name for value in graph.output]
    result = models.parse("g (float[2] x) => (float[2] y) { y = Relu(x) }", models.opset_of(model, ""))
    del result.opset_import[:]
    result.opset_import.extend([*model.opset_import, helper.make_opsetid("uncalled", 1)])
    result.ir_version = max(model.ir_version, 10)
    result.functions.extend(model.functions)
    result.functions.append(
        helper.make_function("uncalled", "F", inputs, outputs, graph.node, model.opset_import, names)
    )
    return result


def attempt(direction, job, watch):
    op, seed = job
    watch(Verdict(Outcome.NO_SOURCE))
    trial = generate(seed, direction, [op])
    if trial is None or not passes_full_check(source := uncalled(trial.model, random.Random(seed))):
        return Verdict(Outcome.NO_SOURCE)
    watch(Verdict(Outcome.CRASH, f"opshift dies on {op}", onnx.printer.to_text(source)))
    try:
        with warnings.catch_warnings(action="ignore"):
            result = opshift.convert_version(source, {trial.domain: trial.target})
    except opshift.RefusedError:
        return Verdict(Outcome.REFUSED)
    except opshift.Error as error:
        return Verdict(Outcome.CRASH, gist(error), f"to {trial.target}: {error}\n{onnx.printer.to_text(source)}")
    return Verdict(Outcome.OK if passes_full_check(result) else Outcome.INVALID, op, onnx.printer.to_text(result))


@pytest.mark.parametrize("direction", ["up", "down"])
def test_every_operator(direction):
    jobs = [(op, seed) for op in RECIPES for seed in range(SEEDS)]
    tally = Tally(workers.run_all(functools.partial(attempt, direction), jobs))
    assert not tally.faults, tally.findings()
    assert tally.counts[Outcome.OK] > len(jobs) / 5, tally
    assert tally.counts[Outcome.REFUSED] > 0, tally

"""Converts one model, and judges the result."""

import enum
import functools
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import onnx

from tests.support import models, rewrite, runtime, text_rules
from tools.python import opshift


class Outcome(enum.StrEnum):
    OK = "ok"
    OK_BACK = "ok on the way back"  # onnxruntime cannot run the result, but it runs that result's return.
    BY_THE_TEXT = "ok by the text"  # It agrees with onnx on a source that onnxruntime gets wrong.
    REFUSED = "refused"
    UNRUN = "unrun"  # The result passes every check of its structure, and nothing can run it.
    NO_SOURCE = "no source"  # The source is invalid, or onnxruntime fails on it.
    WRONG = "wrong"
    INVALID = "invalid"
    CRASH = "crash"


SUCCESSES = (Outcome.OK, Outcome.OK_BACK, Outcome.BY_THE_TEXT)
FAULTS = (Outcome.WRONG, Outcome.INVALID, Outcome.CRASH)


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    cause: str = ""  # The same for findings of one kind.
    detail: str = ""


@dataclass(frozen=True)
class Expected:
    value: Any
    subject: str = ""  # The operator that computes it.
    exact: bool = False
    precision: int = 8
    tolerance: float = 0
    # Where onnxruntime is known to break the standard: how, and what onnx itself gives. A result may agree with either.
    departure: str = ""
    by_the_text: Any = None


@dataclass(frozen=True)
class Trial:
    name: str
    model: onnx.ModelProto
    feeds: dict[str, Any]
    expected: list[Expected]
    domain: str
    target: int
    back: int | None = None  # Where a round trip goes after the target.
    source_runs: bool = True  # Whether onnxruntime computed what is expected, or it was recorded.


# Told what a crash of the process would mean from now on.
Watch = Callable[[Verdict], None]


def gist(message: object) -> str:
    """An error without the names, numbers and paths that differ from case to case."""
    text = re.sub(r"\[ONNXRuntimeError\] : \d+ : |\S*/\S+|onnxruntime::\S+|'[^']*'|\[with .*?\]", "", str(message))
    return " ".join(re.sub(r"\w*\d\w*", "#", text).split())[:160]


def passes_full_check(model: onnx.ModelProto) -> bool:
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def compare(trial: Trial, got: list[Any]) -> Verdict:
    verdict = Verdict(Outcome.OK)
    for output, value, want in zip(trial.model.graph.output, got, trial.expected, strict=True):
        differs = functools.partial(
            runtime.difference, value, exact=want.exact, precision=want.precision, tolerance=want.tolerance
        )
        if found := differs(want.value):
            if not want.departure or differs(want.by_the_text):
                return Verdict(Outcome.WRONG, want.subject or trial.name, f"{output.name}: {found}")
            verdict = Verdict(Outcome.BY_THE_TEXT, want.departure)
    return verdict


def judge(trial: Trial, watch: Watch = lambda _: None) -> Verdict:
    """For a source that is valid and computes what is expected."""
    verdict, result = _leg(trial, trial.model, trial.target, watch)
    if result is None or verdict.outcome in FAULTS or (verdict.outcome in SUCCESSES and not trial.back):
        return verdict
    back, _ = _leg(trial, result, trial.back or models.opset_of(trial.model, trial.domain) or 0, watch)
    if back.outcome in FAULTS:
        return Verdict(back.outcome, f"on the way back: {back.cause}", back.detail)
    # What went down must come up again, at least as far as the source goes.
    if back.outcome is Outcome.REFUSED and trial.back and _leg(trial, trial.model, trial.back, watch)[1] is not None:
        return Verdict(Outcome.INVALID, f"the way back up is refused: {back.cause}", back.detail)
    if verdict.outcome is Outcome.UNRUN and back.outcome in SUCCESSES:
        return Verdict(Outcome.OK_BACK, verdict.cause, verdict.detail)
    return verdict


def _leg(trial: Trial, source: onnx.ModelProto, target: int, watch: Watch) -> tuple[Verdict, onnx.ModelProto | None]:
    step = f"opset {models.opset_of(source, trial.domain)} to {target}"
    watch(Verdict(Outcome.CRASH, f"opshift dies on {trial.name}", step))
    try:
        with warnings.catch_warnings(action="ignore"):
            result = opshift.convert_version(source, {trial.domain: target})
    except opshift.Error as error:
        if error.blockers:
            return Verdict(
                Outcome.REFUSED, f"{error.blockers[0].op_type}: {gist(error.blockers[0].reason)}", f"{step}: {error}"
            ), None
        return Verdict(Outcome.CRASH, gist(error), f"{step}: {error}"), None
    watch(Verdict(Outcome.CRASH, f"onnxruntime dies on the result of {trial.name}", step))
    verdict = _examine(trial, source, result, target)
    if verdict.outcome is not Outcome.OK:
        verdict = Verdict(verdict.outcome, verdict.cause, f"{step}: {verdict.detail}\n{onnx.printer.to_text(result)}")
    return verdict, result


def _examine(trial: Trial, source: onnx.ModelProto, result: onnx.ModelProto, target: int) -> Verdict:
    if models.opset_of(result, trial.domain) != target:
        return Verdict(Outcome.INVALID, "the result is not at the target")
    if faults := rewrite.structural_faults(source, result):
        return Verdict(Outcome.INVALID, gist(faults[0]), "; ".join(faults))
    if not trial.domain and not 7 <= target <= 26:
        return Verdict(Outcome.UNRUN, "onnxruntime runs opsets 7 to 26")

    # The values of some operands show whether the target's text allows them.
    outputs = [output.name for output in result.graph.output]
    watched = text_rules.operands_to_watch(result)
    extra = [name for name in watched if name not in outputs and name not in trial.feeds]
    probe = onnx.ModelProto()
    probe.CopyFrom(result)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in extra)
    try:
        got = runtime.run(probe, trial.feeds)
    except runtime.ERRORS as error:
        if kernel := re.search(
            r"(?:Could not find an implementation|Failed to find kernel) for (\w+\(\d+\))", str(error)
        ):
            return Verdict(Outcome.UNRUN, f"no kernel for {kernel[1]}", str(error))
        return Verdict(Outcome.INVALID if trial.source_runs else Outcome.UNRUN, gist(error), str(error))
    if (verdict := compare(trial, got[: len(outputs)])).outcome is Outcome.WRONG:
        return verdict
    observed = trial.feeds | dict(zip(outputs + extra, got, strict=True))
    if watched and (faults := sorted(text_rules.violations(result, observed) - text_rules.violations(source))):
        return Verdict(Outcome.INVALID, gist(faults[0]), "; ".join(faults))
    return verdict

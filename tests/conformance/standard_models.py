"""Converts the test models of the installed onnx package, and compares each result with what the source computes."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.conformance import workers
from tests.conformance.generator import Direction
from tests.conformance.tally import Tally
from tests.conformance.trial import Expected, Outcome, Trial, Verdict, Watch, judge, passes_full_check
from tests.support import models, runtime

SUITES = ("node", "pytorch-converted", "pytorch-operator", "simple")
_DATA = Path(onnx.__file__).parent / "backend/test/data"
# The newest opset that onnxruntime runs, and those at which toolchains stop.
_TARGETS = {"": (7, 9, 11, 13, 15, 17, 19, 21, 26), models.ML: (1, 3, 5)}
# That of onnx's own test runner. Some recorded values have only four digits.
_RECORDED_TOLERANCE = 1e-3
_RANDOM = {"Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}


@dataclass(frozen=True)
class Job:
    name: str
    direction: Direction
    domain: str
    target: int

    def __str__(self) -> str:
        return f"{self.name} to {self.target}"


def jobs(suite: str, direction: Direction, *, every_target: bool = False) -> list[Job]:
    """Without `every_target` the models take turns at the targets below theirs, and all go up to the newest."""
    found = []
    for turn, path in enumerate(sorted((_DATA / suite).glob("*/model.onnx"))):
        model = onnx.load(path)
        domain = models.ML if models.opset_of(model, models.ML) else ""
        own = models.opset_of(model, domain)
        if own is None:
            continue
        targets = [t for t in _TARGETS[domain] if (t > own if direction == "up" else t < own)]
        if targets and not every_target:
            targets = [targets[-1 if direction == "up" else turn % len(targets)]]
        found += [Job(f"{suite}/{path.parent.name}", direction, domain, target) for target in targets]
    return found


def _read(path: Path, declared: onnx.TypeProto) -> Any:
    data = path.read_bytes()
    if declared.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(data))
    if declared.HasField("optional_type"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(data))
    return numpy_helper.to_array(onnx.TensorProto.FromString(data))


def _is_foreign(value: Any) -> bool:
    """bfloat16 and the narrower types, which onnxruntime's Python interface cannot pass."""
    return isinstance(value, np.ndarray) and value.dtype.type.__module__ != "numpy"


def _load(job: Job) -> tuple[onnx.ModelProto, dict[str, Any], list[Any]]:
    folder = _DATA / job.name
    model, data = onnx.load(folder / "model.onnx"), folder / "test_data_set_0"
    for node in model.graph.node:
        # onnxruntime's default is en_US, which few machines have installed.
        if node.op_type == "StringNormalizer" and all(attribute.name != "locale" for attribute in node.attribute):
            node.attribute.append(helper.make_attribute("locale", "C.UTF-8"))
    given = {tensor.name for tensor in model.graph.initializer}
    inputs = [value for value in model.graph.input if value.name not in given]
    feeds = {value.name: _read(data / f"input_{i}.pb", value.type) for i, value in enumerate(inputs)}
    recorded = [_read(data / f"output_{i}.pb", value.type) for i, value in enumerate(model.graph.output)]
    for position, value in enumerate(inputs):
        array = feeds[value.name]
        # These models feed even axes and scales at run time, which exporters write as constants.
        parameter = position > 0 and isinstance(array, np.ndarray) and array.ndim < 2 and model.ir_version > 3
        if _is_foreign(array) or (job.direction == "down" and parameter):
            model.graph.initializer.append(numpy_helper.from_array(array, value.name))
            model.graph.input.remove(value)
            del feeds[value.name]
    for i, value in enumerate(model.graph.output):
        if _is_foreign(recorded[i]):
            model.graph.node.append(helper.make_node("Cast", [value.name], [f"{value.name}_as_float"], to=1))
            value.name, value.type.tensor_type.elem_type = f"{value.name}_as_float", onnx.TensorProto.FLOAT
    return model, feeds, recorded


def _expected(recorded: Any, computed: Any, *, source_runs: bool) -> Expected:
    # Many of the doubles were recorded through floats.
    precision = 2 if _is_foreign(recorded) else 4
    recorded = recorded.astype(np.float32) if _is_foreign(recorded) else recorded
    if not source_runs:
        return Expected(recorded, precision=precision, tolerance=_RECORDED_TOLERANCE)
    return Expected(computed, precision=precision, departure="it misses the recorded values", by_the_text=recorded)


def try_model(job: Job, watch: Watch) -> Verdict:
    watch(Verdict(Outcome.NO_SOURCE, "onnxruntime dies on the source"))
    model, feeds, recorded = _load(job)
    if not passes_full_check(model):
        return Verdict(Outcome.NO_SOURCE, "it fails the full check")
    try:
        computed, source_runs = runtime.run(model, feeds), True
    except runtime.ERRORS:
        computed, source_runs = recorded, False
    expected = [_expected(*pair, source_runs=source_runs) for pair in zip(recorded, computed, strict=True)]
    trial = Trial(job.name, model, feeds, expected, job.domain, job.target, source_runs=source_runs)
    verdict = judge(trial, watch)
    random = any(node.op_type in _RANDOM for node in models.all_nodes(model))
    if verdict.outcome is Outcome.WRONG and random and not trial.source_runs:
        return Verdict(Outcome.UNRUN, "the recorded values are random")
    return verdict


def score(suites: list[str], direction: Direction, *, every_target: bool = False, processes: int = 1) -> Tally[Job]:
    chosen = [job for suite in suites for job in jobs(suite, direction, every_target=every_target)]
    return Tally(workers.run_all(try_model, chosen, processes))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("direction", choices=["up", "down"])
    parser.add_argument("--suite", action="append", choices=SUITES)
    parser.add_argument("--jobs", type=int, default=1, help="processes to run at once")
    args = parser.parse_args()
    tally = score(args.suite or list(SUITES), args.direction, every_target=True, processes=args.jobs)
    print(tally.findings(), tally, sep="\n")
    return int(bool(tally.faults))


if __name__ == "__main__":
    sys.exit(main())

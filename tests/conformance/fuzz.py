"""Converts seeded random models, and compares each result with its source on onnxruntime."""

import argparse
import functools
import sys
from collections.abc import Sequence

import onnx

from tests.conformance import workers
from tests.conformance.generator import Direction, generate
from tests.conformance.recipes import RECIPES
from tests.conformance.tally import Tally
from tests.conformance.trial import FAULTS, Outcome, Verdict, Watch, compare, gist, judge, passes_full_check
from tests.support import runtime


def try_seed(direction: Direction, ops: Sequence[str], seed: int, watch: Watch) -> Verdict:
    watch(Verdict(Outcome.NO_SOURCE, "onnxruntime dies on the source"))
    trial = generate(seed, direction, ops)
    if trial is None:
        return Verdict(Outcome.NO_SOURCE, "onnxruntime runs nothing that was drawn")
    if not passes_full_check(trial.model):
        return Verdict(Outcome.NO_SOURCE, "it fails the full check")
    try:
        if compare(trial, runtime.run(trial.model, trial.feeds)).outcome is not Outcome.OK:
            return Verdict(Outcome.NO_SOURCE, "onnxruntime gives other values than it did for the parts")
    except runtime.ERRORS as error:
        return Verdict(Outcome.NO_SOURCE, "onnxruntime runs its parts, but not the whole", gist(error))
    verdict = judge(trial, watch)
    if verdict.outcome not in FAULTS:
        return verdict
    return Verdict(
        verdict.outcome, verdict.cause, f"seed {seed}:\n{onnx.printer.to_text(trial.model)}\n{verdict.detail}"
    )


def fuzz(direction: Direction, seeds: Sequence[int], ops: Sequence[str] = (), processes: int = 1) -> Tally[int]:
    return Tally(workers.run_all(functools.partial(try_seed, direction, ops), seeds, processes))


def show(direction: Direction, seed: int, ops: Sequence[str]) -> None:
    if trial := generate(seed, direction, ops):
        print(onnx.printer.to_text(trial.model))
        print(*(f"{name} = {value.tolist()}" for name, value in trial.feeds.items()), sep="\n")
        print(*(f"expected {want.value!r}" for want in trial.expected), sep="\n", flush=True)
        verdict = judge(trial)
        print(f"opset {trial.target}: {verdict.outcome}: {verdict.cause}\n{verdict.detail}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("direction", choices=["up", "down"], help="`down` also takes each result back up")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument(
        "--op", action="append", default=[], choices=RECIPES, metavar="OP", help="only models about this operator"
    )
    parser.add_argument("--jobs", type=int, default=1, help="processes to run at once")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one trial with its inputs and outputs")
    args = parser.parse_args()
    if args.show is not None:
        show(args.direction, args.show, args.op)
        return 0
    tally = fuzz(args.direction, range(args.first, args.first + args.count), args.op, args.jobs)
    print(tally.findings(), tally, sep="\n")
    return int(bool(tally.faults))


if __name__ == "__main__":
    sys.exit(main())

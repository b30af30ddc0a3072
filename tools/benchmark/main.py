"""Times opshift beside onnx's converter, onnxscript's and cp, and prints a Markdown table.

A dash marks a run that was left out: cp has nothing to do beside the input, and a tool that did not finish a model is
not given a larger one of its kind.
"""

import argparse
import dataclasses
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from tools.benchmark.measure import TOOLS, Figures, Result, measure
from tools.benchmark.workloads import NODES_PER_BLOCK, WORKLOADS


def _some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(known):
            raise argparse.ArgumentTypeError(f"{', '.join(sorted(unknown))} is not one of {', '.join(known)}")
        return text.split(",")

    return names


def _users_path(text: str) -> Path:
    return Path(os.environ.get("BUILD_WORKING_DIRECTORY", ""), text)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/bazel run //tools/benchmark --", description=__doc__)
    parser.add_argument("--workloads", type=_some_of(WORKLOADS), default=list(WORKLOADS), help=", ".join(WORKLOADS))
    parser.add_argument("--tools", type=_some_of(TOOLS), default=list(TOOLS), help=", ".join(TOOLS))
    parser.add_argument("--runs", type=int, default=3, help="per tool and workload; the median counts (default: 3)")
    parser.add_argument("--limit", type=float, default=60, help="seconds before a run is stopped (default: 60)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each workload's size")
    parser.add_argument("--scratch", type=_users_path, help="a folder with 9 GiB free (default: the temporary one)")
    parser.add_argument("--plot", type=_users_path, help="draws time against nodes into this .svg or .png file")
    arguments = parser.parse_args()
    if min(arguments.runs, arguments.limit, arguments.scale) <= 0:
        parser.error("--runs, --limit and --scale must be positive")
    return arguments


def _cell(result: Result) -> str:
    return f"{result.seconds:.3g} s, {result.peak_mib:.0f} MiB" if isinstance(result, Figures) else result


def _print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    args = _parse_arguments()
    _print_row("Workload", "Model", *args.tools)
    _print_row(*["---"] * (2 + len(args.tools)))
    curves: dict[str, dict[int, float]] = {}
    has_failed = False
    # By tool and model, the size at which it did not finish. A larger one would only waste the time limit.
    too_large: dict[tuple[str, str], int] = {}
    for name in args.workloads:
        workload = dataclasses.replace(WORKLOADS[name], size=max(1, round(WORKLOADS[name].size * args.scale)))
        tools = [tool for tool in args.tools if workload.size <= too_large.get((tool, workload.model), workload.size)]
        results = measure(workload, tools, args.runs, args.limit, args.scratch)
        description = workload.description + ("" if args.scale == 1 else f", scaled by {args.scale:g}")
        _print_row(f"`{name}`", description, *(_cell(results.get(tool, "-")) for tool in args.tools))
        has_failed |= isinstance(results.get("opshift"), str)
        for tool, result in results.items():
            if not isinstance(result, Figures):
                too_large[tool, workload.model] = workload.size
            if workload.model == "chain" and tool != "cp" and isinstance(result, Figures):
                curves.setdefault(tool, {})[workload.size * NODES_PER_BLOCK] = result.seconds
    if args.plot:
        if not curves:
            sys.exit("nothing to plot: choose `small` or one of the `nodes` workloads")
        from tools.benchmark.plot import draw  # Only now: matplotlib would count towards each child's peak memory.

        draw(curves, args.plot)
    if has_failed:
        sys.exit("opshift did not finish every workload")


if __name__ == "__main__":
    main()

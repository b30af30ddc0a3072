"""Converts a folder of models, and compares each result on an old onnxruntime with its source on the current one.

Each model is NAME/model.onnx. NAME/inputs.npz holds its inputs; without that file they are drawn at random.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

from tests.conformance.tally import Tally
from tests.conformance.trial import Outcome, Verdict, gist
from tests.support import models, runtime
from tools.python import opshift

# The releases that conda-forge has, and the newest opset that each runs.
_LAST_OPSET = {"1.7": 13, "1.9": 15}
# Whole networks, on kernels that are years apart.
_TOLERANCE = 1e-3
_NO_KERNEL = re.compile(
    r"(Could not find an implementation for|No Op registered for|Fatal error: \S+ is not a registered).{0,80}"
)


def install(release: str) -> Path:
    """The Python of an environment that has this release."""
    cache = os.environ.get("OPSHIFT_CACHE") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "opshift"
    )
    prefix = Path(cache, "envs", f"onnxruntime-{release}")
    if not (prefix / ".complete").exists():
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix", str(prefix)]
        subprocess.run(["micromamba", "create", *options, f"onnxruntime={release}"], check=True)
        (prefix / ".complete").touch()
    return prefix / "bin/python"


def _failure(done: subprocess.CompletedProcess[str], source: onnx.ModelProto) -> Verdict:
    if done.returncode < 0:
        return Verdict(Outcome.CRASH, f"the old onnxruntime dies of signal {-done.returncode}")
    if missing := _NO_KERNEL.search(done.stderr):
        return Verdict(Outcome.UNRUN, missing[0])
    for node in models.all_nodes(source):
        if node.domain not in ("", models.ML) and f"for operator {node.op_type}" in done.stderr:
            return Verdict(Outcome.UNRUN, f"it has an older {node.domain}.{node.op_type}")
    return Verdict(Outcome.INVALID, gist(done.stderr.strip().rpartition("\n")[2]), done.stderr)


def try_model(path: Path, target: int, python: Path, scratch: Path) -> Verdict:
    inputs = path.with_name("inputs.npz")
    source = onnx.load(path, load_external_data=False)
    feeds = dict(np.load(inputs)) if inputs.exists() else runtime.feeds_for(source, {}, {})
    try:
        want = runtime.run(path, feeds)
    except runtime.ERRORS as error:
        return Verdict(Outcome.NO_SOURCE, str(error))
    try:
        # Local functions are newer than these releases.
        opshift.convert_file(
            path, scratch / "model.onnx", target, inline_functions=True, external_data="copy", force=True
        )
    except opshift.RefusedError as error:
        return Verdict(Outcome.REFUSED, error.blockers[0].reason if error.blockers else str(error))
    np.savez(scratch / "inputs.npz", **{k: v.astype(str) if v.dtype == object else v for k, v in feeds.items()})
    script = Path(__file__).with_name("old_runtime_child.py")
    done = subprocess.run([python, "-I", script, scratch], capture_output=True, text=True, check=False)
    if done.returncode:
        return _failure(done, source)
    got = np.load(scratch / "outputs.npz")
    for index, value in enumerate(want):
        if found := runtime.difference(got[str(index)], _as_array(value), tolerance=_TOLERANCE):
            return Verdict(Outcome.WRONG, found)
    return Verdict(Outcome.OK)


def _as_array(value: object) -> np.ndarray:
    """As the child writes it: a list of maps as a matrix, and strings without pickling."""
    if isinstance(value, list):
        return np.array([list(row.values()) if isinstance(row, dict) else row for row in value])
    array = np.asarray(value)
    return array.astype(str) if array.dtype == object else array


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--release", choices=_LAST_OPSET, default="1.7")
    parser.add_argument("--target", type=int, required=True)
    args = parser.parse_args()
    if args.target > _LAST_OPSET[args.release]:
        parser.error(f"onnxruntime {args.release} stops at opset {_LAST_OPSET[args.release]}")
    paths = sorted(Path(os.environ.get("BUILD_WORKING_DIRECTORY", ""), args.folder).glob("*/model.onnx"))
    if not paths:
        parser.error(f"{args.folder} has no NAME/model.onnx")
    python = install(args.release)
    with tempfile.TemporaryDirectory() as scratch:
        tally = Tally((path.parent.name, try_model(path, args.target, python, Path(scratch))) for path in paths)
    print(tally.findings(), tally, sep="\n")
    return int(bool(tally.faults))


if __name__ == "__main__":
    sys.exit(main())

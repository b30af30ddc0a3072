"""Times whole processes. It imports nothing large: a child's peak memory starts from its parent's."""

import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.benchmark.workloads import Workload

TOOLS = ("opshift", "onnx", "onnxscript", "cp")
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Figures:
    seconds: float
    peak_mib: float


# Figures, or a few words on why there are none.
Result = Figures | str


def _command(tool: str, target: int, source: Path, output: Path) -> list[str | Path]:
    if tool == "opshift":
        return [_HERE.parent / "opshift", "convert", "--target-opset", str(target), source, output]
    if tool == "cp":
        return ["cp", "--recursive", "--no-target-directory", source.parent, output.parent]
    return [sys.executable, _HERE / "peers.py", tool, str(target), source, output]


def _run(command: Sequence[str | Path], limit: float) -> Result:
    os.sync()  # So that no tool pays for writing out what the one before it left.
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        timer = threading.Timer(limit, os.kill, (child.pid, signal.SIGKILL))
        timer.daemon = True
        timer.start()
        # The child keeps its id until it is reaped, so the timer cannot hit another process.
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.perf_counter() - start
        timer.cancel()
        timer.join()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if seconds >= limit:
            return f"over {limit:g} s"
        if child.returncode != 0:
            errors.seek(0)
            print("".join(errors.readlines()[-1:]).strip()[:300], file=sys.stderr)
            return "fails"
    return Figures(seconds, usage.ru_maxrss / 1024)


def measure(
    workload: Workload, tools: Sequence[str], runs: int, limit: float, scratch: Path | None
) -> dict[str, Result]:
    """The median time and highest peak of each tool. Tools take turns, and one that fails is not run again."""
    samples: dict[str, list[Figures]] = {tool: [] for tool in tools if not (tool == "cp" and workload.beside)}
    failures: dict[str, str] = {}
    with tempfile.TemporaryDirectory(prefix="opshift-benchmark-", dir=scratch) as folder:
        source, elsewhere = Path(folder, "source/model.onnx"), Path(folder, "output")
        output = (source.parent if workload.beside else elsewhere) / "converted.onnx"
        source.parent.mkdir()
        subprocess.run([sys.executable, _HERE / "models.py", workload.model, str(workload.size), source], check=True)
        for tool in list(samples) * runs:
            if tool in failures:
                continue
            elsewhere.mkdir()
            result = _run(_command(tool, workload.target, source, output), limit)
            if isinstance(result, Figures):
                samples[tool].append(result)
            else:
                failures[tool] = result
            output.unlink(missing_ok=True)
            shutil.rmtree(elsewhere)
    return {
        tool: failures.get(tool)
        or Figures(statistics.median(run.seconds for run in done), max(run.peak_mib for run in done))
        for tool, done in samples.items()
    }

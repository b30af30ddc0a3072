"""That the benchmarks run. Their figures are not judged."""

import subprocess
import sys

from tools.benchmark.workloads import WORKLOADS


def benchmark(*arguments):
    command = [sys.executable, "tools/benchmark/main.py", "--runs=1", "--scale=0.001", *arguments]
    rows = subprocess.check_output(command, text=True).splitlines()[2:]
    return [[cell.strip(" `") for cell in row.strip("|").split("|")] for row in rows]


def test_opshift_converts_every_kind_of_model():
    names = {(workload.model, workload.beside): name for name, workload in WORKLOADS.items()}.values()
    rows = benchmark("--tools=opshift", f"--workloads={','.join(names)}")
    assert [row[0] for row in rows] == list(names)
    assert all(row[2].endswith("MiB") for row in rows)


def test_peers_and_plot(tmp_path):
    (row,) = benchmark("--workloads=small", f"--plot={tmp_path / 'nodes.svg'}")
    assert [cell.endswith("MiB") for cell in row[2:]] == [True] * 4
    assert "onnxscript" in (tmp_path / "nodes.svg").read_text()


def test_a_tool_that_runs_out_of_time_gets_no_larger_model():
    rows = benchmark("--tools=onnx", "--workloads=nodes-10k,nodes-100k", "--limit=1e-09")
    assert [row[2] for row in rows] == ["over 1e-09 s", "-"]


def test_stages():
    command = ["tools/benchmark/stages", "--benchmark_dry_run", "--benchmark_filter=/1000/"]
    text = subprocess.check_output(command, text=True)
    assert all(f"Stage/{stage}/1000" in text for stage in ("Load", "Convert", "Check", "Save")) and "ERROR" not in text

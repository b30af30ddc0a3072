import os
import pty
import resource
import signal
import subprocess
import tomllib
from pathlib import Path

import onnx
import pytest

from tests.tools import support
from tests.tools.support import OPSHIFT, contents, opset_of, run, run_json, save

CONVERT = Path("tools/convert").absolute()


@pytest.fixture
def model(tmp_path):
    (tmp_path / "source").mkdir()
    return support.save_with_data(tmp_path / "source/model.onnx")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.onnx"


def test_version_is_the_packages():
    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    assert run("--version").stdout == run("--version", program=CONVERT).stdout == f"opshift {version}\n"


def test_help_lists_commands_and_exit_statuses():
    text = run("--help").stdout
    assert all(word in text for word in ("convert", "check", "inspect", "verify", "Exit status"))
    assert "--target-opset" in run("--help", program=CONVERT).stdout


def test_summary_names_opsets_operators_and_data(model, out):
    text = run("convert", "--target-opset", 21, model, out).stdout
    assert "11 -> 21" in text and "1 ReduceMean" in text and "copied to out.onnx.data" in text
    assert opset_of(out) == 21
    assert "untouched: weights.bin" in run("convert", "--target-opset=21", model, model.with_name("b.onnx")).stdout


def test_json_report(model, out):
    assert run_json("convert", "--target-opset", 21, model, out) == {
        "ok": True,
        "opsets": [{"domain": "ai.onnx", "source": 11, "target": 21}],
        "source_ir_version": 10,
        "ir_version": 10,
        "rewritten": {"ReduceMean": 1},
        "data_action": "copied",
        "data_files": ["out.onnx.data"],
        "data_bytes": 8192,
        "notices": [],
        "warnings": [],
    }


@pytest.mark.parametrize(("target", "opset"), [("latest", onnx.defs.onnx_opset_version()), ("ai.onnx=13", 13)])
def test_spellings_of_the_target(model, out, target, opset):
    run("convert", model, out, "--target-opset", target)
    assert opset_of(out) == opset


def test_a_target_for_each_domain(tmp_path, out):
    source = save(
        tmp_path / "m.onnx", "g (float[2] x) => (float[2] y) { y = ai.onnx.ml.Binarizer(x) }", 13, ', "ai.onnx.ml" : 1'
    )
    run("convert", "--target-opset", 15, "--target-opset", "ai.onnx.ml=3", source, out)
    assert {entry.domain: entry.version for entry in onnx.load(out).opset_import} == {"": 15, "ai.onnx.ml": 3}


def test_ir_version_and_inlining(tmp_path, out):
    graph = """g (float[2] x) => (float[2] y) { y = local.F(x) }
               <domain: "local", opset_import: ["" : 13]> F (a) => (b) { b = Relu(a) }"""
    source = save(tmp_path / "m.onnx", graph, 13, ', "local" : 1')
    run("convert", "--target-opset", 14, "--inline-functions", "--ir-version", 9, "--sync", source, out)
    result = onnx.load(out)
    assert (result.ir_version, [node.op_type for node in result.graph.node]) == (9, ["Relu"])


@pytest.mark.parametrize(("size", "files"), [("4096", 2), ("4K", 2), ("8KB", 2), ("8KiB", 1), ("8k", 1), ("0.5MiB", 1)])
def test_sizes_take_suffixes(model, out, size, files):
    report = run_json("convert", "--external-data", "repack", "--align", "1K", "--max-shard-size", size, model, out)
    assert len(report["data_files"]) == files


def test_size_threshold_keeps_smaller_tensors_inline(model, out):
    assert run_json("convert", "--external-data", "repack", "--size-threshold", "1MiB", model, out)["data_files"] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--target-opset", "new"], "'new' is not a whole number"),
        (["--target-opset=-1"], "at least 1"),
        (["--target-opset", "999"], "999"),
        (["--target-opset", "13", "--target-opset", "ai.onnx=14"], "two targets"),
        (["--external-data", "link"], "auto|copy|repack|inline"),
        (["--check", "some"], "full|basic|none"),
        (["--align", "4 pages"], "not a size"),
        (["--align", "1.5"], "not a size"),
        (["--max-shard-size", "99999999999T"], "too large"),
        (["--dim", "n=2"], "--verify"),
        (["--fast"], "--fast"),
        (["third.onnx"], "third.onnx"),
    ],
)
def test_usage_errors(model, out, arguments, words):
    assert words in run("convert", model, out, *arguments, status=2).stderr
    assert run_json("convert", model, out, *arguments, status=2)["error"]["kind"] == "usage"
    assert not out.exists()


@pytest.mark.parametrize("arguments", [[], ["shift"], ["convert"], ["convert", "a.onnx", ""], ["verify", "a.onnx"]])
def test_incomplete_commands(arguments):
    assert "--help" in run(*arguments, status=2).stderr


def test_an_existing_output_needs_force(model, out):
    out.write_text("older")
    assert "--force" in run("convert", model, out, status=2).stderr
    assert out.read_text() == "older"
    run("convert", "--force", model, out)
    assert opset_of(out) == 11


def test_refusal(tmp_path, out):
    source = save(tmp_path / "m.onnx", support.RUN_TIME_AXES, 18)
    assert "'pool'" in run("convert", "--target-opset", 17, source, out, status=1).stderr
    error = run_json("convert", "--target-opset", 17, "--dry-run", source, out, status=1)["error"]
    assert (error["kind"], error["domain"], error["target_opset"], error["reachable_opset"]) == (
        "refused",
        "ai.onnx",
        17,
        18,
    )
    (blocker,) = error["blockers"]
    assert (blocker["op_type"], blocker["node"]) == ("ReduceMax", "pool")
    assert blocker["place"] and blocker["reason"] and blocker["way_out"]
    assert not out.exists()


def test_unreadable_input_and_unwritable_output(model, tmp_path, out):
    assert "absent.onnx" in run("convert", tmp_path / "absent.onnx", out, status=3).stderr
    assert run_json("convert", model, model / "under-a-file.onnx", status=4)["error"]["kind"] == "output"


def test_dry_run_reports_the_same_and_writes_nothing(model, tmp_path, out):
    before = contents(tmp_path)
    planned = run_json("convert", "--target-opset", 21, "--dry-run", model, out)
    assert "would write" in run("convert", "--dry-run", model, out).stdout
    assert contents(tmp_path) == before
    assert planned == run_json("convert", "--target-opset", 21, model, out)


def test_quiet_leaves_only_warnings(model, tmp_path, out):
    result = run("convert", "--quiet", model, out)
    assert result.stdout == result.stderr == ""
    wrong_shape = save(tmp_path / "m.onnx", "g (float[2] x) => (float[3] y) { y = Relu(x) }", 13)
    result = run("convert", "-q", "--target-opset", 14, "--force", wrong_shape, out)
    assert result.stdout == "" and "warning" in result.stderr
    assert run("convert", "-q", "--check", "basic", "--force", wrong_shape, out).stderr == ""


def test_check_tells_faults_from_unreadable_files(model, tmp_path):
    assert "valid" in run("check", model).stdout
    wrong_shape = save(tmp_path / "m.onnx", "g (float[2] x) => (float[3] y) { y = Relu(x) }")
    run("check", wrong_shape, status=1)
    run_json("check", "--basic", wrong_shape)
    os.truncate(model.with_name("weights.bin"), 5000)
    assert "weights.bin" in run("check", model, status=1).stderr
    model.write_text("<!DOCTYPE html><html></html>")
    run("check", model, status=3)


def test_outside_data_needs_the_flag(model, tmp_path, out):
    weights = model.with_name("weights.bin")
    weights.symlink_to(weights.rename(tmp_path / "elsewhere.bin"))
    assert "--allow-outside-data" in run("convert", model, out, status=3).stderr
    run("check", model, status=1)
    run("check", "--allow-outside-data", model)
    run("convert", "--allow-outside-data", "--verify", model, out)
    run("verify", model, out, status=3)
    run("verify", "--allow-outside-data", model, out)


def test_names_cannot_steer_the_terminal_or_break_json(tmp_path):
    path = save(tmp_path / "m.onnx", "g (float[2] ABCD) => (float[2] y) { y = Relu(ABCD) }")
    path.write_bytes(path.read_bytes().replace(b"ABCD", b"\x1b[2J"))
    assert "\\x1b[2J" in run("inspect", path).stdout
    path.write_bytes(path.read_bytes().replace(b"\x1b[2J", b"ab\xffd"))
    assert run_json("inspect", path)["inputs"][0]["name"] == "ab\ufffdd"


def test_paths_under_bazel_run_start_where_the_user_stands(model, tmp_path):
    runfiles = tmp_path / "convert.runfiles/opshift"
    runfiles.mkdir(parents=True)
    environment = {**os.environ, "BUILD_WORKING_DIRECTORY": str(model.parent)}
    run("model.onnx", "here.onnx", program=CONVERT, cwd=runfiles, env=environment)
    assert model.with_name("here.onnx").exists()
    # A script under `bazel run` that has moved on means its own folder.
    run("check", "source/here.onnx", cwd=tmp_path, env=environment)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cleans_up_and_gives_the_usual_status(tmp_path, out, stop):
    source = save(tmp_path / "m.onnx", support.ENDLESS)
    command = [OPSHIFT, "convert", "--verify", source, out]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as process:
        support.wait_for_scratch_folder(process, tmp_path)
        process.send_signal(stop)
    assert process.returncode == -stop
    assert list(tmp_path.iterdir()) == [source]


def test_a_file_size_limit_leaves_no_litter(model, tmp_path, out):
    before = contents(tmp_path)
    run("convert", model, out, status=4, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert contents(tmp_path) == before


def test_a_closed_pipe_leaves_the_whole_output(model, tmp_path, out):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([OPSHIFT, "convert", model, out], stdout=writer).returncode == -signal.SIGPIPE
    os.close(writer)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.onnx", "out.onnx.data", "source"]


def test_a_report_that_cannot_be_written_is_a_failure(model):
    with open("/dev/full", "w") as full:
        assert subprocess.run([OPSHIFT, "inspect", "--json", model], stdout=full).returncode == 4


@pytest.mark.parametrize("flags", [[], ["--quiet"]])
def test_progress_shows_on_a_terminal_and_is_erased(tmp_path, out, flags):
    (tmp_path / "source").mkdir()
    source = support.save_with_sparse_data(tmp_path / "source/m.onnx", 64 << 20)
    screen, terminal = pty.openpty()
    subprocess.run([OPSHIFT, "convert", *flags, source, out], stderr=terminal, check=True)
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    if flags:
        assert shown == b"end"
    else:
        assert b"of 64.0 MiB" in shown and shown.endswith(b"\r\x1b[Kend")
    assert run("convert", "--force", source, out).stderr == ""


def test_converting_does_not_load_onnxruntime(model, out):
    environment = {**os.environ, "LD_DEBUG": "files"}
    assert "libonnxruntime" not in run("convert", model, out, env=environment).stderr
    assert "libonnxruntime" in run("verify", model, out, env=environment).stderr

import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnx.reference
import opshift
import pytest
from google.protobuf.message import EncodeError

from tests.tools import support
from tests.tools.support import SOFTMAX, opset_of, parse, run_json, save


def test_convert_version_is_a_drop_in():
    source = parse(SOFTMAX, 11)
    converted = opshift.convert_version(model=source, target_version=21)
    assert (opset_of(source), opset_of(converted)) == (11, 21)
    x = np.random.default_rng(0).standard_normal((2, 3, 4), dtype=np.float32)
    powers = np.exp(np.maximum(x, 0))
    (y,) = onnx.reference.ReferenceEvaluator(converted).run(None, {"x": x})
    np.testing.assert_allclose(y, -powers / powers.sum(axis=(1, 2), keepdims=True), rtol=1e-5)
    assert opshift.convert_version(source, np.int64(11)) == source
    assert opset_of(opshift.convert_version(source, "latest")) == onnx.defs.onnx_opset_version()


def test_convert_version_keeps_references(tmp_path):
    source = onnx.load(support.save_with_data(tmp_path / "m.onnx"), load_external_data=False)
    converted = opshift.convert_version(source, 21)
    assert all(tensor in converted.graph.initializer for tensor in source.graph.initializer)


def test_convert_version_warns():
    with pytest.warns(UserWarning):
        opshift.convert_version(parse("g (float[2] x) => (float[3] y) { y = Relu(x) }", 13), 14)


def test_a_refusal_carries_its_blockers_even_across_processes():
    with pytest.raises(RuntimeError, match="pool") as caught:
        opshift.convert_version(parse(support.RUN_TIME_AXES, 18), 17)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, opshift.RefusedError) and error.reachable_opset == 18
    assert [(blocker.op_type, blocker.node) for blocker in error.blockers] == [("ReduceMax", "pool")]


def test_a_message_past_the_limit_points_to_convert_file(monkeypatch):
    """With a lower limit. packages.py has the real one, which takes 8 GiB of memory."""
    monkeypatch.setattr(opshift._messages, "_PROTOBUF_LIMIT", 1000)
    small, large = parse(SOFTMAX), parse(SOFTMAX)
    large.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(1000, np.uint8), "w"))
    with pytest.raises(opshift.RefusedError, match=r"2 GiB.*convert_file"):
        opshift.convert_version(large, 22)

    def fail(model):
        raise EncodeError("no reason given")

    monkeypatch.setattr(onnx.ModelProto, "SerializeToString", fail)
    with pytest.raises(opshift.RefusedError, match=r"2 GiB.*convert_file"):
        opshift.convert_version(large, 22)
    with pytest.raises(opshift.InputError, match="no reason given"):
        opshift.convert_version(small, 22)


def test_convert_version_wants_a_message():
    with pytest.raises(TypeError, match="convert_file"):
        opshift.convert_version("model.onnx", 21)


def test_convert_file_returns_the_command_lines_report(tmp_path):
    source, out = support.save_with_data(tmp_path / "m.onnx"), tmp_path / "out.onnx"
    flags = ["--target-opset=21", "--external-data=repack", "--max-shard-size=4K", "--ir-version=11", "--dry-run"]
    expected = run_json("convert", *flags, source, out)
    options = {"external_data": "repack", "max_shard_size": "4K", "ir_version": 11}
    opshift.convert_file(source, out, 21, dry_run=True, **options)
    assert not out.exists()
    report = opshift.convert_file(str(source), out, target_opset={"ai.onnx": 21}, **options)
    assert report.opsets == [opshift.Report.OpsetChange("ai.onnx", 11, 21)] and len(report.data_files) == 2
    assert all(getattr(report, key) == value for key, value in expected.items() if key not in ("ok", "opsets"))
    assert opshift.convert_file(source, out, force=True, verify=True, dims={"n": 5}).verification.outcome == "agree"


@pytest.mark.parametrize(
    "options",
    [
        {"target_opset": -1},
        {"target_opset": 999},
        {"target_opset": {"": 13, "ai.onnx": 14}},
        {"check": "some"},
        {"align": "wide"},
        {"align": -1},
        {"dims": {"n": 1}},
    ],
)
def test_senseless_options(tmp_path, options):
    with pytest.raises(opshift.UsageError):
        opshift.convert_file(save(tmp_path / "m.onnx", SOFTMAX), tmp_path / "out.onnx", **options)


def test_each_failure_has_its_exception(tmp_path):
    source = save(tmp_path / "m.onnx", support.ROUNDS_DIFFERENTLY)
    with pytest.raises(opshift.InputError, match="absent"):
        opshift.convert_file(tmp_path / "absent.onnx", tmp_path / "out.onnx")
    with pytest.raises(opshift.OutputError):
        opshift.convert_file(source, source / "out.onnx")
    with pytest.raises(opshift.CouldNotRunError):
        opshift.verify(source, source, onnxruntime=tmp_path)
    with pytest.raises(opshift.RefusedError) as caught:
        opshift.convert_file(source, tmp_path / "out.onnx", 13, verify=True, tolerance=0)
    assert caught.value.verification.first_difference.name == "y"
    assert list(tmp_path.iterdir()) == [source]


def test_check_and_inspect(tmp_path):
    model = save(tmp_path / "m.onnx", "g (float[2] x) => (float[3] y) { y = Relu(x) }")
    opshift.check(model, basic=True)
    with pytest.raises(opshift.RefusedError):
        opshift.check(model)
    facts = opshift.inspect(save(model, support.RUN_TIME_AXES, 18))
    assert facts.inputs[0] == opshift.Inspection.Value("x", "float[2,3]")
    assert min(target.opset for target in facts.targets if target.reachable) == 18
    assert facts.targets[0].blocked_by[0].op_type == "ReduceMax"


def test_verify_takes_arrays_and_files(tmp_path):
    graph = "g (float[2] x) => (float[2] y) { y = %s(x) }"
    pair = save(tmp_path / "a.onnx", graph % "Abs"), save(tmp_path / "b.onnx", graph % "Relu")
    assert opshift.verify(*pair, inputs={"x": np.float32([1, 2])})
    np.save(tmp_path / "x.npy", np.float32([1, -2]))
    for inputs in (tmp_path / "x.npy", [str(tmp_path / "x.npy")], {"x": tmp_path / "x.npy"}):
        result = opshift.verify(*pair, inputs=inputs)
        assert not result and result.outputs[0].max_difference == 2


def test_threads_convert_at_once():
    source = parse(SOFTMAX, 11)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(opshift.convert_version, [source] * 32, [13, 21] * 16))
    assert results == [opshift.convert_version(source, target) for target in (13, 21)] * 16


def test_other_threads_run_and_ctrl_c_cleans_up(tmp_path):
    source = save(tmp_path / "m.onnx", support.ENDLESS)
    # The interrupt comes from a Python thread, which can only send it if the GIL is free.
    script = """if True:
        import glob, os, signal, threading, opshift
        def interrupt():
            while not glob.glob(".opshift-verify-*/converted.onnx"):
                pass
            os.kill(os.getpid(), signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt, daemon=True).start()
        opshift.convert_file("m.onnx", "out.onnx", verify=True)"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == -signal.SIGINT and "KeyboardInterrupt" in result.stderr
    assert list(tmp_path.iterdir()) == [source]

"""The example model and the example program."""

import subprocess
from pathlib import Path

import numpy as np
import onnx

from examples.make_model import write_model
from tests.io.support import evaluate, load, names, parse, save

MODEL = Path("examples/model.onnx").resolve()
PROGRAM = "examples/convert_example"


def test_the_script_makes_the_committed_model(tmp_path):
    write_model(tmp_path)
    for name in "model.onnx", "model.onnx.data":
        assert (tmp_path / name).read_bytes() == MODEL.with_name(name).read_bytes()


def test_the_program_converts_the_model(tmp_path):
    assert "rewrote 1 ReduceMean" in subprocess.check_output([PROGRAM, MODEL, tmp_path], text=True)
    assert names(tmp_path) == ["single.onnx", "with_data.onnx", "with_data.onnx.data"]
    images = np.random.default_rng(0).random((2, 28, 28), dtype=np.float32)
    for output in tmp_path.glob("*.onnx"):
        assert load(output).opset_import[0].version == 21
        onnx.checker.check_model(output, full_check=True)
        np.testing.assert_allclose(evaluate(output, images), evaluate(MODEL, images), rtol=1e-6)


def test_the_program_reports_a_refusal(tmp_path):
    source = save(parse("g (int2[4] x) => (int2[4] y) { y = Identity(x) }", 25, ir_version=13), tmp_path / "m.onnx")
    result = subprocess.run([PROGRAM, source, tmp_path], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.endswith("try opset 25\n")

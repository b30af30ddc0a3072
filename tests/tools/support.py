"""What the tests of the tools share."""

import json
import subprocess
from pathlib import Path

import numpy as np
import onnx

OPSHIFT = Path("tools/opshift").absolute()

# Softmax changed its meaning at 13, so only relabelling this model gives other values.
SOFTMAX = """
    g (float[batch,3,4] x) => (float[batch,3,4] y) {
        early = Relu(x)
        [soft] middle = Softmax<axis = 1>(early)
        y = Neg(middle)
    }"""

# Below opset 18 the axes must be known before the model runs.
RUN_TIME_AXES = "g (float[2,3] x, int64[1] axes) => (float[?,?] y) { [pool] y = ReduceMax(x, axes) }"


def parse(graph, opset=21, imports=""):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}{imports}]> {graph}')


def save(path, graph, opset=21, imports=""):
    onnx.save(parse(graph, opset, imports), path)
    return path


def save_with_data(path, width=32):
    """A model at opset 11 whose two matrices are in weights.bin."""
    model = parse(
        f"""g (float[n,{width}] x) => (float[n,1] y) {{
                a = MatMul(x, v)  b = MatMul(a, w)  y = ReduceMean<axes = [1]>(b) }}""",
        11,
    )
    values = np.random.default_rng(0).standard_normal((2, width, width), dtype=np.float32)
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, values, "vw"))
    onnx.save(model, path, save_as_external_data=True, location="weights.bin")
    return path


def save_with_sparse_data(path, size):
    """A model whose data file has `size` bytes and takes no room."""
    model = parse(
        f'g (int64[1] i) => (uint8[1] y) <uint8[{size}] w = ["location": "weights.bin"]> {{ y = Gather(w, i) }}'
    )
    path.write_bytes(model.SerializeToString())
    with path.with_name("weights.bin").open("wb") as data:
        data.truncate(size)
    return path


def opset_of(model):
    model = model if isinstance(model, onnx.ModelProto) else onnx.load(model, load_external_data=False)
    return next(entry.version for entry in model.opset_import if entry.domain == "")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run(*arguments, status=0, program=OPSHIFT, **options):
    result = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def run_json(*arguments, status=0):
    result = run(*arguments, "--json", status=status)
    assert result.stderr == ""
    answer = json.loads(result.stdout)
    assert answer["ok"] == (status == 0)
    return answer


# Counts for ever, so a test can interrupt a verification without racing it.
ENDLESS = """
    g (float[1] x) => (float[1] y) <int64 many = {9223372036854775807}, bool yes = {1}> {
        y = Loop<body = step (int64 i, bool go, float[1] a) => (bool on, float[1] b) {
            on = Identity(go)
            b = Neg(a)
        }>(many, yes, x)
    }"""


def wait_for_scratch_folder(process, folder):
    """Returns once `convert --verify` has written its trial into `folder`."""
    while not list(folder.glob(".opshift-verify-*/converted.onnx")):
        assert process.poll() is None


# Lowered, it rounds in another order, which a tolerance of 0 turns into a difference.
ROUNDS_DIFFERENTLY = "g (float[64,64] x, float[64] s) => (float[64,64] y) { y = LayerNormalization(x, s) }"

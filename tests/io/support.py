"""Models with data files, and readings of them that owe nothing to opshift."""

import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

OPSHIFT = Path("tools/opshift").absolute()
X = np.arange(20, dtype=np.float32).reshape(1, 20)


def opshift(*arguments, status=0, **options):
    """The program's JSON answer."""
    result = subprocess.run([OPSHIFT, *map(str, arguments), "--json"], capture_output=True, **options)
    assert (result.returncode, result.stderr) == (status, b""), result.stdout
    return json.loads(result.stdout)


def convert(source, output, *flags, **options):
    output.parent.mkdir(exist_ok=True)
    return opshift("convert", source, output, *flags, **options)


def refusal(source, output, *flags, status, **options):
    """The message of a conversion that fails and leaves the output's folder as it was."""
    output.parent.mkdir(exist_ok=True)
    before = listing(output.parent)
    answer = convert(source, output, *flags, status=status, **options)
    assert listing(output.parent) == before
    return answer["error"]["message"]


def listing(folder):
    """Whatever replaces or changes a file changes its entry."""
    stats = {path.relative_to(folder).as_posix(): path.lstat() for path in folder.rglob("*")}
    return {name: (stat.st_ino, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}


def names(folder):
    return sorted(listing(folder))


def parse(graph, opset=21, imports="", ir_version=10):
    return onnx.parser.parse_model(f'<ir_version: {ir_version}, opset_import: ["" : {opset}{imports}]> {graph}')


def save(model, path):
    """Unlike onnx.save, this writes the message as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path


def load(path):
    return onnx.load(path, load_external_data=False)


def holding(*initializers):
    """A model whose outputs are its initializers."""
    outputs = [helper.make_tensor_value_info(t.name, t.data_type, t.dims) for t in initializers]
    graph = helper.make_graph([], "g", [], outputs, initializers)
    return helper.make_model(graph, ir_version=13, opset_imports=[helper.make_opsetid("", 25)])


def chain(count=3, seed=0):
    """Multiplies X by `count` matrices of 1600 bytes."""
    nodes = " ".join(f"v{i + 1} = MatMul(v{i}, w{i})" for i in range(count))
    model = parse(f"g (float[1,20] v0) => (float[1,20] v{count}) {{ {nodes} }}")
    weights = np.random.default_rng(seed).standard_normal((count, 20, 20), dtype=np.float32)
    model.graph.initializer.extend(numpy_helper.from_array(w, f"w{i}") for i, w in enumerate(weights))
    return model


def tensors(message):
    """Every tensor, found by reflection."""
    if isinstance(message, TensorProto):
        yield message
    for field, value in message.ListFields():
        if field.message_type:
            for child in value if field.is_repeated else [value]:
                yield from tensors(child)


def keys(tensor):
    return {entry.key: entry.value for entry in tensor.external_data}


def refer(tensor, **entries):
    """Makes the tensor external with exactly these keys; None leaves one out."""
    tensor.ClearField("raw_data")
    tensor.ClearField("external_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in entries.items():
        if value is not None:
            tensor.external_data.add(key=key, value=str(value))
    return tensor


def save_external(model, path, location="weights.bin"):
    """Moves all raw_data to `location`, in which {} stands for the tensor's number."""
    model = onnx.ModelProto.FromString(model.SerializeToString())
    for index, tensor in enumerate(t for t in tensors(model) if t.HasField("raw_data")):
        data = path.parent / location.format(index)
        data.parent.mkdir(parents=True, exist_ok=True)
        with data.open("ab") as file:
            offset, length = file.tell(), file.write(tensor.raw_data)
        refer(tensor, location=location.format(index), offset=offset, length=length)
    return save(model, path)


def change_keys(path, index=0, **changes):
    model = load(path)
    tensor = list(tensors(model))[index]
    refer(tensor, **keys(tensor) | changes)
    return save(model, path)


def resolved(path):
    """The model with its data files read in."""
    model = load(path)
    for tensor in tensors(model):
        if tensor.data_location == TensorProto.EXTERNAL:
            with (path.parent / keys(tensor)["location"]).open("rb") as file:
                file.seek(int(keys(tensor).get("offset", 0)))
                tensor.raw_data = file.read(int(keys(tensor).get("length", -1)))
            tensor.ClearField("external_data")
            tensor.ClearField("data_location")
    return model


def evaluate(model, *inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model if isinstance(model, Path) else model.SerializeToString(), options)
    return session.run(None, {entry.name: value for entry, value in zip(session.get_inputs(), inputs, strict=True)})


def assert_loads_as(path, model, *inputs):
    """That the file holds `model`, passes onnx's loader and full check, and computes the same on onnxruntime."""
    assert resolved(path) == model
    onnx.load(path)
    onnx.checker.check_model(path, full_check=True)
    np.testing.assert_equal(evaluate(path, *inputs or [X]), evaluate(model, *inputs or [X]))

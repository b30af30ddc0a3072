"""Converts a model with 5.25 GiB of real weights, repacks it into shards, checks it and runs it on onnxruntime.

Usage: real_size.py [FOLDER]. It needs 11 GiB in FOLDER, by default the temporary one, and removes what it wrote.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto

from tests.io.support import convert, evaluate, opshift, parse, refer, save

LAYERS, WIDTH = 21, 8192


def write_model(path: Path) -> Path:
    # Unsqueeze and Squeeze change their form between opsets 11 and 21.
    layers = " ".join(f"v{i + 1} = MatMul(v{i}, w{i})" for i in range(LAYERS))
    nodes = f"v0 = Unsqueeze<axes = [0]>(x) {layers} y = Squeeze<axes = [0]>(v{LAYERS})"
    model = parse(f"g (float[{WIDTH}] x) => (float[{WIDTH}] y) {{ {nodes} }}", opset=11, ir_version=6)
    random = np.random.default_rng(0)
    with path.with_name("weights.bin").open("wb") as file:
        for i in range(LAYERS):
            # Scaled so that the values neither vanish nor overflow on their way through.
            weight = (random.random((WIDTH, WIDTH), np.float32) - 0.5) * (12 / WIDTH) ** 0.5
            tensor = model.graph.initializer.add(name=f"w{i}", data_type=TensorProto.FLOAT, dims=weight.shape)
            refer(tensor, location="weights.bin", offset=file.tell(), length=file.write(weight))
    return save(model, path)


def main(folder: Path) -> None:
    source, output = write_model(folder / "model.onnx"), folder / "out/model.onnx"
    answer = convert(source, output, "--target-opset=21", "--external-data=repack", "--max-shard-size=2GiB")
    print(f"converted {answer['data_bytes'] / 2**30:.2f} GiB into", *answer["data_files"])

    x = np.random.default_rng(1).standard_normal(WIDTH, np.float32)
    (expected,) = evaluate(source, x)
    assert 0.1 < expected.std() < 10
    source.with_name("weights.bin").unlink()
    opshift("check", output)
    onnx.checker.check_model(output, full_check=True)
    np.testing.assert_array_equal(evaluate(output, x)[0], expected)
    print("the result passes both checks, and onnxruntime gives the source's values exactly")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1] if len(sys.argv) > 1 else None) as scratch:
        main(Path(scratch))

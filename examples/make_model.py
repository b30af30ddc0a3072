"""Writes model.onnx, a tiny image classifier at opset 11, and its data file. Usage: make_model.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

# Unsqueeze, ReduceMean, Squeeze and Softmax are all spelled differently in later opsets.
GRAPH = """
<ir_version: 6, opset_import: ["" : 11], producer_name: "opshift example">
classifier (float[N, 28, 28] image) => (float[N, 10] probabilities) {
  [add_channel] planes = Unsqueeze<axes = [1]>(image)
  [conv] features = Conv<kernel_shape = [5, 5], strides = [2, 2]>(planes, conv_weight)
  [relu] active = Relu(features)
  [pool] pooled = ReduceMean<axes = [2, 3]>(active)
  [flatten] embedding = Squeeze<axes = [2, 3]>(pooled)
  [head] logits = MatMul(embedding, head_weight)
  [softmax] probabilities = Softmax(logits)
}
"""
WEIGHTS = {"conv_weight": (32, 1, 5, 5), "head_weight": (32, 10)}


def write_model(folder: Path) -> None:
    model = onnx.parser.parse_model(GRAPH)
    random = np.random.RandomState(0)  # Unlike default_rng, it gives the same numbers in every NumPy release.
    for name, shape in WEIGHTS.items():
        model.graph.initializer.append(numpy_helper.from_array(random.uniform(-0.5, 0.5, shape).astype("<f4"), name))
    data = b""
    for weight in model.graph.initializer:
        onnx.external_data_helper.set_external_data(weight, "model.onnx.data", len(data), len(weight.raw_data))
        data += weight.raw_data
        weight.ClearField("raw_data")
    (folder / "model.onnx.data").write_bytes(data)
    (folder / "model.onnx").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_model(Path(sys.argv[1]))

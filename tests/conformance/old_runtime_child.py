"""Runs FOLDER/model.onnx on FOLDER/inputs.npz and writes FOLDER/outputs.npz. It must run on Python 3.6."""

import sys

import numpy as np
import onnxruntime as ort


def main(folder: str) -> None:
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    feeds = {k: v.astype(object) if v.dtype.kind == "U" else v for k, v in np.load(f"{folder}/inputs.npz").items()}
    outputs = {}
    for index, value in enumerate(ort.InferenceSession(f"{folder}/model.onnx", options).run(None, feeds)):
        if isinstance(value, list):
            value = np.array([list(row.values()) if isinstance(row, dict) else row for row in value])
        outputs[str(index)] = value.astype(str) if value.dtype == object else value
    np.savez(f"{folder}/outputs.npz", **outputs)


if __name__ == "__main__":
    main(sys.argv[1])

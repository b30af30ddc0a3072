"""Runs models on onnxruntime, and compares what they compute."""

import copy
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as native

ort.set_default_logger_severity(4)

Feeds = Mapping[str, Any]
# What onnxruntime raises for a model that it cannot load or run. Its own exceptions have no common base.
ERRORS = (
    RuntimeError,
    *(kind for kind in vars(native).values() if isinstance(kind, type) and issubclass(kind, Exception)),
)

# By the bytes in an element: what a few roundings in another order add up to.
_TOLERANCES = {2: 4e-3, 4: 2e-5, 8: 1e-11}


def run(model: onnx.ModelProto | os.PathLike[str], feeds: Feeds) -> list[Any]:
    """Optimisations are off, so that each node runs as it is written."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else os.fspath(model)
    session = ort.InferenceSession(source, options, providers=["CPUExecutionProvider"], enable_fallback=False)
    # BatchNormalization in training mode writes to its inputs.
    outputs: list[Any] = session.run(None, copy.deepcopy(dict(feeds)))
    return outputs


def random_array(rng: np.random.Generator, dtype: np.dtype, shape: list[int]) -> np.ndarray:
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind == "O":
        return np.asarray(rng.choice(["a", "b", "c", ""], shape), object)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(-9 if dtype.kind == "i" else 0, 10, shape), dtype)
    return np.asarray(rng.standard_normal(shape) * 2, dtype)


def feeds_for(model: onnx.ModelProto, given: Feeds, dims: Mapping[str, int], seed: int = 0) -> dict[str, Any]:
    """Takes `given` to the declared types, and draws the other inputs. Lengths that `dims` leaves open are 3."""
    rng = np.random.default_rng(seed)
    defaults = {tensor.name for tensor in model.graph.initializer}
    feeds = dict(given)
    for value in model.graph.input:
        if not value.type.HasField("tensor_type"):
            continue
        dtype = helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        if value.name in given:
            feeds[value.name] = np.asarray(given[value.name], dtype)
        elif value.name not in defaults:
            axes = value.type.tensor_type.shape.dim
            shape = [axis.dim_value if axis.HasField("dim_value") else dims.get(axis.dim_param, 3) for axis in axes]
            feeds[value.name] = random_array(rng, dtype, shape)
    return feeds


def difference(got: Any, want: Any, *, exact: bool = False, precision: int = 8, tolerance: float = 0) -> str | None:
    """Says how two results differ, if they do.

    Floats may differ by their type's tolerance times their magnitude plus the tensor's largest, since a small element
    is often a difference of large ones. `precision` is the size in bytes of the narrowest float on the way to them.
    `tolerance` is for whole networks, whose errors add up over many layers.
    """
    if isinstance(want, dict):
        if list(got) != list(want):
            return f"keys {list(got)}, expected {list(want)}"
        got, want = np.float32(list(got.values())), np.float32(list(want.values()))
    if isinstance(want, list):
        if not isinstance(got, list) or len(got) != len(want):
            return f"{got!r}, expected a list of {len(want)}"
        found = (
            difference(g, w, exact=exact, precision=precision, tolerance=tolerance)
            for g, w in zip(got, want, strict=True)
        )
        return next((f"[{index}] {text}" for index, text in enumerate(found) if text), None)
    if got is None or want is None:
        return None if got is want else f"{got!r}, expected {want!r}"
    got, want = np.asarray(got), np.asarray(want)
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{list(got.shape)}, expected {want.dtype}{list(want.shape)}"
    if want.dtype.kind in "biuOU":
        agree = np.asarray(got == want)
    else:
        if not exact and want.itemsize > 1:
            tolerance = max(tolerance, _TOLERANCES[min(want.itemsize, precision)])
        wide = np.complex128 if want.dtype.kind == "c" else np.float64
        got, want = got.astype(wide), want.astype(wide)
        # Without the upper bound one huge element would hide any error in the others.
        scale = np.clip(np.abs(want[np.isfinite(want)]).max(initial=0), 0.1, 100)
        agree = np.asarray(np.isclose(got, want, rtol=tolerance, atol=tolerance * scale, equal_nan=True))
    if agree.all():
        return None
    at = tuple(np.argwhere(~agree)[0].tolist())
    return f"{(~agree).sum()} of {agree.size} elements differ; at {list(at)}: {got[at]}, expected {want[at]}"

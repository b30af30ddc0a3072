"""Operators that read or write elements by their indices."""

import math
from typing import Any

import numpy as np

from tests.conformance.draft import FLOATS, Draft, Tensor
from tests.conformance.recipes.registry import EXACT, MOVED, ROUNDED, recipe


@recipe("Slice", MOVED, 4)
def slice_(d: Draft) -> None:
    x = d.first(1, extreme=True)
    axes = d.maybe(d.axes(x.rank))
    count = len(axes or x.shape)
    dtype = d.dtype(1) if d.opset >= 10 else np.dtype(np.int64)
    steps = d.maybe([d.pick(1, 1, 2, -1, -2) for _ in range(count)]) if d.has("steps") else None
    limits = np.iinfo(dtype)
    starts = [d.pick(d.integer(-5, 5), 0 if step > 0 else -1) for step in steps or [1] * count]
    ends = [d.pick(d.integer(-5, 5), limits.max if step > 0 else limits.min) for step in steps or [1] * count]
    lists = {"starts": starts, "ends": ends, "axes": axes, "steps": steps}
    named: dict[str, Any] = {name: values and np.array(values, dtype) for name, values in lists.items()}
    d.emit(x, **named)


@recipe("Gather", MOVED, 2)
def gather(d: Draft) -> None:
    x = d.first(1, empty=False, extreme=True)
    axis = d.axis(x.rank, since=1)
    indices = d.indices(x.shape[axis], d.shape(0, 2), negative=d.opset >= 11, dtype=d.dtype(1))
    d.emit(x, d.weight(indices), axis=axis or d.maybe(0))


@recipe("GatherElements", MOVED, 2)
def gather_elements(d: Draft) -> None:
    x = d.first(1, empty=False, extreme=True)
    axis = d.axis(x.rank)
    shape = [d.pick(length, d.integer(1, length)) for length in x.shape]
    shape[axis] = d.integer(1, 4)
    d.emit(x, d.weight(d.indices(x.shape[axis], shape, negative=True, dtype=d.dtype(1))), axis=axis or d.maybe(0))


@recipe("GatherND", MOVED, 2)
def gather_nd(d: Draft) -> None:
    x = d.first(1, empty=False, extreme=True)
    batch = d.integer(0, x.rank - 1) if d.has("batch_dims") else 0
    shape = x.shape[:batch] + d.shape(0, 2)
    columns = [d.indices(length, shape, negative=True) for length in x.shape[batch : d.integer(batch + 1, x.rank)]]
    d.emit(x, d.weight(np.stack(columns, -1)), batch_dims=batch or d.maybe(0))


def _reduction(d: Draft, x: Tensor) -> str | None:
    options = ["add", "mul"] * (d.opset >= 16) + ["max", "min"] * (d.opset >= 18)
    return d.maybe("none", *options * (x.dtype.kind != "O"))


@recipe("Scatter", EXACT)
@recipe("ScatterElements", ROUNDED, 3)
def scatter_elements(d: Draft) -> None:
    x = d.first(1, empty=False)
    axis, reduction = d.axis(x.rank, since=1), _reduction(d, x)
    shape = [d.integer(1, length) for length in x.shape]
    # Without a reduction the standard leaves open which of two writes to one place wins.
    indices = np.argsort(d.numpy.random([*shape[: axis % x.rank], x.shape[axis], *shape[axis % x.rank + 1 :]]), axis)
    indices = np.take(indices, range(shape[axis]), axis)
    if reduction not in (None, "none") and d.chance():
        indices = d.indices(x.shape[axis], shape, negative=False)
    if d.opset >= 11 and d.chance():
        indices = indices - x.shape[axis] * d.values(bool, shape)
    d.emit(
        x, d.weight(indices.astype(d.dtype(1))), d.other(x.dtype, shape), axis=axis or d.maybe(0), reduction=reduction
    )


@recipe("ScatterND", ROUNDED, 3)
def scatter_nd(d: Draft) -> None:
    x = d.first(1, empty=False)
    depth, reduction = d.integer(1, x.rank), _reduction(d, x)
    places = math.prod(x.shape[:depth])
    shape = d.pick([], [d.integer(0, places)], [1, d.integer(1, places)])
    flat = d.numpy.choice(places, shape, replace=reduction not in (None, "none") and d.chance())
    indices = np.stack(np.unravel_index(flat, x.shape[:depth]), -1)
    if d.chance(0.4):
        indices = indices - np.array(x.shape[:depth]) * d.values(bool, indices.shape)
    d.emit(x, d.weight(indices), d.other(x.dtype, shape + x.shape[depth:]), reduction=reduction)


@recipe("TensorScatter", MOVED, 2)
def tensor_scatter(d: Draft) -> None:
    x = d.first(2, empty=False, extreme=True, among=(*FLOATS, "int64", "uint8", "bool"))
    axis, mode = d.integer(1, x.rank - 1), d.maybe("linear", "circular")
    shape = x.shape
    shape[axis] = d.integer(1, x.shape[axis])
    starts = d.integers(x.shape[0], 0, 9 if mode == "circular" else x.shape[axis] - shape[axis])
    named = None if axis == x.rank - 2 and d.chance() else d.signed(axis, x.rank)
    d.emit(x, d.other(x.dtype, shape), d.weight(np.array(starts)) if d.chance(0.8) else None, axis=named, mode=mode)


@recipe("OneHot", EXACT, 2)
def one_hot(d: Draft) -> None:
    depth, shape = d.integer(1, 4), d.shape(1, 3, empty=False)
    # onnxruntime has kernels for a few triples of types only.
    types = d.pick(("i8", "i8", "f4"), ("i8", "i8", "i8"), ("f4", "f4", "f4"), ("i4", "i4", "f4"), ("i8", "f4", "i4"))
    indices = d.indices(depth + 2, shape, negative=d.opset >= 11, dtype=types[0])
    values = d.given(d.values(types[2], [2]))
    d.emit(
        d.weight(indices), d.given(d.pick(depth, [depth]), types[1]), values, axis=d.maybe(-1, d.axis(len(shape) + 1))
    )


@recipe("Compress", MOVED)
def compress(d: Draft) -> None:
    x = d.first(1, extreme=True)
    axis = d.maybe(d.axis(x.rank))
    d.emit(x, d.other(bool, [d.integer(0, x.array.size if axis is None else x.shape[axis])]), axis=axis)


@recipe("ReverseSequence", MOVED)
def reverse_sequence(d: Draft) -> None:
    x, time = d.first(2, empty=False, extreme=True), d.integer(0, 1)
    lengths = d.given(d.integers(x.shape[1 - time], 1, x.shape[time]))
    d.emit(x, lengths, time_axis=time, batch_axis=1 - time)


@recipe("Unique", EXACT, 0.3)
def unique(d: Draft) -> None:
    x = d.first(1, empty=False)
    d.emit(x, outputs=d.integer(1, 4), axis=d.maybe(d.axis(x.rank)), sorted=d.flag())

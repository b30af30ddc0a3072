"""Operators that make tensors, or change their shape."""

from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from tests.conformance.draft import Draft, Shape, type_of
from tests.conformance.recipes.registry import EXACT, MOVED, ROUNDED, recipe


def _regrouped(d: Draft, shape: Shape) -> list[int]:
    """Another shape with as many elements."""
    lengths = d.rng.sample(list(shape), len(shape)) if d.chance() else list(shape)
    if len(lengths) > 1 and d.chance():
        at = d.rng.randrange(len(lengths) - 1)
        lengths[at : at + 2] = [lengths[at] * lengths[at + 1]]
    if d.chance(0.3):
        lengths.insert(d.integer(0, len(lengths)), 1)
    return lengths


@recipe("Reshape", MOVED, 3)
def reshape(d: Draft) -> None:
    x = d.first(extreme=True) if d.chance(0.8) else d.data(d.values(d.dtype(), d.rng.sample([0, 2, 3], 3)))
    shape, allowzero = _regrouped(d, x.shape), d.flag() if d.has("allowzero") else None
    if shape and x.array.size and d.chance(0.4):
        shape[d.rng.randrange(len(shape))] = -1
    if not allowzero:
        shape = [0 if x.shape[axis : axis + 1] == [n] and d.chance(0.4) else n for axis, n in enumerate(shape)]
    d.emit(x, shape=shape, allowzero=allowzero)


@recipe("Flatten", MOVED)
def flatten(d: Draft) -> None:
    x = d.first(1, extreme=True)
    d.emit(x, axis=d.maybe(d.axis(x.rank), d.axis(x.rank), x.rank))


@recipe("Squeeze", MOVED, 2)
def squeeze(d: Draft) -> None:
    x = d.first(1, extreme=True)
    if 1 not in x.shape:
        x = d.data(np.expand_dims(x.array, d.integer(0, x.rank)))
    ones = [d.signed(axis, x.rank) for axis, length in enumerate(x.shape) if length == 1]
    d.emit(x, axes=d.rng.sample(ones, d.integer(0 if d.chance(0.1) else 1, len(ones))) if d.chance(0.8) else None)


@recipe("Unsqueeze", MOVED, 2)
def unsqueeze(d: Draft) -> None:
    x, count = d.first(0, 3, extreme=True), d.integer(1, 2)
    d.emit(x, axes=[d.signed(axis, x.rank + count) for axis in d.rng.sample(range(x.rank + count), count)])


@recipe("Transpose", MOVED, 0.5)
def transpose(d: Draft) -> None:
    x = d.first(extreme=True)
    d.emit(x, perm=d.maybe(d.rng.sample(range(x.rank), x.rank)))


@recipe("Concat", MOVED)
def concat(d: Draft) -> None:
    x = d.first(1, extreme=True)
    axis = d.axis(x.rank)
    others = [np.take(x.shape, range(x.rank)) for _ in range(d.integer(0, 2))]
    for shape in others:
        shape[axis] = d.integer(0, 3)
    d.emit(x, *(d.other(x.dtype, shape.tolist()) for shape in others), axis=axis)


@recipe("Split", MOVED, 3)
def split(d: Draft) -> None:
    parts, shape = d.integer(1, 3), d.shape(1, 3)
    axis = d.axis(len(shape))
    sizes = d.integers(parts, 0, 3) if d.chance(0.4) else None
    shape[axis] = sum(sizes) if sizes else parts * d.integer(1, 3)
    if not sizes and d.opset >= 18 and d.chance(0.6):
        shape[axis] += d.integer(0, parts - 1)
    x = d.data(d.values(d.dtype(), shape))
    d.emit(x, outputs=parts, axis=axis or d.maybe(0), split=sizes, num_outputs=None if sizes else parts)


@recipe("Expand", MOVED)
def expand(d: Draft) -> None:
    x = d.first(extreme=True)
    shape = [d.integer(1, 3) if length == 1 else d.pick(1, length) for length in [1, *x.shape]]
    d.emit(x, shape=shape[d.integer(0, len(shape)) :])


@recipe("Tile", MOVED, 0.5)
def tile(d: Draft) -> None:
    x = d.first(1, 3, extreme=True)
    d.emit(x, repeats=d.integers(x.rank, 0 if d.chance(0.1) else 1, 3))


@recipe("Pad", MOVED, 5)
def pad(d: Draft) -> None:
    mode = d.maybe("constant", "reflect", "edge", *["wrap"] * (2 * (d.opset >= 19)))
    constant = mode in (None, "constant")
    x = d.first(1, empty=constant, extreme=True)
    axes = d.maybe(d.axes(x.rank)) if d.has("axes") else None
    lengths = [x.shape[axis] for axis in axes or range(x.rank)]
    crop = mode != "wrap" and d.chance(0.2)
    # onnxruntime reads out of bounds when it wraps further than the data reaches.
    most = [(n - 1) // (1 + crop * 2) if mode == "reflect" else n if mode == "wrap" else 3 for n in lengths]
    pads = [d.integer(-((n - 1) // 2) if crop and n else 0, m) for n, m in zip(lengths * 2, most * 2, strict=True)]
    value = d.maybe(d.values(x.dtype if d.opset >= 11 else np.float32, [])) if constant else None
    d.emit(x, pads=pads, mode=mode, value=value, constant_value=value, axes=axes and d.given(axes, d.dtype(3)))


@recipe("CenterCropPad", MOVED)
def center_crop_pad(d: Draft) -> None:
    x = d.first(1, empty=False)
    axes = d.maybe(d.axes(x.rank))
    d.emit(x, d.given(d.integers(len(axes or x.shape), 1, 6), d.dtype(1)), axes=axes)


@recipe("DepthToSpace SpaceToDepth", MOVED)
def blocks(d: Draft) -> None:
    size, (n, c, h, w) = d.integer(1, 3), d.shape(4, 4, longest=2)
    shape = [n, c * size * size, h, w] if d.op == "DepthToSpace" else [n, c, h * size, w * size]
    d.emit(d.data(d.values(d.dtype(), shape)), blocksize=size, mode=d.maybe("DCR", "CRD", "CRD"))


@recipe("Shape", EXACT, 2)
@recipe("Size NonZero", EXACT, 0.3)
def shape(d: Draft) -> None:
    d.emit(d.first(d.op == "NonZero"), start=d.maybe(d.integer(-5, 5)), end=d.maybe(d.integer(-5, 5)))


@recipe("Trilu", MOVED, 2)
def trilu(d: Draft) -> None:
    d.emit(d.first(2, extreme=True), k=d.maybe(d.integer(-4, 4)), upper=d.flag())


@recipe("Constant", EXACT)
def constant(d: Draft) -> None:
    kind, values = d.pick(("int", [3, -1]), ("float", [0.5, 2.0]), ("string", ["a", ""]))
    if d.opset >= 12 and d.chance():
        named: dict[str, Any] = d.pick({f"value_{kind}": values[0]}, {f"value_{kind}s": values})
        d.emit(**named)
    elif d.opset >= 11 and d.chance():
        places = numpy_helper.from_array(np.array(d.pick([1, 5], [[0, 1], [1, 2]]), np.int64))
        sparse = helper.make_sparse_tensor(numpy_helper.from_array(d.values(np.float32, [2]), "v"), places, [2, 3])
        d.outputs += d.node("Identity", *d.node(d.op, sparse_value=sparse))  # As an output it would stay sparse.
    else:
        d.emit(value=d.values(d.dtype(~0), d.shape(), extreme=True))


@recipe("ConstantOfShape", EXACT)
def constant_of_shape(d: Draft) -> None:
    d.emit(d.given(d.shape()), value=d.maybe(d.values(d.dtype(~0), [1], extreme=True)))


@recipe("EyeLike", EXACT, 0.5)
def eye_like(d: Draft) -> None:
    d.emit(d.first(2, 2), k=d.maybe(d.integer(-3, 3)), dtype=d.maybe(type_of(d.dtype(~0))))


@recipe("Range", ROUNDED, 2)
def range_(d: Draft) -> None:
    dtype = d.dtype()
    start = d.pick(0, d.integer(-5, 5), 2**25 + 1 if dtype.itemsize >= 4 and dtype.kind == "i" else 1)
    delta = d.pick(1, 1, 2, -1, -3, *[0.5, -0.75] * (dtype.kind == "f"))
    d.emit(*(d.given(value, dtype) for value in (start, start + d.integer(-3, 9) * np.sign(delta), delta)))

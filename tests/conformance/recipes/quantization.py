"""Quantised tensors."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper

from tests.conformance.draft import FLOATS, Draft, Shape, Tensor, type_of
from tests.conformance.recipes.registry import EXACT, ROUNDED, recipe
from tests.conformance.recipes.windows import window


def _scales(d: Draft, shape: Shape) -> tuple[list[int], dict[str, Any]]:
    """The shape of the scales for the whole tensor, an axis or blocks, and the attributes that say so."""
    if d.opset < 13 or not shape or d.chance(0.3):
        return [], {"axis": d.maybe(0, 1)}
    axis = d.axis(len(shape))
    named = {"axis": None if axis == 1 and d.chance() else axis}
    if d.opset < 21 or 0 in shape or d.chance():
        return [shape[axis]], named
    blocks, size = list(shape), d.integer(2, 3)
    blocks[axis] = -(-shape[axis] // size)
    return blocks, named | {"block_size": size}


def _steps(d: Draft, shape: Shape, dtype: np.dtype) -> Tensor:
    """Powers of two make ties, which show the rounding."""
    return d.given(
        np.asarray(d.numpy.choice([0.5, 0.25, 0.03125], shape), dtype)
        if d.chance()
        else d.uniform(0.01, 1, shape, dtype)
    )


@recipe("QuantizeLinear", EXACT, 5)
def quantize(d: Draft) -> None:
    x, to = d.first(among=FLOATS), d.dtype(2)
    shape, named = _scales(d, x.shape)
    zero = d.given(d.values(to, shape)) if d.chance(0.7) else None
    if x.dtype == np.float16:
        d.departure = "QuantizeLinear truncates a float16 quotient instead of rounding it"
    d.emit(x, _steps(d, shape, x.dtype), zero, output_dtype=d.maybe(type_of(to)), saturate=d.maybe(1), **named)


@recipe("DequantizeLinear", ROUNDED, 5)
def dequantize(d: Draft) -> None:
    x, to = d.first(extreme=True), d.dtype(1)
    shape, named = _scales(d, x.shape)
    zero = d.given(d.values(x.dtype, shape, extreme=True)) if x.dtype != np.int32 and d.chance(0.7) else None
    operands: list[Tensor | str | None] = [x, _steps(d, shape, to), zero]
    if d.opset >= 21 and d.chance(0.15):
        four_bits = helper.make_tensor("", TensorProto.INT4, x.shape, d.indices(8, [x.array.size], negative=True))
        operands = [d.node("Constant", value=four_bits)[0], operands[1]]
    d.emit(*operands, output_dtype=d.maybe(type_of(to)), **named)


@recipe("DynamicQuantizeLinear", ROUNDED)
def dynamic_quantize(d: Draft) -> None:
    d.emit(d.first(1, empty=False), outputs=3)


def _operands(d: Draft, shapes: tuple[Shape, Shape]) -> list[Tensor | None]:
    """Two quantised tensors, in the order of the QLinear operators or of the Integer ones."""
    dtype = d.dtype()
    left, right = (d.other(dtype, shape, extreme=True) for shape in shapes)
    zeros = [d.given(d.values(dtype, [])) for _ in range(3 if d.op.startswith("QLinear") else d.integer(0, 2))]
    if len(zeros) < 3:
        return [left, right, *zeros]
    scales = [_steps(d, [], np.dtype(np.float32)) for _ in range(3)]
    return [left, scales[0], zeros[0], right, scales[1], zeros[1], scales[2], zeros[2]]


@recipe("MatMulInteger QLinearMatMul", EXACT, 0.7)
def mat_mul(d: Draft) -> None:
    shape = d.shape(2, 3, empty=False)
    d.emit(*_operands(d, (shape, [shape[-1], d.integer(1, 3)])))


@recipe("ConvInteger QLinearConv", EXACT, 0.7)
def conv(d: Draft) -> None:
    lengths, named = window(d)
    d.emit(*_operands(d, ([1, 2, *lengths], [2, 2, *named["kernel_shape"]])), **named)

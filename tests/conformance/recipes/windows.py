"""Convolution and pooling."""

import math
from typing import Any

from tests.conformance.draft import Draft
from tests.conformance.recipes.registry import EXACT, ROUNDED, recipe


def window(d: Draft, *, pool: bool = False) -> tuple[list[int], dict[str, Any]]:
    """The lengths of an image, and the attributes of a window that fits it."""
    rank = d.pick(1, 2, 2, 3) if d.op != "Col2Im" else 2  # onnxruntime leaves the result of other ranks uninitialised.
    kernel = d.integers(rank, 1, 3)
    auto_pad = d.pick("VALID", "SAME_UPPER", "SAME_LOWER") if d.has("auto_pad") and d.chance(0.25) else None
    same = auto_pad in ("SAME_UPPER", "SAME_LOWER")
    dilations = d.integers(rank, 1, 2) if d.has("dilations") and not same and d.chance(0.4) else None
    reach = [(size - 1) * step + 1 for size, step in zip(kernel, dilations or [1] * rank, strict=True)]
    pads = None if auto_pad else d.maybe([d.integer(0, size - 1 if pool else 2) for size in kernel * 2])
    strides = d.maybe([d.integer(1, size if same else 3) for size in kernel])
    named = {"kernel_shape": kernel, "strides": strides, "dilations": dilations, "pads": pads, "auto_pad": auto_pad}
    return [length + d.integer(0, 4) for length in reach], named


@recipe("MaxPool", EXACT, 4)
@recipe("AveragePool", ROUNDED, 5)
@recipe("LpPool", ROUNDED, 2)
def pool(d: Draft) -> None:
    lengths, named = window(d, pool=True)
    values = d.values(d.dtype(), d.integers(2, 1, 2) + lengths)
    # onnxruntime finds no index in a window that holds only its type's lowest number.
    x = d.data(values + 1 if values.dtype.kind == "u" else values)
    outputs = d.pick(1, 1, 2) if d.has("storage_order") else 1
    d.emit(
        x,
        outputs=outputs,
        ceil_mode=d.flag(),
        count_include_pad=d.flag(),
        p=d.maybe(1, 2, 3),
        storage_order=d.maybe(0, 1),
        **named,
    )


@recipe("GlobalAveragePool GlobalLpPool GlobalMaxPool", ROUNDED, 0.2)
def global_pool(d: Draft) -> None:
    d.emit(d.first(3, empty=False), p=d.maybe(1, 2))


@recipe("MaxUnpool", EXACT, 0.3)
def max_unpool(d: Draft) -> None:
    x = d.first(4, empty=False)
    places = d.numpy.permutation(x.array.size * 4)[: x.array.size].reshape(x.shape)
    d.emit(x, d.weight(places), kernel_shape=[2, 2], strides=[2, 2])


@recipe("Conv ConvTranspose", ROUNDED)
def conv(d: Draft) -> None:
    lengths, named = window(d)
    dtype, (batch, groups, inputs, outputs) = d.dtype(), d.integers(4, 1, 2)
    x = d.data(d.values(dtype, [batch, groups * inputs, *lengths]))
    channels = [groups * outputs, inputs] if d.op == "Conv" else [groups * inputs, outputs]
    weights = d.other(dtype, channels + named["kernel_shape"])
    if d.chance():
        del named["kernel_shape"]
    padding = d.maybe([d.integer(0, stride - 1) for stride in named["strides"] or []])
    d.emit(
        x,
        weights,
        d.other(dtype, [groups * outputs]) if d.chance() else None,
        group=groups,
        output_padding=padding,
        **named,
    )


@recipe("DeformConv", ROUNDED, 0.2)
def deform_conv(d: Draft) -> None:
    dtype, (rows, columns) = d.dtype(), d.integers(2, 1, 3)
    d.emit(*(d.other(dtype, shape) for shape in ([1, 2, rows + 1, columns + 1], [1, 2, 2, 2], [1, 8, rows, columns])))


@recipe("Col2Im", ROUNDED, 2)
def col2im(d: Draft) -> None:
    image, named = window(d)
    block, rank = named["kernel_shape"], len(image)
    pads, dilations, strides = (
        named[name] or [default] * 2 * rank for name, default in (("pads", 0), ("dilations", 1), ("strides", 1))
    )
    counts = [
        (image[i] + pads[i] + pads[rank + i] - dilations[i] * (block[i] - 1) - 1) // strides[i] + 1 for i in range(rank)
    ]
    shape = [d.integer(1, 2), d.integer(1, 2) * math.prod(block), math.prod(counts)]
    d.emit(d.data(d.values(d.dtype(), shape, extreme=d.chance(0.3))), image_shape=image, block_shape=block, **named)

"""Operators that normalise."""

import math

import numpy as np

from tests.conformance.draft import Draft, Shape, Tensor
from tests.conformance.recipes.registry import ROUNDED, recipe


def _spread(d: Draft, shape: Shape) -> Tensor:
    """No two elements are close, since a tiny variance magnifies any rounding."""
    values = d.numpy.permutation(math.prod(shape)).reshape(shape) - math.prod(shape) / 2
    return d.data(np.asarray(values / 2, d.dtype()))


@recipe("BatchNormalization", ROUNDED, 3)
def batch_normalization(d: Draft) -> None:
    training = d.chance(0.3)
    x = _spread(d, [d.integer(2, 3), *d.shape(1, 3, empty=False)]) if training else d.first(2)
    spatial = d.pick(None, 0, 1) if d.has("spatial") and not training else None
    shape = x.shape[1:] if spatial == 0 else x.shape[1:2]
    scale_type = d.dtype(1) if d.opset >= 15 and d.chance(0.3) else x.dtype
    mean_type = d.dtype(3) if d.opset >= 14 and d.chance(0.3) else x.dtype
    operands = [d.other(dtype, shape) for dtype in (scale_type, scale_type, mean_type)]
    operands.append(d.weight(d.uniform(0.5, 2, shape, mean_type)))
    outputs = 1 if not training else 3 if d.opset >= 14 else 5
    results = d.node(
        d.op,
        x,
        *operands,
        outputs=outputs,
        spatial=spatial,
        epsilon=d.maybe(0.01),
        momentum=d.maybe(0.5),
        training_mode=1 if training else d.maybe(0),
    )
    d.outputs += results[: d.pick(1, 3, 3, outputs)]


@recipe("InstanceNormalization", ROUNDED, 0.5)
def instance_normalization(d: Draft) -> None:
    x = _spread(d, [*d.shape(2, 3), d.integer(2, 4)])
    d.emit(x, d.other(x.dtype, x.shape[1:2]), d.other(x.dtype, x.shape[1:2]), epsilon=d.maybe(0.01))


@recipe("GroupNormalization", ROUNDED, 3)
def group_normalization(d: Draft) -> None:
    groups = d.integer(1, 3)
    channels = groups * d.integer(2, 3)
    x = _spread(d, [d.integer(1, 2), channels, *d.shape(0, 2, empty=False, longest=3)])
    shape = [channels if d.opset >= 21 else groups]
    d.precision = min(d.precision, 4)
    d.emit(
        x,
        d.other(x.dtype, shape),
        d.other(x.dtype, shape),
        num_groups=groups,
        epsilon=d.maybe(0.01),
        stash_type=d.maybe(1),
    )


@recipe("LayerNormalization RMSNormalization", ROUNDED, 4)
def layer_normalization(d: Draft) -> None:
    x = _spread(d, [*d.shape(0, 3, longest=3), d.integer(2, 4)])
    axis = d.maybe(d.axis(x.rank))
    shape = x.shape[-1 if axis is None else axis :]
    operands = [
        d.other(x.dtype, d.broadcastable(shape) if d.chance(0.2) else shape)
        for _ in range(d.integer(1, 1 + d.has("B")))
    ]
    d.precision = min(d.precision, 4)
    outputs = d.pick(1, 1, 2, 3) if d.op == "LayerNormalization" else 1
    d.emit(x, *operands, outputs=outputs, axis=axis, epsilon=d.maybe(0.01), stash_type=d.maybe(1))


@recipe("MeanVarianceNormalization", ROUNDED)
def mean_variance_normalization(d: Draft) -> None:
    x = _spread(d, d.integers(4, 2, 3))
    d.emit(x, axes=d.maybe(sorted(d.rng.sample(range(4), d.integer(1, 4)))))


@recipe("LpNormalization", ROUNDED, 0.3)
def lp_normalization(d: Draft) -> None:
    x = d.first(1, empty=False)
    d.emit(x, axis=d.maybe(d.axis(x.rank)), p=d.maybe(1, 2))


@recipe("LRN", ROUNDED, 0.2)
def lrn(d: Draft) -> None:
    d.emit(d.first(4, empty=False), size=d.pick(1, 3), alpha=d.maybe(0.1))

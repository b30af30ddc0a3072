"""Operators that combine the elements along axes."""

import numpy as np

from tests.conformance.draft import FLOATS, Draft
from tests.conformance.recipes.registry import EXACT, ROUNDED, recipe


@recipe("ReduceMax ReduceMin", EXACT, 2)
@recipe("ReduceMean ReduceSum", ROUNDED, 2)
@recipe("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceProd ReduceSumSquare", ROUNDED)
def reduce(d: Draft) -> None:
    # The logarithm of an integer has no defined rounding, and the mean of nothing no value.
    x = d.first(among=FLOATS if "Log" in d.op else None, empty=d.op != "ReduceMean")
    if x.array.size == 0 and x.dtype == np.float16:  # From opset 18 this corrupts onnxruntime's heap.
        x = d.data(x.array.astype(np.float32))
    if d.op == "ReduceLogSum":
        x = d.data(np.asarray(np.abs(x.array) + 0.5, x.dtype))
    axes = d.axes(x.rank, 0) if d.chance(0.8) else None
    if x.array.size == 0 and (not axes or min(axes) < 0):
        d.departure = "Reduce operators ignore negative axes and noop_with_empty_axes on an empty input"
    d.emit(x, axes=axes, keepdims=d.pick(None, 0, 0, 1), noop_with_empty_axes=d.flag())


@recipe("ArgMax ArgMin", EXACT, 1.5)
def arg(d: Draft) -> None:
    x = d.first(1, empty=False)
    d.emit(x, axis=d.maybe(d.axis(x.rank)), keepdims=d.flag(), select_last_index=d.flag())


@recipe("TopK", EXACT, 3)
def top_k(d: Draft) -> None:
    x = (
        d.first(1, empty=False, extreme=d.chance(0.3), among=("int32", "int64"))
        if d.opset >= 11 and d.chance(0.3)
        else d.first(1, empty=False)
    )
    axis = d.maybe(d.axis(x.rank))
    k = d.integer(1, x.shape[-1 if axis is None else axis])
    # Unsorted results come in any order, so only a single one can be compared.
    d.emit(x, outputs=2, k=k, K=[k], axis=axis, largest=d.pick(None, 0, 0, 1), sorted=d.maybe(1, int(k > 1)))


@recipe("CumProd CumSum", ROUNDED, 2)
def cumulative(d: Draft) -> None:
    x = d.first(1, extreme=d.op == "CumSum")
    d.emit(x, d.given(d.axis(x.rank), d.dtype(1)), exclusive=d.flag(), reverse=d.flag())


@recipe("Hardmax", EXACT, 3)
@recipe("LogSoftmax Softmax", ROUNDED, 3)
def softmax(d: Draft) -> None:
    x = d.first(1)
    d.emit(x, axis=d.axis(x.rank) if x.rank == 1 or d.chance(0.75) else None)


@recipe("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", ROUNDED)
def loss(d: Draft) -> None:
    x = d.first(2, empty=False)
    labels = d.indices(x.shape[1], x.shape[:1] + x.shape[2:], negative=False, dtype=d.dtype(1))
    weights = d.weight(d.uniform(0.5, 2, x.shape[1:2], x.dtype)) if d.chance() else None
    outputs = d.integer(1, 2) if d.op == "SoftmaxCrossEntropyLoss" else 1
    d.emit(
        x,
        d.weight(labels),
        weights,
        outputs=outputs,
        ignore_index=d.maybe(0, -1),
        reduction=d.maybe("none", "sum", "mean"),
    )

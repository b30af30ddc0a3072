"""Sequences and optionals."""

import numpy as np
from onnx import TensorProto, helper

from tests.conformance.draft import Draft, Tensor, type_of
from tests.conformance.recipes.registry import EXACT, recipe


def _sequence(d: Draft) -> tuple[str, Tensor, int]:
    """A sequence, an example of its elements, and its length."""
    x = d.data(d.values(d.pick(np.float32, np.float32, np.int64), d.shape(1, 3, empty=False)))
    if d.chance(0.6):
        count = d.integer(1, 3)
        return d.node("SequenceConstruct", x, *(d.other(x.dtype, x.shape) for _ in range(count - 1)))[0], x, count
    axis, keep = d.axis(x.rank), d.flag()
    split = d.pick(None, 1, [1] * x.shape[axis]) if keep != 0 else None
    part = np.take(x.array, 0 if keep == 0 else [0], axis)
    return (
        d.node("SplitToSequence", x, axis=axis, keepdims=keep, split=split)[0],
        Tensor("", np.asarray(part)),
        x.shape[axis],
    )


def _finish(d: Draft, sequence: str, length: int, rank: int, op: str | None = None) -> None:
    op = op or d.pick("SequenceAt", "ConcatFromSequence", "SequenceLength", "")
    if op == "SequenceLength" or (op and length == 0):
        d.outputs += d.node("SequenceLength", sequence)
    elif op == "SequenceAt":
        d.outputs += d.node(op, sequence, d.given(d.axis(length), d.pick(np.int32, np.int64)))
    elif op:
        stack = 1 if rank == 0 else d.flag()
        d.outputs += d.node(op, sequence, axis=d.axis(rank + (stack or 0)), new_axis=stack)
    else:
        d.outputs.append(sequence)


@recipe("ConcatFromSequence SequenceAt SequenceLength", EXACT, 0.5)
def read(d: Draft) -> None:
    sequence, x, length = _sequence(d)
    _finish(d, sequence, length, x.rank, d.op)


@recipe("SequenceConstruct SequenceEmpty SequenceErase SequenceInsert", EXACT, 0.5)
def edit(d: Draft) -> None:
    if d.op == "SequenceEmpty":
        x = d.data(d.values(np.float32, d.shape()))
        sequence, length = d.node("SequenceInsert", d.node(d.op, dtype=d.maybe(TensorProto.FLOAT))[0], x)[0], 1
    else:
        sequence, x, length = _sequence(d)
    if d.op == "SequenceErase":
        sequence, length = d.node(d.op, sequence, position=d.maybe(d.axis(length)))[0], length - 1
    if d.op == "SequenceInsert":
        position = d.maybe(d.integer(-length, length))
        sequence, length = d.node(d.op, sequence, d.other(x.dtype, x.shape), position=position)[0], length + 1
    _finish(d, sequence, length, x.rank)


@recipe("SplitToSequence", EXACT)
def split_to_sequence(d: Draft) -> None:
    x = d.first(1, empty=False)
    axis, size = d.axis(x.rank), d.integer(1, 3)
    (sequence,) = d.node(d.op, x, axis=axis, split=size)
    _finish(d, sequence, -(-x.shape[axis] // size), x.rank, d.pick("SequenceAt", "SequenceLength"))


@recipe("SequenceMap", EXACT)
def sequence_map(d: Draft) -> None:
    sequence, x, length = _sequence(d)
    element, result = (helper.make_tensor_value_info(d.interface.name("e"), type_of(x.dtype), None) for _ in range(2))
    body = helper.make_graph([helper.make_node("Neg", [element.name], [result.name])], "map", [element], [result])
    _finish(d, d.node(d.op, sequence, body=body)[0], length, x.rank)


@recipe("Optional OptionalGetElement OptionalHasElement", EXACT, 0.7)
def optional(d: Draft) -> None:
    reader = d.pick("OptionalGetElement", "OptionalHasElement") if d.op == "Optional" else d.op
    operand: Tensor | str | None
    if reader == "OptionalHasElement" and d.chance(0.4):
        empty = helper.make_tensor_type_proto(TensorProto.FLOAT, [2])
        operand = None if d.opset >= 18 and d.chance() else d.node("Optional", type=empty)[0]
    else:
        operand = d.data(d.values(np.float32, d.shape()))
        operand = operand if d.opset >= 18 and d.chance() else d.node("Optional", operand)[0]
    d.outputs += d.node(reader, operand)

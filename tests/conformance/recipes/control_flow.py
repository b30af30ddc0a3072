"""If, Loop and Scan themselves. Other recipes get into their bodies through placement.py."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper

from tests.conformance.draft import Draft, Shape, type_of
from tests.conformance.recipes.registry import EXACT, recipe


def _declared(d: Draft, kind: int, shape: Shape | None = None) -> Any:
    return helper.make_tensor_value_info(d.interface.name("v"), kind, shape)


@recipe("If", EXACT)
def if_(d: Draft) -> None:
    x = d.data(d.values(d.pick(np.float32, np.int64), d.shape()))
    other = d.other(x.dtype, d.shape(x.rank, x.rank) if d.opset >= 11 and d.chance() else x.shape)
    branches = []
    for source in (x, other):
        result = _declared(d, type_of(x.dtype))
        branches.append(
            helper.make_graph([helper.make_node("Identity", [source.name], [result.name])], "branch", [], [result])
        )
    d.emit(d.given(d.values(bool, d.pick([], [1]))), then_branch=branches[0], else_branch=branches[1])


@recipe("Loop", EXACT)
def loop(d: Draft) -> None:
    """The state grows on each trip, so a conversion of the body must not rely on its first shape."""
    x = d.data(d.values(np.float32, d.shape(1, 3, empty=False)))
    trip, go, more = (
        _declared(d, TensorProto.INT64, []),
        _declared(d, TensorProto.BOOL, []),
        _declared(d, TensorProto.BOOL, []),
    )
    state, grown, winners = (_declared(d, TensorProto.FLOAT, d.maybe([None] * x.rank)) for _ in range(3))
    nodes = [
        helper.make_node("Identity", [go.name], [more.name]),
        helper.make_node("Hardmax", [state.name], [winners.name], axis=d.axis(x.rank)),
        helper.make_node("Concat", [state.name, winners.name], [grown.name], axis=d.axis(x.rank)),
    ]
    body = helper.make_graph(nodes, "grow", [trip, go, state], [more, grown])
    d.emit(d.given(d.integer(0, 3)), d.given(np.asarray(True)), x, body=body)


@recipe("Scan", EXACT, 3)
def scan(d: Draft) -> None:
    shape, steps, count = d.shape(0, 2, empty=False), d.integer(1, 3), d.integer(1, 2)
    state, total, copy = (_declared(d, TensorProto.FLOAT, shape) for _ in range(3))
    slices = [_declared(d, TensorProto.FLOAT, shape) for _ in range(count)]
    nodes = [
        helper.make_node("Sum", [state.name, *(value.name for value in slices)], [total.name]),
        helper.make_node("Neg", [total.name], [copy.name]),
    ]
    named: dict[str, Any] = {
        "body": helper.make_graph(nodes, "step", [state, *slices], [total, copy]),
        "num_scan_inputs": count,
    }
    directions = d.maybe(d.integers(count, 0, 1))
    if d.opset == 8:
        batch = d.integer(1, 2)
        lengths = d.given(d.integers(batch, 1, steps)) if d.chance(0.3) else None
        operands = [d.data(d.values(np.float32, [batch, *lead, *shape])) for lead in [[]] + [[steps]] * count]
        d.emit(lengths, *operands, outputs=2, directions=directions, **named)
        return
    axes = d.maybe([d.axis(len(shape) + 1) for _ in range(count)])
    scanned = [
        d.data(np.moveaxis(d.values(np.float32, [steps, *shape]), 0, axis).copy()) for axis in axes or [0] * count
    ]
    named |= {"scan_output_axes": d.maybe([d.axis(len(shape) + 1)]), "scan_output_directions": d.maybe([0], [1])}
    d.emit(
        d.other(np.float32, shape), *scanned, outputs=2, scan_input_axes=axes, scan_input_directions=directions, **named
    )

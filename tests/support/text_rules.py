"""Finds values that an opset's text forbids, though the checker and onnxruntime accept them."""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx

from tests.support import models

Known = Mapping[str, np.ndarray]

_SAME_SHAPES_BEFORE_8 = ("Max", "Min", "Sum", "Mean")
_QUANTIZATION = ("QuantizeLinear", "DequantizeLinear")
# The lowest axis before opset 11, where it is not 0.
_LOWEST_AXIS = {"Gather": -np.inf, "Scatter": -np.inf, "LpNormalization": -np.inf, "OneHot": -1, "TopK": -1}
# Operator, attribute and value: the opsets that have it.
_MODES = {
    ("Pad", "mode", "wrap"): range(19, 99),
    ("Resize", "coordinate_transformation_mode", "half_pixel_symmetric"): range(19, 99),
    ("Resize", "coordinate_transformation_mode", "tf_half_pixel_for_nn"): range(11, 13),
    ("Resize", "mode", "cubic"): range(11, 99),
    ("Resize", "mode", "bilinear"): range(0),
    ("Upsample", "mode", "cubic"): range(0),
    ("Upsample", "mode", "bilinear"): range(7),
    ("Upsample", "mode", "linear"): range(7, 99),
    **{("GridSample", "mode", mode): range(16, 20) for mode in ("bilinear", "bicubic")},
    **{("GridSample", "mode", mode): range(20, 99) for mode in ("linear", "cubic")},
    **{(op, "reduction", how): range(18, 99) for op in ("ScatterElements", "ScatterND") for how in ("max", "min")},
}


def operands_to_watch(model: onnx.ModelProto) -> list[str]:
    """The values of the main graph whose contents or shapes `violations` would like to know."""
    opset = models.opset_of(model) or 0
    names: list[str] = []
    for node in model.graph.node:
        if node.op_type in _SAME_SHAPES_BEFORE_8 and opset < 8:
            names += node.input
        elif node.op_type in ("Gather", "Scatter") and opset < 11:
            names.append(node.input[1])
        elif node.op_type == "OneHot" and opset < 11:
            names += node.input[:2]
        elif (node.op_type in _QUANTIZATION and opset < 13) or node.op_type == "Upsample":
            names += node.input[1:2]
        elif node.op_type == "Slice" and opset == 10:
            names += node.input[3:4]
        elif node.op_type == "GridSample" and opset < 20:
            names.append(node.input[0])
    return sorted(set(names) - models.own_constants(model.graph).keys() - {""})


def violations(model: onnx.ModelProto, observed: Known | None = None) -> set[str]:
    """Judges by the model's constants, and by the values of the main graph that a run `observed`."""
    found = set(_in_body(model.graph, models.opset_of(model) or 0, observed or {}))
    for function in model.functions:
        found |= set(_in_body(function, models.opset_of(function) or 0, {}))
    return found


def _in_body(body: models.Body, opset: int, outer: Known) -> Iterator[str]:
    known = {**models.own_constants(body), **outer}
    for node in body.node:
        if not node.domain and node.op_type != "Constant":
            yield from (f"{node.op_type} has {what}" for what in _in_node(node, opset, known))
        for graph in models.subgraphs(node):
            yield from _in_body(graph, opset, known)


def _in_node(node: onnx.NodeProto, opset: int, known: Known) -> Iterator[str]:
    op, attributes = node.op_type, models.attributes(node)
    operands = [known.get(name) for name in node.input] + [None] * 4
    for name, value in attributes.items():
        if isinstance(value, str):
            if opset not in _MODES.get((op, name, value), [opset]):
                yield f"{name} '{value}'"
        elif opset < 11 and name.endswith(("axis", "axes")) and np.any(np.less(value, _LOWEST_AXIS.get(op, 0))):
            yield f"a negative '{name}'"
    if op == "Slice" and opset == 10 and _has_negatives(operands[3]):
        yield "negative axes"
    if op in ("Gather", "Scatter") and opset < 11 and _has_negatives(operands[1]):
        yield "negative indices"
    # An index below -depth selects nothing at any opset.
    if (
        op == "OneHot"
        and opset < 11
        and _has_negatives(operands[0], lowest=None if operands[1] is None else -operands[1])
    ):
        yield "negative indices"
    if op in _QUANTIZATION and opset < 13 and operands[1] is not None and operands[1].size != 1:
        yield "a scale per axis"
    if op in _SAME_SHAPES_BEFORE_8 and opset < 8 and len({x.shape for x in operands if x is not None}) > 1:
        yield "inputs of different shapes"
    if (
        op == "Upsample"
        and not isinstance(scales := attributes.get("scales", operands[1]), str | None)
        and min(scales) < 1
    ):
        yield "a scale below 1"
    if op == "Resize" and opset >= 13 and len(node.input) == 4 and node.input[2] and node.input[3]:
        yield "both scales and sizes"
    if op == "GridSample" and opset < 20 and operands[0] is not None and operands[0].ndim != 4:
        yield "a rank other than 4"


def _has_negatives(values: np.ndarray | None, lowest: np.ndarray | None = None) -> bool:
    return values is not None and bool(np.any((values < 0) & (lowest is None or values >= lowest)))

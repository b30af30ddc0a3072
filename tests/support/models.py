"""Writes models as text, and reads their structure."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

ML = "ai.onnx.ml"
LOCAL = "local"
Body = onnx.GraphProto | onnx.FunctionProto


def ir_version_for(opset: int, ml: int | None = None) -> int:
    """The IR version that exporters wrote at these opsets."""
    default = max(row[1] for row in helper.VERSION_TABLE if row[2] <= opset) if opset > 8 else 3
    return max(default, (3, 6, 8, 9, 10)[(ml or 1) - 1])


def parse(text: str, opset: int, *, ml: int | None = None, ir: int | None = None) -> onnx.ModelProto:
    """A model from ONNX text without its header. `<local>` stands for the header of a function in domain "local"."""
    functions = f"<{LOCAL}>" in text
    domains = {"": opset, ML: ml, LOCAL: 1 if functions else None}
    imports = ", ".join(f'"{domain}": {version}' for domain, version in domains.items() if version)
    text = text.replace(f"<{LOCAL}>", f'<domain: "{LOCAL}", opset_import: [{imports}]>')
    # IR 4 lets an initializer be a constant, and IR 9 gives functions their attribute defaults.
    ir = ir or max(ir_version_for(opset, ml), 9 if functions else 4)
    return onnx.parser.parse_model(f"<ir_version: {ir}, opset_import: [{imports}]>\n{text}")


def opset_of(owner: onnx.ModelProto | onnx.FunctionProto, domain: str = "") -> int | None:
    return next((entry.version for entry in owner.opset_import if entry.domain == domain), None)


def subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [a.g for a in node.attribute if a.HasField("g")] + [g for a in node.attribute for g in a.graphs]


def bodies(root: Body) -> Iterator[Body]:
    """The graph or function, and the graphs nested in it."""
    yield root
    for node in root.node:
        for graph in subgraphs(node):
            yield from bodies(graph)


def all_nodes(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    return [node for root in (model.graph, *model.functions) for body in bodies(root) for node in body.node]


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    """Text as str and tensors as arrays. A reference to a function's attribute reads "@name"."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [plain(item) for item in value]
        if isinstance(value, onnx.TensorProto):
            return numpy_helper.to_array(value)
        return value.decode() if isinstance(value, bytes) else value

    return {
        a.name: f"@{a.ref_attr_name}" if a.ref_attr_name else plain(helper.get_attribute_value(a))
        for a in node.attribute
    }


def own_constants(body: Body) -> dict[str, np.ndarray]:
    """Those of one graph or function, without its subgraphs'."""
    found = {}
    if isinstance(body, onnx.GraphProto):
        found = {t.name: numpy_helper.to_array(t) for t in body.initializer if not t.external_data}
    for node in body.node:
        if node.op_type != "Constant" or len(node.attribute) != 1:
            continue
        given = node.attribute[0]
        if not (given.ref_attr_name or given.name == "sparse_value" or given.t.external_data):
            value = attributes(node)[given.name]
            found[node.output[0]] = np.asarray(value, np.float32 if "float" in given.name else None)
    return found


def interface(model: onnx.ModelProto) -> list[tuple[str, str, onnx.TypeProto]]:
    """What a caller feeds and gets. IR 3 lists its constants among the inputs, so initializers are left out."""
    given = {tensor.name for tensor in model.graph.initializer}
    inputs = [("input", value.name, value.type) for value in model.graph.input if value.name not in given]
    return inputs + [("output", value.name, value.type) for value in model.graph.output]


def unused(model: onnx.ModelProto) -> set[str]:
    """The initializers, and the nodes by their first output, that nothing reads."""
    found = set()
    for root in (model.graph, *model.functions):
        scopes = list(bodies(root))
        read = {name for body in scopes for node in body.node for name in node.input if name}
        read |= {value if isinstance(value, str) else value.name for body in scopes for value in body.output}
        for body in scopes:
            found |= {next(filter(None, node.output), "") for node in body.node if read.isdisjoint(node.output)}
            if isinstance(body, onnx.GraphProto):
                found |= {tensor.name for tensor in body.initializer} - read
    if model.ir_version >= 4:  # An input's default belongs to the interface.
        found -= {value.name for value in model.graph.input}
    return found

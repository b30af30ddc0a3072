"""Moves nodes into subgraphs and local functions, where a conversion knows less about them."""

import random
from dataclasses import dataclass, replace

import numpy as np
import onnx
from onnx import TensorProto, helper

from tests.conformance.draft import Interface, schema_of, type_of
from tests.conformance.trial import Expected
from tests.support import models

# Kinds of attribute that never become references.
_PLAIN = (onnx.AttributeProto.GRAPH, onnx.AttributeProto.SPARSE_TENSOR, onnx.AttributeProto.TYPE_PROTO)


@dataclass
class Piece:
    """Nodes that read values of the main graph, and the tensors that they compute."""

    nodes: list[onnx.NodeProto]
    outputs: dict[str, Expected]


class Placer:
    def __init__(self, rng: random.Random, interface: Interface) -> None:
        self.rng = rng
        self.interface = interface
        self.functions: list[onnx.FunctionProto] = []

    def nest(self, piece: Piece) -> Piece:
        ways = [self._in_branches, self._in_loop] + [self._in_scan] * (self.interface.opsets[""] >= 9)
        scopes = models.bodies(helper.make_graph(piece.nodes, "g", [], []))
        # When onnxruntime inlines a sparse constant it keeps a dangling name, and crashes now and then.
        sparse = any(a.HasField("sparse_tensor") for scope in scopes for node in scope.node for a in node.attribute)
        return self.rng.choice(ways + [self._in_function] * 4 * (self.interface.ir_version >= 8 and not sparse))(piece)

    def share_function(self, nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
        """Calls of one function, in place of nodes of one operator that differ in operands and attributes."""
        first = nodes[0]
        formals = [f"in{i}" if any(node.input[i] for node in nodes) else "" for i in range(len(first.input))]
        results = [f"out{i}" if name else "" for i, name in enumerate(first.output)]
        inner = helper.make_node(first.op_type, formals, results, domain=first.domain)
        kinds = {attribute.name: attribute.type for node in nodes for attribute in node.attribute}
        inner.attribute.extend(
            onnx.AttributeProto(name=name, type=kind, ref_attr_name=name) for name, kind in kinds.items()
        )
        name = self._define(list(filter(None, formals)), list(filter(None, results)), [inner], list(kinds), [])
        calls = []
        for node in nodes:
            calls.append(
                helper.make_node(
                    name, list(filter(None, node.input)), list(filter(None, node.output)), domain=models.LOCAL
                )
            )
            calls[-1].attribute.extend(node.attribute)
        return calls

    def _body(
        self, piece: Piece, inputs: list[onnx.ValueInfoProto], lead: list[onnx.ValueInfoProto]
    ) -> onnx.GraphProto:
        outputs = [
            helper.make_tensor_value_info(name, type_of(want.value.dtype), None) for name, want in piece.outputs.items()
        ]
        return helper.make_graph(piece.nodes, self.interface.name("body"), inputs, lead + outputs)

    def _renamed(self, piece: Piece, *, twice: bool = False) -> dict[str, Expected]:
        def stacked(want: Expected) -> Expected:
            return replace(want, value=np.stack([want.value] * 2), by_the_text=np.stack([want.by_the_text] * 2))

        return {self.interface.name("p"): stacked(want) if twice else want for want in piece.outputs.values()}

    def _in_branches(self, piece: Piece) -> Piece:
        """Both branches use the same names, as siblings may."""
        condition, outputs = self.interface.add_input(np.asarray(self.rng.random() < 0.5), []), self._renamed(piece)
        branches = {f"{side}_branch": self._body(piece, [], []) for side in ("then", "else")}
        return Piece([helper.make_node("If", [condition], list(outputs), **branches)], outputs)

    def _scalars(self, *kinds: int) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(self.interface.name("v"), kind, []) for kind in kinds]

    def _in_loop(self, piece: Piece) -> Piece:
        """Before opset 11 a loop must carry a value."""
        inputs = self._scalars(TensorProto.INT64, TensorProto.BOOL, TensorProto.FLOAT)
        carried = self._scalars(TensorProto.BOOL, TensorProto.FLOAT)
        body, outputs = self._body(piece, inputs, carried), self._renamed(piece, twice=True)
        body.node.extend(
            helper.make_node("Identity", [a.name], [b.name]) for a, b in zip(inputs[1:], carried, strict=True)
        )
        operands = [self.interface.add_input(np.asarray(value), []) for value in (2, True, np.float32(0))]
        return Piece([helper.make_node("Loop", operands, [self.interface.name("v"), *outputs], body=body)], outputs)

    def _in_scan(self, piece: Piece) -> Piece:
        body = self._body(piece, self._scalars(TensorProto.FLOAT), [])
        for output, want in zip(body.output, piece.outputs.values(), strict=True):  # onnxruntime wants the ranks.
            output.CopyFrom(
                helper.make_tensor_value_info(output.name, type_of(want.value.dtype), [None] * want.value.ndim)
            )
        scanned, outputs = self.interface.add_input(np.zeros(2, np.float32), [2]), self._renamed(piece, twice=True)
        return Piece([helper.make_node("Scan", [scanned], list(outputs), body=body, num_scan_inputs=1)], outputs)

    def _in_function(self, piece: Piece) -> Piece:
        """Attributes become references, which the caller sets, leaves at the function's default, or omits."""
        names, given, defaults = [], [], []
        for node in piece.nodes:
            for attribute in node.attribute:
                if attribute.type in _PLAIN or self.rng.random() < 0.4:
                    continue
                outer = onnx.AttributeProto()
                outer.CopyFrom(attribute)
                outer.name = self.interface.name("a")
                attribute.CopyFrom(
                    onnx.AttributeProto(name=attribute.name, type=attribute.type, ref_attr_name=outer.name)
                )
                if self.interface.ir_version >= 9 and self.rng.random() < 0.3:
                    defaults.append(outer)
                else:
                    given.append(outer)
                    names.append(outer.name)
            if node.domain == "" and node.op_type != "Constant":
                present = {attribute.name for attribute in node.attribute}
                for name, spec in sorted(schema_of(node.op_type, self.interface.opsets[""]).attributes.items()):
                    if name not in present and self.rng.random() < 0.2:
                        names.append(self.interface.name("a"))
                        node.attribute.add(name=name, type=spec.type.value, ref_attr_name=names[-1])
        inputs, outputs = _free_names(piece.nodes), self._renamed(piece)
        call = helper.make_node(
            self._define(inputs, list(piece.outputs), piece.nodes, names, defaults),
            inputs,
            list(outputs),
            domain=models.LOCAL,
        )
        call.attribute.extend(given)
        return Piece([call], outputs)

    def _define(
        self,
        inputs: list[str],
        outputs: list[str],
        nodes: list[onnx.NodeProto],
        attributes: list[str],
        defaults: list[onnx.AttributeProto],
    ) -> str:
        name = self.interface.name("f")
        imports = [helper.make_opsetid(*entry) for entry in (*self.interface.opsets.items(), (models.LOCAL, 1))]
        self.functions.append(
            helper.make_function(models.LOCAL, name, inputs, outputs, nodes, imports, attributes, defaults)
        )
        return name


def can_share_function(nodes: list[onnx.NodeProto]) -> bool:
    forms = {(node.op_type, tuple(map(bool, node.input)), tuple(map(bool, node.output))) for node in nodes}
    return len(forms) == 1 and not any(attribute.type in _PLAIN for node in nodes for attribute in node.attribute)


def _free_names(nodes: list[onnx.NodeProto]) -> list[str]:
    scopes = list(models.bodies(helper.make_graph(nodes, "g", [], [])))
    defined = {name for scope in scopes for node in scope.node for name in node.output}
    defined |= {value.name for scope in scopes for value in scope.input if not isinstance(value, str)}
    return sorted({name for scope in scopes for node in scope.node for name in node.input} - defined - {""})

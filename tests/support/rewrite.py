"""What a test of a rewrite needs.

result = convert("g (float[N,3] x) => (float[N,1] y) { y = ReduceMax<axes = [-1]>(x) }", 13, 18)
assert result.ops == ["ReduceMax"]
assert result.attributes("ReduceMax") == {}
assert result.constant("ReduceMax", 1).tolist() == [-1]
result.assert_same(dims={"N": 2})

assert_refused("g (float[2,3] x, int64[1] a) => (float[?,?] y) { y = ReduceMax(x, a) }", 18, 13, "run time")
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import pytest

from tests.support import models, runtime, text_rules
from tools.python import opshift

# Text without a header and the opset to read it in, or a whole model and None.
Source = str | onnx.ModelProto
Target = int | Mapping[str, int]


@dataclass(frozen=True)
class Converted:
    source: onnx.ModelProto
    model: onnx.ModelProto

    def __repr__(self) -> str:
        return onnx.printer.to_text(self.model)

    @property
    def ops(self) -> list[str]:
        """The operators of the main graph in order, without Constant."""
        return [node.op_type for node in self.model.graph.node if node.op_type != "Constant"]

    @property
    def all_ops(self) -> list[str]:
        """Those of subgraphs and functions too."""
        return [node.op_type for node in models.all_nodes(self.model) if node.op_type != "Constant"]

    def node(self, op: str, index: int | None = None) -> onnx.NodeProto:
        """The only such node at any depth, or the one at `index`."""
        found = [node for node in models.all_nodes(self.model) if node.op_type == op]
        assert found if index is not None else len(found) == 1, f"{len(found)} {op} nodes in\n{self}"
        return found[index or 0]

    def attributes(self, op: str, index: int | None = None) -> dict[str, Any]:
        return models.attributes(self.node(op, index))

    def constant(self, op: str, position: int, index: int | None = None) -> np.ndarray:
        """The node's input at `position`, which must be a constant."""
        node = self.node(op, index)
        for root in (self.model.graph, *self.model.functions):
            scopes = list(models.bodies(root))
            if any(node in body.node for body in scopes):
                for constants in map(models.own_constants, scopes):
                    if node.input[position] in constants:
                        return constants[node.input[position]]
        raise AssertionError(f"input {position} of {op} is not a constant in\n{self}")

    def run(self, inputs: runtime.Feeds | None = None, *, dims: Mapping[str, int] | None = None) -> list[Any]:
        """The result alone, for a source that onnxruntime cannot run."""
        return runtime.run(self.model, runtime.feeds_for(self.source, inputs or {}, dims or {}))

    def assert_same(
        self,
        inputs: runtime.Feeds | None = None,
        *,
        dims: Mapping[str, int] | None = None,
        exact: bool = False,
        like: onnx.ModelProto | None = None,
    ) -> list[Any]:
        """Runs both models, on seeded values where `inputs` has none, and returns the outputs.

        `like` stands in for a source that onnxruntime has no kernel for.
        """
        feeds = runtime.feeds_for(self.source, inputs or {}, dims or {})
        got = runtime.run(self.model, feeds)
        found = runtime.difference(got, runtime.run(like or self.source, feeds), exact=exact)
        assert found is None, f"{found}\n{self}"
        return got

    def to(self, target: Target) -> "Converted":
        """Converts the result further. The source stays the first one."""
        return Converted(self.source, convert(self.model, None, target).model)


def structural_faults(source: onnx.ModelProto, result: onnx.ModelProto) -> list[str]:
    """What no conversion may do, whatever the result computes."""
    faults = sorted(text_rules.violations(result) - text_rules.violations(source))
    try:
        onnx.checker.check_model(result, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        faults.append(f"the result fails the full check: {error}")
    if models.interface(result) != models.interface(source):
        faults.append("the inputs or outputs changed")
    if added := models.unused(result) - models.unused(source):
        faults.append(f"nothing reads {sorted(added)}")
    return faults


def convert(source: Source, opset: int | None, target: Target, *, ml: int | None = None) -> Converted:
    """Converts, and asserts that the result is at the target and has no structural fault."""
    model = _model(source, opset, ml)
    converted = Converted(model, opshift.convert_version(model, target))
    for domain, version in ({"": target} if isinstance(target, int) else target).items():
        assert models.opset_of(converted.model, domain) == version, converted
    faults = structural_faults(model, converted.model)
    assert not faults, f"{faults}\n{converted}"
    return converted


def assert_refused(
    source: Source, opset: int | None, target: Target, reason: str, *, ml: int | None = None
) -> opshift.RefusedError:
    """Asserts that some blocker's reason contains the text."""
    with pytest.raises(opshift.RefusedError) as refusal:
        opshift.convert_version(_model(source, opset, ml), target)
    assert any(reason in blocker.reason for blocker in refusal.value.blockers), refusal.value
    return refusal.value


def _model(source: Source, opset: int | None, ml: int | None) -> onnx.ModelProto:
    if isinstance(source, str):
        assert opset is not None
        source = models.parse(source, opset, ml=ml)
    return source

"""What the functions return. The fields are the keys that `--json` prints."""

from __future__ import annotations

import dataclasses
import types
import typing
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

Outcome = Literal["agree", "random", "differ"]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Blocker:
    """A node, or a part of the model's interface, that the target cannot express."""

    op_type: str
    node: str
    place: str
    reason: str
    way_out: str


@dataclass(frozen=True)
class Verification:
    """How two models' outputs compare. It is true unless they differ."""

    @dataclass(frozen=True)
    class Comparison:
        name: str
        outcome: Outcome
        max_difference: float | None
        tolerance: float
        detail: str

    ok: bool
    outcome: Outcome
    onnxruntime_version: str
    outputs: list[Verification.Comparison]
    first_difference: Verification.Comparison | None
    notices: list[str]

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Report:
    """What a conversion did."""

    @dataclass(frozen=True)
    class OpsetChange:
        domain: str
        source: int
        target: int

    opsets: list[Report.OpsetChange]
    source_ir_version: int
    ir_version: int
    rewritten: dict[str, int]
    data_action: Literal["none", "shared", "copied", "repacked", "inlined", "spilled"]
    data_files: list[str]
    data_bytes: int
    notices: list[str]
    warnings: list[str]
    verification: Verification | None


@dataclass(frozen=True)
class Inspection:
    """What a model holds, and which opsets it can reach."""

    @dataclass(frozen=True)
    class Value:
        name: str
        type: str

    @dataclass(frozen=True)
    class DataFile:
        location: str
        tensors: int
        bytes: int
        fault: str | None

    @dataclass(frozen=True)
    class Cause:
        op_type: str
        reason: str
        count: int

    @dataclass(frozen=True)
    class Target:
        domain: str
        opset: int
        reachable: bool
        blocked_by: list[Inspection.Cause]

    ir_version: int
    producer: str
    opsets: dict[str, int]
    inputs: list[Inspection.Value]
    outputs: list[Inspection.Value]
    operators: dict[str, int]
    functions: list[str]
    inline_bytes: int
    data_files: list[Inspection.DataFile]
    targets: list[Inspection.Target]


def from_json(kind: type[_Result], value: dict[str, Any]) -> _Result:
    """Builds one of the classes above from its JSON object."""
    return kind(**{name: _field(hint, value.get(name)) for name, hint in typing.get_type_hints(kind).items()})


def _field(hint: Any, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(hint, types.UnionType):
        return _field(typing.get_args(hint)[0], value)
    if typing.get_origin(hint) is list:
        return [_field(typing.get_args(hint)[0], item) for item in value]
    return from_json(hint, value) if isinstance(hint, type) and dataclasses.is_dataclass(hint) else value

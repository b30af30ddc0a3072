"""Exceptions, one for each kind of failure that the command line tells apart."""

import json
from collections.abc import Sequence
from typing import Any

from ._results import Blocker, Verification, from_json


class Error(RuntimeError):
    """The base of all of opshift's exceptions. Raised itself, it is a bug in opshift."""

    blockers: Sequence[Blocker] = ()
    """What the target opset cannot express, if that was the cause."""
    reachable_opset: int | None = None
    """The opset nearest to the target that the model does reach."""
    verification: Verification | None = None
    """The comparison that stopped `convert_file(..., verify=True)`."""


class RefusedError(Error):
    """The answer is no: the target cannot hold the model, a check failed, or outputs differ."""


class UsageError(Error):
    """An argument makes no sense, or the output exists."""


class InputError(Error):
    """The input cannot be read or is malformed."""


class OutputError(Error):
    """The output could not be written."""


class CouldNotRunError(Error):
    """onnxruntime is missing, or it rejects a model or its inputs."""


_BY_KIND = {
    "refused": RefusedError,
    "usage": UsageError,
    "input": InputError,
    "output": OutputError,
    "could_not_run": CouldNotRunError,
}


def unwrap(answer: str) -> dict[str, Any]:
    """Parses an answer of the native module, and raises the failure in it if there is one."""
    result: dict[str, Any] = json.loads(answer)
    if (failure := result.get("error")) is None:
        return result
    error = _BY_KIND.get(failure["kind"], Error)(failure["message"])
    error.blockers = [Blocker(**blocker) for blocker in failure.get("blockers", ())]
    error.reachable_opset = failure.get("reachable_opset")
    if "verification" in result:
        error.verification = from_json(Verification, result["verification"])
    raise error

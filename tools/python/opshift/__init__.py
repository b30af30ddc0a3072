"""Moves ONNX models between opsets: the same numbers, or a clear refusal."""

from . import _core
from ._errors import CouldNotRunError, Error, InputError, OutputError, RefusedError, UsageError
from ._files import check, convert_file, inspect, verify
from ._messages import convert_version
from ._results import Blocker, Inspection, Report, Verification

__version__: str = _core.VERSION

__all__ = [
    "Blocker",
    "CouldNotRunError",
    "Error",
    "InputError",
    "Inspection",
    "OutputError",
    "RefusedError",
    "Report",
    "UsageError",
    "Verification",
    "check",
    "convert_file",
    "convert_version",
    "inspect",
    "verify",
]

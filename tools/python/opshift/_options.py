"""Turns Python arguments into the native module's options."""

from __future__ import annotations

import contextlib
import enum
import importlib.util
import operator
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from . import _core
from ._errors import UsageError, unwrap

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

AnyPath: TypeAlias = "str | os.PathLike[str]"
Opset: TypeAlias = 'int | Literal["latest"]'
Targets: TypeAlias = "Opset | Mapping[str, Opset]"
Inputs: TypeAlias = "AnyPath | Sequence[AnyPath] | Mapping[str, AnyPath | ArrayLike]"
_Choice = TypeVar("_Choice", bound=enum.Enum)


def version_number(value: int) -> int:
    if not 1 <= operator.index(value) < 2**31:
        raise UsageError(f"{value} is not a version number")
    return operator.index(value)


def set_targets(options: _core.Options, targets: Targets) -> None:
    opsets: dict[str, int] = {}
    for domain, opset in targets.items() if isinstance(targets, Mapping) else [("", targets)]:
        number = _core.LATEST_OPSET if opset == "latest" else version_number(opset)
        if opsets.setdefault(domain or "ai.onnx", number) != number:
            raise UsageError("two targets for ai.onnx")
    if "ai.onnx" in opsets:
        options.target_opset = opsets.pop("ai.onnx")
    options.domain_opsets = opsets


def choice(kind: type[_Choice], name: str) -> _Choice:
    if name not in kind.__members__:
        raise UsageError(f"{name!r} is not one of {', '.join(kind.__members__)}")
    return kind[name]


def size(value: int | str) -> int:
    answer, byte_count = _core.parse_size(str(value))
    unwrap(answer)
    return byte_count


@contextlib.contextmanager
def verify_options(
    inputs: Inputs | None, dims: Mapping[str, int] | None, tolerance: float | None, onnxruntime: AnyPath | None
) -> Iterator[_core.VerifyOptions]:
    """Arrays among the inputs live in temporary files until the context ends."""
    options = _core.VerifyOptions()
    options.dims = dict(dims or {})
    if tolerance is not None:
        options.tolerance = tolerance
    options.onnxruntime = onnxruntime or _installed_runtime()
    with tempfile.TemporaryDirectory(prefix="opshift-") as scratch:
        if isinstance(inputs, Mapping):
            options.inputs = [
                _core.InputFile(name, _as_file(value, Path(scratch, f"{index}.npy")))
                for index, (name, value) in enumerate(inputs.items())
            ]
        elif inputs is not None:
            paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
            options.inputs = [_core.InputFile("", path) for path in paths]
        yield options


def _installed_runtime() -> str:
    """The folder of this interpreter's onnxruntime, found without importing it. Empty leaves the search to the core."""
    spec = importlib.util.find_spec("onnxruntime")
    folder = Path(spec.origin).with_name("capi") if spec and spec.origin else None
    return str(folder) if folder and any(folder.glob("libonnxruntime.so*")) else ""


def _as_file(value: AnyPath | ArrayLike, spare: Path) -> AnyPath:
    if isinstance(value, str | os.PathLike):
        return value
    import numpy as np  # Only those who pass arrays need it.

    array = np.asarray(value)
    np.save(spare, array.astype(str) if array.dtype == object else array)
    return spare

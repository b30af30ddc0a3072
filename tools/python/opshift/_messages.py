"""Converts a ModelProto. onnx is imported only here and only when called, so the file functions work without it."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

from . import _core, _options
from ._errors import InputError, RefusedError, unwrap

if TYPE_CHECKING:
    import onnx

_PROTOBUF_LIMIT = 2**31 - 1


def convert_version(model: onnx.ModelProto, target_version: _options.Targets) -> onnx.ModelProto:
    """A drop-in for `onnx.version_converter.convert_version`. `model` is left as it is.

    External-data references are kept, and their files are not opened. Warnings go to the `warnings` module.
    """
    import onnx

    if not isinstance(model, onnx.ModelProto):
        raise TypeError(f"expected an onnx.ModelProto, not {type(model).__name__}; convert_file takes a path")
    options = _core.Options()
    _options.set_targets(options, target_version)
    answer, converted = _core.convert_bytes(_serialize(model), options)
    for warning in unwrap(answer)["warnings"]:
        warnings.warn(warning, stacklevel=2)
    result: onnx.ModelProto = onnx.ModelProto.FromString(converted)
    return result


def _serialize(model: onnx.ModelProto) -> bytes:
    from google.protobuf.message import EncodeError

    try:
        serialized: bytes = model.SerializeToString()
    except (EncodeError, ValueError) as error:
        # protobuf does not say why it failed.
        if _payload_size(model) <= _PROTOBUF_LIMIT:
            raise InputError(f"protobuf cannot serialise the model: {error}") from error
    else:
        if len(serialized) <= _PROTOBUF_LIMIT:
            return serialized
    raise RefusedError(
        "the model is past 2 GiB, which a ModelProto cannot carry; use opshift.convert_file, which takes any size, "
        "or load the model with load_external_data=False"
    )


def _payload_size(model: onnx.ModelProto) -> int:
    """A lower bound on the serialised size, which holds where protobuf's own count fails."""
    from google.protobuf.message import EncodeError, Message

    total = 0
    pending: list[Any] = [value for _, value in model.ListFields()]
    while pending:
        item = pending.pop()
        if isinstance(item, Message):
            try:
                total += item.ByteSize()
            except (EncodeError, ValueError):
                pending.extend(value for _, value in item.ListFields())
        elif isinstance(item, bytes | str):
            total += len(item)
        elif isinstance(item, int | float):
            total += 1
        elif isinstance(item[0], int | float):
            total += len(item) * (4 if isinstance(item[0], float) else 1)
        else:
            pending.extend(item)
    return total

"""The command line's four commands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from . import _core, _options
from ._errors import UsageError, unwrap
from ._options import AnyPath, Inputs, Targets
from ._results import Inspection, Report, Verification, from_json

_DEFAULTS = _core.Options()


def convert_file(
    input: AnyPath,
    output: AnyPath,
    target_opset: Targets | None = None,
    *,
    ir_version: int | None = None,
    inline_functions: bool = False,
    check: Literal["full", "basic", "none"] = "full",
    external_data: Literal["auto", "copy", "repack", "inline"] = "auto",
    size_threshold: int | str = _DEFAULTS.size_threshold,
    align: int | str = _DEFAULTS.align,
    max_shard_size: int | str | None = None,
    allow_outside_data: bool = False,
    force: bool = False,
    sync: bool = False,
    dry_run: bool = False,
    verify: bool = False,
    inputs: Inputs | None = None,
    dims: Mapping[str, int] | None = None,
    tolerance: float | None = None,
    onnxruntime: AnyPath | None = None,
) -> Report:
    """Converts a model of any size without loading its weights, as `opshift convert` does.

    `target_opset` is a number, "latest", or a mapping such as `{"ai.onnx": 21, "ai.onnx.ml": 5}`. Without it only
    storage changes. The last four arguments are those of `verify`. After an exception nothing has been written.
    """
    options = _core.Options()
    if target_opset is not None:
        _options.set_targets(options, target_opset)
    if ir_version is not None:
        options.ir_version = _options.version_number(ir_version)
    options.inline_functions = inline_functions
    options.check = _options.choice(_core.CheckLevel, check)
    options.external_data = _options.choice(_core.ExternalData, external_data)
    options.size_threshold = _options.size(size_threshold)
    options.align = _options.size(align)
    options.max_shard_size = _options.size(max_shard_size or 0)
    options.allow_outside_data = allow_outside_data
    options.force = force
    options.sync = sync
    options.dry_run = dry_run
    if verify:
        with _options.verify_options(inputs, dims, tolerance, onnxruntime) as verify_options:
            return from_json(Report, unwrap(_core.convert_and_verify(input, output, options, verify_options)))
    if any(argument is not None for argument in (inputs, dims, tolerance, onnxruntime)):
        raise UsageError("inputs, dims, tolerance and onnxruntime need verify=True")
    return from_json(Report, unwrap(_core.convert_file(input, output, options)))


def check(model: AnyPath, *, basic: bool = False, allow_outside_data: bool = False) -> None:
    """Raises `RefusedError` if the model or its data files have a fault. `basic` leaves out shape inference."""
    options = _core.Options()
    options.check = _core.CheckLevel.basic if basic else _core.CheckLevel.full
    options.allow_outside_data = allow_outside_data
    unwrap(_core.check(model, options))


def inspect(model: AnyPath, *, allow_outside_data: bool = False) -> Inspection:
    """Describes a model file and the opsets that it can reach, without reading its weights."""
    options = _core.Options()
    options.allow_outside_data = allow_outside_data
    return from_json(Inspection, unwrap(_core.inspect(model, options)))


def verify(
    source: AnyPath,
    converted: AnyPath,
    *,
    inputs: Inputs | None = None,
    dims: Mapping[str, int] | None = None,
    tolerance: float | None = None,
    onnxruntime: AnyPath | None = None,
    allow_outside_data: bool = False,
) -> Verification:
    """Runs two model files on onnxruntime and compares their outputs. The result is false if they differ.

    `inputs` is a .npy, .npz or .pb file, a list of them, or a mapping from input names to files or arrays. Inputs
    that it leaves out are generated, with the sizes in `dims` for symbolic dimensions.
    """
    with _options.verify_options(inputs, dims, tolerance, onnxruntime) as options:
        options.allow_outside_data = allow_outside_data
        return from_json(Verification, unwrap(_core.verify(source, converted, options)))

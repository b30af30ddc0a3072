"""The native module, from core.cc. Each `str` that a function returns is what `--json` prints."""

import enum
from os import PathLike

VERSION: str
LATEST_OPSET: int

class ExternalData(enum.Enum):
    auto = 0
    copy = 1
    repack = 2
    inline = 3

class CheckLevel(enum.Enum):
    full = 0
    basic = 1
    none = 2

class Options:
    target_opset: int | None
    domain_opsets: dict[str, int]
    ir_version: int | None
    inline_functions: bool
    check: CheckLevel
    external_data: ExternalData
    size_threshold: int
    align: int
    max_shard_size: int
    allow_outside_data: bool
    force: bool
    sync: bool
    dry_run: bool

class InputFile:
    def __init__(self, name: str, path: str | PathLike[str], /) -> None: ...

class VerifyOptions:
    inputs: list[InputFile]
    dims: dict[str, int]
    tolerance: float | None
    onnxruntime: str | PathLike[str]
    allow_outside_data: bool

def parse_size(text: str, /) -> tuple[str, int]: ...
def convert_bytes(model: bytes, options: Options, /) -> tuple[str, bytes]: ...
def convert_file(input: str | PathLike[str], output: str | PathLike[str], options: Options, /) -> str: ...
def convert_and_verify(
    input: str | PathLike[str], output: str | PathLike[str], options: Options, verify_options: VerifyOptions, /
) -> str: ...
def check(path: str | PathLike[str], options: Options, /) -> str: ...
def inspect(path: str | PathLike[str], options: Options, /) -> str: ...
def verify(source: str | PathLike[str], converted: str | PathLike[str], options: VerifyOptions, /) -> str: ...

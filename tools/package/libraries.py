"""Frees programs from the build environment by giving them copies of its shared libraries."""

import os
import re
import shutil
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tools.package.project import ENVIRONMENT

# Every Linux system has it, and a process must not have two unwinders.
_LEFT_TO_THE_SYSTEM = {"libgcc_s.so.1"}


def _run(tool: str, *arguments: str | Path) -> str:
    program = tool if tool == "patchelf" else f"x86_64-conda-linux-gnu-{tool}"
    return subprocess.run(
        [ENVIRONMENT / "bin" / program, *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def _needed(binary: Path) -> list[str]:
    names = _run("patchelf", "--print-needed", binary).split()
    return [name for name in names if name not in _LEFT_TO_THE_SYSTEM and (ENVIRONMENT / "lib" / name).exists()]


def _localize_unique_symbols(binary: Path) -> None:
    """Makes GNU_UNIQUE symbols weak. The loader shares those across a process, even between RTLD_LOCAL libraries."""
    dynamic_symbols, symbol_size, gnu_unique, weak = 11, 24, 10, 2
    image = bytearray(binary.read_bytes())
    (sections,) = struct.unpack_from("<Q", image, 0x28)
    section_size, section_count = struct.unpack_from("<HH", image, 0x3A)
    for header in range(sections, sections + section_count * section_size, section_size):
        _, kind, _, _, start, size = struct.unpack_from("<IIQQQQ", image, header)
        if kind == dynamic_symbols:
            for info in range(start + 4, start + size, symbol_size):
                if image[info] >> 4 == gnu_unique:
                    image[info] = weak << 4 | image[info] & 0xF
    binary.write_bytes(image)


def bundle(binaries: Sequence[Path], folder: Path, *, private: bool) -> list[Path]:
    """Copies what the binaries need into `folder`, points them at it, and returns the originals.

    Private copies get names of their own, so that they can share a process with other builds of the same libraries.
    """

    def rename(name: str) -> str:
        return name.replace(".so", "-opshift.so", 1) if private else name

    folder.mkdir(parents=True, exist_ok=True)
    originals: dict[str, Path] = {}
    pending = list(binaries)
    while pending:
        binary = pending.pop()
        _run("strip", "--strip-unneeded", binary)
        needed = _needed(binary)
        if private:
            _localize_unique_symbols(binary)
            edits = [word for name in needed for word in ("--replace-needed", name, rename(name))]
            if binary not in binaries:
                edits += ["--set-soname", binary.name]
            if edits:
                _run("patchelf", *edits, binary)
        # RPATH rather than RUNPATH, so that LD_LIBRARY_PATH cannot put another release in front of ours.
        _run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", binary)
        for name in set(needed) - originals.keys():
            originals[name] = (ENVIRONMENT / "lib" / name).resolve()
            pending.append(Path(shutil.copyfile(originals[name], folder / rename(name))))
    return list(originals.values())


def oldest_glibc(binaries: Sequence[Path]) -> tuple[int, int]:
    """The oldest glibc that has all that the binaries ask for."""
    versions = re.findall(r"Name: GLIBC_(\d+)\.(\d+)", _run("readelf", "--version-info", *binaries))
    return max((int(major), int(minor)) for major, minor in versions)

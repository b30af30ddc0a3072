"""The relocatable archive: the program, the C++ library, their headers and libraries, and a CMake package."""

import shutil
import tarfile
from pathlib import Path

from tools.package import libraries, licenses
from tools.package.project import ENVIRONMENT, METADATA, ROOT, build_into


def _copy_headers(include: Path) -> None:
    for header in ROOT.glob("converter/**/*.h"):
        if header.read_text().startswith("// Public"):
            copy = include / header.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(header, copy)
    # The API speaks in these libraries' types, so callers must compile against the same releases.
    for folder in ("absl", "google/protobuf", "onnx"):
        shutil.copytree(ENVIRONMENT / "include" / folder, include / folder, ignore=shutil.ignore_patterns("compiler"))
    for header in ENVIRONMENT.glob("include/utf8_*.h"):
        shutil.copyfile(header, include / header.name)


def _write_cmake_package(folder: Path) -> None:
    folder.mkdir(parents=True)
    for file in Path(__file__).parent.glob("*.cmake"):
        (folder / file.name).write_text(file.read_text().replace("@VERSION@", METADATA["version"]))


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def build(scratch: Path, output: Path) -> Path:
    tree = scratch / f"{METADATA['name']}-{METADATA['version']}-linux-x86_64"
    binaries = {"//tools:opshift": tree / "bin/opshift", "//tools/package:libopshift.so": tree / "lib/libopshift.so"}
    build_into(binaries)
    # Folders of our own keep these from shadowing the system's, should the archive be unpacked into /usr/local.
    originals = libraries.bundle(list(binaries.values()), tree / "lib/opshift", private=False)
    _copy_headers(tree / "include/opshift")
    _write_cmake_package(tree / "lib/cmake/opshift")
    licenses.collect(originals, tree / "share/licenses/opshift")
    archive = output / f"{tree.name}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=6) as packed:
        packed.add(tree, tree.name, filter=_without_owner)
    return archive

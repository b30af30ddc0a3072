"""The wheel: the Python package, the program, and private copies of the libraries that they need."""

import base64
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from tools.package import libraries, licenses
from tools.package.project import METADATA, ROOT, build_into

_DESCRIBE_INTERPRETER = """
import json, sys, sysconfig
print(json.dumps({"name": sys.implementation.name, "version": sys.version_info[:2], "flags": sys.abiflags,
                  "include": sysconfig.get_path("include"), "suffix": sysconfig.get_config_var("EXT_SUFFIX")}))
"""


def _describe(python: str) -> dict[str, Any]:
    interpreter: dict[str, Any] = json.loads(subprocess.check_output([python, "-I", "-c", _DESCRIBE_INTERPRETER]))
    if interpreter["name"] != "cpython" or interpreter["version"] < [3, 10] or interpreter["flags"]:
        sys.exit(f"opshift: needs a regular build of CPython 3.10 or later, which {python} is not")
    if not Path(interpreter["include"], "Python.h").exists():
        sys.exit(f"opshift: {interpreter['include']} has no Python.h; install Python's headers (python3-dev)")
    return interpreter


def _write_metadata(folder: Path, tag: str) -> None:
    fields = [
        ("Metadata-Version", "2.4"),
        ("Name", METADATA["name"]),
        ("Version", METADATA["version"]),
        ("Summary", METADATA["description"]),
        ("License-Expression", METADATA["license"]),
        ("Requires-Python", METADATA["requires-python"]),
        ("Description-Content-Type", "text/markdown"),
    ]
    for extra, requirements in METADATA["optional-dependencies"].items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", f'{requirement}; extra == "{extra}"') for requirement in requirements]
    head = "".join(f"{name}: {value}\n" for name, value in fields)
    (folder / "METADATA").write_text(f"{head}\n{(ROOT / METADATA['readme']).read_text()}")
    (folder / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: opshift\nRoot-Is-Purelib: false\nTag: {tag}\n")
    scripts = "".join(f"{name} = {function}\n" for name, function in METADATA["scripts"].items())
    (folder / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")


def _pack(tree: Path, dist_info: Path, wheel: Path) -> None:
    record = []
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for file in sorted(filter(Path.is_file, tree.rglob("*")), key=lambda file: (dist_info in file.parents, file)):
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).rstrip(b"=").decode()
            record.append(f"{file.relative_to(tree)},sha256={digest},{file.stat().st_size}\n")
            packed.write(file, file.relative_to(tree))
        packed.writestr(f"{dist_info.name}/RECORD", "".join([*record, f"{dist_info.name}/RECORD,,\n"]))


def build(python: str, tree: Path, output: Path) -> Path:
    interpreter = _describe(python)
    package = tree / "opshift"
    shutil.copytree(ROOT / "tools/python/opshift", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copyfile(ROOT / "tools/python/_opshift_command.py", tree / "_opshift_command.py")
    binaries = {
        "//tools:opshift": package / "bin/opshift",
        "//tools/python:opshift/_core.so": package / f"_core{interpreter['suffix']}",
    }
    # Releases of one minor version share their binary interface, so the pinned headers serve for theirs.
    is_pinned = tuple(interpreter["version"]) == sys.version_info[:2]
    build_into(binaries, [] if is_pinned else [f"--repo_env=OPSHIFT_PYTHON_INCLUDE={interpreter['include']}"])
    originals = libraries.bundle(list(binaries.values()), package / "lib", private=True)

    name = f"{METADATA['name']}-{METADATA['version']}"
    abi = "cp{}{}".format(*interpreter["version"])
    tag = "{0}-{0}-manylinux_{1}_{2}_x86_64".format(abi, *libraries.oldest_glibc([*binaries.values(), *originals]))
    dist_info = tree / f"{name}.dist-info"
    licenses.collect(originals, dist_info / "licenses")
    _write_metadata(dist_info, tag)
    wheel = output / f"{name}-{tag}.whl"
    _pack(tree, dist_info, wheel)
    return wheel

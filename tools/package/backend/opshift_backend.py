"""The build backend (PEP 517) behind `pip install .`. It runs on the user's Python, with no other package."""

import io
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[3]
_SOURCES = [
    ".bazelrc",
    "BUILD",
    "LICENSE",
    "README.md",
    "WORKSPACE",
    "pyproject.toml",
    "converter",
    "ir",
    "third_party",
    "tools",
]


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    # pip isolates a build through these, which would also hide the packages of conda and of the pinned Python.
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    command = [str(_ROOT / "tools/package/build"), "wheel", "--python", sys.executable, "--output", wheel_directory]
    return Path(subprocess.check_output(command, env=environment, text=True).strip()).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    # Python 3.10 has no tomllib.
    (version,) = re.findall(r'^version = "(.+)"$', (_ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    name = f"opshift-{version}"
    with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as packed:
        for source in _SOURCES:
            packed.add(
                _ROOT / source,
                f"{name}/{source}",
                filter=lambda member: None if "__pycache__" in member.name else member,
            )
        metadata = f"Metadata-Version: 2.2\nName: opshift\nVersion: {version}\n".encode()
        member = tarfile.TarInfo(f"{name}/PKG-INFO")
        member.size = len(metadata)
        packed.addfile(member, io.BytesIO(metadata))
    return f"{name}.tar.gz"

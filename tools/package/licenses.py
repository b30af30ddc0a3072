"""Gathers the licences of all that a package carries."""

import json
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from tools.package.project import ENVIRONMENT, ROOT

# Compiled into our own binaries.
_HEADER_ONLY = {"cli11", "nanobind", "nlohmann_json", "onnxruntime-cpp"}


def collect(libraries: Iterable[Path], folder: Path) -> None:
    """Writes our licence, a list of the conda packages that the libraries came from, and their licence texts."""
    folder.mkdir(parents=True)
    shutil.copyfile(ROOT / "LICENSE", folder / "LICENSE")
    files = {str(library.relative_to(ENVIRONMENT.resolve())) for library in libraries}
    lines = []
    for record in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] not in _HEADER_ONLY and files.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
        # Most packages keep the text only in conda's package cache; GCC's install theirs.
        cached = Path(package["link"]["source"], "info/licenses")
        installed = [ENVIRONMENT / file for file in package["files"] if file.startswith("share/licenses/")]
        if cached.is_dir():
            shutil.copytree(cached, folder / package["name"])
        for text in installed:
            (folder / package["name"]).mkdir(exist_ok=True)
            shutil.copyfile(text, folder / package["name"] / text.name)
        if not (folder / package["name"]).exists():
            print(f"opshift: warning: conda's package cache has no licence text for {package['name']}", file=sys.stderr)
    (folder / "THIRD_PARTY").write_text("".join(lines))

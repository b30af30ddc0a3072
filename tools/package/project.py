"""The checkout that is being packaged, and its build."""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = Path(os.environ["OPSHIFT_BUILD_ENV"])
METADATA = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def build_into(destinations: dict[str, Path], flags: Sequence[str] = ()) -> None:
    """Builds each Bazel target, which must be a single file, and copies it to its destination."""
    with tempfile.TemporaryDirectory(prefix="opshift-bazel-") as scratch:
        # pip builds in a clone that it then deletes: leave neither a server nor an output tree behind for that.
        is_throwaway = not (ROOT / "bazel-bin").exists()
        bazel = [str(ROOT / "tools/bazel"), *(["--batch", f"--output_base={scratch}"] if is_throwaway else [])]
        links = Path(scratch, "link-")
        command = [*bazel, "build", f"--symlink_prefix={links}", *flags, *destinations]
        subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)
        for target, destination in destinations.items():
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(f"{links}bin", target.removeprefix("//").replace(":", "/")), destination)
            destination.chmod(0o755)

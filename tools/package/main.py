"""Builds a self-contained wheel, or an archive with the program, the C++ library and a CMake package."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.package import archive, wheel


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/package/build", description=__doc__)
    parser.add_argument("kind", choices=["wheel", "archive"])
    parser.add_argument("--output", type=Path, default=Path("dist"), help="the folder for the result (default: dist)")
    parser.add_argument("--python", default="python3", help="the interpreter that a wheel is for (default: python3)")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix="opshift-package-") as scratch:
            if args.kind == "wheel":
                print(wheel.build(args.python, Path(scratch), args.output))
            else:
                print(archive.build(Path(scratch), args.output))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"opshift: cannot build the {args.kind}: {error}")


if __name__ == "__main__":
    main()

"""The `opshift` command of a pip installation. It stands outside the package so as not to pay for importing it."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "opshift", "bin", "opshift")
    os.execv(program, ["opshift", *sys.argv[1:]])

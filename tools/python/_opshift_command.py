"""The `opshift` command of a pip installation. It stands outside the package so as not to pay for importing it."""

import os
import signal
import sys


def main() -> None:
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "opshift", "bin", "opshift")
    os.execv(program, ["opshift", *sys.argv[1:]])

"""Runs the examples of the README and the manual. packages.py runs those of docs/install.md."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tools import support
from tests.tools.markdown import blocks
from tests.tools.support import OPSHIFT, opset_of, run, save

README, COMMAND_LINE, PYTHON = (
    Path(page).absolute() for page in ("README.md", "docs/command-line.md", "docs/python.md")
)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree("examples", tmp_path / "examples")
    return tmp_path


def as_pattern(shown):
    """`...` stands for any text, and alone on a line for any lines."""
    lines = ["(?:.*\n)*" if line.strip() == "..." else re.escape(line) for line in shown.splitlines(keepends=True)]
    return "".join(lines).replace(re.escape("..."), ".*")


@pytest.mark.parametrize("page", [README, COMMAND_LINE], ids=lambda page: page.name)
def test_sessions_print_what_the_page_shows(page, folder):
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    assert steps
    environment = {**os.environ, "PATH": f"{OPSHIFT.parent}:{os.environ['PATH']}"}
    for command, shown in steps:
        if command.startswith("cat "):  # This is how a page introduces a file.
            (folder / command.removeprefix("cat ")).write_text(shown)
        printed = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ).stdout
        assert re.fullmatch(as_pattern(shown), printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [README, PYTHON], ids=lambda page: page.name)
def test_python_examples(page, folder):
    """A line that starts with `# prints: ` is a line of the output."""
    script = "".join(blocks(page, "python"))
    assert script
    printed = run("-c", script, program=sys.executable, cwd=folder).stdout
    assert printed.splitlines() == re.findall(r"# prints: (.*)", script)


def test_the_readmes_first_command(folder):
    (arguments,) = re.findall(r"^tools/bazel run //tools:convert -- (.*)$", README.read_text(), re.MULTILINE)
    run(*shlex.split(arguments), program=OPSHIFT.with_name("convert"), cwd=folder)
    assert opset_of(folder / "OUT.onnx") == 21


def test_the_cpp_example(folder):
    program = Path("tests/tools/docs_example").absolute()
    assert "rewrote 1 Unsqueeze" in run("examples/model.onnx", "out.onnx", program=program, cwd=folder).stdout
    assert opset_of(folder / "out.onnx") == 17
    refused = save(folder / "pool.onnx", support.RUN_TIME_AXES, 18)
    assert run(refused, "no.onnx", program=program, cwd=folder, status=1).stderr.startswith("pool: ")


def test_the_page_and_the_program_have_the_same_flags():
    def flags(text):
        return set(re.findall(r"--[a-z][a-z-]+", text))

    helps = "".join(run(command, "--help").stdout for command in ("convert", "check", "inspect", "verify"))
    assert flags(COMMAND_LINE.read_text()) == flags(helps)

"""The worked example of docs/architecture.md is real."""

from pathlib import Path

from tests.tools.markdown import blocks

PAGE = "docs/architecture.md"


def test_the_rule_is_quoted_from_its_file():
    quotes = blocks(PAGE, "cpp")
    source = Path("converter/adapters/broadcast.cc").read_text()
    assert quotes
    assert [quote for quote in quotes if quote not in source] == []


def test_its_test_passes():
    (script,) = blocks(PAGE, "python")
    names = {}
    exec(script, names)
    assert names["result"].ops == ["Gemm"]

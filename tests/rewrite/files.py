"""Converts through files, for tests that need options or the report."""

import onnx

from tests.support.rewrite import Converted
from tools.python import opshift


def convert_with(folder, model, target, **options):
    """Returns the result and the report."""
    source, output = folder / "source.onnx", folder / "result.onnx"
    source.write_bytes(model.SerializeToString())
    report = opshift.convert_file(source, output, target, force=True, **options)
    return Converted(model, onnx.load(output)), report

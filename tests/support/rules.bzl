"""Tests that convert models and run them on onnxruntime."""

load("//tools:rules.bzl", "python_test")

def rewrite_test(name, data = [], **kwargs):
    """A pytest target made of NAME.py, which may import from `tests.support`."""
    python_test(name = name, data = data + [Label("//tests/support")], **kwargs)

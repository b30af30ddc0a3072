"""Converts with another tool: peers.py onnx|onnxscript TARGET INPUT OUTPUT. Each imports only what it needs."""

import sys
from pathlib import Path


def _onnx(target: int, source: Path, output: Path) -> None:
    """Its fastest way, but not always a usable one: external weights stay behind, and local functions are lost."""
    import onnx.version_converter

    graph_only = onnx.load_model(source, load_external_data=False)
    onnx.save_model(onnx.version_converter.convert_version(graph_only, target), output)


def _onnxscript(target: int, source: Path, output: Path) -> None:
    import onnx_ir
    import onnxscript.version_converter

    model = onnx_ir.load(source)
    onnxscript.version_converter.convert_version(model, target, fallback=True)
    # It only logs a failure.
    if model.opset_imports[""] != target:
        sys.exit(f"stayed at opset {model.opset_imports['']}")
    has_data_files = any(
        isinstance(value.const_value, onnx_ir.ExternalTensor) for value in model.graph.initializers.values()
    )
    needs_own_data = has_data_files and output.parent != source.parent
    onnx_ir.save(model, output, external_data=f"{output.name}.data" if needs_own_data else None)


if __name__ == "__main__":
    {"onnx": _onnx, "onnxscript": _onnxscript}[sys.argv[1]](int(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))

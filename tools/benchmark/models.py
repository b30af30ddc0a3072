"""Writes a benchmark model: models.py NAME SIZE PATH."""

import itertools
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_OLD_OPSET = 11
_NARROW = 8
_WIDE = 4096  # A square matrix of this width is 64 MiB.


def _matrix(name: str, width: int) -> TensorProto:
    values = np.random.default_rng(0).standard_normal((width, width), dtype=np.float32) / np.float32(width**0.5)
    return numpy_helper.from_array(values, name)


def _block(source: str, weight: str, result: str) -> list[onnx.NodeProto]:
    """Ten nodes at opset 11, half of which change on the way to 21."""
    a, b, c, d, e, f, g, h, i = (f"{result}_{part}" for part in "abcdefghi")
    return [
        helper.make_node("MatMul", [source, weight], [a]),
        helper.make_node("ReduceMean", [a], [b], axes=[-1]),
        helper.make_node("Sub", [a, b], [c]),
        helper.make_node("Unsqueeze", [c], [d], axes=[1]),
        helper.make_node("Softmax", [d], [e], axis=1),
        helper.make_node("Squeeze", [e], [f], axes=[1]),
        helper.make_node("Tanh", [f], [g]),
        helper.make_node("ReduceSum", [g], [h], axes=[1]),
        helper.make_node("Mul", [g, h], [i]),
        helper.make_node("Add", [source, i], [result]),
    ]


def _value(name: str, shape: Sequence[int | str] = ("batch", _NARROW)) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def _stack(
    layer: Callable[[int, str, str], list[onnx.NodeProto]],
    count: int,
    weights: Iterable[TensorProto],
    shape: Sequence[int | str] = ("batch", _NARROW),
    opset: int = _OLD_OPSET,
) -> onnx.ModelProto:
    """`count` layers in a row. Each is made from its index, its input's name and its output's name."""
    graph = helper.make_graph([], "main", [_value("x0", shape)], [_value(f"x{count}", shape)])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", opset)])
    for index in range(count):
        model.graph.node.extend(layer(index, f"x{index}", f"x{index + 1}"))
    model.graph.initializer.extend(weights)
    return model


def _external(name: str, width: int, location: str, offset: int) -> TensorProto:
    tensor = TensorProto(
        name=name, data_type=TensorProto.FLOAT, dims=[width, width], data_location=TensorProto.EXTERNAL
    )
    for key, value in (("location", location), ("offset", offset), ("length", 4 * width * width)):
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def _own_weights(index: int, source: str, result: str) -> list[onnx.NodeProto]:
    return _block(source, f"w{index}", result)


def chain(blocks: int, folder: Path) -> onnx.ModelProto:
    return _stack(_own_weights, blocks, (_matrix(f"w{index}", _NARROW) for index in range(blocks)))


def inline(blocks: int, folder: Path) -> onnx.ModelProto:
    return _stack(_own_weights, blocks, (_matrix(f"w{index}", _WIDE) for index in range(blocks)), ("batch", _WIDE))


def sidecar(blocks: int, folder: Path) -> onnx.ModelProto:
    data = _matrix("", _WIDE).raw_data
    with (folder / "model.onnx.data").open("wb") as file:
        file.writelines(itertools.repeat(data, blocks))
    weights = (_external(f"w{index}", _WIDE, "model.onnx.data", index * len(data)) for index in range(blocks))
    return _stack(_own_weights, blocks, weights, ("batch", _WIDE))


def files(count: int, folder: Path) -> onnx.ModelProto:
    width = 32
    data = _matrix("", width).raw_data
    for index in range(count):
        (folder / f"w{index}").write_bytes(data)

    def layer(index: int, source: str, result: str) -> list[onnx.NodeProto]:
        return [helper.make_node("MatMul", [source, f"w{index}"], [result])]

    return _stack(
        layer, count, (_external(f"w{index}", width, f"w{index}", 0) for index in range(count)), ("batch", width)
    )


def branches(count: int, folder: Path) -> onnx.ModelProto:
    def layer(index: int, source: str, result: str) -> list[onnx.NodeProto]:
        yes, no = (
            helper.make_graph(_block(source, "w", name), name, [], [_value(name)])
            for name in (f"yes{index}", f"no{index}")
        )
        return [helper.make_node("If", ["condition"], [result], then_branch=yes, else_branch=no)]

    model = _stack(layer, count, [_matrix("w", _NARROW)])
    model.graph.input.append(helper.make_tensor_value_info("condition", TensorProto.BOOL, []))
    return model


def calls(count: int, folder: Path) -> onnx.ModelProto:
    calls_per_function = 10

    def layer(index: int, source: str, result: str) -> list[onnx.NodeProto]:
        return [helper.make_node(f"Block{index // calls_per_function}", [source, "w"], [result], domain="local")]

    model = _stack(layer, count, [_matrix("w", _NARROW)])
    for name in dict.fromkeys(node.op_type for node in model.graph.node):
        body = _block("x", "weight", "y")
        model.functions.append(helper.make_function("local", name, ["x", "weight"], ["y"], body, model.opset_import))
    model.opset_import.add(domain="local", version=1)
    model.ir_version = 8  # The first with functions.
    return model


def transformer(layers: int, folder: Path) -> onnx.ModelProto:
    width, heads = 16, 4

    def layer(index: int, source: str, result: str) -> list[onnx.NodeProto]:
        normal, q, k, v, mixed, attended, renormal, up, active, down = (f"{result}_{part}" for part in range(10))
        weight = f"w{index}"
        return [
            helper.make_node("LayerNormalization", [source, "scale", "bias"], [normal]),
            *(helper.make_node("MatMul", [normal, weight], [name]) for name in (q, k, v)),
            helper.make_node("Attention", [q, k, v], [mixed], q_num_heads=heads, kv_num_heads=heads, is_causal=1),
            helper.make_node("Add", [source, mixed], [attended]),
            helper.make_node("LayerNormalization", [attended, "scale", "bias"], [renormal]),
            helper.make_node("MatMul", [renormal, weight], [up]),
            helper.make_node("Gelu", [up], [active]),
            helper.make_node("MatMul", [active, weight], [down]),
            helper.make_node("Add", [attended, down], [result]),
        ]

    weights = [_matrix(f"w{index}", width) for index in range(layers)]
    weights += [
        numpy_helper.from_array(np.full(width, value, np.float32), name)
        for name, value in (("scale", 1), ("bias", 0.1))
    ]
    return _stack(layer, layers, weights, ("batch", "sequence", width), opset=23)


_MODELS = {make.__name__: make for make in (chain, inline, sidecar, files, branches, calls, transformer)}

if __name__ == "__main__":
    path = Path(sys.argv[3])
    path.write_bytes(_MODELS[sys.argv[1]](int(sys.argv[2]), path.parent).SerializeToString())

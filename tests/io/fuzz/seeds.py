"""Writes starting inputs for a fuzz target, into a folder or else as lines of hex.

Usage: seeds.py wire|reference [FOLDER]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import onnx
from onnx import TensorProto, helper


def models() -> Iterator[bytes]:
    for path in sorted((Path(onnx.__file__).parent / "backend/test/data").rglob("*.onnx"))[::20]:
        yield path.read_bytes()
    for data_type in (TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64, TensorProto.DOUBLE, TensorProto.UINT64):
        typed = helper.make_tensor("typed", data_type, [8], range(125, 133))
        raw = helper.make_tensor("raw", TensorProto.UINT8, [16], bytes(range(16)), raw=True)
        sparse = helper.make_sparse_tensor(typed, raw, [99])
        inner = helper.make_graph([], "inner", [], [], [typed], sparse_initializer=[sparse])
        node = helper.make_node("Op", [], ["y"], t=raw, tensors=[typed], g=inner, sparse=sparse)
        function = helper.make_function("d", "f", [], [], [node], [], attribute_protos=node.attribute)
        yield helper.make_model(helper.make_graph([node], "g", [], [], [raw]), functions=[function]).SerializeToString()
    # An unknown field with a lower number than the payload's: a varint under the number of `segment`.
    odd = TensorProto.FromString(raw.SerializeToString() + b"\x18\x01")
    yield helper.make_model(helper.make_graph([], "g", [], [], [odd])).SerializeToString()


def references() -> Iterator[bytes]:
    for data_type in TensorProto.DataType.values():
        for dims, offset, length in (([3, 5], "4096", "60"), ([2**31, 2**30], str(2**63 - 9), "0"), ([], "-1", "0x8")):
            tensor = TensorProto(data_type=data_type, dims=dims, data_location=TensorProto.EXTERNAL)
            for key, value in (("location", "w.bin"), ("offset", offset), ("length", length), ("checksum", "0")):
                tensor.external_data.add(key=key, value=value)
            yield tensor.SerializeToString()


if __name__ == "__main__":
    for index, seed in enumerate(models() if sys.argv[1] == "wire" else references()):
        if len(sys.argv) > 2:
            Path(sys.argv[2], f"seed-{index}").write_bytes(seed)
        else:
            print(seed.hex())

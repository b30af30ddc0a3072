"""Models past 2 and 4 GiB. The files are sparse, so they take neither room nor time."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from tests.io.support import OPSHIFT, convert, evaluate, keys, load, names, opshift, parse, refer, refusal, save

MIB, GIB = 1 << 20, 1 << 30
# A child's peak starts from its parent's, so a bare interpreter stands between.
PEAK = (
    "import os, sys; _, code, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0); print(code, use[2])"
)


def in_little_memory(*arguments):
    command = [sys.executable, "-S", "-c", PEAK, OPSHIFT, *map(str, arguments), "--quiet"]
    code, kibibytes = map(int, subprocess.check_output(command).split())
    assert code == 0
    assert kibibytes < 48 * 1024


def reading_ends(sizes):
    """Gathers the first and the last byte of each tensor. The caller adds the tensors."""
    nodes = " ".join(f"e{i} = Gather(w{i}, ends)" for i in range(len(sizes)))
    outputs = ", ".join(f"uint8[2] e{i}" for i in range(len(sizes)))
    tensors = [TensorProto(name=f"w{i}", data_type=TensorProto.UINT8, dims=[size]) for i, size in enumerate(sizes)]
    return parse(f"g (int64[2] ends) => ({outputs}) {{ {nodes} }}"), tensors


def write_values(file, index, size):
    file.write(bytes([index + 1]))
    file.seek(size - 2, 1)
    file.write(bytes([index + 101]))


def assert_ends(path, count):
    assert np.array(evaluate(path, np.array([0, -1]))).tolist() == [[i + 1, i + 101] for i in range(count)]


def save_external(path, sizes):
    model, tensors = reading_ends(sizes)
    with path.with_name("weights.bin").open("wb") as file:
        for index, (tensor, size) in enumerate(zip(tensors, sizes, strict=True)):
            model.graph.initializer.append(refer(tensor, location="weights.bin", offset=file.tell(), length=size))
            write_values(file, index, size)
    return save(model, path)


def header(number, length):
    digits = [length >> shift & 0x7F for shift in range(0, length.bit_length(), 7)]
    return bytes([number << 3 | 2, *(digit | 0x80 for digit in digits[:-1]), digits[-1]])


def save_inline(path, sizes):
    """Writes the wire format by hand, which protobuf will not do past 2 GiB."""
    model, tensors = reading_ends(sizes)
    graph = model.graph.SerializeToString()
    model.ClearField("graph")
    heads = [tensor.SerializeToString() + header(9, size) for tensor, size in zip(tensors, sizes, strict=True)]
    heads = [header(5, len(head) + size) + head for head, size in zip(heads, sizes, strict=True)]
    with path.open("wb") as file:
        file.write(model.SerializeToString() + header(7, len(graph) + sum(map(len, heads)) + sum(sizes)) + graph)
        for index, (head, size) in enumerate(zip(heads, sizes, strict=True)):
            file.write(head)
            write_values(file, index, size)
    return path


def test_six_gibibytes_are_shared_copied_sharded_checked_and_run(tmp_path):
    source = save_external(tmp_path / "m.onnx", [GIB + 1] * 6)
    for name, flags in [
        ("shared", []),
        ("copied", ["--external-data=copy"]),
        ("repacked", ["--external-data=repack"]),
        ("sharded", ["--external-data=repack", "--max-shard-size=3GiB"]),
    ]:
        output = tmp_path / f"{name}.onnx"
        in_little_memory("convert", "--target-opset=22", source, output, *flags)
        in_little_memory("check", output)
        onnx.checker.check_model(output, full_check=True)
        assert_ends(output, 6)
    assert int(keys(load(tmp_path / "repacked.onnx").graph.initializer[5])["offset"]) == 5 * (GIB + 4096)
    assert [path.stat().st_size for path in tmp_path.glob("sharded.onnx.data.*")] == [2 * GIB + 4097] * 3


def test_inline_weights_stay_on_disk(tmp_path):
    source = save_inline(tmp_path / "m.onnx", [64 * MIB] * 16)
    in_little_memory("convert", "--target-opset=22", source, tmp_path / "new.onnx")
    in_little_memory("check", tmp_path / "new.onnx")
    assert names(tmp_path) == ["m.onnx", "new.onnx"]
    assert (tmp_path / "new.onnx").stat().st_size == source.stat().st_size
    in_little_memory("convert", "--external-data=repack", tmp_path / "new.onnx", tmp_path / "repacked.onnx")
    assert_ends(tmp_path / "repacked.onnx", 16)


@pytest.mark.parametrize("sizes", [[GIB] * 2, [5 * GIB, 2000]], ids=["2 GiB", "5 GiB in one tensor"])
def test_a_single_file_past_the_limit_spills(tmp_path, sizes):
    source, output = save_inline(tmp_path / "m.onnx", sizes), tmp_path / "new.onnx"
    in_little_memory("check", source)
    answer = convert(source, output)
    assert answer["data_action"] == "spilled"
    assert "2 GiB" in answer["notices"][0]
    onnx.checker.check_model(output, full_check=True)
    assert_ends(output, 2)


def test_the_limit_is_decided_by_the_exact_size(tmp_path):
    limit, flags = 2 * GIB - 17, ["--external-data", "inline"]
    convert(save_external(tmp_path / "m.onnx", [GIB]), tmp_path / "probe.onnx", *flags)
    fitting = limit - ((tmp_path / "probe.onnx").stat().st_size - GIB)
    convert(save_external(tmp_path / "m.onnx", [fitting]), tmp_path / "fits.onnx", *flags)
    assert (tmp_path / "fits.onnx").stat().st_size == limit
    message = refusal(save_external(tmp_path / "m.onnx", [fitting + 1]), tmp_path / "new.onnx", *flags, status=1)
    assert f"{limit + 1} bytes" in message and "2 GiB" in message


def test_a_threshold_that_keeps_too_much_inline_is_refused(tmp_path):
    source = save_external(tmp_path / "m.onnx", [GIB] * 3)
    flags = "--external-data=repack", "--size-threshold=1GiB"
    assert "lower --size-threshold" in refusal(source, tmp_path / "new.onnx", *flags, status=1)


def test_other_faults_of_a_large_model_are_not_blamed_on_size(tmp_path):
    source = save_external(tmp_path / "m.onnx", [GIB] * 5)
    model = load(source)
    model.graph.output[4].type.tensor_type.shape.dim[0].dim_value = 3
    assert "'e4'" in opshift("check", save(model, source), status=1)["error"]["message"]
    with (tmp_path / "weights.bin").open("r+b") as file:
        file.truncate(5 * GIB - 1)
    message = refusal(source, tmp_path / "new.onnx", "--external-data=inline", status=3)
    assert "'w4'" in message and "cut short" in message and "2 GiB" not in message

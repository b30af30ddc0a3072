"""Input that is refused with status 3, with the file and the cause, and with no output."""

import gzip
import io
import os
import pickle
import resource
import struct
import zipfile

import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper

from tests.io.support import chain, change_keys, convert, load, opshift, parse, refusal, save, save_external

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 4800\n"
HTML = b"\n<!DOCTYPE html><html><body>Not found</body></html>"


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))


def assert_refused(source, *parts, check_status=3, flags=()):
    message = refusal(source, source.parent / "out/m.onnx", *flags, status=3, preexec_fn=limit_memory)
    assert all(part in message for part in (source.name, *parts)), message
    message = opshift("check", source, status=check_status, preexec_fn=limit_memory)["error"]["message"]
    assert all(part in message for part in parts), message


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"location": None}, "no location"),
        ({"location": ""}, "no location"),
        ({"location": "a\0b"}, "NUL"),
        ({"location": "absent.bin"}, "'absent.bin' is missing"),
        ({"location": "."}, "a folder"),
        ({"location": "C:\\models\\weights.bin"}, "absolute"),
        ({"location": "..\\weights.bin"}, "climbs out"),
        ({"location": "sub/../../weights.bin"}, "climbs out"),
        ({"location": "x" * 5000}, "too long"),
        ({"offset": ""}, "offset '' is not a decimal"),
        ({"offset": "0x10"}, "not a decimal"),
        ({"offset": "+1"}, "not a decimal"),
        ({"offset": " 1"}, "not a decimal"),
        ({"length": "1.6e3"}, "length '1.6e3' is not a decimal"),
        ({"offset": -1}, "negative"),
        ({"length": -1600}, "negative"),
        ({"offset": 2**64}, "too large"),
        ({"offset": 2**63 - 1}, "too large"),
        ({"length": 1599}, "1599 bytes, but its shape float[20,20] takes 1600"),
        ({"offset": 3201}, "ends at byte 4801, but its data file 'weights.bin' has 4800"),
    ],
)
def test_bad_reference(tmp_path, changes, cause):
    assert_refused(
        change_keys(save_external(chain(), tmp_path / "m.onnx"), 1, **changes), "'w1'", cause, check_status=1
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (TensorProto(dims=[-1]), "negative or too large"),
        (TensorProto(dims=[2**62]), "negative or too large"),
        (TensorProto(data_type=TensorProto.STRING), "strings cannot"),
    ],
)
def test_external_tensor_without_a_size(tmp_path, change, cause):
    model = load(save_external(chain(), tmp_path / "m.onnx"))
    model.graph.initializer[0].MergeFrom(change)
    assert_refused(save(model, tmp_path / "m.onnx"), "'w0'", cause, check_status=1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.write_bytes(bytes(1000)), "cut short"),
        (lambda path: path.write_bytes(LFS_POINTER), "Git LFS pointer"),
        (lambda path: path.write_bytes(HTML), "HTML page"),
        (lambda path: path.symlink_to("nothing"), "missing"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
        (os.mkfifo, "a pipe or a device"),
    ],
)
def test_wrong_data_file(tmp_path, make, cause):
    source = save_external(chain(), tmp_path / "m.onnx")
    (tmp_path / "weights.bin").unlink()
    make(tmp_path / "weights.bin")
    assert_refused(source, "'w0'", "weights.bin", cause, "and 2 more", check_status=1)


def test_lfs_pointer_is_not_taken_for_small_weights(tmp_path):
    model = parse('g () => (float[4] w) <float[4] w = ["location": "weights.bin"]> {}')
    (tmp_path / "weights.bin").write_bytes(LFS_POINTER)
    assert_refused(save(model, tmp_path / "m.onnx"), "Git LFS pointer", check_status=1)


def test_unnamed_tensor_is_named_by_its_node(tmp_path):
    model = parse('g () => (float[4] y) { y = Constant<value = float[4] = ["location": "absent"]>() }')
    assert_refused(save(model, tmp_path / "m.onnx"), "Constant node 'y'", "missing", check_status=1)


def zip_archive():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("archive/data.pkl", b"")
    return buffer.getvalue()


MODEL = chain().SerializeToString()
WRONG_FILES = {
    "empty": b"",
    "Git LFS pointer": LFS_POINTER,
    "HTML page": HTML,
    "zip archive or a PyTorch checkpoint": zip_archive(),
    "a PyTorch checkpoint": pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2),
    "Python pickle": pickle.dumps({"weight": 1}, protocol=4),
    "safetensors": struct.pack("<Q", 8) + b"{}      ",
    "GGUF": b"GGUF" + struct.pack("<IQQ", 3, 0, 0),
    "HDF5": b"\x89HDF\r\n\x1a\n",
    "TensorFlow Lite": b"\x1c\0\0\0TFL3",
    "gzip": gzip.compress(MODEL),
    "cut short: it has 3000 bytes": MODEL[:3000],
    "no graph": MODEL[:2],
    "damaged or not an ONNX model": b"The quick brown fox",
    "malformed protobuf at byte": MODEL.replace(b"\x22\x06MatMul", b"\x27\x06MatMul"),
    "it is text": onnx.printer.to_text(chain()).encode(),
}


@pytest.mark.parametrize("cause", WRONG_FILES)
def test_wrong_model_file(tmp_path, cause):
    (tmp_path / "m.onnx").write_bytes(WRONG_FILES[cause])
    assert_refused(tmp_path / "m.onnx", cause)


def test_every_cut_is_called_a_cut(tmp_path):
    whole = parse("g (float x) => (float y) { y = Neg(x) }").SerializeToString()
    for size in range(2, len(whole)):
        (tmp_path / "m.onnx").write_bytes(whole[:size])
        assert "cut short" in refusal(tmp_path / "m.onnx", tmp_path / "new.onnx", "--target-opset", 22, status=3)


def test_ort_file(tmp_path):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "m.ort")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    onnxruntime.InferenceSession(MODEL, options)
    assert_refused(tmp_path / "m.ort", ".ort file")


def test_producer_name_is_not_taken_for_a_signature(tmp_path):
    model = chain()
    model.producer_name = "ORTModule"
    opshift("check", save(model, tmp_path / "m.onnx"))


def test_large_wrong_file_is_refused_without_being_loaded(tmp_path):
    with (tmp_path / "m.onnx").open("wb") as file:
        file.write(b"\x08\x0a\x12\x80\x80\x80\x80\x04")  # A string of 1 GiB, and then zeros.
        file.truncate(3 << 30)
    assert_refused(tmp_path / "m.onnx", "damaged or not an ONNX model")


@pytest.mark.parametrize(
    ("make", "cause"), [(lambda path: None, "No such file"), (os.mkdir, "a folder"), (os.mkfifo, "a pipe or a device")]
)
def test_model_is_no_file(tmp_path, make, cause):
    make(tmp_path / "m.onnx")
    assert_refused(tmp_path / "m.onnx", cause)


def delimited(number, body):
    length, rest = b"", len(body)
    while rest >= 0x80:
        length, rest = length + bytes([rest & 0x7F | 0x80]), rest >> 7
    return bytes([number << 3 | 2]) + length + bytes([rest]) + body


@pytest.mark.parametrize("depth", [34, 5000])
def test_nesting_limit(tmp_path, depth):
    graph = b""
    for _ in range(depth):
        graph = delimited(1, delimited(5, delimited(6, graph)))  # node, attribute, g
    (tmp_path / "m.onnx").write_bytes(b"\x08\x0a" + delimited(7, graph))
    assert_refused(tmp_path / "m.onnx", "nest more than 100 deep")


def calls(count, body, last="y = Neg(x)", attributes=""):
    """A model that calls F0. In the body of each function, NEXT is the one after it."""
    head = '<domain: "local", opset_import: ["" : 21, "local" : 1]>'
    bodies = [body.replace("NEXT", f"local.F{i + 1}") for i in range(count - 1)] + [last]
    functions = "".join(f"{head} F{i} {attributes} (x, c) => (y) {{ {text} }}" for i, text in enumerate(bodies))
    return parse(f"g (float x, bool c) => (float y) {{ y = local.F0(x, c) }} {functions}", imports=', "local" : 1')


def branches(then_nodes, else_nodes="o = Neg(x)"):
    return f"y = If(c) <then_branch = a () => (o) {{ {then_nodes} }}, else_branch = b () => (o) {{ {else_nodes} }}>"


USES_GRAPH = "If(c) <then_branch: graph = @g, else_branch: graph = @g>"
PAST_LIMITS = {
    "recursion": (calls(3, "y = NEXT(x, c)", "y = local.F0(x, c)"), "recursive"),
    "recursion in a default": (
        calls(1, "", f"y = {USES_GRAPH}", "<g = d () => (o) { o = local.F0() }>"),
        "recursive",
    ),
    "deep calls": (calls(101, "y = NEXT(x, c)"), "more than 100"),
    "very deep calls": (calls(20_000, "y = NEXT(x, c)"), "more than 100"),
    "doubling calls": (calls(80, "t = NEXT(x, c) y = NEXT(t, c)"), "expand to more than"),
    "doubling graph arguments": (
        calls(
            80,
            f"y = NEXT<g = p () => (o) {{ o = {USES_GRAPH} }}>(x, c)",
            f"y = {USES_GRAPH}",
            "<g = d () => (o) { o = Constant<value_float = 1.0>() }>",
        ),
        "expand to more than",
    ),
}


@pytest.mark.parametrize("case", PAST_LIMITS)
def test_limits_on_calls(tmp_path, case):
    model, cause = PAST_LIMITS[case]
    assert_refused(save(model, tmp_path / "m.onnx"), cause, check_status=1 if cause == "recursive" else 3)


def test_models_at_the_limits_pass(tmp_path):
    convert(save(calls(100, "y = NEXT(x, c)"), tmp_path / "calls.onnx"), tmp_path / "out/calls.onnx")
    model = parse("g (float x, bool c) => (float y) { y = Neg(x) }")
    graph = model.graph
    for depth in range(31):
        plain = onnx.parser.parse_graph(f"b () => (n{depth}) {{ n{depth} = Neg(x) }}")
        choice = helper.make_node("If", ["c"], [graph.output[0].name], else_branch=plain, then_branch=plain)
        graph.node[0].CopyFrom(choice)
        graph = graph.node[0].attribute[1].g
    convert(save(model, tmp_path / "nested.onnx"), tmp_path / "out/nested.onnx")
    assert load(tmp_path / "out/nested.onnx") == model


def test_inlining_past_the_nesting_limit_is_refused(tmp_path):
    source = save(calls(40, branches("o = NEXT(x, c)")), tmp_path / "m.onnx")
    assert "nest more than 100 deep" in refusal(source, tmp_path / "new.onnx", "--inline-functions", status=1)

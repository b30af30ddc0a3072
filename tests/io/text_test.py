"""Models as ONNX text, protobuf text and JSON."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.io.support import (
    assert_loads_as,
    chain,
    convert,
    holding,
    load,
    parse,
    refusal,
    resolved,
    save,
    save_external,
    tensors,
)

FORMATS = [".onnxtxt", ".textproto", ".json"]
pytestmark = pytest.mark.filterwarnings("ignore:The onnxtxt format is experimental")


def values(model):
    return [(t.name, t.data_type, list(t.dims), numpy_helper.to_array(t).tobytes()) for t in tensors(model)]


@pytest.mark.parametrize("suffix", FORMATS)
def test_onnx_reads_our_text_and_its_data_file(tmp_path, suffix):
    text = tmp_path / f"out/m{suffix}"
    convert(save_external(chain(), tmp_path / "m.onnx"), text)
    assert values(onnx.load(text)) == values(chain())
    convert(text, tmp_path / "back/m.onnx")
    assert values(onnx.load(tmp_path / "back/m.onnx")) == values(chain())


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_reads_what_onnx_and_editors_write(tmp_path, suffix, start, newline):
    text = tmp_path / f"m{suffix}"
    onnx.save(chain(), text)
    expected = onnx.load(text)
    text.write_bytes(start + text.read_bytes().replace(b"\n", newline))
    convert(text, tmp_path / "m.onnx")
    assert_loads_as(tmp_path / "m.onnx", expected)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("with_doubles", [False, True])
def test_values_of_every_type_survive(tmp_path, suffix, with_doubles):
    arrays = [np.array([0.1, 1 / 3, -0.0, 3, 1e20, np.inf, -np.inf], np.float32), np.array([2**64 - 1], np.uint64)]
    for data_type in set(TensorProto.DataType.values()) - {TensorProto.UNDEFINED, TensorProto.STRING}:
        dtype = helper.tensor_dtype_to_np_dtype(data_type)
        if with_doubles or dtype not in (np.float64, np.complex128):
            arrays += [np.array(1.0).astype(dtype), np.array([[1, -1, -2]]).astype(dtype)]
    if with_doubles:
        arrays.append(np.array([0.1, np.float32(0.1)], np.float64))
    model = holding(*(numpy_helper.from_array(array, f"t.{i}") for i, array in enumerate(arrays)))
    convert(save(model, tmp_path / "m.onnx"), tmp_path / f"m{suffix}")
    assert values(onnx.load(tmp_path / f"m{suffix}")) == values(model)


def test_whole_number_in_a_float_attribute(tmp_path):
    model = parse("g (float[1,20] x) => (float[1,20] y) { y = Elu<alpha = 2.0>(x) }")
    onnx.save(model, tmp_path / "theirs.onnxtxt")  # It says `alpha: float = 2`, which onnx reads back wrong.
    convert(tmp_path / "theirs.onnxtxt", tmp_path / "m.onnx")
    assert_loads_as(tmp_path / "m.onnx", model)
    convert(tmp_path / "m.onnx", tmp_path / "ours.onnxtxt")
    assert load(tmp_path / "ours.onnxtxt") == model


def test_refuses_to_lose_metadata(tmp_path):
    model = chain()
    model.graph.node[1].metadata_props.add(key="source", value="layer.py")
    source = save(model, tmp_path / "m.onnx")
    assert "graph.node[1].metadata_props" in refusal(source, tmp_path / "m.onnxtxt", status=1)
    assert "graph.node[1].metadata_props" in refusal(source, tmp_path / "m.onnxtxt", "--dry-run", status=1)
    for suffix in FORMATS[1:]:
        convert(source, source.with_suffix(suffix))
        assert resolved(source.with_suffix(suffix)) == model


@pytest.mark.parametrize("suffix", FORMATS)
def test_refuses_to_lose_unknown_fields(tmp_path, suffix):
    (tmp_path / "m.onnx").write_bytes(chain().SerializeToString() + b"\xf8\x7f\x01")
    assert "unknown fields" in refusal(tmp_path / "m.onnx", tmp_path / f"m{suffix}", status=1)


def test_refuses_text_that_would_not_parse(tmp_path):
    model = parse("g () => (float y) { y = Constant<value = float {1}>() }")
    model.graph.node[0].attribute[0].t.name = "needs quotes"
    assert "would not load" in refusal(save(model, tmp_path / "m.onnx"), tmp_path / "m.onnxtxt", status=1)


TEXT = '<ir_version: 10, opset_import: ["" : 21]> g (float x) => (float y) { y = Neg(x) }'
BAD_TEXTS = [
    ("m.onnxtxt", TEXT[:-5].encode(), "line: 1"),
    ("m.onnxtxt", TEXT.encode() + b" stray", "not a model in ONNX text"),
    ("m.onnxtxt", TEXT.encode() + b"\0more", "NUL"),
    ("m.onnxtxt", TEXT.replace("10", "9" * 30).encode(), "out of range"),
    ("m.onnxtxt", TEXT.encode("utf-16"), "UTF-16"),
    ("m.onnxtxt", b"g () => () { y = If<a = " * 50_000, "nest more than"),
    ("m.onnxtxt", b"g (" + b"seq(" * 50_000, "nest more than"),
    ("m.textproto", b"ir_version: 10\ngraf {}", "line 2"),
    ("m.textproto", b"graph { " + b"node { attribute { g { " * 50_000, "too deep"),
    ("m.json", b'{"model_type": "bert"}', "model_type"),
    ("m.json", b'{"graph": ' + b'{"node": [{"attribute": [{"g": ' * 50_000, "not a model in JSON"),
    ("m.json", chain().SerializeToString(), "binary model"),
]


@pytest.mark.parametrize(("name", "text", "cause"), BAD_TEXTS, ids=range(len(BAD_TEXTS)))
def test_bad_text(tmp_path, name, text, cause):
    (tmp_path / name).write_bytes(text)
    message = refusal(tmp_path / name, tmp_path / "new.onnx", status=3)
    assert name in message and cause in message

"""The storage modes, for tensors of every type and in every place."""

import hashlib
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.io.support import (
    assert_loads_as,
    chain,
    change_keys,
    convert,
    evaluate,
    holding,
    keys,
    listing,
    load,
    names,
    parse,
    refer,
    refusal,
    resolved,
    save,
    save_external,
    tensors,
)

MODES = ["auto", "copy", "repack", "inline"]
NUMERIC_TYPES = [t for t in TensorProto.DataType.values() if t not in (TensorProto.UNDEFINED, TensorProto.STRING)]


def everywhere():
    """A model with a tensor of 1200 bytes in each place where one can live."""
    model = parse(
        """
        g (bool c) => (float[300] y) <float[300] main = {0}> {
            attribute = Constant<value = float[300] {0}>()
            branch = If(c) <then_branch = a () => (float[300] o) <float[300] nested = {0}> { o = Neg(nested) },
                            else_branch = b () => (float[300] o) { o = Neg(main) }>
            called = local.F(c)
            y = Sum(main, attribute, branch, called)
        }
        <domain: "local", opset_import: ["" : 21]>
        F <default = float[300] {0}> (c) => (y) {
            body = Constant<value = float[300] {0}>()
            given = Constant<value: tensor = @default>()
            branch = If(c) <then_branch = a () => (float[300] o) <float[300] deep = {0}> { o = Neg(deep) },
                            else_branch = b () => (float[300] o) { o = Neg(body) }>
            y = Sum(body, given, branch)
        }""",
        imports=', "local" : 1',
    )

    def dense(name):
        return TensorProto(name=name, data_type=TensorProto.FLOAT, dims=[300])

    def sparse(name):
        return helper.make_sparse_tensor(dense(name), numpy_helper.from_array(np.arange(300), "indices"), [300])

    model.graph.sparse_initializer.append(sparse("sparse"))
    model.graph.node.insert(0, helper.make_node("Constant", [], ["sparse_attribute"], sparse_value=sparse("values")))
    lists = helper.make_node("Lists", [], ["z"], domain="local", dense=[dense("d")], sparse=[sparse("s")])
    model.training_info.add(
        initialization=helper.make_graph([], "start", [], [], [dense("start")]),
        algorithm=helper.make_graph([lists], "step", [], [], [dense("step")]),
    )
    random = np.random.default_rng(0)
    for tensor in tensors(model):
        if tensor.name != "indices":
            tensor.ClearField("float_data")
            tensor.raw_data = random.standard_normal(300, dtype=np.float32).tobytes()
    return model


def external_names(path):
    return [tensor.name for tensor in tensors(load(path)) if tensor.data_location == TensorProto.EXTERNAL]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("write", [save, save_external])
def test_tensors_in_every_place_survive_the_source(tmp_path, write, mode):
    model, output = everywhere(), tmp_path / "out/m.onnx"
    convert(write(model, tmp_path / "in/m.onnx"), output, "--external-data", mode)
    shutil.rmtree(tmp_path / "in")
    assert_loads_as(output, model, np.array(True))
    outside = mode == "repack" or (write is save_external and mode != "inline")
    assert external_names(output) == [t.name for t in tensors(model) if outside and t.name != "indices"]
    assert names(output.parent) == (["m.onnx", "m.onnx.data"] if outside else ["m.onnx"])


def test_own_opset_gives_the_same_bytes(tmp_path):
    for source in save(everywhere(), tmp_path / "inline.onnx"), save_external(chain(), tmp_path / "external.onnx"):
        convert(source, source.with_suffix(".same"), "--target-opset", 21)
        assert source.with_suffix(".same").read_bytes() == source.read_bytes()


def test_auto_shares_the_files_beside_the_input(tmp_path):
    source = save_external(chain(), tmp_path / "m.onnx")
    before = listing(tmp_path)
    answer = convert(source, tmp_path / "new.onnx")
    assert (answer["data_action"], answer["data_files"], answer["data_bytes"]) == ("shared", ["weights.bin"], 4800)
    assert listing(tmp_path) == before | {"new.onnx": listing(tmp_path)["new.onnx"]}
    assert_loads_as(tmp_path / "new.onnx", chain())


def test_copy_gives_identical_files_of_its_own(tmp_path):
    source = save_external(chain(2), tmp_path / "m.onnx", "w{}.bin")
    with (tmp_path / "w0.bin").open("ab") as file:
        file.write(b"belongs to no tensor")
    assert convert(source, tmp_path / "new.onnx", "--external-data", "copy")["data_action"] == "copied"
    for index in range(2):
        copy = tmp_path / f"new.onnx.data.0000{index + 1}"
        assert copy.read_bytes() == (tmp_path / f"w{index}.bin").read_bytes()
        assert copy.lstat().st_nlink == 1
    assert_loads_as(tmp_path / "new.onnx", chain(2))


@pytest.mark.parametrize(
    ("flags", "places"),
    [
        ([], [("", 0), ("", 4096), ("", 8192)]),
        (["--align", "1"], [("", 0), ("", 1600), ("", 3200)]),
        (["--align", "128KiB"], [("", 0), ("", 131072), ("", 262144)]),
        (["--align", "64", "--max-shard-size", "3200"], [(".00001", 0), (".00001", 1600), (".00002", 0)]),
        (["--align", "64", "--max-shard-size", "3199"], [(".00001", 0), (".00002", 0), (".00003", 0)]),
        (["--max-shard-size", "1KiB"], [(".00001", 0), (".00002", 0), (".00003", 0)]),
        (["--size-threshold", "1599"], [("", 0), ("", 4096), ("", 8192)]),
        (["--size-threshold", "1600"], []),
    ],
)
def test_repack_follows_its_sizes(tmp_path, flags, places):
    output = tmp_path / "out/m.onnx"
    answer = convert(save_external(chain(), tmp_path / "m.onnx"), output, "--external-data", "repack", *flags)
    expected = [{"location": f"m.onnx.data{shard}", "offset": str(at), "length": "1600"} for shard, at in places]
    assert [keys(tensor) for tensor in tensors(load(output)) if keys(tensor)] == expected
    assert any("larger than a shard" in notice for notice in answer["notices"]) == ("1KiB" in flags)
    assert_loads_as(output, chain())


@pytest.mark.parametrize("align", [0, 3, "2GiB"])
def test_alignment_must_be_a_power_of_two(tmp_path, align):
    flags = "--external-data", "repack", "--align", align
    assert "power of two" in refusal(save(chain(), tmp_path / "m.onnx"), tmp_path / "new.onnx", *flags, status=2)


def test_repack_keeps_shared_ranges_shared(tmp_path):
    source = change_keys(save_external(chain(), tmp_path / "m.onnx"), 2, offset=0)
    convert(source, tmp_path / "new.onnx", "--external-data", "repack")
    assert [keys(tensor)["offset"] for tensor in tensors(load(tmp_path / "new.onnx"))] == ["0", "4096", "0"]
    assert_loads_as(tmp_path / "new.onnx", resolved(source))


@pytest.mark.parametrize("count", [5, 300_001])
def test_repack_moves_typed_fields(tmp_path, count):
    random, typed, raw = np.random.default_rng(0), [], []
    for data_type in NUMERIC_TYPES:
        name, dtype = f"t{data_type}", helper.tensor_dtype_to_np_dtype(data_type)
        if dtype.kind in "iu":
            values = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)
        else:
            values = random.choice([1.0, -1.0, -2.0], count).astype(dtype)
        typed.append(helper.make_tensor(name, data_type, [count], values))
        raw.append(numpy_helper.from_array(numpy_helper.to_array(typed[-1]), name))
    strings = helper.make_tensor("strings", TensorProto.STRING, [2], [b"long" * 500, b""])
    output = tmp_path / "out/m.onnx"
    source = save(holding(*typed, strings), tmp_path / "m.onnx")
    convert(source, output, "--external-data", "repack", "--size-threshold", 0)
    assert external_names(output) == [tensor.name for tensor in typed]
    assert resolved(output) == holding(*raw, strings)


@pytest.mark.parametrize("mode", MODES)
def test_bytes_are_bytes(tmp_path, mode):
    def tensor(name, data_type, count, data):
        return TensorProto(name=name, data_type=data_type, dims=[count], raw_data=data)

    model = holding(
        *(
            tensor(f"ends{last}-{size}", TensorProto.UINT8, size, (b"\r\n\x1a" * size)[: size - 1] + bytes([last]))
            for last in (0x1A, 0x0A, 0x0D, 0x00)
            for size in (1, 1025, 300_000)
        ),
        tensor("zeros", TensorProto.UINT8, 100_000, bytes(100_000)),
        tensor("int4", TensorProto.INT4, 2051, b"\x21" * 1025 + b"\x07"),
        tensor("uint2", TensorProto.UINT2, 5, b"\xe4\x03"),
        tensor("empty", TensorProto.FLOAT, 0, b""),
    )
    for name, location in ("one", "weights.bin"), ("each", "w{}"):
        source, output = save_external(model, tmp_path / name / "m.onnx", location), tmp_path / f"{name}.onnx"
        convert(source, output, "--external-data", mode)
        assert resolved(output) == model


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("location", ["weights.bin", "w{}"])
def test_empty_tensors_load_in_onnxruntime(tmp_path, mode, location):
    model = holding(*(numpy_helper.from_array(np.ones(size, np.float32), f"t{size}") for size in (1024, 0)))
    convert(save_external(model, tmp_path / "m.onnx", location), tmp_path / "new.onnx", "--external-data", mode)
    assert [value.size for value in evaluate(tmp_path / "new.onnx")] == [1024, 0]


@pytest.mark.parametrize("flags", [[], ["--external-data=copy"], ["--external-data=repack", "--size-threshold=0"]])
def test_values_that_inference_reads_come_inline(tmp_path, flags):
    model = parse(
        """
        g (float[1,20] x) => (float[1,4,5] y) <int64[2] shape = {4, 5}, int64[1] axes = {0}, float gain = {2}> {
            ends = Constant<value = int64[1] ends {5}>()
            matrix = Reshape(x, shape)
            cut = Slice(matrix, axes, ends)
            raised = local.Raise(cut, axes)
            y = Mul(raised, gain)
        }
        <domain: "local", opset_import: ["" : 21]> Raise (x, axes) => (y) { y = Unsqueeze(x, axes) }""",
        imports=', "local" : 1',
    )
    for tensor in tensors(model):
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name))
    answer = convert(save_external(model, tmp_path / "m.onnx"), tmp_path / "new.onnx", *flags)
    assert external_names(tmp_path / "new.onnx") == ["gain"]
    assert any("moved into the model file" in notice for notice in answer["notices"]) == (len(flags) < 2)
    assert_loads_as(tmp_path / "new.onnx", model)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.filterwarnings("ignore:Ignoring unknown external data key")
def test_checksum_and_prepacked_keys_last_as_long_as_their_file(tmp_path, mode):
    source = save_external(chain(), tmp_path / "m.onnx")
    extra = {"checksum": hashlib.sha1((tmp_path / "weights.bin").read_bytes()).hexdigest(), "prepacked_0": "k|0;8;0"}
    output = tmp_path / "out/m.onnx"
    answer = convert(change_keys(source, **extra, basepath="/somewhere"), output, "--external-data", mode)
    kept = {
        k: v for k, v in keys(load(output).graph.initializer[0]).items() if k not in ("location", "offset", "length")
    }
    assert kept == (extra if mode in ("auto", "copy") else {})
    (notice,) = answer["notices"]
    assert ("basepath" if kept else "checksum") in notice
    assert_loads_as(output, chain())


def test_unknown_keys_are_kept_with_a_warning(tmp_path):
    answer = convert(change_keys(save_external(chain(), tmp_path / "m.onnx"), colour="red"), tmp_path / "new.onnx")
    assert keys(load(tmp_path / "new.onnx").graph.initializer[0])["colour"] == "red"
    assert "onnxruntime rejects: 'w0'" in answer["warnings"][0]


@pytest.mark.parametrize("mode", MODES)
def test_a_data_file_overrides_inline_values(tmp_path, mode):
    model = load(save_external(chain(), tmp_path / "m.onnx"))
    model.graph.initializer[0].raw_data = bytes(1600)
    answer = convert(save(model, tmp_path / "m.onnx"), tmp_path / "new.onnx", "--external-data", mode)
    assert "dropped inline values" in answer["notices"][0]
    assert_loads_as(tmp_path / "new.onnx", chain())


def test_keys_mean_nothing_unless_the_tensor_is_marked_external(tmp_path):
    model = chain()
    model.graph.initializer[0].external_data.extend(refer(TensorProto(), location="absent").external_data)
    convert(save(model, tmp_path / "m.onnx"), tmp_path / "out/m.onnx")
    assert onnx.load(tmp_path / "out/m.onnx") == model


def test_dry_run_reports_what_a_real_one_does(tmp_path):
    source, output = save_external(chain(), tmp_path / "m.onnx"), tmp_path / "out/m.onnx"
    flags = "--external-data", "repack", "--max-shard-size", "6KiB"
    dry = convert(source, output, *flags, "--dry-run")
    assert names(output.parent) == []
    assert dry == convert(source, output, *flags)
    assert dry["data_bytes"] == sum(path.stat().st_size for path in output.parent.glob("*.data.*"))


def test_tables_of_ml_operators_stay_inline(tmp_path):
    model = parse("g (int64[2] x) => (float[2] y) { y = ai.onnx.ml.LabelEncoder(x) }", imports=', "ai.onnx.ml" : 4')
    for name, table in ("keys_tensor", np.arange(500)), ("values_tensor", np.arange(500, dtype=np.float32) / 2):
        model.graph.node[0].attribute.append(helper.make_attribute(name, numpy_helper.from_array(table)))
    for mode in "auto", "repack":
        convert(save_external(model, tmp_path / mode / "m.onnx"), tmp_path / f"{mode}.onnx", "--external-data", mode)
        assert external_names(tmp_path / f"{mode}.onnx") == []
        assert_loads_as(tmp_path / f"{mode}.onnx", model, np.array([3, 499]))

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.tools import support
from tests.tools.support import SOFTMAX, contents, opset_of, run, run_json, save


@pytest.fixture
def verify(tmp_path):
    """Compares two graphs given as text."""

    def compare(source, converted, *flags, status=0, opset=21):
        imports = ', "ai.onnx.ml" : 3, "local" : 1'
        paths = [
            save(tmp_path / name, graph, opset, imports) for name, graph in (("a.onnx", source), ("b.onnx", converted))
        ]
        return run_json("verify", *paths, *flags, status=status)

    return compare


def test_a_right_conversion_agrees(tmp_path):
    source = save(tmp_path / "a.onnx", SOFTMAX, 11)
    run("convert", "--target-opset", 21, source, tmp_path / "b.onnx")
    text = run("verify", source, tmp_path / "b.onnx").stdout
    assert "y: agrees, largest difference" in text and "the outputs agree" in text


def test_a_wrong_conversion_is_caught_where_it_starts(tmp_path):
    source, relabelled = save(tmp_path / "a.onnx", SOFTMAX, 11), save(tmp_path / "b.onnx", SOFTMAX, 13)
    result = run_json("verify", source, relabelled, status=1)
    assert result["outcome"] == "differ" and result["outputs"][0]["max_difference"] > 0.1
    assert result["first_difference"]["name"] == "middle"
    assert "Softmax node 'soft'" in result["first_difference"]["detail"]
    assert result == run_json("verify", source, relabelled, status=1), "inputs are seeded"
    assert "DIFFERS" in run("verify", "--quiet", source, relabelled, status=1).stdout


@pytest.mark.parametrize("wrong", [0, 1, 217, 598, 599])
def test_the_start_is_found_among_more_values_than_one_run_exposes(verify, wrong):
    def chain(odd_one):
        steps = (f"a{i} = {'Abs' if i == odd_one else 'Neg'}(x) v{i + 1} = Add(v{i}, a{i})" for i in range(600))
        return f"g (float[4] v0, float[4] x) => (float[4] v600) {{ {' '.join(steps)} }}"

    assert verify(chain(None), chain(wrong), status=1)["first_difference"]["name"] == f"a{wrong}"


def test_tracing_works_with_data_files_and_text_models(tmp_path):
    source = support.save_with_data(tmp_path / "a.onnx")
    wrong = onnx.load(source, load_external_data=False)
    wrong.graph.node[1].input[1] = "v"
    (tmp_path / "b.json").write_bytes(onnx.serialization.registry.get("json").serialize_proto(wrong))
    assert run_json("verify", source, tmp_path / "b.json", status=1)["first_difference"]["name"] == "b"


def scaled(factor, to):
    code = onnx.TensorProto.DataType.Value(to.upper())
    return f"g (double[64] x) => ({to}[64] y) <double k = {{{factor}}}> {{ z = Mul(x, k) y = Cast<to = {code}>(z) }}"


@pytest.mark.parametrize(
    ("to", "tolerance"), [("double", 1e-7), ("float", 1e-4), ("float16", 1e-2), ("bfloat16", 5e-2)]
)
def test_each_type_has_its_tolerance(verify, to, tolerance):
    (output,) = verify(scaled(1.0, to), scaled(1 + tolerance / 2, to))["outputs"]
    assert output["tolerance"] == tolerance and 0 < output["max_difference"] < tolerance
    verify(scaled(1.0, to), scaled(1 + 3 * tolerance, to), status=1)
    verify(scaled(1.0, to), scaled(1 + 3 * tolerance, to), "--tolerance", 4 * tolerance)


def test_a_float_that_was_a_float16_has_its_tolerance(verify):
    graph = "g (float16[8] x) => (float[8] y) { y = Cast<to = 1>(x) }"
    assert verify(graph, graph)["outputs"][0]["tolerance"] == 1e-2


def constant(value_type, values):
    return f"g () => ({value_type} y) {{ y = Constant<value = {value_type} {{{values}}}>() }}"


@pytest.mark.parametrize(
    ("value_type", "expected", "actual", "detail"),
    [
        ("int64[1]", "9007199254740992", "9007199254740993", "1 of 1"),
        ("int8[2,2]", "1, 2, -3, 4", "1, 2, 3, 4", "at [1,0] -3 became 3"),
        ("bool[2]", "0, 1", "1, 1", "at [0]"),
        ("string[2]", '"a", "b"', '"a", "c"', "'b' became 'c'"),
        ("float[2]", "1.0, nan", "1.0, 2.0", "nan became 2"),
        ("float[2]", "1.0, 2.0", "1.0, nan", "2 became nan"),
        ("float[2]", "1.0, inf", "1.0, -inf", "inf became -inf"),
        ("float[4]", "-1e30, -1e30, -1e30, 0.5", "-1e30, -1e30, -1e30, 0.6", "at [3]"),
        ("float16[1]", "15360", "49152", "1 became -2"),
        ("float8e4m3fn[1]", "56", "57", "1 became 1.125"),
    ],
)
def test_differences(verify, value_type, expected, actual, detail):
    assert verify(constant(value_type, expected), constant(value_type, expected))["outcome"] == "agree"
    assert (
        detail in verify(constant(value_type, expected), constant(value_type, actual), status=1)["outputs"][0]["detail"]
    )


@pytest.mark.parametrize(
    ("converted", "detail"),
    [
        (constant("float[1,2]", "1, 2"), "float[2] became float[1,2]"),
        (constant("double[2]", "1, 2"), "float[2] became double[2]"),
        (constant("float[2]", "1, 2").replace(" y", " z"), "no such output"),
    ],
)
def test_another_interface_differs(verify, converted, detail):
    assert detail in verify(constant("float[2]", "1, 2"), converted, status=1)["outputs"][0]["detail"]


def test_a_source_that_magnifies_rounding_is_pointed_out_and_still_differs(verify):
    graph = "g (float[64] x) => (float[64] y) <float a = {1e3}, float b = {1e6}> { %s y = Sin(angle) }"
    result = verify(graph % "angle = Mul(x, b)", graph % "part = Mul(x, a) angle = Mul(part, a)", status=1)
    assert "magnifies rounding" in result["notices"][-1]
    result = verify(graph % "angle = Abs(x)", graph % "angle = Neg(x)", status=1)
    assert not any("magnifies rounding" in notice for notice in result["notices"])


def test_agreeing_on_nothing_but_nan_is_pointed_out(verify):
    assert any("proves little" in notice for notice in verify(*[constant("float[1]", "nan")] * 2)["notices"])


@pytest.mark.parametrize(
    ("graph", "detail"),
    [
        ("g (seq(float[2]) s, float[2] x) => (seq(float[2]) y) { z = OP(x) y = SequenceInsert(s, z) }", "item 3"),
        (
            """g (float[1,2] x) => (seq(map(string, float)) y) {
                   z = OP(x) y = ai.onnx.ml.ZipMap<classlabels_strings = ["a", "b"]>(z) }""",
            "values",
        ),
        (
            """g (map(int64, float) m) => (float[1,2] y) {
                   z = ai.onnx.ml.DictVectorizer<int64_vocabulary = [0, 1]>(m) y = OP(z) }""",
            "values are off",
        ),
        (
            """g (optional(float[2]) o) => (optional(float[2]) y) {
                   x = OptionalGetElement(o) z = OP(x) y = Optional(z) }""",
            "values are off",
        ),
        ("g (string[2] s) => (string[2] y) { x = Cast<to = 1>(s) z = OP(x) y = Cast<to = 8>(z) }", "became"),
        ("g (bfloat16[8] b) => (float[8] y) { x = Cast<to = 1>(b) y = OP(x) }", "values are off"),
        ("g (int4[7] q) => (float[7] y) <float k = {1}> { x = DequantizeLinear(q, k) y = OP(x) }", "values are off"),
    ],
)
def test_values_of_every_kind_go_in_and_out(verify, graph, detail):
    verify(graph.replace("OP", "Exp"), graph.replace("OP", "Exp"))
    assert detail in verify(graph.replace("OP", "Exp"), graph.replace("OP", "Neg"), status=1)["outputs"][0]["detail"]


def test_an_absent_optional(verify):
    absent = "g (float[2] x) => (optional(float[2]) y) { y = Optional<type = float[2]>() }"
    present = "g (float[2] x) => (optional(float[2]) y) { y = Optional(x) }"
    verify(absent, absent)
    assert verify(absent, present, status=1)["outputs"][0]["detail"] == "absent became float[2]"


def test_generated_indices_fit_and_masks_are_ones(verify):
    graph = """g (int64[b,n] ids, int64[b,n] attention_mask) => (float[b,n] y, int64 least)
               <float[3] table = {1, 2, 3}> {
                   y = Gather(table, ids)  least = %s }"""
    verify(graph % "ReduceMin<keepdims = 0>(attention_mask)", graph % "Constant<value_int = 1>()")


def test_symbolic_sizes(verify):
    graph = """g (float[batch,past] a, float[batch,n] b, float[batch,"past + n"] c) => (float[?,?] y) {
                   d = Concat<axis = 1>(a, b) y = Add(c, d) }"""
    assert "c: float[3,9]" in verify(graph, graph, "--dim", "batch=3", "--dim", "n=5")["notices"][0]
    assert "batch, n, past" in verify(graph, graph, "--dim", "N=5", status=2)["error"]["message"]
    assert "too large" in verify(graph, graph, "--dim", "n=2000000000", status=3)["error"]["message"]


def test_other_sizes_are_tried_when_the_source_rejects_the_first(verify):
    graph = "g (float[b,n] x) => (float[8,8] y) <int64[2] shape = {8, 8}> { y = Reshape(x, shape) }"
    assert "float[1,64]" in verify(graph, graph)["notices"][0]
    assert "--dim" in verify(graph, graph, "--dim", "n=5", status=3)["error"]["message"]


def test_a_decoder_runs_with_a_cache_and_a_detector_with_enough_boxes(verify):
    decoder = """g (float[b,past] a, float[b,n] x, float[b,total] c) => (float[?,?] y) {
                     d = Concat<axis = 1>(a, x) y = Add(c, d) }"""
    assert "a: float[2,4], c: float[2,20]" in verify(decoder, decoder)["notices"][0]
    detector = "g (float[boxes] x) => (float[100] y) <int64[1] k = {100}> { y, i = TopK(x, k) }"
    assert "float[128]" in verify(detector, detector)["notices"][0]


def expect_input(tmp_path, array, *flags):
    """Passes only if the input `x` gets exactly these values."""
    tensor = numpy_helper.from_array(np.ascontiguousarray(array).reshape(array.shape))
    x, y = (onnx.helper.make_tensor_value_info(name, tensor.data_type, array.shape) for name in "xy")
    for name, node in (
        ("a", onnx.helper.make_node("Identity", ["x"], ["y"])),
        ("b", onnx.helper.make_node("Constant", [], ["y"], value=tensor)),
    ):
        model = support.parse("g () => () {}")
        model.graph.CopyFrom(onnx.helper.make_graph([node], "g", [x], [y]))
        onnx.save(model, tmp_path / f"{name}.onnx")
    assert run_json("verify", tmp_path / "a.onnx", tmp_path / "b.onnx", *flags)["outputs"][0]["max_difference"] == 0


ARRAYS = [
    np.arange(24, dtype=np.float32).reshape(2, 3, 4) - 7.5,
    np.array(-5, np.int64),
    np.array([[3, 250]], np.uint8),
    np.array([-300, 7], np.int16),
    np.array([4_000_000_000], np.uint32),
    np.array([1.5, -2], np.float16),
    np.array([True, False, False, True]),
    np.array(["plain", "", "größe €😀"]),
]


@pytest.mark.parametrize("array", ARRAYS, ids=lambda array: str(array.dtype))
def test_input_files(tmp_path, array):
    np.save(tmp_path / "plain.npy", array)
    np.save(tmp_path / "foreign.npy", array.astype(array.dtype.newbyteorder(">"), order="F"))
    np.savez(tmp_path / "stored.npz", x=array)
    np.savez_compressed(tmp_path / "packed.npz", x=array)
    raw = numpy_helper.from_array(array)
    onnx.save_tensor(raw, tmp_path / "raw.pb")
    onnx.save_tensor(onnx.helper.make_tensor("x", raw.data_type, array.shape, array.flatten()), tmp_path / "typed.pb")
    for name in ("plain.npy", "foreign.npy", "stored.npz", "packed.npz", "raw.pb", "typed.pb"):
        expect_input(tmp_path, array, "--inputs", tmp_path / name)


def test_files_find_their_inputs_and_fix_shared_dimensions(verify, tmp_path):
    graph = "g (float[n] a, float[n] b, float[n] c) => (float[n] y) { y = %s }"
    np.save(tmp_path / "b.npy", np.zeros(7, np.float32))
    pair = graph % "Add(a, b)", graph % "Identity(a)"
    assert "a: float[7]" in verify(*pair, "--inputs", tmp_path / "b.npy")["notices"][0]
    verify(*pair, "--inputs", f"c={tmp_path / 'b.npy'}", status=1)


@pytest.mark.parametrize(
    ("declared", "message", "getter"),
    [
        (
            "seq(float[1])",
            numpy_helper.from_list([np.float32([0]), np.float32([42])]),
            "i = Constant<value_int = 1>() y = SequenceAt(x, i)",
        ),
        ("optional(float[1])", numpy_helper.from_optional(np.float32([42])), "y = OptionalGetElement(x)"),
        (
            "map(int64, float)",
            numpy_helper.from_dict({np.int64(9): np.array(42, np.float32)}),
            "z = ai.onnx.ml.DictVectorizer<int64_vocabulary = [9]>(x) y = ReduceSum<keepdims = 0>(z, axes)",
        ),
    ],
)
def test_containers_from_pb_files(verify, tmp_path, declared, message, getter):
    (tmp_path / "input_0.pb").write_bytes(message.SerializeToString())
    graph = f"g ({declared} x) => (float[1] y) <int64[1] axes = {{0}}> {{ %s }}"
    verify(graph % getter, graph % "y = Constant<value_floats = [42.0]>()", "--inputs", tmp_path / "input_0.pb")


def test_bad_input_files(verify, tmp_path):
    np.savez_compressed(tmp_path / "good.npz", x=np.arange(24, dtype=np.float32).reshape(2, 3, 4))
    np.save(tmp_path / "good.npy", np.zeros((2, 3, 4), np.float32))
    packed = (tmp_path / "good.npz").read_bytes()
    (tmp_path / "short.npz").write_bytes(packed[:-30])
    (tmp_path / "flipped.npz").write_bytes(packed[:90] + bytes([packed[90] ^ 1]) + packed[91:])
    (tmp_path / "short.npy").write_bytes((tmp_path / "good.npy").read_bytes()[:-1])
    (tmp_path / "text.npy").write_text("1, 2, 3")
    (tmp_path / "text.pb").write_text("not a message")
    onnx.save_tensor(onnx.TensorProto(data_type=1, dims=[2], raw_data=b"1234"), tmp_path / "short.pb")
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.save(tmp_path / "double.npy", np.zeros((2, 3, 4)))
    np.savez(tmp_path / "other.npz", z=np.zeros(1))
    for name, status, words in [
        ("absent.npy", 3, "No such file"),
        ("short.npz", 3, "cut short"),
        ("flipped.npz", 3, "damaged"),
        ("short.npy", 3, "cut short"),
        ("text.npy", 3, "not a numpy file"),
        ("text.pb", 3, "not an onnx.TensorProto"),
        ("short.pb", 3, "does not fill"),
        ("objects.npy", 3, "dtype"),
        ("double.npy", 2, "takes float"),
        ("other.npz", 2, "no input 'z'"),
        ("values.csv", 2, ".npy, .npz or .pb"),
    ]:
        message = verify(SOFTMAX, SOFTMAX, "--inputs", tmp_path / name, status=status)["error"]["message"]
        assert name in message and words in message
    twice = ["--inputs", tmp_path / "good.npy", "--inputs", tmp_path / "good.npz"]
    assert "already has a value" in verify(SOFTMAX, SOFTMAX, *twice, status=2)["error"]["message"]
    assert "tolerance" in verify(SOFTMAX, SOFTMAX, "--tolerance", "nan", status=2)["error"]["message"]


NOISY = "g (float[8] x) => (float[8] y, float[8] calm) { %s y = Add(x, noise) calm = Abs(x) }"


def test_random_models_are_given_the_same_seeds(verify):
    source = NOISY % "noise = RandomNormalLike(x)"
    result = verify(source, NOISY % "z = Neg(x) noise = RandomNormalLike(z)")
    assert result["outcome"] == "agree" and any("RandomNormalLike" in notice for notice in result["notices"])
    assert verify(source, source.replace("Add", "Sub"), status=1)["first_difference"]["name"] == "y"


@pytest.mark.parametrize(
    "graph",
    [
        NOISY % "noise = RandomUniformLike<seed = SEED.0>(x)",
        NOISY
        % "r = Constant<value_float = 0.5>() t = Constant<value = bool {1}>() noise = Dropout<seed = SEED>(x, r, t)",
        NOISY % "noise = local.F(x)"
        + '<domain: "local", opset_import: ["" : 21]> F (a) => (b) { b = RandomNormalLike<seed = SEED.0>(a) }',
    ],
)
def test_other_random_numbers_are_no_difference_and_hide_none(verify, graph):
    source, converted = graph.replace("SEED", "1"), graph.replace("SEED", "2000")
    result = verify(source, converted)
    assert result["outcome"] == "random" and [output["outcome"] for output in result["outputs"]] == ["random", "agree"]
    assert verify(source, converted.replace("Abs", "Neg"), status=1)["first_difference"]["name"] == "calm"


def test_other_random_numbers_hide_no_difference_that_they_are_mixed_with(verify):
    graph = """g (float[8] x) => (float[8] y) {
                   noise = RandomNormalLike<seed = %d.0>(x) signal = %s(x) y = Add(noise, signal) }"""
    assert verify(graph % (1, "Abs"), graph % (2000, "Abs"))["outcome"] == "random"
    assert verify(graph % (1, "Abs"), graph % (2000, "Neg"), status=1)["first_difference"]["name"] == "signal"


def test_a_missing_kernel_is_named(verify):
    graph = "g (bfloat16[2] x) => (bfloat16[2] y) { y = Acos(x) }"
    message = verify(graph, graph, status=3, opset=22)["error"]["message"]
    assert "lacks a kernel" in message and "Acos(22)" in message


def test_a_source_whose_storage_the_runtime_rejects_runs_as_a_copy(tmp_path):
    graph = """g (float[2,3] x) => (float[3,2] y) <int64[2] shape = ["location": "shape.bin"]> {
                   y = Reshape(x, shape) }"""
    source, out = tmp_path / "a.onnx", tmp_path / "b.onnx"
    source.write_bytes(support.parse(graph).SerializeToString())
    (tmp_path / "shape.bin").write_bytes(np.int64([3, 2]).tobytes())
    assert "ran a copy" in run("convert", "--verify", source, out).stdout
    assert "ran a copy" in run("verify", source, out).stdout
    assert "could not run the converted model" in run("verify", out, source, status=3).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.onnx", "b.onnx", "shape.bin"]


def test_could_not_run_is_never_a_pass(verify):
    unknown = "g (float[batch,3,4] x) => (float[batch,3,4] y) { y = local.Mystery(x) }"
    for pair, role in (((unknown, SOFTMAX), "source"), ((SOFTMAX, unknown), "converted")):
        error = verify(*pair, status=3)["error"]
        assert error["kind"] == "could_not_run"
        assert f"could not run the {role} model" in error["message"] and "Mystery" in error["message"]


def test_choosing_the_runtime(verify, tmp_path):
    libraries = Path(sys.prefix, "lib")
    (chosen,) = libraries.glob("libonnxruntime.so.*.*")
    assert chosen.name.endswith(verify(SOFTMAX, SOFTMAX, "--onnxruntime", chosen)["onnxruntime_version"])
    for wrong in (tmp_path, tmp_path / "absent.so", libraries / "libz.so.1"):
        assert (
            "pip install onnxruntime" in verify(SOFTMAX, SOFTMAX, "--onnxruntime", wrong, status=3)["error"]["message"]
        )


def test_convert_verify_writes_only_the_output(tmp_path):
    source = support.save_with_data(tmp_path / "a.onnx")
    before = contents(tmp_path)
    run("convert", "--verify", "--dry-run", "--target-opset", 21, source, tmp_path / "b.onnx")
    assert contents(tmp_path) == before
    report = run_json("convert", "--verify", "--dim", "n=3", "--target-opset", 21, source, tmp_path / "b.onnx")
    assert (report["data_action"], report["verification"]["outcome"]) == ("shared", "agree")
    assert contents(tmp_path).keys() - before.keys() == {tmp_path / "b.onnx"}
    assert "the outputs agree" in run("convert", "--verify", "--force", "--target-opset", 21, source, source).stdout
    assert opset_of(source) == 21


@pytest.mark.parametrize("output", ["new.onnx", "older.onnx", "a.onnx"])
def test_a_failed_verification_changes_nothing(tmp_path, output):
    source = save(tmp_path / "a.onnx", support.ROUNDS_DIFFERENTLY, 20)
    (tmp_path / "older.onnx").write_text("older")
    before = contents(tmp_path)
    command = ["convert", "--verify", "--force", "--target-opset", 13, source, tmp_path / output]
    assert "nothing was written" in run(*command, "--tolerance", 0, status=1).stderr
    assert run_json(*command, "--tolerance", 0, status=1)["verification"]["outcome"] == "differ"
    assert "could not run" in run(*command, "--onnxruntime", tmp_path, status=3).stderr
    assert contents(tmp_path) == before

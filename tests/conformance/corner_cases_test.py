"""Cases that random models reach only now and then, kept where every run sees them."""

import numpy as np
import pytest

from tests.support.rewrite import assert_refused, convert


def test_an_unused_output_leaves_no_nodes():
    text = "g (float[3,3] x) => (int64[3,2] i) <int64[1] k = {2}> { values, i = TopK<largest = 0>(x, k) }"
    result = convert(text, 13, 9)
    assert result.ops == ["Neg", "TopK"]
    result.assert_same(exact=True)


def test_a_new_loop_declares_its_ranks():
    text = (
        """g (float[4] x, int64[3] i, float[3] u) => (float[4] y) { y = ScatterElements<reduction = "add">(x, i, u) }"""
    )
    with pytest.warns(UserWarning, match="became a Loop"):
        result = convert(text, 16, 13)
    inputs = result.attributes("Loop")["body"].input
    assert [len(v.type.tensor_type.shape.dim) for v in inputs if v.type.tensor_type.HasField("shape")] == [0, 0, 2]
    result.assert_same({"i": [1, 1, -1]})


@pytest.mark.parametrize("scales", [[1.2, 0.5], [1.2, 1.0], [1.0, 0.6], [2.5, 0.6]])
def test_resizing_by_run_time_scales_moves_pixels_as_one_step_did(scales):
    result = convert("g (float[H,W] x, float[2] s) => (float[?,?] y) { y = Resize(x, s) }", 10, 13)
    assert result.ops.count("Resize") == 2
    result.assert_same({"s": scales}, dims={"H": 4, "W": 6}, exact=True)


@pytest.mark.parametrize(
    ("scale", "ops"), [(1.2, ["Unsqueeze", "Resize", "Resize", "Squeeze"]), (2.5, ["Resize", "Resize"])]
)
def test_mixed_scales_need_a_spare_axis_only_if_no_length_must_grow(scale, ops):
    result = convert(
        f"g (float[H,W] x) => (float[?,?] y) <float[2] s = {{{scale}, 0.5}}> {{ y = Resize(x, s) }}", 10, 13
    )
    assert result.ops == ops
    result.assert_same(dims={"H": 4, "W": 6}, exact=True)


def test_a_size_that_no_scale_gives_in_both_float_and_double():
    text = """g (float[5] x) => (float[7] y) <int64[1] s = {7}> {
        y = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(x, "", "", s) }"""
    result = convert(text, 13, 10)
    assert result.ops == ["Gather"]
    result.assert_same(exact=True)


def test_a_split_that_cannot_work_in_a_branch_that_never_runs():
    text = """g (float[5] x, bool c) => (float[?] y) { y = If(c) <
        then_branch = t () => (float[?] a) { a, b, d, e = Split<num_outputs = 4>(x) },
        else_branch = e () => (float[?] n) { n = Neg(x) }> }"""
    result = convert(text, 18, 11)
    assert result.attributes("Split")["split"] == [2, 2, 1, 0]
    result.assert_same({"c": False}, exact=True)


def test_squeeze_gets_its_axes_in_order_below_11():
    result = convert("g (float[2,1,1,4] x) => (float[2,4] y) { y = Squeeze<axes = [-2, 1]>(x) }", 11, 10)
    assert result.attributes("Squeeze") == {"axes": [1, 2]}
    result.assert_same(exact=True)


def test_the_statistics_of_an_empty_batch_keep_their_shape():
    text = "g (float[N,3] x, float[3] s) => (float[N,3] y, float[N,1] m) { y, m = LayerNormalization(x, s) }"
    result = convert(text, 17, 13)
    assert result.attributes("ReduceMean", 0)["axes"] == [1]
    result.assert_same(dims={"N": 0})


def test_bits_of_an_empty_tensor():
    result = convert("g (uint8[N] x, uint8[N] z) => (uint8[N] y) { y = BitwiseAnd(x, z) }", 18, 13)
    assert result.constant("ReduceSum", 1).tolist() == [1]
    result.assert_same(dims={"N": 0})


@pytest.mark.parametrize(("op", "kind"), [("Equal", "float"), ("Less", "int64")])
def test_a_comparison_that_is_rewritten_below_7_broadcasts_along_its_axis(op, kind):
    result = convert(f"g ({kind}[2,3,1] x, {kind}[2,1,1] z) => (bool[2,3,1] y) {{ y = {op}(x, z) }}", 13, 6)
    assert result.attributes("Unsqueeze", 0)["axes"] == [1, 2]
    result.to(13).assert_same({"x": [[[1], [2], [3]]] * 2, "z": [[[2]], [[3]]]})


@pytest.mark.parametrize("kind", ["float", "double"])
def test_an_absent_bound_still_clips_infinity(kind):
    result = convert(f"g ({kind}[3] x, {kind} high) => ({kind}[3] y) {{ y = Clip(x, , high) }}", 13, 10)
    assert result.ops == ["Max", "Min"]
    assert np.isfinite(result.assert_same({"x": [-np.inf, 0, np.inf]}, exact=True)).all()


def test_wide_unsigned_integers_are_selected_as_int64():
    result = convert("g (uint64[2] x, uint64[2] z) => (uint64[2] y) { y = Max(x, z) }", 13, 11)
    assert result.ops == ["Greater", "Cast", "Cast", "Where", "Cast"]
    assert result.run({"x": [2**64 - 1, 1], "z": [3, 2**63]})[0].tolist() == [2**64 - 1, 2**63]


def test_a_running_product_of_unknown_rank_is_refused():
    text = "g (float[4] x, int64[?] s) => (float[?] y) <int64 a = {0}> { t = Reshape(x, s) y = CumProd(t, a) }"
    assert_refused(text, 26, 25, "rank")


def test_a_short_time_transform_of_doubles_needs_no_convolution():
    text = "g (double[2,T,1] x, double[4] w) => (double[2,?,3,2] y) <int64 step = {3}> { y = STFT(x, step, w) }"
    result = convert(text, 17, 13)
    assert "MatMul" in result.ops
    assert "Conv" not in result.ops
    result.assert_same(dims={"T": 11})


@pytest.mark.parametrize("x", [[0, 0, 0], [-1, 0.3, 2], [1, 2, 3]])
@pytest.mark.parametrize("target", [10, 9])
def test_dynamic_quantization_of_any_data(target, x):
    text = "g (float[3] x) => (uint8[3] y, float s, uint8 z) { y, s, z = DynamicQuantizeLinear(x) }"
    result = convert(text, 11, target)
    assert result.ops.count("QuantizeLinear") == (2 if target == 10 else 0)
    result.assert_same({"x": x}, exact=True)


def test_symmetric_nearest_keeps_the_pixel_at_a_tie():
    text = """g (float[5] x) => (float[3] y) <int64[1] s = {3}> {
        y = Resize<coordinate_transformation_mode = "half_pixel_symmetric", nearest_mode = "floor">(x, "", "", s) }"""
    result = convert(text, 19, 18)
    assert result.ops == ["Gather"]
    result.assert_same(exact=True)


@pytest.mark.parametrize("rows", ["3", "N"])
def test_rows_of_strings_are_gathered_one_by_one(rows):
    result = convert(f"g (string[{rows},2] x, int64[2,1] i) => (string[2,2] y) {{ y = GatherND(x, i) }}", 13, 10)
    assert result.attributes("Gather", -1) == {}
    result.assert_same({"x": [["a", "b"], ["c", "d"], ["e", "f"]], "i": [[2], [-3]]})


def test_running_statistics_do_not_become_constants():
    text = """g (float[2,2] x, float[2] s) => (float[2,2] y, float16[2] mean, float16[2] variance)
        <float16[2] m = {0, 0}, float16[2] v = {15360, 15360}> {
        y, mean, variance = BatchNormalization<training_mode = 1>(x, s, s, m, v) }"""
    result = convert(text, 14, 13)
    assert result.ops == ["Cast", "Cast", "BatchNormalization", "Cast", "Cast"]
    result.assert_same()


def test_a_function_cannot_declare_the_types_that_opset_5_needs():
    text = "g (float[2,3] x) => (float[2,3] y) { y = local.f(x) } <local> f (x) => (y) { t = Relu(x) y = Flatten(t) }"
    assert_refused(text, 13, 5, "its type must be declared")
    convert(text, 13, 6).to(13).assert_same()


def test_the_slice_before_a_reshape_names_its_axes():
    result = convert("g (float[N,2,3] x, int64[2] s) => (float[?,?] y) { y = Reshape<allowzero = 1>(x, s) }", 14, 13)
    assert result.constant("Slice", 3).tolist() == [0, 1]
    result.assert_same({"s": [6, 0]}, dims={"N": 0})


def test_a_single_causal_query_comes_with_a_warning():
    text = """g (float[1,1,1,2] q, float[1,1,3,2] k, float[1,1,3,2] v) => (float[1,1,1,2] y) {
        y = Attention<is_causal = 1>(q, k, v) }"""
    with pytest.warns(UserWarning, match="single query"):
        result = convert(text, 23, 22)
    assert result.run({"v": [[[[1, 2], [3, 4], [5, 6]]]]})[0].tolist() == [[[[1, 2]]]]


def test_a_running_sum_along_a_later_axis_of_an_empty_tensor():
    result = convert("g (float[N,M] x) => (float[N,M] y) <int64 a = {1}> { y = CumSum(x, a) }", 11, 10)
    assert result.attributes("Scan").keys() == {"body", "num_scan_inputs"}
    result.assert_same(dims={"N": 0})
    result.assert_same()


def test_hidden_scores_of_doubles_are_infinite():
    text = """g (double[1,1,2,2] x) => (double[1,1,2,2] y, double[1,1,2,2] scores) {
        y, "", "", scores = Attention<is_causal = 1, qk_matmul_output_mode = 2, scale = 1.0>(x, x, x) }"""
    result = convert(text, 23, 22)
    assert result.constant("Add", 1).tolist() == [[0, -np.inf], [0, 0]]
    result.assert_same()


def test_integer_constants_of_a_function_below_9_are_in_order():
    text = """g (double[2] x) => (double[2] y) { y = local.f(x) }
        <local> f (x) => (y) { t = ThresholdedRelu(x)
        k = Constant<value = int64 {0}>() c = Cast<to = 11>(k) y = Add(t, c) }"""
    result = convert(text, 10, 8)
    assert result.constant("Cast", 0, 0).dtype == np.float64
    assert result.run({"x": [0.5, 3]})[0].tolist() == [0, 3]


@pytest.mark.parametrize(("alpha", "ops"), [(1.0, ["Elu"]), (0.5, ["Div", "Elu", "Mul"])])
@pytest.mark.parametrize("shape", ["", "[9]"])
def test_celu_keeps_the_rank(shape, alpha, ops):
    result = convert(f"g (float{shape} x) => (float{shape} y) {{ y = Celu<alpha = {alpha}>(x) }}", 12, 11)
    assert result.ops == ops
    result.assert_same()


@pytest.mark.parametrize("kind", ["int8", "float"])
def test_shrink_keeps_the_fractions_of_its_attributes(kind):
    result = convert(f"g ({kind}[5] x) => ({kind}[5] y) {{ y = Shrink<bias = 0.5, lambd = 1.5>(x) }}", 9, 8)
    assert result.constant("Greater", 1) == 1.5
    result.assert_same({"x": [-3, -1, 1, 2, 3]}, exact=True)


@pytest.mark.parametrize("aligned", [0, 1])
@pytest.mark.parametrize("size", [[2, 3, 1, 4], [2, 1, 3, 1, 2]])
@pytest.mark.parametrize("fixed", [True, False])
def test_affine_grid(size, aligned, fixed):
    axes, sizes = len(size) - 2, f"int64[{len(size)}] s"
    signature = f"(float[N,{axes},{axes + 1}] t{'' if fixed else ', ' + sizes}) => (float[N{',?' * (axes + 1)}] y)"
    constant = f"<{sizes} = {{{str(size)[1:-1]}}}>" if fixed else ""
    result = convert(f"g {signature} {constant} {{ y = AffineGrid<align_corners = {aligned}>(t, s) }}", 20, 11)
    assert "If" not in result.ops
    assert set(result.ops) == {"Gather", "Unsqueeze", "Mul", "Add"} or not fixed
    result.assert_same({} if fixed else {"s": size}, dims={"N": 2})

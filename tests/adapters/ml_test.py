"""LabelEncoder and the tree ensembles, through ai.onnx.ml 1 to 5."""

import itertools

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from tests.support import models, runtime
from tests.support.models import ML
from tests.support.rewrite import assert_refused, convert
from tools.python import opshift

NAN = float("nan")
TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"]
# Every threshold, a value between each two, and a missing one, for both features.
FEATURES = {"x": list(itertools.product([-2, -1, 0, 0.5, 1, 2, 3, NAN], repeat=2))}


def encoder(key, value, attributes):
    return f"g ({key}[N] x) => ({value}[N] y) {{ y = ai.onnx.ml.LabelEncoder<{attributes}>(x) }}"


def model_of(op, ml, attributes, outputs, x="float[N,2]"):
    model = models.parse(f"g ({x} x) => ({outputs}) {{}}", 17, ml=ml)
    given = {k: numpy_helper.from_array(v) if isinstance(v, np.ndarray) else v for k, v in attributes.items()}
    model.graph.node.append(helper.make_node(op, ["x"], [v.name for v in model.graph.output], domain=ML, **given))
    return model


def trees(prefix, votes, seed=0, count=3):
    """Random trees of depth 2, and one that is a single leaf. `votes` gives the targets and weights of a leaf."""
    rng = np.random.default_rng(seed)
    nodes, leaves = [], []
    for tree, size in enumerate([7] * count + [1]):
        for node in range(size):
            if node < size // 2:
                mode = "BRANCH_" + rng.choice(["LEQ", "LT", "GTE", "GT", "EQ", "NEQ"])
                test = (int(rng.integers(2)), float(rng.integers(-1, 3)), int(rng.integers(2)))
                nodes.append((tree, node, mode, *test, 2 * node + 1, 2 * node + 2))
            else:
                nodes.append((tree, node, "LEAF", 0, 0.0, 0, 0, 0))
                leaves += [(tree, node, int(target), float(weight)) for target, weight in votes(rng)]
    names = ["treeids", "nodeids", "modes", "featureids", "values", "missing_value_tracks_true"]
    names = [f"nodes_{name}" for name in (*names, "truenodeids", "falsenodeids")]
    names += [f"{prefix}_{name}" for name in ("treeids", "nodeids", "ids", "weights")]
    return dict(zip(names, map(list, [*zip(*nodes, strict=True), *zip(*leaves, strict=True)]), strict=True))


def each(targets, low=0.01, high=0.2):
    return lambda rng: [(target, rng.uniform(low, high)) for target in targets]


def one_of(count, low=0.01, high=0.2):
    return lambda rng: [(rng.integers(count), rng.uniform(low, high))]


def regressor(targets, votes, ml=3, x="float[N,2]", **attributes):
    given = trees("target", votes) | {"n_targets": targets} | attributes
    return model_of("TreeEnsembleRegressor", ml, given, f"float[?,{targets}] y", x)


def classifier(labels, votes, x="float[N,2]", ml=3, **attributes):
    kind = "string" if isinstance(labels[0], str) else "int64"
    given = trees("class", votes) | {f"classlabels_{kind}s": labels} | attributes
    return model_of("TreeEnsembleClassifier", ml, given, f"{kind}[?] y, float[?,{len(labels)}] z", x)


def ensemble(kind="float", **attributes):
    """Two trees that share a node and leaves. The second begins with a test of membership."""
    dtype = helper.tensor_dtype_to_np_dtype(getattr(TensorProto, kind.upper()))
    given = {
        "n_targets": 2,
        "tree_roots": [0, 2],
        "nodes_modes": np.uint8([0, 3, 6]),
        "nodes_featureids": [0, 1, 1],
        "nodes_splits": np.array([0.5, 0, 0], dtype),
        "nodes_missing_value_tracks_true": [1, 0, 0],
        "nodes_truenodeids": [1, 0, 1],
        "nodes_trueleafs": [0, 1, 0],
        "nodes_falsenodeids": [2, 1, 0],
        "nodes_falseleafs": [1, 1, 1],
        "membership_values": np.array([-1, 1, 3, NAN], dtype),
        "leaf_targetids": [0, 1, 1],
        "leaf_weights": np.array([0.25, 0.125, 0.375], dtype),
    }
    return model_of("TreeEnsemble", 5, given | attributes, f"{kind}[N,2] y", f"{kind}[N,2]")


def test_classes_become_keys_and_the_last_equal_one_wins():
    text = encoder("string", "int64", 'classes_strings = ["a", "b", "a"], default_int64 = 9')
    result = convert(text, 17, {ML: 2}, ml=1)
    assert result.attributes("LabelEncoder") == {
        "keys_strings": ["b", "a"],
        "values_int64s": [1, 2],
        "default_int64": 9,
    }
    assert result.assert_same({"x": ["a", "b", "c"]})[0].tolist() == [2, 1, 9]
    result.to({ML: 5}).assert_same({"x": ["a", "b", "c"]})


def test_the_type_of_the_input_gives_the_direction():
    result = convert(
        encoder("int64", "string", 'classes_strings = ["a", "b"], default_string = "?"'), 17, {ML: 4}, ml=1
    )
    assert result.attributes("LabelEncoder")["keys_int64s"] == [0, 1]
    assert result.assert_same({"x": [1, 0, -1, 2]})[0].tolist() == ["b", "a", "?", "?"]


SAMPLES = {"string": ["a", "b", "c", "", "0"], "int64": [0, 1, 7, -3, 2], "float": [0, -0.0, 1.5, NAN, 7]}


@pytest.mark.parametrize(
    ("key", "value", "attributes", "ops"),
    [
        ("string", "int64", 'keys_strings = ["b", "a"], values_int64s = [0, 1]', ["LabelEncoder"]),
        ("int64", "string", 'keys_int64s = [0, 1], values_strings = ["b", "b"]', ["LabelEncoder"]),
        ("string", "int64", 'keys_strings = ["b", "a", "b", ""], values_int64s = [4, 4, 5, 0]', ["CategoryMapper"]),
        ("int64", "string", 'keys_int64s = [7, -3], values_strings = ["p", "q"]', ["CategoryMapper"]),
        ("int64", "int64", "keys_int64s = [7, 0], values_int64s = [3, 3], default_int64 = 8", ["CategoryMapper"] * 2),
        ("string", "string", 'keys_strings = ["c", "a"], values_strings = ["a", "z"]', ["LabelEncoder"] * 2),
        ("string", "float", 'keys_strings = ["c"], values_floats = [0.5]', ["LabelEncoder", "Gather"]),
        ("int64", "float", "keys_int64s = [7], values_floats = [0.5]", ["CategoryMapper", "LabelEncoder", "Gather"]),
    ],
)
def test_mappings_go_down_to_1(key, value, attributes, ops):
    result = convert(encoder(key, value, attributes), 17, {ML: 1}, ml=2)
    assert result.ops == ops
    result.assert_same({"x": SAMPLES[key]}, exact=True)


def test_float_keys_do_not_go_down_to_1():
    text = encoder("float", "int64", "keys_floats = [1.5], values_int64s = [1]")
    assert_refused(text, 17, {ML: 1}, "its keys are floats", ml=2)


@pytest.mark.parametrize(("source", "target"), [(2, 4), (4, 2)])
def test_plain_lists_stay_as_they_are(source, target):
    result = convert(encoder("float", "int64", "keys_floats = [1.5], values_int64s = [1]"), 17, {ML: target}, ml=source)
    assert result.model.graph == result.source.graph
    result.assert_same({"x": SAMPLES["float"]})


@pytest.mark.parametrize(("keys", "kept"), [([NAN, 1.5, 1.5, 0, -0.0], [1.5, 0]), ([NAN], [0])])
def test_keys_that_never_matched_go_on_the_way_up(keys, kept):
    attributes = {"keys_floats": keys, "values_int64s": list(range(len(keys)))}
    result = convert(model_of("LabelEncoder", 2, attributes, "int64[N] y", "float[N]"), None, {ML: 4})
    assert result.attributes("LabelEncoder")["keys_floats"] == kept
    result.assert_same({"x": SAMPLES["float"]})


@pytest.mark.parametrize(
    ("kind", "values", "last"), [("int64", [1, 2, 3], "Gather"), ("string", list("pqr"), "LabelEncoder")]
)
def test_a_nan_key_becomes_a_test_on_the_way_down(kind, values, last):
    attributes = {"keys_floats": [1.5, NAN, 1.5], f"values_{kind}s": values}
    result = convert(model_of("LabelEncoder", 4, attributes, f"{kind}[N] y", "float[N]"), None, {ML: 3})
    assert result.ops == ["LabelEncoder", "IsNaN", "Where", last]
    assert result.assert_same({"x": SAMPLES["float"]})[0][3] == values[1]


@pytest.mark.parametrize(
    ("value", "default", "ops"),
    [
        ("int64", ", default_tensor = int64[1] {9}", ["LabelEncoder"]),
        ("float", ", default_float = 2.5", ["LabelEncoder"]),
        ("int16", "", ["LabelEncoder", "Cast"]),
        ("double", ", default_tensor = double[1] {0.1}", ["LabelEncoder", "Gather"]),
    ],
)
def test_tensors_become_lists(value, default, ops):
    attributes = f'keys_tensor = string[2] {{"a", "c"}}, values_tensor = {value}[2] {{3, 4}}{default}'
    result = convert(encoder("string", value, attributes), 17, {ML: 2}, ml=4)
    assert result.ops == ops
    assert result.attributes("LabelEncoder")["keys_strings"] == ["a", "c"]
    result.assert_same({"x": SAMPLES["string"]}, exact=True)


def test_narrow_keys_are_widened():
    text = encoder("int32", "int64", "keys_tensor = int32[2] {7, -3}, values_int64s = [3, 4]")
    result = convert(text, 17, {ML: 2}, ml=4)
    assert result.ops == ["Cast", "LabelEncoder"]
    assert result.run({"x": [-3, 0, 7]})[0].tolist() == [4, -1, 3]  # onnxruntime has no kernel for the source.


def test_double_keys_do_not_go_down():
    text = encoder("double", "int64", "keys_tensor = double[1] {0.1}, values_int64s = [1]")
    assert_refused(text, 17, {ML: 3}, "its keys are doubles", ml=4)


def test_trees_go_from_1_to_4_as_they_are():
    result = convert(regressor(2, each([0, 1]), ml=1), None, {ML: 4})
    assert result.model.graph == result.source.graph
    result.assert_same(FEATURES, exact=True)


def test_doubles_go_down_only_if_they_are_floats():
    def with_base(base):
        return regressor(1, each([0]), x="double[N,2]", base_values_as_tensor=np.float64([base]))

    result = convert(with_base(0.5), None, {ML: 1})
    assert result.attributes("TreeEnsembleRegressor")["base_values"] == [0.5]
    result.assert_same(FEATURES, exact=True)
    assert_refused(with_base(0.1), None, {ML: 2}, "doubles that a float cannot hold")


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("aggregate", ["SUM", "AVERAGE", "MIN", "MAX"])
@pytest.mark.parametrize(
    ("targets", "votes", "base"),
    [(1, each([0]), None), (1, each([0]), [0.1]), (3, one_of(3), None), (3, each([2, 0, 1]), [0.1, 0, 0.05])],
)
def test_regressor_becomes_ensemble_and_comes_back(targets, votes, base, aggregate, transform):
    source = regressor(targets, votes, base_values=base, aggregate_function=aggregate, post_transform=transform)
    result = convert(source, None, {ML: 5})
    after = {"SOFTMAX": ["Softmax"], "LOGISTIC": ["Sigmoid"]}.get(transform, []) if targets > 1 else []
    assert result.ops == ["TreeEnsemble", *after]
    result.assert_same(FEATURES)
    result.to({ML: 1}).assert_same(FEATURES)


@pytest.mark.parametrize("aggregate", ["SUM", "MAX"])
def test_a_target_without_votes_gets_no_base_value(aggregate):
    result = convert(regressor(2, each([0]), base_values=[1.0, 2.0], aggregate_function=aggregate), None, {ML: 5})
    assert 2 not in result.attributes("TreeEnsemble")["leaf_weights"]
    assert not result.assert_same(FEATURES)[0][:, 1].any()


def test_a_tree_is_copied_only_for_votes_that_count():
    def tree_count(votes):
        result = convert(regressor(3, votes), None, {ML: 5})
        result.assert_same(FEATURES, exact=True)
        return len(result.attributes("TreeEnsemble")["tree_roots"])

    assert tree_count(each([0, 1, 2])) == 12
    assert tree_count(lambda rng: zip(range(3), rng.permutation([0, 0, 1]), strict=True)) == 4


def test_a_chain_of_equalities_becomes_a_test_of_membership():
    chain = {
        "nodes_treeids": [0] * 5,
        "nodes_nodeids": [0, 1, 2, 3, 4],
        "nodes_modes": ["BRANCH_EQ"] * 3 + ["LEAF"] * 2,
        "nodes_featureids": [1] * 5,
        "nodes_values": [-1.0, 0.0, 40.0, 0.0, 0.0],
        "nodes_hitrates": [0.5] * 5,
        "nodes_missing_value_tracks_true": [0] * 5,
        "nodes_truenodeids": [3, 3, 3, 0, 0],
        "nodes_falsenodeids": [1, 2, 4, 0, 0],
        "target_treeids": [0, 0],
        "target_nodeids": [3, 4],
        "target_ids": [0, 0],
        "target_weights": [1.0, 2.0],
    }
    result = convert(regressor(1, each([0]), **chain), None, {ML: 5})
    attributes = result.attributes("TreeEnsemble")
    assert attributes["nodes_modes"].tolist() == [6]
    assert attributes["nodes_hitrates"].tolist() == [0.5]
    np.testing.assert_array_equal(attributes["membership_values"], [-1, 0, 40, NAN])
    assert result.ops == ["Gather", "Floor", "Greater", "Where", "Concat", "TreeEnsemble"]
    result.assert_same(FEATURES, exact=True)


@pytest.mark.parametrize(
    ("x", "ops"),
    [
        ("double[N,2]", ["TreeEnsemble", "ArgMax", "Cast"]),
        ("int64[N,2]", ["Cast", "TreeEnsemble", "ArgMax"]),
        ("float[2]", ["Unsqueeze", "TreeEnsemble", "ArgMax"]),
    ],
)
def test_other_features_than_a_matrix_of_floats(x, ops):
    result = convert(classifier([0, 1, 2], each([0, 1, 2]), x=x, ml=1, nodes_featureids=[0] * 22), None, {ML: 5})
    assert sorted(result.ops) == sorted(ops)
    result.assert_same(dims={"N": 50})


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize(("labels", "look_up"), [([4, 2, 9], "Gather"), (["a", "b", "c"], "LabelEncoder")])
@pytest.mark.parametrize(
    ("votes", "base"),
    [(each([0, 1, 2]), None), (one_of(3), None), (one_of(3, -0.2), [0.3, 0.4, 0.3]), (one_of(3, -0.2, 0), None)],
)
def test_classifier_of_many_classes(votes, base, labels, look_up, transform):
    result = convert(classifier(labels, votes, base_values=base, post_transform=transform), None, {ML: 5})
    assert result.ops[0] == "TreeEnsemble"
    assert result.ops[-2:] == ["ArgMax", look_up]
    result.assert_same(FEATURES)
    result.to({ML: 1}).assert_same(FEATURES)


@pytest.mark.parametrize("transform", ["NONE", "LOGISTIC", "SOFTMAX"])
@pytest.mark.parametrize("labels", [[5, 7], ["no", "yes"]])
@pytest.mark.parametrize("base", [None, [0.05], [0.05, -0.1]])
@pytest.mark.parametrize("voted", [[0], [1], [0, 1]])
def test_classifier_of_two_classes(voted, base, labels, transform):
    source = classifier(labels, each(voted, -1, 1), base_values=base, post_transform=transform)
    result = convert(source, None, {ML: 5})
    assert (result.ops.count("TreeEnsemble"), result.ops.count("Greater")) == (1, 1)
    result.assert_same(FEATURES)


def test_one_probability_for_two_classes():
    """onnxruntime 1.26.0 gives these forests negative probabilities; earlier releases agree with onnx's evaluator."""
    result = convert(classifier([5, 7], each([0], 0, 0.18)), None, {ML: 5})
    assert result.constant("Greater", 1) == 0.5
    feeds = {"x": np.nan_to_num(np.float32(FEATURES["x"]))}
    labels, scores = result.run(feeds)
    assert set(labels) == {5, 7}
    assert runtime.difference([labels, scores], list(ReferenceEvaluator(result.source).run(None, feeds))) is None


def test_positive_votes_still_take_the_logistic_function():
    result = convert(classifier([5, 7], each([0]), post_transform="LOGISTIC"), None, {ML: 5})
    assert result.constant("Greater", 1) == 0
    result.assert_same(FEATURES)


@pytest.mark.parametrize("kept", [0, 1])
def test_an_unused_output_leaves_no_nodes(kept):
    source = classifier(["a", "b", "c"], each([0, 1, 2]), post_transform="SOFTMAX")
    del source.graph.output[1 - kept]
    result = convert(source, None, {ML: 5})
    assert result.ops == [["TreeEnsemble", "ArgMax", "LabelEncoder"], ["TreeEnsemble", "Softmax"]][kept]
    result.assert_same(FEATURES)


def test_the_default_domain_is_imported_when_a_rewrite_needs_it():
    source = classifier([4, 2, 9], each([0, 1, 2]))
    del source.opset_import[0]
    result = convert(source, None, {ML: 5})
    assert models.opset_of(result.model) is not None
    result.assert_same(FEATURES)


def test_both_domains_move_at_once():
    result = convert(classifier([4, 2, 9], each([0, 1, 2]), post_transform="SOFTMAX"), None, {"": 22, ML: 5})
    assert result.ops == ["TreeEnsemble", "Softmax", "ArgMax", "Gather"]
    result.assert_same(FEATURES)


def at_times(rng):
    return [(0, 0.5)] * int(rng.integers(2))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (regressor(2, each([0, 1]), base_values=[1.0]), "not one per target"),
        (regressor(1, each([0, 0])), "a leaf without exactly one vote"),
        (regressor(2, at_times, aggregate_function="MIN"), "a leaf has none"),
        (regressor(2, each([0]), target_ids=[1] + [0] * 12, base_values=[1.0, 1.0]), "base value gets votes only at"),
        (classifier([1], each([0])), "it has one class"),
        (classifier([0, 1, 2], each([0, 1, 2]), base_values=[1.0]), "not one per class"),
        (classifier([0, 1], each([0]), base_values=[1.0] * 3), "not one per class"),
        (classifier([0, 1], each([0]), post_transform="PROBIT"), "PROBIT to one score"),
        (classifier([0, 1], each([0]), class_ids=[1] + [0] * 12), "gets votes only at times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_trees_without_one_meaning_are_refused(source, reason):
    assert_refused(source, None, {ML: 5}, reason)


@pytest.mark.filterwarnings("ignore:onnxruntime reads")
@pytest.mark.parametrize("transform", range(5))
@pytest.mark.parametrize("aggregate", range(4))
def test_ensemble_becomes_regressor(aggregate, transform):
    result = convert(ensemble(aggregate_function=aggregate, post_transform=transform), None, {ML: 3})
    assert result.ops == ["TreeEnsembleRegressor"]
    attributes = result.attributes("TreeEnsembleRegressor")
    assert attributes["nodes_modes"].count("BRANCH_EQ") == 3
    assert attributes["nodes_nodeids"] == [*range(5), *range(7)]
    result.assert_same(FEATURES, exact=True)


def test_swapped_transforms_come_with_a_warning():
    with pytest.warns(UserWarning, match="post_transform 1 as LOGISTIC"):
        result = convert(ensemble(post_transform=1), None, {ML: 4})
    assert result.attributes("TreeEnsembleRegressor")["post_transform"] == "LOGISTIC"


def test_an_ensemble_of_halves_runs_in_floats():
    result = convert(ensemble("float16"), None, {ML: 1})
    assert result.ops == ["Cast", "TreeEnsembleRegressor", "Cast"]
    (want,) = runtime.run(ensemble(), {"x": np.float32(FEATURES["x"])})
    np.testing.assert_array_equal(result.run(FEATURES)[0], np.float16(want), strict=True)


def test_an_ensemble_of_doubles_does_not_go_down():
    assert_refused(ensemble("double"), None, {ML: 4}, "its result is double")


def test_shared_nodes_that_would_unfold_without_end_are_refused():
    depth = 60
    children, leafs = [*range(1, depth), 0], [0] * (depth - 1) + [1]
    ladder = ensemble(
        tree_roots=[0],
        nodes_modes=np.zeros(depth, np.uint8),
        nodes_featureids=[0] * depth,
        nodes_splits=np.zeros(depth, np.float32),
        nodes_missing_value_tracks_true=None,
        membership_values=None,
        nodes_truenodeids=children,
        nodes_falsenodeids=children,
        nodes_trueleafs=leafs,
        nodes_falseleafs=leafs,
    )
    assert_refused(ladder, None, {ML: 4}, "too large for a model file")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (ensemble(), 4),
        (regressor(1, each([0]), x="double[N,2]", base_values_as_tensor=np.float64([1])), 2),
        (models.parse(encoder("int64", "int64", "keys_tensor = int64[1] {1}, values_int64s = [1]"), 17, ml=4), 3),
    ],
    ids=["TreeEnsemble", "TreeEnsembleRegressor", "LabelEncoder"],
)
def test_tensors_in_a_data_file_need_the_model_as_a_file(source, target, tmp_path):
    for attribute in source.graph.node[0].attribute:
        if attribute.HasField("t"):
            attribute.t.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(attribute.t), attribute.name))
    onnx.save(source, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0, convert_attribute=True)
    assert_refused(onnx.load(tmp_path / "m.onnx", load_external_data=False), None, {ML: target}, "cannot be read")
    opshift.convert_file(tmp_path / "m.onnx", tmp_path / "n.onnx", {ML: target})
    assert models.opset_of(onnx.load(tmp_path / "n.onnx"), ML) == target


@pytest.mark.parametrize(
    ("source", "target", "fault"),
    [
        (ensemble(nodes_truenodeids=[1, 0, 1], nodes_trueleafs=[0, 0, 0]), 4, "has a cycle"),
        (ensemble(nodes_falsenodeids=[3, 1, 0]), 4, "there is no leaf 3"),
        (ensemble(leaf_targetids=[0, 1, 2]), 4, "no existing target"),
        (ensemble(nodes_featureids=[0, -1, 0]), 4, "a feature is out of range"),
        (ensemble(nodes_featureids=[0]), 4, "differ in length"),
        (regressor(1, each([0]), nodes_nodeids=[0] * 22), 5, "two nodes with one id"),
        (regressor(1, each([0]), nodes_truenodeids=[9] * 22), 5, "has no node 9"),
        (regressor(1, each([0]), post_transform="TANH"), 5, "unknown value"),
        (regressor(1, each([0]), n_targets=None), 5, "number of targets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_trees(source, target, fault):
    with pytest.raises(opshift.InputError, match=fault):
        opshift.convert_version(source, {ML: target})

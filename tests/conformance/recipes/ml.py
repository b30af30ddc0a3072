"""The operators of ai.onnx.ml that have more than one version."""

from typing import Any

import numpy as np

from tests.conformance.draft import FLOATS, Draft, Tensor
from tests.conformance.recipes.registry import EXACT, ROUNDED, recipe
from tests.support.models import ML

_LISTS = {"object": "string", "int64": "int64", "float32": "float"}
_MODES = ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ"]


@recipe("LabelEncoder", EXACT, 2, ML)
def label_encoder(d: Draft) -> None:
    key, value = d.dtype(), d.dtype(~0)
    x, count = d.data(d.values(key, d.shape(), extreme=True)), d.integer(1, 5)
    named: dict[str, Any] = {
        "classes_strings": d.values(object, [count]),
        f"default_{_LISTS.get(value.name)}": d.maybe(d.values(value, [])),
    }
    for name, dtype in (("keys", key), ("values", value)):
        form = f"{_LISTS[dtype.name]}s" if dtype.name in _LISTS and (d.opset < 4 or d.chance()) else "tensor"
        named[f"{name}_{form}"] = d.values(dtype, [count], extreme=True)
        if name == "keys" and x.array.size:
            named[f"keys_{form}"][0] = x.array.flat[0]
    d.emit(x, **named)


def _features(d: Draft) -> Tensor:
    return d.data(d.numpy.choice(np.array([-1, 0, 0.5, 1, 2, np.nan], d.dtype(among=FLOATS)), [d.integer(1, 9), 3]))


@recipe("TreeEnsembleClassifier TreeEnsembleRegressor", ROUNDED, 1.5, ML)
def tree_lists(d: Draft) -> None:
    prefix, targets = ("class", d.integer(2, 4)) if d.op.endswith("Classifier") else ("target", d.integer(1, 3))
    nodes = [
        (tree, node, node < size // 2)
        for tree, size in enumerate(d.rng.choices([1, 3, 5, 7], k=3))
        for node in range(size)
    ]
    voted = d.pick(lambda: range(targets), lambda: [d.rng.randrange(targets)], lambda: [0])
    votes = [(tree, node, target) for tree, node, inner in nodes if not inner for target in voted()]
    named: dict[str, Any] = {
        f"{prefix}_{name}": [vote[i] for vote in votes] for i, name in enumerate(("treeids", "nodeids", "ids"))
    }
    # onnxruntime 1.26.0 misreads two classes with no negative weight; tests/adapters/ml_test.py covers those.
    named[f"{prefix}_weights"] = [-0.5, *d.uniform(-1, 1, [len(votes) - 1]).tolist()]
    named |= d.pick(
        {"classlabels_int64s": d.rng.sample(range(9), targets)}, {"classlabels_strings": list("pqrs"[:targets])}
    )
    d.precision = 4
    d.emit(
        _features(d),
        outputs=1 + (prefix == "class"),
        n_targets=targets,
        nodes_treeids=[tree for tree, _, _ in nodes],
        nodes_nodeids=[node for _, node, _ in nodes],
        nodes_modes=[f"BRANCH_{d.pick(*_MODES)}" if inner else "LEAF" for _, _, inner in nodes],
        nodes_featureids=d.integers(len(nodes), 0, 2),
        nodes_values=[d.pick(0.0, 0.5, 1.0) for _ in nodes],
        nodes_missing_value_tracks_true=d.maybe(d.integers(len(nodes), 0, 1)),
        nodes_truenodeids=[(2 * node + 1) * inner for _, node, inner in nodes],
        nodes_falsenodeids=[(2 * node + 2) * inner for _, node, inner in nodes],
        base_values=d.maybe(d.uniform(-1, 1, [targets])),
        aggregate_function=d.maybe("SUM", "AVERAGE", "MIN", "MAX"),
        post_transform=d.maybe("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"),
        **named,
    )


@recipe("TreeEnsemble", ROUNDED, 1, ML)
def tree_tables(d: Draft) -> None:
    """A ladder: each node has a leaf on its false side, and the next node, or the last leaf, on its true side."""
    x, count, targets = _features(d), d.integer(1, 4), d.integer(1, 3)
    modes = d.integers(count, 0, 6)
    if 6 in modes:  # onnxruntime truncates a feature before it tests for membership.
        x = d.data(np.floor(x.array))
    members = [
        value for _ in range(modes.count(6)) for value in (*d.rng.sample([-1, 0, 1, 2], d.integer(1, 3)), np.nan)
    ]
    d.emit(
        x,
        n_targets=targets,
        tree_roots=d.rng.choices(range(count), k=2),
        nodes_modes=np.array(modes, np.uint8),
        nodes_featureids=d.integers(count, 0, 2),
        nodes_splits=np.array([d.pick(0, 0.5, 1) for _ in modes], x.dtype),
        nodes_missing_value_tracks_true=d.maybe(d.integers(count, 0, 1)),
        nodes_truenodeids=list(range(1, count + 1)),
        nodes_trueleafs=[0] * (count - 1) + [1],
        nodes_falsenodeids=list(range(count)),
        nodes_falseleafs=[1] * count,
        membership_values=np.array(members, x.dtype) if members else None,
        leaf_targetids=d.integers(count + 1, 0, targets - 1),
        leaf_weights=d.uniform(-1, 1, [count + 1], x.dtype),
        aggregate_function=d.maybe(0, 1, 2, 3),
        post_transform=d.maybe(0, 1, 2, 3),
    )

"""Rows for tables of rewrite tests. Each has a name, the two opsets, the graph's inputs and its nodes in ONNX text.

Exact("axes_become_an_input", 13, 18, "float[N,3] x", "y = ReduceMax<axes = [1]>(x)", "ReduceMax", consts={1: [1]})
Refused("run_time_axes", 18, 13, "float[2,3] x, int64[1] a", "y = ReduceMax(x, a)", "only known at run time")

An input with a value, as in `int64[1] a = {0}`, is a constant. The graph's outputs are the values that nothing reads,
except those whose names start with `_`. Their types and ranks are inferred, or else are those of the first input, or
are spelled out as in "float[2] x => int64[?,?] y".
"""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np
import onnx
import pytest
from onnx import helper

from tests.support import models, runtime
from tests.support.rewrite import Converted, assert_refused, convert
from tools.python import opshift

INF, NAN = float("inf"), float("nan")
SPECIALS = [NAN, INF, -INF, 0, -1.5, 2.5]

# An operator that opshift knows nothing about. It turns into an Identity before the model runs.
_OPAQUE, _OPAQUE_DOMAIN = "Opaque", "test"
_NEEDLESS_FOR_FIXED_SHAPES = {"If", "Loop", "NonZero", "Scan", "Shape", "Size"}
# The lengths of a model's first, second, ... symbolic axis in each run.
_LENGTHS = ([5, 4, 7, 6, 3, 8], [2, 3, 4, 5, 6, 7], [1] * 6)


@dataclass(frozen=True)
class Case:
    name: str
    opset: int
    target: int
    inputs: str
    nodes: str
    _: KW_ONLY
    # Names of inputs whose shape, or whose type too, the converter cannot know.
    unranked: str = ""
    untyped: str = ""
    functions: str = ""

    def __str__(self) -> str:
        return f"{self.name}-{self.opset}to{self.target}"

    def model(self) -> onnx.ModelProto:
        model = _parse(self.inputs, self.nodes, self.opset, self.functions)
        for value in model.graph.input:
            if value.name in f"{self.unranked} {self.untyped}".split():
                _hide(model, value, keep_type=value.name in self.unranked.split())
        if self.untyped:
            _hide_output_types(model)
        return model


@dataclass(frozen=True)
class Exact(Case):
    """A rewrite whose result gives the very numbers of its source."""

    # The result's operators in order, without Constant. `...` stands for any run of them.
    ops: str
    _: KW_ONLY
    lacks: str = ""
    # All attributes, and some constant inputs by position, of the last `of` node. That defaults to the source's last.
    attrs: Mapping[str, Any] | None = None
    consts: Mapping[int, Any] = field(default_factory=dict)
    of: str = ""
    # Part of the warning that the conversion gives. Without it there must be none.
    warns: str = ""
    # The inputs of one or several runs. Others are drawn at random, at several sizes if `dims` names none.
    feed: runtime.Feeds | Sequence[runtime.Feeds] = field(default_factory=dict)
    dims: Sequence[Mapping[str, int]] = ()
    # Further runs, each with one of these symbolic axes of length 0.
    empty: str = ""
    # Where onnxruntime cannot run the source: a function of the inputs, or the opset and nodes of an equal model.
    want: Callable[..., Any] | None = None
    like: tuple[int, str] | None = None
    # Where it cannot run the result, as it mostly cannot below opset 7: the opset to take that to first.
    run_at: int | None = None

    exact: ClassVar[bool] = True

    def check(self) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = convert(self.model(), None, self.target)
        given = [str(warning.message) for warning in caught]
        assert [self.warns in text for text in given] == [True] * bool(self.warns), given
        result = Converted(_revealed(result.source), _revealed(result.model))
        self._check_structure(result)
        if run_at := self.run_at or (13 if self.target < 7 else None):
            result = result.to(run_at)
        for feeds in self._runs(result.source):
            got = runtime.run(result.model, feeds)
            found = runtime.difference(got, self._expected(feeds), exact=self.exact)
            assert found is None, f"{found}\nfor {feeds}\n{result}"
            for value, output in zip(got, result.source.graph.output, strict=True):
                if isinstance(value, np.ndarray):
                    assert value.ndim == len(output.type.tensor_type.shape.dim), f"spell out the rank of {output.name}"

    def _check_structure(self, result: Converted) -> None:
        ops = [node.op_type for node in result.model.graph.node if not node.name.startswith(_OPAQUE)]
        ops = [op for op in ops if op != "Constant"]
        pattern = "".join(r"(\w+ )*" if op == "..." else f"{op} " for op in self.ops.split())
        assert re.fullmatch(pattern, "".join(f"{op} " for op in ops)), f"has {' '.join(ops)}\n{result}"
        unwanted = set(self.lacks.split())
        if not (self.unranked or self.untyped or _symbols(result.source)):
            unwanted |= _NEEDLESS_FOR_FIXED_SHAPES - set(re.findall(r"\w+", f"{self.ops} {self.nodes}"))
        assert unwanted.isdisjoint(result.all_ops), f"has {unwanted.intersection(result.all_ops)}\n{result}"
        op = self.of or [node for node in result.source.graph.node if not node.name.startswith(_OPAQUE)][-1].op_type
        if self.attrs is not None:
            np.testing.assert_equal(result.attributes(op, -1), self.attrs, repr(result))
        for position, value in self.consts.items():
            if value is None:
                assert not any(result.node(op, -1).input[position : position + 1]), result
            else:
                np.testing.assert_equal(result.constant(op, position, -1).tolist(), value, repr(result))

    def _runs(self, source: onnx.ModelProto) -> Iterator[runtime.Feeds]:
        symbols = _symbols(source)
        sizes = list(self.dims) or [dict(zip(symbols, row, strict=False)) for row in _LENGTHS[: 3 if symbols else 1]]
        sizes += [{**sizes[0], symbol: 0} for symbol in self.empty.split()]
        for given in [self.feed] if isinstance(self.feed, Mapping) else self.feed:
            for dims in sizes if set(symbols) - set(_symbols(source, among=given)) else sizes[:1]:
                yield runtime.feeds_for(source, given, dims)

    def _expected(self, feeds: runtime.Feeds) -> list[Any]:
        source = _parse(self.inputs, self.nodes, self.opset, self.functions)
        if self.like:
            return runtime.run(_parse(self.inputs, self.like[1], self.like[0], self.functions), feeds)
        if not self.want:
            return runtime.run(source, feeds)
        with np.errstate(all="ignore"):
            values = self.want(**feeds)
        types = [helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type) for value in source.graph.output]
        return [np.asarray(*pair) for pair in zip(values if len(types) > 1 else [values], types, strict=True)]


class Close(Exact):
    """A rewrite that may round differently."""

    exact = False


@dataclass(frozen=True)
class Refused(Case):
    """A valid model that the target cannot hold."""

    reason: str

    def check(self) -> None:
        assert_refused(self.model(), None, self.target, self.reason)


@dataclass(frozen=True)
class Malformed(Case):
    """A node that breaks its operator's rules."""

    reason: str

    def check(self) -> None:
        with pytest.raises(opshift.InputError, match=re.escape(self.reason)):
            opshift.convert_version(self.model(), self.target)


def _parse(inputs: str, nodes: str, opset: int, functions: str) -> onnx.ModelProto:
    inputs, _, outputs = inputs.partition("=>")
    model = models.parse(f"g ({inputs}) => ({outputs}) {{ {nodes} }} {functions}", opset)
    constants = {tensor.name for tensor in model.graph.initializer}
    first = next(iter(model.graph.input), None)
    fed = [value for value in model.graph.input if value.name not in constants]
    del model.graph.input[:]
    model.graph.input.extend(fed)
    if outputs:
        return model
    read = {name for node in models.all_nodes(model) for name in node.input}
    names = [name for node in model.graph.node for name in node.output if name and name[0] != "_" and name not in read]
    inferred = {value.name: value.type for value in onnx.shape_inference.infer_shapes(model).graph.value_info}
    for name in names:
        known = inferred.get(name, first and first.type).tensor_type
        rank = len((known if known.HasField("shape") else first.type.tensor_type).shape.dim)
        # The lengths stay open, so that they tell the converter nothing.
        model.graph.output.append(helper.make_tensor_value_info(name, known.elem_type, [None] * rank))
    return model


def _hide(model: onnx.ModelProto, value: onnx.ValueInfoProto, *, keep_type: bool) -> None:
    hidden = f"{value.name}_hidden"
    for node in models.all_nodes(model):
        node.input[:] = [hidden if name == value.name else name for name in node.input]
    node = helper.make_node(_OPAQUE, [value.name], [hidden], name=f"{_OPAQUE}_{value.name}", domain=_OPAQUE_DOMAIN)
    model.graph.node.insert(0, node)
    if keep_type:
        model.graph.value_info.append(helper.make_tensor_value_info(hidden, value.type.tensor_type.elem_type, None))
    if models.opset_of(model, _OPAQUE_DOMAIN) is None:
        model.opset_import.append(helper.make_opsetid(_OPAQUE_DOMAIN, 1))


def _hide_output_types(model: onnx.ModelProto) -> None:
    """A declared output would tell the type of the inputs that share it."""
    for name in [value.name for value in model.graph.output]:
        for node in model.graph.node:
            node.output[:] = [f"{name}_hidden" if output == name else output for output in node.output]
        node = helper.make_node(_OPAQUE, [f"{name}_hidden"], [name], name=f"{_OPAQUE}_{name}", domain=_OPAQUE_DOMAIN)
        model.graph.node.append(node)


def _revealed(model: onnx.ModelProto) -> onnx.ModelProto:
    for node in model.graph.node:
        if node.domain == _OPAQUE_DOMAIN:
            node.domain, node.op_type = "", "Identity"
    return model


def _symbols(model: onnx.ModelProto, among: runtime.Feeds | None = None) -> list[str]:
    """The symbolic axes of the inputs, in order."""
    inputs = [value for value in model.graph.input if among is None or value.name in among]
    return list(dict.fromkeys(a.dim_param for v in inputs for a in v.type.tensor_type.shape.dim if a.dim_param))

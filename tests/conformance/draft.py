"""The pen with which a recipe writes one random use of an operator."""

import functools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

from tests.support import runtime

T = TypeVar("T")
Shape = Sequence[int]

FLOATS = ("float32", "float16", "float64")
# The types that numpy can feed, and how often each is drawn.
_TYPE_WEIGHTS = {"float32": 20, "float16": 4, "float64": 3, "int64": 4, "int32": 3, "bool": 2, "uint8": 2, "int8": 2}
_TYPE_WEIGHTS |= {"int16": 1, "uint16": 1, "uint32": 1, "uint64": 1, "object": 1}
_SPELLINGS = {"float32": "float", "float64": "double", "object": "string"}


@dataclass(frozen=True)
class Tensor:
    name: str
    array: np.ndarray

    @property
    def shape(self) -> list[int]:
        return list(self.array.shape)

    @property
    def rank(self) -> int:
        return self.array.ndim

    @property
    def dtype(self) -> np.dtype:
        return self.array.dtype


@dataclass
class Interface:
    """What all parts of one model add to its main graph."""

    opsets: dict[str, int]
    ir_version: int
    inputs: list[onnx.ValueInfoProto] = field(default_factory=list)
    initializers: list[onnx.TensorProto] = field(default_factory=list)
    feeds: dict[str, np.ndarray] = field(default_factory=dict)
    names: int = 0

    def name(self, hint: str) -> str:
        self.names += 1
        return f"{hint}{self.names}"

    def add_input(self, array: np.ndarray, dims: Sequence[int | str | None]) -> str:
        name = self.name("x")
        self.inputs.append(helper.make_tensor_value_info(name, type_of(array.dtype), dims))
        self.feeds[name] = array
        return name

    def add_initializer(self, array: np.ndarray) -> str:
        name = self.name("w")
        self.initializers.append(numpy_helper.from_array(array, name))
        if self.ir_version < 4:
            self.inputs.append(helper.make_tensor_value_info(name, type_of(array.dtype), array.shape))
        return name


def type_of(dtype: DTypeLike) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


@functools.cache
def schema_of(op: str, opset: int, domain: str = "") -> onnx.defs.OpSchema:
    return onnx.defs.get_schema(op, opset, domain)


@functools.cache
def _signature(op: str, opset: int, domain: str) -> tuple[list[str], set[str]]:
    schema = schema_of(op, opset, domain)
    return [parameter.name for parameter in schema.inputs], set(schema.attributes)


@functools.cache
def _types(op: str, opset: int, domain: str, position: int) -> list[str]:
    schema = schema_of(op, opset, domain)
    allowed = (schema.inputs[position] if position >= 0 else schema.outputs[~position]).types
    return [name for name in _TYPE_WEIGHTS if f"tensor({_SPELLINGS.get(name, name)})" in allowed]


class Draft:
    def __init__(self, rng: random.Random, interface: Interface, op: str, domain: str, offer: Tensor | None) -> None:
        self.rng = rng
        self.numpy = np.random.default_rng(rng.getrandbits(64))
        self.interface = interface
        self.op = op
        self.domain = domain
        self.opset = interface.opsets[domain]
        self.offer = offer  # An earlier result, which the first input may be.
        self.setup: list[onnx.NodeProto] = []  # Nodes that make operands.
        self.nodes: list[onnx.NodeProto] = []
        self.outputs: list[str] = []
        self.precision = 8  # The bytes of the narrowest float that the results depend on.
        self.departure = ""  # How onnxruntime breaks the standard on this use, if it is known to.
        self.operands: dict[str, np.ndarray] = {}
        self._data: list[Tensor] = []
        self._dynamic = rng.choice([0, 0, 0, 0.3, 0.6, 1])

    # Choices.

    def chance(self, probability: float = 0.5) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def maybe(self, *options: T) -> T | None:
        return self.pick(*options) if self.chance(0.6) else None

    def flag(self) -> int | None:
        return self.pick(None, 0, 1, 1)

    def integer(self, low: int, high: int) -> int:
        return self.rng.randint(low, high)

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(count)]

    def shape(self, min_rank: int = 0, max_rank: int = 4, *, empty: bool = True, longest: int = 4) -> list[int]:
        shape = self.integers(self.integer(min_rank, max_rank), 1, longest)
        if shape and empty and self.chance(0.07):
            shape[self.rng.randrange(len(shape))] = 0
        return shape

    def broadcastable(self, shape: Shape) -> list[int]:
        if self.chance(0.3):
            return list(shape)
        return [1 if self.chance(0.3) else length for length in shape[self.integer(0, len(shape)) :]]

    def signed(self, axis: int, rank: int, since: int = 11) -> int:
        """The axis, counted from either end where the opset allows it."""
        return axis - rank if self.opset >= since and self.chance() else axis

    def axis(self, rank: int, since: int = 11) -> int:
        return self.signed(self.rng.randrange(rank), rank, since)

    def axes(self, rank: int, fewest: int = 1) -> list[int]:
        return [self.signed(axis, rank) for axis in self.rng.sample(range(rank), self.integer(fewest, rank))]

    def has(self, name: str) -> bool:
        inputs, attributes = _signature(self.op, self.opset, self.domain)
        return name in inputs or name in attributes

    def dtype(self, position: int = 0, among: Sequence[str] | None = None) -> np.dtype:
        """A type that the schema allows for an input, or for output ~position."""
        names = [name for name in _types(self.op, self.opset, self.domain, position) if not among or name in among]
        return np.dtype(self.rng.choices(names, [_TYPE_WEIGHTS[name] for name in names])[0])

    def values(self, dtype: DTypeLike, shape: Shape, *, extreme: bool = False) -> np.ndarray:
        """Small numbers, at times with ties. `extreme` allows NaN, infinities and the ends of an integer type."""
        dtype = np.dtype(dtype)
        array = runtime.random_array(self.numpy, dtype, list(shape))
        if dtype.kind == "f" and self.chance(0.25):
            array = np.asarray(np.round(array * 2) / 2, dtype)
        if extreme and dtype.kind in "fiu" and self.chance(0.4):
            ends: list[Any] = [np.nan, np.inf, -np.inf, -0.0]
            if dtype.kind != "f":
                limits = np.iinfo(dtype)
                ends = [limits.min, limits.max, limits.max - 1, limits.max // 2 + 2]
            drawn = self.numpy.choice(np.array(ends, dtype), array.shape)
            array = np.where(self.numpy.random(array.shape) < 0.3, drawn, array)
        return array

    def uniform(self, low: float, high: float, shape: Shape, dtype: DTypeLike = np.float32) -> np.ndarray:
        return np.asarray(self.numpy.uniform(low, high, shape), dtype)

    def indices(self, length: int, shape: Shape, *, negative: bool, dtype: DTypeLike = np.int64) -> np.ndarray:
        return np.asarray(self.numpy.integers(-length if negative and self.chance(0.7) else 0, length, shape), dtype)

    # Operands.

    def first(
        self,
        min_rank: int = 0,
        max_rank: int = 4,
        *,
        empty: bool = True,
        extreme: bool = False,
        among: Sequence[str] | None = None,
    ) -> Tensor:
        """The data that the operator works on: the earlier result if it fits, else a new input."""
        offer = self.offer
        if (
            offer
            and min_rank <= offer.rank <= max_rank
            and (empty or offer.array.size)
            and offer.dtype.name in _types(self.op, self.opset, self.domain, 0)
            and (not among or offer.dtype.name in among)
            and (extreme or offer.dtype.kind == "O" or np.all(np.abs(offer.array.astype(float)) < 100))
        ):
            return self._noted(offer)
        return self.data(
            self.values(self.dtype(0, among), self.shape(min_rank, max_rank, empty=empty), extreme=extreme)
        )

    def data(self, array: np.ndarray) -> Tensor:
        """An input of the model, whose lengths may be symbols or unknown, and whose rank may be hidden."""
        dims = [
            self.pick(f"n{length}", self.interface.name("d"), None) if self.chance(self._dynamic) else length
            for length in array.shape
        ]
        name = self.interface.add_input(array, dims)
        if array.size and self.chance(0.05):
            name = self._prepare("Reshape", name, self.interface.add_input(np.array(array.shape, np.int64), [None]))
        self._data.append(Tensor(name, array))
        return self._noted(self._data[-1])

    def other(self, dtype: DTypeLike, shape: Shape, *, extreme: bool = False) -> Tensor:
        """Further data, which may be a weight."""
        return self.weight(self.values(dtype, shape, extreme=extreme))

    def weight(self, array: np.ndarray) -> Tensor:
        return self.data(array) if self.chance() else self._noted(Tensor(self._constant(array), array))

    def given(self, values: ArrayLike, dtype: DTypeLike = None) -> Tensor:
        """A parameter: mostly a constant in some form, at times a run-time input."""
        array = np.asarray(values, dtype or getattr(values, "dtype", np.int64))
        if not self.chance(0.2):
            return self._noted(Tensor(self._constant(array), array))
        name = self.interface.add_input(array, array.shape)
        if self.interface.ir_version >= 4 and array.dtype.kind in "iuf" and self.chance(0.3):
            # A default that the caller overrides, and that a conversion therefore must not rely on.
            other = (
                np.flip(array) if array.size > 1 else np.asarray(np.where(array > 1, array - 1, array + 1), array.dtype)
            )
            self.interface.initializers.append(numpy_helper.from_array(other, name))
        return self._noted(Tensor(name, array))

    def _noted(self, tensor: Tensor) -> Tensor:
        self.operands[tensor.name] = tensor.array
        if tensor.dtype.kind == "f":
            self.precision = min(self.precision, tensor.dtype.itemsize)
        return tensor

    def _constant(self, array: np.ndarray) -> str:
        opset = self.interface.opsets[""]
        forms: list[Callable[[], str]] = [lambda: self.interface.add_initializer(array)] * 3
        if opset >= 9 or array.dtype.kind == "f":
            forms += [lambda: self._prepare("Constant", value=numpy_helper.from_array(array))] * 2
            typed = helper.make_tensor("", type_of(array.dtype), array.shape, array.flatten())
            forms.append(lambda: self._prepare("Constant", value=typed))
        if array.size and array.ndim < 2 and array.dtype.name in ("int64", "float32"):
            forms += self._short_forms(array, opset)
        return self.pick(*forms)()

    def _short_forms(self, array: np.ndarray, opset: int) -> list[Callable[[], str]]:
        """The other spellings of a scalar or a list, and the arithmetic that exporters write for one."""
        kind = "int" if array.dtype.kind == "i" else "float"
        forms: list[Callable[[], str]] = [lambda: self._prepare("Identity", self._constant(array))]
        if opset >= 12:
            forms.append(lambda: self._prepare("Constant", **{f"value_{kind}{'s' * array.ndim}": array.tolist()}))
        if opset >= 11 and array.ndim and array.any():
            places = np.flatnonzero(array)
            parts = numpy_helper.from_array(array[places], "v"), numpy_helper.from_array(places, "i")
            forms.append(lambda: self._prepare("Constant", sparse_value=helper.make_sparse_tensor(*parts, array.shape)))
        if array.size > 1:
            halves = array[:1], array[1:]
            forms.append(lambda: self._prepare("Concat", *map(self._constant, halves), axis=0))
        if kind == "int" and np.array_equal(narrow := array.astype(np.int32), array):
            forms.append(lambda: self._prepare("Cast", self._constant(narrow), to=onnx.TensorProto.INT64))
        if kind == "int" and array.ndim and array.size < 5 and np.all((array >= 0) & (array < 9)):
            forms.append(lambda: self._prepare("Shape", self.data(np.zeros(array, np.float32)).name))
        if kind == "int" and array.ndim and self._data:
            forms += [lambda: self._prepare("Concat", *map(self._from_a_shape, array.tolist()), axis=0)] * 4
        return forms

    def _from_a_shape(self, value: int) -> str:
        """A list of this one value, computed from a length of the data as exporters do, where there is one."""
        x = self.pick(*self._data)
        if not x.rank or abs(value) > 99 or (value not in x.shape and self.chance(0.7)):
            return self.interface.add_initializer(np.array([value]))
        axis = x.shape.index(value) if value in x.shape else self.rng.randrange(x.rank)
        place = self.interface.add_initializer(np.array([self.signed(axis, x.rank)]))
        length, count = self._prepare("Gather", self._prepare("Shape", x.name), place), x.shape[axis]
        if value == count:
            return length
        op, operand = ("Mul", value // count) if count and value % count == 0 else ("Sub", count - value)
        return self._prepare(op, length, self.interface.add_initializer(np.array(operand)))

    def _prepare(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.setup.append(helper.make_node(op, inputs, [self.interface.name("k")], **attributes))
        return str(self.setup[-1].output[0])

    # Nodes.

    def node(self, op: str, /, *inputs: Tensor | str | None, outputs: int = 1, **named: Any) -> list[str]:
        """A named argument becomes an attribute or an input, as the schema has it. Others, and None, are left out."""
        domain = self.domain if op == self.op else ""
        input_names, attribute_names = _signature(op, self.interface.opsets[domain], domain)
        operands, attributes = list(inputs), {}
        for name, value in named.items():
            if value is not None and name in input_names:
                operands += [None] * (input_names.index(name) + 1 - len(operands))
                operands[input_names.index(name)] = value if isinstance(value, Tensor) else self.given(value)
            elif value is not None and name in attribute_names and not (isinstance(value, list) and not value):
                if isinstance(value, np.ndarray):
                    wants_tensor = schema_of(op, self.interface.opsets[domain], domain).attributes[name].type.name
                    value = numpy_helper.from_array(value) if wants_tensor == "TENSOR" else value.tolist()
                attributes[name] = value
        while operands and operands[-1] is None:
            operands.pop()
        names = [operand.name if isinstance(operand, Tensor) else operand or "" for operand in operands]
        results = [self.interface.name("t") for _ in range(outputs)]
        self.nodes.append(helper.make_node(op, names, results, domain=domain or None, **attributes))
        return results

    def emit(self, *inputs: Tensor | str | None, outputs: int = 1, **named: Any) -> None:
        """Writes the operator under test. Of several outputs, some may go unused."""
        results = self.node(self.op, *inputs, outputs=outputs, **named)
        self.outputs += [name for name in results if self.chance(0.75)] or results[:1]

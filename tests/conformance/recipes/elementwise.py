"""Operators that work element by element."""

import numpy as np
from onnx import TensorProto

from tests.conformance.draft import Draft, type_of
from tests.conformance.recipes.registry import EXACT, MOVED, ROUNDED, recipe


@recipe("Abs Ceil Floor Identity IsNaN Neg Not Sign", EXACT, 0.3)
@recipe("BitwiseNot Relu Round", EXACT)
def unary(d: Draft) -> None:
    d.emit(d.first(extreme=True))


@recipe("Acos Acosh Asin Asinh Atan Atanh Cos Cosh Exp Log Reciprocal Sigmoid Sin Sinh Sqrt Tan Tanh", ROUNDED, 0.15)
@recipe("Erf Softplus Softsign", ROUNDED, 0.3)
@recipe("HardSwish Mish", ROUNDED)
def smooth(d: Draft) -> None:
    d.emit(d.first())


@recipe("Elu HardSigmoid LeakyRelu Selu Shrink", ROUNDED, 0.3)
@recipe("Celu Gelu Swish ThresholdedRelu", ROUNDED)
def activation(d: Draft) -> None:
    numbers = {name: d.maybe(0.25, 0.5, 1.5, 2.0) for name in ("alpha", "beta", "gamma", "bias", "lambd")}
    d.precision = 4  # Attributes and the constants of function bodies are floats.
    d.emit(d.first(), approximate=d.maybe("none", "tanh"), **numbers)


@recipe("IsInf", EXACT)
def is_inf(d: Draft) -> None:
    d.emit(d.first(extreme=True), detect_negative=d.flag(), detect_positive=d.flag())


@recipe("And Or Xor BitwiseAnd BitwiseOr BitwiseXor", EXACT, 0.3)
@recipe("Add Sub Mul Equal Greater GreaterOrEqual Less LessOrEqual", EXACT)
def binary(d: Draft) -> None:
    x = d.first(extreme=True)
    operands = [x, d.other(x.dtype, d.broadcastable(x.shape), extreme=True)]
    d.emit(*d.rng.sample(operands, 2))


@recipe("Div Mod", EXACT, 1.5)
def division(d: Draft) -> None:
    x = d.first(extreme=d.op == "Div" or d.chance(0.2))
    divisor = d.values(x.dtype, d.broadcastable(x.shape))
    # Integers trap on 0, and the lowest one traps on -1.
    divisor = np.where((divisor == 0) | (divisor == -1), np.asarray(3, x.dtype), divisor)
    fmod = 1 if x.dtype.kind == "f" else d.flag()
    if d.op == "Mod" and fmod and x.dtype.name in ("int64", "uint64"):
        d.departure = "Mod with fmod takes 64-bit integers through double"
    d.emit(x, d.weight(divisor), fmod=fmod)


@recipe("Pow", ROUNDED, 2)
def power(d: Draft) -> None:
    x = d.first()
    dtype = d.dtype(1) if d.opset >= 12 and d.chance() else x.dtype
    whole = dtype.kind != "f" or x.dtype.kind != "f" or d.chance()
    exponent = d.uniform(-2 if x.dtype.kind == "f" and dtype.kind != "u" else 0, 4, d.broadcastable(x.shape))
    d.emit(x, d.weight(np.asarray(np.floor(exponent) if whole else exponent, dtype)))


@recipe("BitShift", EXACT)
def bit_shift(d: Draft) -> None:
    x = d.first(extreme=True)
    counts = d.uniform(0, 8 * x.dtype.itemsize, d.broadcastable(x.shape), x.dtype)
    d.emit(x, d.weight(counts), direction=d.pick("LEFT", "RIGHT"))


@recipe("Max Min", EXACT, 1.5)
@recipe("Mean Sum", ROUNDED)
def variadic(d: Draft) -> None:
    x = d.first()
    others = [d.other(x.dtype, d.broadcastable(x.shape) if d.opset >= 8 else x.shape) for _ in range(d.integer(0, 2))]
    d.emit(*d.rng.sample([x, *others], 1 + len(others)))


@recipe("PRelu", EXACT)
def prelu(d: Draft) -> None:
    x = d.first(1)
    d.emit(x, d.other(x.dtype, d.broadcastable(x.shape)))


@recipe("Where", EXACT)
def where(d: Draft) -> None:
    shape, dtype = d.shape(), d.dtype(1)
    d.emit(*(d.other(kind, d.broadcastable(shape), extreme=True) for kind in (np.dtype(bool), dtype, dtype)))


@recipe("Clip", EXACT, 3)
def clip(d: Draft) -> None:
    x = d.first(extreme=True)
    bounds = d.values(x.dtype if d.opset >= 11 else np.float32, [2])
    if d.opset < 13 or d.chance(0.8):
        bounds.sort()
    d.emit(x, min=d.maybe(np.asarray(bounds[0])), max=d.maybe(np.asarray(bounds[1])))


@recipe("Cast CastLike", EXACT, 2)
def cast(d: Draft) -> None:
    to = d.dtype(~0)
    x = d.first(extreme=to.kind in "fb")
    if x.dtype.kind == "O":
        x = d.data(np.asarray(d.numpy.choice(["1", "25", "0"], x.shape), object))
    elif x.dtype.kind == "f" and to.kind == "u":
        x = d.data(np.asarray(np.abs(x.array)))
    d.emit(x, to=type_of(to), target_type=d.other(to, d.shape(0, 1)) if d.op == "CastLike" else None)
    narrow = [TensorProto.BFLOAT16] * (d.opset >= 13) + [TensorProto.FLOAT8E4M3FN, TensorProto.FLOAT8E5M2FNUZ] * (
        d.opset >= 19
    )
    if d.op == "Cast" and narrow and d.chance(0.2):
        # numpy cannot feed or fetch these, so they stay inside.
        kind = d.pick(*narrow)
        (inner,) = d.node(
            "Cast",
            d.other(np.float32, d.shape(), extreme=True),
            to=kind,
            saturate=None if kind == TensorProto.BFLOAT16 else d.flag(),
        )
        d.emit(inner, to=TensorProto.FLOAT)


@recipe("Dropout", MOVED, 2)
def dropout(d: Draft) -> None:
    ratio = d.maybe(np.asarray(d.pick(0, 0.25), np.float32))
    # Training is random, unless nothing is dropped.
    training = d.maybe(np.asarray(ratio is not None and ratio == 0 and d.chance()))
    d.emit(d.first(), outputs=d.integer(1, 2), ratio=ratio, training_mode=training, seed=d.maybe(7))


@recipe("Bernoulli", EXACT, 0.5)
def bernoulli(d: Draft) -> None:
    d.emit(d.data(d.values(bool, d.shape()).astype(d.dtype())), dtype=d.maybe(type_of(d.dtype(~0))), seed=d.maybe(3.0))


@recipe("RandomNormal RandomUniform", EXACT, 0.1)
def random(d: Draft) -> None:
    d.emit(shape=d.shape(1), seed=5.0)


@recipe("Multinomial RandomNormalLike RandomUniformLike", EXACT, 0.1)
def random_like(d: Draft) -> None:
    d.emit(d.first(2, 2, empty=False), seed=5.0)

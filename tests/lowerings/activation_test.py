"""Activations that the target lacks."""

import pytest

from tests.support.cases import SPECIALS, Close, Exact, Refused

X = {"x": [*SPECIALS, -30, -5, -3, -1e-3, 0.5, 3, 30]}
GELU, TANH_GELU = "y = Gelu(x)", 'y = Gelu<approximate = "tanh">(x)'

CASES = [
    Close("Gelu", 20, 9, "float[N] x", GELU, "Div Erf Add Mul Mul", feed=X),
    Close("Gelu_by_tanh", 20, 7, "float[N] x", TANH_GELU, "Pow Mul Add Mul Tanh Add Mul Mul", feed=X),
    Close("Gelu_of_large_float16", 20, 13, "float16[4] x", TANH_GELU, "Cast Pow ... Mul Cast",
          feed={"x": [60000, -60000, 1, -2]}, want=lambda x: [60000, 0, 0.8412, -0.0454]),
    Close("Gelu_of_unknown_type", 20, 15, "float[N] x", GELU, "... Erf ...", untyped="x"),
    Refused("Gelu_before_Erf", 20, 8, "float[4] x", GELU, "Erf"),
    Close("Celu", 12, 7, "float[N] x", "y = Celu(x)", "Elu", feed=X),
    Close("Celu_with_alpha", 12, 11, "float[N] x", "y = Celu<alpha = 2.0>(x)", "Div Elu Mul", feed=X),
    Close("Celu_with_negative_alpha", 12, 11, "float[N] x", "y = Celu<alpha = -2.0>(x)", "Div Relu Exp ... Add",
          feed=X),
    *(Exact(f"Shrink_of_{kind}", 9, 8, f"{kind}[7] x", "y = Shrink<lambd = 1.5, bias = 0.5>(x)", "... Gather ...",
            feed={"x": range(-3, 4)})
      for kind in ("float", "int32")),
    Exact("Shrink_of_large_integers", 9, 8, "int32[2] x", "y = Shrink(x)", "... Gather Cast",
          feed={"x": [2**24 + 1, -(2**30) - 1]}),
    Refused("Shrink_of_unknown_type", 9, 8, "float[4] x", "y = Shrink(x)", "element type", untyped="x"),
    Close("HardSwish", 14, 7, "float[N] x", "y = HardSwish(x)", "HardSigmoid Mul", feed=X),
    Close("Mish", 18, 7, "float[N] x", "y = Mish(x)", "Softplus Tanh Mul", feed=X),
    Close("Mish_of_float16", 22, 17, "float16[N] x", "y = Mish(x)", "Cast Softplus Tanh Mul Cast", feed=X),
    Close("Swish", 24, 7, "float[N] x", "y = Swish(x)", "Sigmoid Mul"),
    Close("Swish_with_alpha", 24, 23, "float[N] x", "y = Swish<alpha = 0.5>(x)", "Mul Sigmoid Mul"),
    Exact("ThresholdedRelu", 10, 9, "float[N] x", "y = ThresholdedRelu<alpha = 0.5>(x)", "Greater Where", feed=X),
    Exact("ThresholdedRelu_compares_float16_in_float", 10, 9, "float16[2] x", "y = ThresholdedRelu<alpha = 0.3>(x)",
          "Cast Greater Where Cast", feed={"x": [0.3, 0.2998]}),
    *(Close(f"{op}_near_overflow", 9, 8, "float[N] x", f"y = {op}(x)", "... Exp ... Exp Add ...",
            feed=[X, {"x": [89, -89]}])
      for op in ("Cosh", "Sinh")),
    Close("Sinh_near_0", 9, 8, "float[2] x", "s = Sinh(x) y = Div(s, x)", "... Tanh Mul Div",
          feed={"x": [1e-6, -1e-4]}),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

"""Operators on the bits of integers."""

import numpy as np
import pytest

from tests.support.cases import Exact, Refused

TYPES = ["int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"]


def patterns(kind):
    """No bits, all bits, each end alone, and a mixture."""
    top = 1 << (np.iinfo(kind).bits - 1)
    return np.array([0, 2**64 - 1, 1, top, top - 1, 0xA5C3_0F96_5AC3_F069], np.uint64).astype(kind)


CASES = [
    *(Exact(f"{op}_of_{kind}", 18, 17, f"{kind}[6,1] x, {kind}[6] z", f"y = {op}(x, z)", "... ReduceSum ...",
            feed={"x": patterns(kind)[:, None], "z": patterns(kind)})
      for op in ("BitwiseAnd", "BitwiseOr", "BitwiseXor") for kind in TYPES),
    Exact("top_bit_of_uint64_survives_the_lowering_of_Mod", 18, 9, "uint64[6,1] x, uint64[6] z", "y = BitwiseAnd(x, z)",
          "... ReduceSum ...", lacks="Mod", feed={"x": patterns("uint64")[:, None], "z": patterns("uint64")}),
    *(Exact(f"BitwiseNot_of_{kind}", 18, 17, f"{kind}[6] x", "y = BitwiseNot(x)", "Sub", feed={"x": patterns(kind)})
      for kind in TYPES),
    *(Exact(f"{kind}_shifts_{way}", 11, 10, f"{kind}[6,1] x, {kind}[3] n", f'y = BitShift<direction = "{way}">(x, n)',
            f"... Gather {op} ...", feed={"x": patterns(kind)[:, None], "n": [0, 3, np.iinfo(kind).bits - 1]},
            run_at=14 if kind == "uint64" else None)
      for kind in ("uint8", "uint32", "uint64") for way, op in (("LEFT", "Mul"), ("RIGHT", "Div"))),
    *(Exact(f"BitCast_{kind}_to_{other}", 26, 25, f"{kind}[6] x", f"y = BitCast<to = {to}>(x)", "Cast",
            feed={"x": patterns(kind)}, want=lambda x, other=other: x.view(other))
      for kind, other, to in (("int8", "uint8", 2), ("uint64", "int64", 7))),
    Exact("BitCast_to_its_own_type", 26, 25, "float[4] x", "y = BitCast<to = 1>(x)", "Identity", want=lambda x: x),
    Refused("BitCast_of_floats", 26, 25, "float[4] x", "y = BitCast<to = 6>(x)", "only integers as integers"),
    *(Refused(f"unknown_type_in_{call}", 26, 10, "uint8[4] x", f"y = {call}", "element type", untyped="x")
      for call in ("BitCast<to = 3>(x)", 'BitShift<direction = "LEFT">(x, x)', "BitwiseNot(x)", "BitwiseOr(x, x)")),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

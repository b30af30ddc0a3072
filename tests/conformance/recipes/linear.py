"""Products of matrices, and the recurrent layers."""

from typing import Any

import numpy as np

from tests.conformance.draft import Draft
from tests.conformance.recipes.registry import ROUNDED, recipe


@recipe("MatMul", ROUNDED, 0.5)
def mat_mul(d: Draft) -> None:
    x = d.first(1)
    d.emit(x, d.other(x.dtype, d.pick(x.shape[-1:], [*d.broadcastable(x.shape[:-2]), x.shape[-1], d.integer(1, 4)])))


@recipe("Gemm", ROUNDED, 2)
def gemm(d: Draft) -> None:
    x, flip_a, flip_b, columns = d.first(2, 2), d.flag(), d.flag(), d.integer(1, 4)
    rows, inner = x.shape[:: -1 if flip_a else 1]
    weights = d.other(x.dtype, [inner, columns][:: -1 if flip_b else 1])
    bias = d.other(x.dtype, d.broadcastable([rows, columns])) if d.opset < 11 or d.chance() else None
    d.emit(x, weights, bias, transA=flip_a, transB=flip_b, alpha=d.maybe(0.5, 2.0), beta=d.maybe(0.0, 3.0))


@recipe("Det", ROUNDED, 0.1)
def det(d: Draft) -> None:
    d.emit(d.data(d.values(d.dtype(), d.shape(0, 1) + [d.integer(1, 3)] * 2)))


@recipe("Einsum", ROUNDED, 5)
def einsum(d: Draft) -> None:
    lengths = dict(zip("aBcde", d.shape(5, 5, longest=3), strict=True))
    dtype, batch = d.dtype(), d.shape(0, 2, longest=3) if d.chance(0.3) else None
    terms, operands = [], []
    for _ in range(d.pick(1, 2, 2, 2, 3)):
        count = d.integer(0, 3)
        letters = d.rng.choices(list(lengths), k=count) if d.chance(0.15) else d.rng.sample(list(lengths), count)
        shape = [lengths[letter] for letter in letters]
        if batch is not None and d.chance(0.8):
            at = d.integer(0, count)
            letters.insert(at, "...")
            shape[at:at] = [1 if d.chance(0.2) else length for length in batch]
        terms.append(letters)
        operands.append(d.data(d.values(dtype, shape)))
    equation = d.pick(",", ", ").join("".join(term) for term in terms)
    if d.chance(0.8):
        kept = [letter for letter in sorted({x for term in terms for x in term}) if letter == "..." or d.chance(0.6)]
        equation += d.pick("->", " -> ") + "".join(d.rng.sample(kept, len(kept)))
    d.emit(*operands, equation=equation)


@recipe("GRU LSTM RNN", ROUNDED, 0.7)
def recurrent(d: Draft) -> None:
    steps, batch, size, hidden = d.integers(4, 1, 3)
    direction, dtype = d.maybe("forward", "reverse", "bidirectional"), d.dtype()
    ways, rows = 1 + (direction == "bidirectional"), hidden * {"RNN": 1, "GRU": 3, "LSTM": 4}[d.op]
    shapes = {"W": [ways, rows, size], "R": [ways, rows, hidden]}
    optional = {"B": [ways, 2 * rows], "initial_h": [ways, batch, hidden], "initial_c": [ways, batch, hidden]}
    shapes |= {name: shape for name, shape in optional.items() if d.has(name) and d.chance()}
    named: dict[str, Any] = {name: d.weight(d.uniform(-1, 1, shape, dtype)) for name, shape in shapes.items()}
    d.emit(
        d.data(d.values(dtype, [steps, batch, size])),
        outputs=d.integer(1, 2 + (d.op == "LSTM")),
        sequence_lens=d.maybe(np.array(d.integers(batch, 1, steps), np.int32)),
        hidden_size=hidden,
        direction=direction,
        layout=d.maybe(0),  # onnxruntime runs no other.
        linear_before_reset=d.flag(),
        **named,
    )

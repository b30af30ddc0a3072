"""Attention and its position embedding."""

from typing import Any

import numpy as np
from onnx import TensorProto

from tests.conformance.draft import Draft, Tensor
from tests.conformance.recipes.registry import ROUNDED, recipe


def _mask(d: Draft, dtype: np.dtype, shape: list[int]) -> Tensor:
    """The first key is always seen, since the standard has no result for a query that sees none."""
    shape = [1 if d.chance(0.4) else length for length in shape[d.integer(0, 2) : 2]] + shape[2:]
    seen = d.values(bool, shape)
    seen[..., 0] = True
    if d.chance():
        return d.weight(np.where(seen, d.values(dtype, shape), np.asarray(d.pick(-np.inf, -3), dtype)))
    mask = d.weight(seen)
    # Beside is_causal, the reference turns a bool mask into NaN.
    d.operands[mask.name] = np.where(seen, 0, -np.inf).astype(dtype)
    return mask


@recipe("Attention", ROUNDED, 8)
def attention(d: Draft) -> None:
    dtype, (batch, kv_heads, group) = d.dtype(), d.integers(3, 1, 2)
    heads, (queries, keys, size, value_size) = kv_heads * group, d.integers(4, 1, 4)
    past, packed = d.integer(1, 2) * d.chance(0.4), d.chance()

    def operand(count: int, length: int, width: int, pack: bool) -> Tensor:
        return d.data(
            d.uniform(-1, 1, [batch, length, count * width] if pack else [batch, count, length, width], dtype)
        )

    operands = (
        operand(heads, queries, size, packed),
        operand(kv_heads, keys, size, packed),
        operand(kv_heads, keys, value_size, packed),
    )
    named: dict[str, Any] = {"q_num_heads": heads, "kv_num_heads": kv_heads} if packed else {}
    if past:
        named |= {
            "past_key": operand(kv_heads, past, size, False),
            "past_value": operand(kv_heads, past, value_size, False),
        }
    elif d.has("nonpad_kv_seqlen") and d.chance(0.4):
        named["nonpad_kv_seqlen"] = d.integers(batch, 1, keys)
    if d.chance():
        named["attn_mask"] = _mask(d, dtype, [batch, heads, queries, past + keys])
    scores, causal, softcap = d.chance(0.25), d.pick(None, 0, 1), d.pick(None, None, 0.0, 1.5)
    stage = d.maybe(0, 1, 2, 3) if scores else None
    d.precision = min(d.precision, 4)  # The scale is a float.
    if stage == 2 and (causal or named.keys() & {"attn_mask", "nonpad_kv_seqlen"}):
        softcap = (
            None  # Else the scores of hidden keys would be right by neither: the text has -inf, and runtimes do not.
        )
        causal = causal if queries > 1 else None
    if softcap and (causal or named.keys() & {"attn_mask", "nonpad_kv_seqlen"}):
        d.departure = "Attention applies softcap after the mask, so hidden keys count"
    elif causal and queries == 1:
        d.departure = "Attention ignores is_causal for a single query"
    elif stage in (1, 2):
        d.departure = "Attention swaps qk_matmul_output_mode 1 and 2"
    d.emit(
        *operands,
        outputs=4 if scores else 3 if past else 1,
        is_causal=causal,
        scale=d.maybe(0.25, 2.0),
        softcap=softcap,
        softmax_precision=d.pick(None, None, TensorProto.FLOAT),
        qk_matmul_output_mode=stage,
        **named,
    )
    if scores and not past:
        # Without a past there is no present.
        absent = d.nodes[-1].output[1:3]
        d.nodes[-1].output[1:3] = ["", ""]
        d.outputs = [name for name in d.outputs if name not in absent] or d.nodes[-1].output[:1]


@recipe("RotaryEmbedding", ROUNDED, 3)
def rotary_embedding(d: Draft) -> None:
    dtype, (batch, heads, length, half) = d.dtype(), d.integers(4, 1, 3)
    packed, rotated = d.chance(), d.maybe(2 * d.integer(0, half))
    x = d.data(d.values(dtype, [batch, length, heads * 2 * half] if packed else [batch, heads, length, 2 * half]))
    positions = d.weight(d.indices(5, [batch, length], negative=False)) if d.chance() else None
    shape = [*([5] if positions else [batch, length]), (rotated or 2 * half) // 2]
    caches = (d.weight(d.uniform(-1, 1, shape, dtype)) for _ in range(2))
    d.emit(
        x, *caches, positions, interleaved=d.flag(), rotary_embedding_dim=rotated, num_heads=heads if packed else None
    )

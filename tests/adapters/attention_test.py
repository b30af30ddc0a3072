"""The mask and `nonpad_kv_seqlen` of Attention 24."""

import numpy as np
import pytest

from tests.support.cases import INF, Close, Exact, Refused

QKV = "float[2,2,3,4] q, float[2,2,5,4] k, float[2,2,5,4] v"
DYNAMIC = "float[2,2,S,4] q, float[2,2,T,4] k, float[2,2,T,4] v"
PAST = "float[2,2,2,4] pk, float[2,2,2,4] pv"
MASKED = "y = Attention(q, k, v, m)"
CACHED = "y, k2, v2 = Attention(q, k, v, m, pk, pv)"
COUNTED = "y = Attention(q, k, v, m, , , n)"
ROWS = {"m": [[1, 0, 1], [0, 1, 1], [1, 1, 0]]}


def attend(q, k, v, m=0.0, n=None, pk=None, pv=None):
    """By the text of opset 24, for masks that onnxruntime rejects."""
    if pk is not None:
        k, v = np.concatenate([pk, k], 2), np.concatenate([pv, v], 2)
    scores = q @ k.swapaxes(2, 3) / np.sqrt(q.shape[3])
    m = np.asarray(m)
    bias = np.where(m, 0, -INF) if m.dtype == bool else m
    if bias.ndim:
        bias = np.pad(bias, [(0, 0), (0, k.shape[2] - m.shape[1])], constant_values=-INF)
    if n is not None:
        bias = np.where(np.arange(k.shape[2]) < n.reshape(-1, 1, 1, 1), bias, -INF)
    weights = np.exp(scores + bias)
    y = weights / weights.sum(3, keepdims=True) @ v
    return y if pk is None else (y, k, v)


CASES = [
    Exact("no_mask", 23, 24, QKV, "y = Attention(q, k, v)", "Attention"),
    Exact("full_mask_stays", 23, 24, f"{DYNAMIC}, float[S,T] m", MASKED, "Attention"),
    Close("mask_of_length_1_is_expanded", 23, 24, f"{QKV}, float[3,1] m", MASKED, "Expand Attention",
          want=lambda q, k, v, m: attend(q, k, v, m.repeat(5, 1))),
    Exact("mask_of_unknown_length_is_expanded", 23, 24, f"{QKV}, {PAST}, float[3,L] m", CACHED, "Expand Attention",
          dims=[{"L": 7}]),
    Exact("full_mask_stays", 24, 23, f"{DYNAMIC}, float[S,T] m", MASKED, "Attention"),
    Exact("mask_over_past_and_new_keys_stays", 24, 23, f"{QKV}, {PAST}, float[3,7] m", CACHED, "Attention"),
    Close("short_float_mask_is_padded", 24, 23, f"{QKV}, float[3,3] m", MASKED, "Pad Attention", want=attend),
    Close("short_bool_mask_is_padded", 24, 23, f"{QKV}, bool[3,3] m", MASKED, "Pad Attention", feed=ROWS, want=attend),
    Close("short_mask_with_past", 24, 23, f"{QKV}, {PAST}, float[3,5] m", CACHED, "Pad Attention", want=attend),
    Close("mask_of_run_time_length", 24, 23, f"{DYNAMIC}, float[S,L] m", MASKED, "... Pad Attention",
          dims=[{"T": 4, "L": 4}, {"T": 5, "L": 1}], want=attend),
    Close("key_counts_become_a_mask", 24, 23, f"{QKV}, int64[2] n", "y = Attention(q, k, v, , , , n)",
          "Reshape Less Expand Attention", feed={"n": [2, 5]}, want=attend),
    Close("key_counts_join_a_float_mask", 24, 23, f"{QKV}, float[3,5] m, int64[2] n", COUNTED,
          "Reshape Less Where Attention", feed={"n": [1, 4]}, want=attend),
    Close("key_counts_join_a_short_bool_mask", 24, 23, f"{QKV}, bool[3,3] m, int64[2] n", COUNTED,
          "Pad Reshape Less And Attention", feed={"n": [2, 3], **ROWS}, want=attend),
    Refused("short_integer_mask", 24, 23, f"{QKV}, int32[3,3] m", MASKED, "an integer mask"),
    Refused("short_mask_of_unknown_type", 24, 23, f"{QKV}, bool[3,3] m", MASKED, "element type", untyped="m"),
    Refused("key_counts_with_is_causal", 24, 23, f"{QKV}, int64[2] n", "y = Attention<is_causal = 1>(q, k, v, , , , n)",
            "is_causal"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

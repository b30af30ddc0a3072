"""Attention and RotaryEmbedding."""

from functools import partial

import numpy as np
import pytest

from tests.support.cases import INF, Close, Malformed, Refused

QKV = "float[2,2,3,4] q, float[2,2,5,4] k, float[2,2,5,6] v"
DYNAMIC = "float[N,2,S,4] q, float[N,2,T,4] k, float[N,2,T,6] v"
PAST = "float[N,2,P,4] pk, float[N,2,P,6] pv"
PACKED = "float[N,S,16] q, float[N,T,8] k, float[N,T,12] v"
PLAIN, MASKED, CAUSAL = "y = Attention(q, k, v)", "y = Attention(q, k, v, m)", "y = Attention<is_causal = 1>(q, k, v)"
CORE = "Mul Transpose MatMul Softmax MatMul"
BIASED = "Mul Transpose MatMul ... Add Softmax MatMul"
CACHES = "float[9,2] cos, float[9,2] sin, int64[N,S] p"
POSITIONS = {"p": [[0, 8, 3], [2, 2, 5]]}
SIZES = [{"N": 2, "S": 3}]


def by_the_text(mode, q, k, v, m):
    """With a softcap of 2, which onnxruntime would apply after the mask."""
    products = q @ k.swapaxes(2, 3) / np.sqrt(q.shape[3])
    capped = 2 * np.tanh(products / 2)
    weights = np.exp(capped + m) / np.exp(capped + m).sum(3, keepdims=True)
    return weights @ v, [products, capped, capped + m, weights][mode]


CASES = [
    Close("plain", 23, 7, QKV, PLAIN, CORE),
    Close("dynamic_axes_need_no_shape", 24, 11, DYNAMIC, "y = Attention<scale = 0.3>(q, k, v)", CORE),
    Close("run_time_head_size", 23, 13, "float[1,2,3,D] q", "y = Attention(q, q, q)",
          f"Shape ... Sqrt Reciprocal {CORE}"),
    Close("double", 23, 13, "double[1,2,3,5] q", "y = Attention(q, q, q)", CORE,
          want=lambda q: (w := np.exp(q @ q.swapaxes(2, 3) / 5**0.5)) / w.sum(3, keepdims=True) @ q),
    Close("float_mask", 23, 13, f"{DYNAMIC}, float[S,T] m", MASKED, "Mul Transpose MatMul Add Softmax MatMul"),
    Close("bool_mask_with_a_hidden_row", 23, 13, f"{QKV}, bool[3,5] m", MASKED,
          "Mul Transpose MatMul Where Add Softmax MatMul", feed={"m": [[1, 0, 1, 0, 0], [0] * 5, [1] * 5]}),
    *(Close("causal", 23, target, QKV, CAUSAL, BIASED, lacks="Range") for target in (13, 7)),
    *(Close("causal_with_dynamic_axes", 23, target, DYNAMIC, CAUSAL, BIASED, lacks="If Loop") for target in (13, 9)),
    Close("causal_with_a_mask", 23, 13, f"{QKV}, float[2,1,3,5] m", "y = Attention<is_causal = 1>(q, k, v, m)", BIASED),
    Close("causal_with_a_cache", 23, 13, f"{DYNAMIC}, {PAST}",
          "y, k2, v2 = Attention<is_causal = 1>(q, k, v, , pk, pv)", f"Concat Concat {BIASED}", empty="P"),
    Close("grouped_heads", 23, 13, "float[N,4,3,4] q, float[N,2,5,4] k, float[N,2,5,6] v", PLAIN,
          "... Gather ... Gather ...", lacks="Shape"),
    Close("one_key_head_broadcasts", 23, 13, "float[2,4,3,4] q, float[2,1,5,4] k, float[2,1,5,6] v", PLAIN, CORE),
    Close("packed_heads", 23, 13, PACKED, "y = Attention<q_num_heads = 4, kv_num_heads = 2>(q, k, v)",
          "Reshape Transpose ... Softmax ... Transpose Reshape", lacks="Shape"),
    Close("packed_heads_with_a_cache", 24, 11,
          f"{PACKED}, {PAST} => float[?,?,?] y, float[?,?,?,?] k2, float[?,?,?,?] v2",
          "y, k2, v2 = Attention<q_num_heads = 4, kv_num_heads = 2>(q, k, v, , pk, pv)",
          "... Concat Concat ... Softmax ...", lacks="Shape", empty="P"),
    Close("run_time_head_counts", 23, 13, "float[1,H,3,4] q, float[1,G,3,4] k", "y = Attention(q, k, k)",
          "... Shape ... Softmax ...", dims=[{"H": 4, "G": 2}, {"H": 2, "G": 2}, {"H": 2, "G": 1}]),
    Close("unknown_rank", 23, 13, QKV, PLAIN, "... Softmax ...", unranked="q k v"),
    Close("softcap", 23, 13, QKV, "y = Attention<softcap = 1.5>(q, k, v)",
          "Mul Transpose MatMul Div Tanh Mul Softmax MatMul"),
    Close("softmax_in_double", 23, 13, QKV, "y = Attention<softmax_precision = 11>(q, k, v)",
          "Mul Transpose MatMul Cast Softmax Cast MatMul", like=(23, PLAIN)),
    *(Close(f"scores_at_stage_{mode}", 23, 13, f"{QKV}, float[3,5] m",
            f'y, "", "", s = Attention<qk_matmul_output_mode = {mode}, softcap = 2.0>(q, k, v, m)',
            "... Softmax MatMul", warns="softcap before the mask", want=partial(by_the_text, mode))
      for mode in range(4)),
    *(Close(f"scores_without_softcap_at_stage_{mode}", 23, 13, f"{QKV}, float[3,5] m",
            f'y, "", "", s = Attention<qk_matmul_output_mode = {mode}>(q, k, v, m)', "... Softmax MatMul")
      for mode in (0, 2, 3)),
    Close("float_mask_with_infinities", 23, 13, f"{QKV}, float[3,5] m", MASKED, BIASED,
          feed={"m": [[0, -INF, 0, 1, -INF], [-3e38] * 5, [-INF] * 5]}),
    Close("causal_with_left_padding", 23, 13, f"{QKV}, bool[3,5] m", "y = Attention<is_causal = 1>(q, k, v, m)", BIASED,
          feed={"m": [[0, 0, 1, 1, 1]] * 3}),
    Close("float16_scores_do_not_overflow", 23, 13, "float16[1,1,2,16] q, float16[1,1,2,3] v", "y = Attention(q, q, v)",
          "Mul Transpose MatMul Cast Softmax Cast MatMul", feed={"q": np.full((1, 1, 2, 16), 100)},
          want=lambda q, v: v.mean(2, keepdims=True).repeat(2, 2)),
    Refused("unknown_type", 23, 13, QKV, PLAIN, "element type", untyped="q k v"),
    Refused("mask_of_unknown_type", 23, 13, f"{QKV}, bool[3,5] m", MASKED, "element type", untyped="m"),
    Malformed("packed_without_head_counts", 23, 13, PACKED, PLAIN, "both head counts"),
    Close("rotary", 23, 13, f"float[N,2,S,4] x, {CACHES}", "y = RotaryEmbedding(x, cos, sin, p)", "... Concat",
          lacks="Shape", feed=POSITIONS, dims=SIZES),
    Close("rotary_interleaved", 23, 9, f"float[N,2,S,4] x, {CACHES}",
          "y = RotaryEmbedding<interleaved = 1>(x, cos, sin, p)", "... Concat Reshape", lacks="Shape", feed=POSITIONS,
          dims=SIZES),
    *(Close(f"rotary_packed_and_partial_{interleaved}", 23, 13, "float[N,S,12] x, float[N,S,2] cos, float[N,S,2] sin",
            f"y = RotaryEmbedding<num_heads = 2, rotary_embedding_dim = 4, interleaved = {interleaved}>(x, cos, sin)",
            "Reshape ... Concat Reshape", lacks="Shape Gather")
      for interleaved in (0, 1)),
    Close("rotary_with_a_run_time_head_size", 23, 13, "float[1,2,3,D] x, float[1,3,H] cos, float[1,3,H] sin",
          "y = RotaryEmbedding(x, cos, sin)", "... Shape ... Concat", dims=[{"D": 4, "H": 2}, {"D": 6, "H": 3}]),
    Refused("rotary_of_unknown_rank", 23, 13, f"float[N,2,S,4] x, {CACHES}", "y = RotaryEmbedding(x, cos, sin, p)",
            "rank", unranked="x"),
    Malformed("rotary_packed_without_a_head_count", 23, 13, f"float[N,S,4] x, {CACHES}",
              "y = RotaryEmbedding(x, cos, sin, p)", "needs num_heads"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

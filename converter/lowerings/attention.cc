// Attention and RotaryEmbedding.
#include <cmath>

#include "converter/lowerings/families.h"

namespace opshift {
namespace {

// [batch, sequence, hidden] to [batch, sequence, heads, hidden / heads].
Value* SplitHeads(Builder& b, Value* x, int64_t heads) {
  const std::optional<int64_t> hidden = b.LengthOf(x, 2);
  return Reshape(b, x, {0, 0, heads, hidden > 0 ? *hidden / heads : -1});
}

// Joins the last two axes of a tensor of the given rank.
Value* JoinLastAxes(Builder& b, Value* x, int64_t rank) {
  Ints shape(rank - 1);
  const int64_t length = Product({b.LengthOf(x, -2).value_or(0), b.LengthOf(x, -1).value_or(0)});
  shape.back() = length > 0 ? length : -1;
  return Reshape(b, x, shape);
}

// Each key head serves a run of query heads.
Value* RepeatHeads(Builder& b, Value* x, Value* query) {
  if (SameLength(b, x, 1, query, 1) || b.LengthOf(x, 1) == 1) return x;
  Value* heads = ScalarLength(b, query, 1);
  return Take(b, x, Div(b, Iota(b, heads), Div(b, heads, ScalarLength(b, x, 1))), 1);
}

// What to add to the scores, or null. As in onnxruntime, hidden keys get the lowest finite value and not minus
// infinity, so that a row of padding gives numbers instead of NaN.
Value* Bias(Builder& b, Value* scores, Value* query, Value* keys) {
  Value *bias = b.in(3), *zero = Like(b, scores, 0);
  // For doubles it has no kernel, and runs the standard's body.
  Value* hidden = b.TypeOf(scores) == ir::kDouble ? Like(b, scores, -INFINITY) : Extreme(b, b.TypeOf(scores));
  if (bias) bias = b.TypeOf(bias) == ir::kBool ? Where(b, bias, zero, hidden) : CastLike(b, bias, scores);
  if (!b.Int("is_causal")) return bias;
  Value *rows = Unsqueeze(b, Iota(b, ScalarLength(b, query, 2)), {1}), *columns = Iota(b, ScalarLength(b, keys, 2));
  if (b.in(4)) rows = Add(b, rows, ScalarLength(b, b.in(4), 2));
  // Integers compare only from opset 9.
  const DataType order = b.target() < 9 ? ir::kFloat : ir::kInt64;
  return Where(b, Less(b, Cast(b, rows, order), Cast(b, columns, order)), hidden, bias ? bias : zero);
}

absl::Status Attention(Builder& b) {
  Value *query = b.in(0), *keys = b.in(1), *values = b.in(2);
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(query));
  if (b.in(3)) RETURN_IF_ERROR(b.NeedType(b.in(3)).status());
  const bool packed = b.RankOf(query).value_or(b.Has("q_num_heads") ? 3 : 4) == 3;
  if (packed) {
    if (b.Int("q_num_heads") < 1 || b.Int("kv_num_heads") < 1)
      return Malformed("inputs of rank 3 need both head counts");
    query = Transpose(b, SplitHeads(b, query, b.Int("q_num_heads")), {0, 2, 1, 3});
    keys = Transpose(b, SplitHeads(b, keys, b.Int("kv_num_heads")), {0, 2, 1, 3});
    values = Transpose(b, SplitHeads(b, values, b.Int("kv_num_heads")), {0, 2, 1, 3});
  }
  if (b.in(4)) keys = Concat(b, {b.in(4), keys}, 2);
  if (b.in(5)) values = Concat(b, {b.in(5), values}, 2);

  // Scaling first keeps float16 products in range.
  Value* scale =
      b.Has("scale")
          ? b.Scalar(type, b.Float("scale"))
          : Cast(b,
                 b.Op("Reciprocal",
                      {b.Op("Sqrt", {Cast(b, ScalarLength(b, query, 3), type == ir::kDouble ? type : ir::kFloat)})}),
                 type);
  Value* products = b.Op("MatMul", {Mul(b, query, scale), Transpose(b, RepeatHeads(b, keys, query), {0, 1, 3, 2})});
  Value* capped = Widen(b, products);
  if (const float cap = b.Float("softcap"); cap != 0)
    capped = Mul(b, b.Op("Tanh", {Div(b, capped, Like(b, capped, cap))}), Like(b, capped, cap));
  Value* bias = Bias(b, capped, query, keys);
  if (bias && (b.Float("softcap") != 0 || (b.Used(3) && b.Int("qk_matmul_output_mode") == 1))) {
    b.host().Warn(
        "an Attention was lowered as the standard says, with softcap before the mask; onnxruntime 1.26 masks first, "
        "so its values for the source differ");
  }
  if (b.Int("is_causal") && b.LengthOf(query, 2) == 1 && !SameLength(b, b.in(0), -2, b.in(1), -2)) {
    b.host().Warn(
        "an Attention was lowered as the standard says; onnxruntime 1.26 ignores is_causal for a single query, so its "
        "values for the source may differ");
  }
  Value* masked = bias ? Add(b, capped, bias) : capped;
  Value* weights = b.Op("Softmax", {b.Int("softmax_precision") == ir::kDouble ? Cast(b, masked, ir::kDouble) : masked},
                        {{"axis", 3}});

  Value* y = Cast(b, b.Op("MatMul", {CastLike(b, weights, values), RepeatHeads(b, values, query)}), type);
  if (packed) y = JoinLastAxes(b, Transpose(b, y, {0, 2, 1, 3}), 4);
  Value* stage =
      b.Used(3) ? Cast(b, Values{products, capped, masked, weights}.at(b.Int("qk_matmul_output_mode")), type) : nullptr;
  return b.Replace({y, b.Used(1) ? keys : nullptr, b.Used(2) ? values : nullptr, stage});
}

absl::Status RotaryEmbedding(Builder& b) {
  Value* x = b.in(0);
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(x));
  if (rank == 3 && b.Int("num_heads") < 1) return Malformed("an input of rank 3 needs num_heads");
  if (rank == 3) x = SplitHeads(b, x, b.Int("num_heads"));
  const auto table = [&](Value* cache) {
    return Unsqueeze(b, b.in(3) ? Take(b, cache, b.in(3)) : cache, {rank == 3 ? 2 : 1});
  };
  Value *cos = table(b.in(1)), *sin = table(b.in(2));

  const int64_t given = b.Int("rotary_embedding_dim"), end = given == 0 ? kToEnd : given;
  const bool interleaved = b.Int("interleaved") != 0;
  Value* half = Div(b, given != 0 ? b.Int64s({given}) : Length(b, x, 3), b.Int64(2));
  if (!b.IntsOf(half)) half = Length(b, b.in(1), -1);
  Value* real = interleaved ? Slice(b, x, 3, 0, end, 2) : Slice(b, x, 3, b.Int64s({0}), half);
  Value* imaginary = interleaved ? Slice(b, x, 3, 1, end, 2) : Slice(b, x, 3, half, b.Int64s({end}));
  Values parts = {Sub(b, Mul(b, real, cos), Mul(b, imaginary, sin)), Add(b, Mul(b, real, sin), Mul(b, imaginary, cos))};
  if (interleaved)
    parts = {JoinLastAxes(b, Concat(b, {Unsqueeze(b, parts[0], {4}), Unsqueeze(b, parts[1], {4})}, 4), 5)};
  if (given != 0) parts.push_back(Slice(b, x, 3, given, kToEnd));
  Value* y = Concat(b, parts, 3);
  return b.Replace(rank == 3 ? JoinLastAxes(b, y, 4) : y);
}

constexpr Lowering kLowerings[] = {
    {.ops = "Attention",
     .lower = Attention,
     .from = 23,
     .how = "MatMul, Softmax and MatMul, with the softmax in float32 or wider",
     .conditions = "As in onnxruntime, hidden keys get the lowest finite score. Unlike there, `softcap` comes before "
                   "the mask, with a warning"},
    {.ops = "RotaryEmbedding",
     .lower = RotaryEmbedding,
     .how = "Gather, Slice, Mul and Concat",
     .conditions = "Known rank"},
};

}  // namespace

Lowerings AttentionLowerings() { return kLowerings; }

}  // namespace opshift

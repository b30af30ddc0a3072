// Attention.
#include <limits>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

enum Input : uint8_t { kQuery, kKey, kValue, kMask, kPastKey, kPastValue, kValidKeys };

constexpr double kHidden = -std::numeric_limits<double>::infinity();

Value* KeyCount(Builder& b) {
  Value* fresh = Length(b, b.in(kKey), -2);
  return b.in(kPastKey) ? Add(b, Length(b, b.in(kPastKey), -2), fresh) : fresh;
}

bool MaskCoversAllKeys(Builder& b) {
  if (!b.in(kPastKey)) return SameLength(b, b.in(kMask), -1, b.in(kKey), -2);
  const std::optional<Ints> keys = b.IntsOf(KeyCount(b));
  return (keys && keys->at(0) == b.LengthOf(b.in(kMask), -1)) || SameLength(b, b.in(kMask), -1, b.out(1), -2);
}

// A last axis of length 1 used to broadcast, and would now be padded.
absl::Status BroadcastMask(Builder& b) {
  if (!b.in(kMask) || b.LengthOf(b.in(kMask), -1) > 1 || MaskCoversAllKeys(b)) return absl::OkStatus();
  b.SetInput(kMask, b.Op("Expand", {b.in(kMask), KeyCount(b)}));
  return absl::OkStatus();
}

absl::Status SpellOutMask(Builder& b) {
  Value* mask = b.in(kMask);
  const bool pad = mask && !MaskCoversAllKeys(b);
  if (!pad && !b.in(kValidKeys)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const DataType type, mask ? b.NeedType(mask) : ir::kBool);
  if (ir::IsInteger(type))
    return Refuse("an integer mask cannot hide the keys that it leaves out", "use a bool or float mask");
  if (pad) {
    Value* pads = Concat(b, {b.Int64s({0}), Sub(b, KeyCount(b), Length(b, mask, -1))});
    mask = b.OpAt(18, "Pad", {mask, pads, b.Scalar(type, type == ir::kBool ? 0 : kHidden), b.Int64s({-1})});
  }
  if (Value* counts = b.in(kValidKeys)) {
    if (b.Int("is_causal")) return Refuse("onnx releases disagree on what is_causal means beside nonpad_kv_seqlen");
    Value* valid = Less(b, Iota(b, KeyCount(b)), Reshape(b, counts, {-1, 1, 1, 1}));
    if (!mask) {
      // onnxruntime wants a row for each query.
      mask = b.Op("Expand", {valid, Concat(b, {Length(b, b.in(kQuery), -2), b.Int64s({1})})});
    } else {
      mask = type == ir::kBool ? b.Op("And", {mask, valid}) : Where(b, valid, mask, Extreme(b, type));
    }
  }
  b.SetInputs({b.in(kQuery), b.in(kKey), b.in(kValue), mask, b.in(kPastKey), b.in(kPastValue)});
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "Attention",
     .since = 24,
     .up = BroadcastMask,
     .down = SpellOutMask,
     .change = "`nonpad_kv_seqlen` appears, and a short mask is padded instead of broadcast",
     .conditions = "Down: not `nonpad_kv_seqlen` with `is_causal`, and no short integer mask"},
};

}  // namespace

Rules AttentionRules() { return kRules; }

}  // namespace opshift

// Operators on the bits of integers.
#include <algorithm>

#include "converter/lowerings/families.h"

namespace opshift {
namespace {

constexpr int64_t kWord = int64_t{1} << 32;

Value* PowersOfTwo(Builder& b, DataType type, int count) {
  Ints powers;
  for (int bit = 0; bit < count; ++bit) powers.push_back(static_cast<int64_t>(uint64_t{1} << bit));
  return b.Const(Literal::OfInts(type, {count}, powers));
}

absl::Status BitShift(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  const int bits = ir::Info(type).bits;
  const DataType wide = bits == 64 ? type : ir::kInt64;
  Value *x = Cast(b, b.in(0), wide), *factor = Take(b, PowersOfTwo(b, wide, bits), Cast(b, b.in(1), ir::kInt64));
  return b.Replace(Cast(b, b.String("direction") == "LEFT" ? Mul(b, x, factor) : Div(b, x, factor), type));
}

absl::Status BitwiseNot(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  return b.Replace(Sub(b, b.Const(Literal::OfInts(type, {}, {-1})), b.in(0)));
}

// The low `bits` of two int64 tensors, each spread along a new last axis.
Value* AndOfLowBits(Builder& b, Value* x, Value* y, int bits) {
  Value* powers = PowersOfTwo(b, ir::kInt64, bits);
  const auto spread = [&](Value* v) {
    return b.Op("Mod", {Div(b, Unsqueeze(b, b.Op("Mod", {v, b.Int64(kWord)}), {-1}), powers), b.Int64(2)});
  };
  return Reduce(b, "ReduceSum", Mul(b, Mul(b, spread(x), spread(y)), powers), {-1}, false);
}

// x | y is x + y - (x & y), and x ^ y takes that away once more.
absl::Status BitwiseLogic(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  Value *x = Cast(b, b.in(0), ir::kInt64), *y = Cast(b, b.in(1), ir::kInt64), *word = b.Int64(kWord);
  Value* both = AndOfLowBits(b, x, y, std::min(ir::Info(type).bits, 32));
  if (ir::Info(type).bits == 64) {
    const auto high = [&](Value* v) { return Div(b, Sub(b, v, b.Op("Mod", {v, word})), word); };
    both = Add(b, both, Mul(b, AndOfLowBits(b, high(x), high(y), 32), word));
  }
  Value* result = b.op() == "BitwiseAnd" ? both : Sub(b, Add(b, x, y), both);
  return b.Replace(Cast(b, b.op() == "BitwiseXor" ? Sub(b, result, both) : result, type));
}

absl::Status BitCast(Builder& b) {
  ASSIGN_OR_RETURN(const DataType from, b.NeedType(b.in(0)));
  const auto to = static_cast<DataType>(b.Int("to"));
  if (from != to && !((ir::IsInteger(from) || from == ir::kBool) && ir::IsInteger(to))) {
    return Refuse("older operators can reinterpret only integers as integers");
  }
  return b.Replace(Cast(b, b.in(0), to));
}

constexpr Lowering kLowerings[] = {
    {.ops = "BitCast", .lower = BitCast, .how = "Cast", .conditions = "Between integers"},
    {.ops = "BitShift",
     .lower = BitShift,
     .how = "Mul or Div by a power of two",
     .conditions = "Shifts below the type's width"},
    {.ops = "BitwiseAnd BitwiseOr BitwiseXor", .lower = BitwiseLogic, .how = "Div and Mod along a new axis of bits"},
    {.ops = "BitwiseNot", .lower = BitwiseNot, .how = "Sub from all ones"},
};

}  // namespace

Lowerings BitwiseLowerings() { return kLowerings; }

}  // namespace opshift

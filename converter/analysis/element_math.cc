#include "converter/analysis/element_math.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace opshift {
namespace {

constexpr Element kUnknown = {.symbol = Element::kAnything};

template <typename T>
std::optional<bool> Compare(std::string_view op, T a, T b) {
  if (op == "Equal") return a == b;
  if (op == "Less") return a < b;
  if (op == "Greater") return a > b;
  if (op == "LessOrEqual") return a <= b;
  if (op == "GreaterOrEqual") return a >= b;
  return std::nullopt;
}

Element CombineFloats(std::string_view op, ir::DataType type, double a, double b) {
  if (const auto result = Compare(op, a, b)) return {.i = *result};
  if (std::isnan(a) || std::isnan(b)) return kUnknown;
  if (op == "Add") return {.f = RoundTo(type, a + b)};
  if (op == "Sub") return {.f = RoundTo(type, a - b)};
  if (op == "Mul") return {.f = RoundTo(type, a * b)};
  if (op == "Div") return {.f = RoundTo(type, a / b)};
  if (op == "Max") return {.f = std::max(a, b)};
  if (op == "Min") return {.f = std::min(a, b)};
  return kUnknown;
}

Element CombineInts(std::string_view op, ir::DataType type, int64_t a, int64_t b) {
  if (type == ir::kUint64 && (a < 0 || b < 0)) return kUnknown;
  if (const auto result = Compare(op, a, b)) return {.i = *result};
  const auto wrap = [&](uint64_t value) { return Element{.i = WrapTo(type, static_cast<int64_t>(value))}; };
  const uint64_t x = a, y = b;
  if (op == "Add") return wrap(x + y);
  if (op == "Sub") return wrap(x - y);
  if (op == "Mul") return wrap(x * y);
  if (op == "And") return wrap(x & y);
  if (op == "Or") return wrap(x | y);
  if (op == "Xor") return wrap(x ^ y);
  if (op == "Max") return {.i = std::max(a, b)};
  if (op == "Min") return {.i = std::min(a, b)};
  if (b == 0 || (a == INT64_MIN && b == -1)) return kUnknown;
  if (op == "Div") return wrap(a / b);
  if (op == "Fmod") return {.i = a % b};
  if (op == "Mod") return {.i = a % b != 0 && (a % b < 0) != (b < 0) ? a % b + b : a % b};
  return kUnknown;
}

Element CombineWithLength(std::string_view op, const Element& a, const Element& b) {
  constexpr Element kZero = {.i = 0}, kOne = {.i = 1};
  if (((op == "Add" || op == "Sub") && b == kZero) || ((op == "Mul" || op == "Div") && b == kOne)) return a;
  if ((op == "Add" && a == kZero) || (op == "Mul" && a == kOne)) return b;
  // A length compares with a negative number as 0 does.
  if ((a.is_length() && b.known() && b.i < 0) || (b.is_length() && a.known() && a.i < 0)) {
    if (const auto result = Compare(op, a.i, b.i)) return {.i = *result};
  }
  return op == "Less" && a.is_length() && b == kZero ? kZero : kUnknown;
}

}  // namespace

Element Apply(std::string_view op, ir::DataType type, const Element& x) {
  if (!x.known()) return op == "Abs" ? x : kUnknown;
  if (op == "Not") return {.i = x.i == 0};
  if (!ir::IsFloating(type)) {
    if (op == "Neg" || (op == "Abs" && x.i < 0 && ir::IsSigned(type))) return CombineInts("Sub", type, 0, x.i);
    return op == "Abs" ? x : kUnknown;
  }
  if (op == "Neg") return {.f = -x.f};
  if (op == "Abs") return {.f = std::abs(x.f)};
  if (op == "Ceil") return {.f = std::ceil(x.f)};
  if (op == "Floor") return {.f = std::floor(x.f)};
  if (op == "Sqrt") return {.f = RoundTo(type, std::sqrt(x.f))};
  return op == "Reciprocal" ? Element{.f = RoundTo(type, 1 / x.f)} : kUnknown;
}

Element Combine(std::string_view op, ir::DataType type, const Element& a, const Element& b) {
  if (a.known() && b.known())
    return ir::IsFloating(type) ? CombineFloats(op, type, a.f, b.f) : CombineInts(op, type, a.i, b.i);
  return a.is_length() || b.is_length() ? CombineWithLength(op, a, b) : kUnknown;
}

bool StaysALength(std::string_view op, const Element& a, const Element& b) {
  const auto natural = [](const Element& e) { return e.is_length() || (e.known() && e.i >= 0); };
  return (op == "Add" || op == "Mul" || op == "Div" || op == "Max" || op == "Min" || op == "Mod") && natural(a) &&
         natural(b);
}

Element CastElement(const Element& x, ir::DataType from, ir::DataType to) {
  if (!x.known()) return to == ir::kInt64 || to == ir::kInt32 ? x : kUnknown;
  if (from == ir::kUint64 && x.i < 0) return kUnknown;
  if (!ir::IsFloating(from)) return Literal::OfInts(to, {}, {x.i}).elements[0];
  const Element result = Literal::OfNumbers(to, {}, {x.f}).elements[0];
  return ir::IsInteger(to) && static_cast<double>(result.i) != std::trunc(x.f) ? kUnknown : result;
}

}  // namespace opshift

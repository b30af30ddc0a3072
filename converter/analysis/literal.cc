#include "converter/analysis/literal.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "ir/tensor.h"

namespace opshift {
namespace {

static_assert(std::endian::native == std::endian::little, "raw_data is read in place");

uint64_t FloatToBits(ir::DataType type, double value) {
  switch (type) {
    case ir::kDouble:
      return std::bit_cast<uint64_t>(value);
    case ir::kFloat:
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    case ir::kFloat16:
      return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
    case ir::kBfloat16: {
      const uint32_t bits = std::bit_cast<uint32_t>(static_cast<float>(value));
      return std::isnan(value) ? 0x7FC0 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;  // To nearest, ties to even.
    }
    default:
      return 0;
  }
}

Element FromBits(ir::DataType type, uint64_t bits) {
  switch (type) {
    case ir::kDouble:
      return {.f = std::bit_cast<double>(bits)};
    case ir::kFloat:
      return {.f = std::bit_cast<float>(static_cast<uint32_t>(bits))};
    case ir::kFloat16:
      return {.f = static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)))};
    case ir::kBfloat16:
      return {.f = std::bit_cast<float>(static_cast<uint32_t>(bits << 16))};
    default:
      return {.i = WrapTo(type, static_cast<int64_t>(bits))};
  }
}

}  // namespace

bool IsPlainNumber(ir::DataType type) {
  return type == ir::kBool || (ir::IsInteger(type) && ir::Info(type).bits >= 8) ||
         (ir::IsFloating(type) && ir::Info(type).bits >= 16);
}

double RoundTo(ir::DataType type, double value) { return FromBits(type, FloatToBits(type, value)).f; }

int64_t WrapTo(ir::DataType type, int64_t value) {
  if (type == ir::kBool) return value != 0;
  if (!ir::IsInteger(type)) return value;
  const int unused = 64 - ir::Info(type).bits;
  const uint64_t high = static_cast<uint64_t>(value) << unused;
  return ir::IsSigned(type) ? static_cast<int64_t>(high) >> unused : static_cast<int64_t>(high >> unused);
}

Literal Literal::OfInts(ir::DataType type, Ints dims, absl::Span<const int64_t> values) {
  Literal literal = {.type = type, .dims = std::move(dims)};
  literal.elements.reserve(values.size());
  for (const int64_t value : values) {
    literal.elements.push_back(ir::IsFloating(type) ? Element{.f = RoundTo(type, static_cast<double>(value))}
                                                    : Element{.i = WrapTo(type, value)});
  }
  return literal;
}

Literal Literal::OfNumbers(ir::DataType type, Ints dims, absl::Span<const double> values) {
  Literal literal = {.type = type, .dims = std::move(dims)};
  literal.elements.reserve(values.size());
  for (const double value : values) {
    if (ir::IsFloating(type)) {
      literal.elements.push_back({.f = RoundTo(type, value)});
    } else {
      const int64_t whole = std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : value > 0 ? INT64_MAX : INT64_MIN;
      literal.elements.push_back({.i = type == ir::kBool ? value != 0 : WrapTo(type, whole)});
    }
  }
  return literal;
}

std::optional<Literal> Literal::FromProto(const onnx::TensorProto& proto) {
  Literal literal = {.type = static_cast<ir::DataType>(proto.data_type()),
                     .dims = {proto.dims().begin(), proto.dims().end()}};
  if (!IsPlainNumber(literal.type)) return std::nullopt;
  std::vector<Element>& elements = literal.elements;
  if (proto.has_raw_data()) {
    const std::string& raw = proto.raw_data();
    const size_t width = ir::Info(literal.type).bits / 8;
    for (size_t at = 0; at + width <= raw.size(); at += width) {
      uint64_t bits = 0;
      std::memcpy(&bits, raw.data() + at, width);
      elements.push_back(FromBits(literal.type, bits));
    }
  } else if (literal.type == ir::kFloat || literal.type == ir::kDouble) {
    for (const float value : proto.float_data()) elements.push_back({.f = value});
    for (const double value : proto.double_data()) elements.push_back({.f = value});
  } else {
    for (const int32_t value : proto.int32_data()) elements.push_back(FromBits(literal.type, value));
    for (const int64_t value : proto.int64_data()) elements.push_back(FromBits(literal.type, value));
    for (const uint64_t value : proto.uint64_data()) elements.push_back(FromBits(literal.type, value));
  }
  if (ir::ElementCount(literal.dims) != static_cast<int64_t>(elements.size())) return std::nullopt;
  return literal;
}

onnx::TensorProto Literal::ToProto() const {
  onnx::TensorProto proto;
  proto.set_data_type(type);
  proto.mutable_dims()->Assign(dims.begin(), dims.end());
  if (type == ir::kString) {
    for (size_t i = 0; i < elements.size(); ++i) proto.add_string_data("");
    return proto;
  }
  std::string& raw = *proto.mutable_raw_data();
  raw.resize((elements.size() * ir::Info(type).bits + 7) / 8);
  if (!IsPlainNumber(type)) return proto;
  const size_t width = ir::Info(type).bits / 8;
  for (size_t i = 0; i < elements.size(); ++i) {
    const uint64_t bits = ir::IsFloating(type) ? FloatToBits(type, elements[i].f) : elements[i].i;
    std::memcpy(raw.data() + i * width, &bits, width);
  }
  return proto;
}

bool Literal::complete() const { return std::ranges::all_of(elements, &Element::known); }

Ints Literal::ints() const {
  if (ir::IsFloating(type)) return OfNumbers(ir::kInt64, {}, numbers()).ints();
  Ints values;
  values.reserve(elements.size());
  for (const Element& element : elements) values.push_back(element.i);
  return values;
}

std::vector<double> Literal::numbers() const {
  std::vector<double> values;
  values.reserve(elements.size());
  for (const Element& e : elements) {
    const double whole =
        type == ir::kUint64 ? static_cast<double>(static_cast<uint64_t>(e.i)) : static_cast<double>(e.i);
    values.push_back(ir::IsFloating(type) ? e.f : whole);
  }
  return values;
}

}  // namespace opshift

#include "tools/verify/data.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/status_macros.h"

namespace opshift::verify {
namespace {

constexpr int64_t kMostElements = int64_t{1} << 31;

// A floating-point format that C++ has no type for.
struct SmallFloat {
  enum Specials { kIeee, kAllOnesIsNan, kMinusZeroIsNan, kNone };

  double Decode(uint64_t bits) const {
    const uint64_t magnitude = bits & (sign() - 1), exponent = magnitude >> mantissa_bits;
    const uint64_t one = uint64_t{1} << mantissa_bits, mantissa = magnitude & (one - 1);
    if ((specials == kAllOnesIsNan && magnitude == sign() - 1) || (specials == kMinusZeroIsNan && bits == sign()))
      return NAN;
    double value = exponent == 0 ? std::ldexp(mantissa, 1 - bias - mantissa_bits)
                                 : std::ldexp(one + mantissa, static_cast<int>(exponent) - bias - mantissa_bits);
    if (specials == kIeee && exponent == (1u << exponent_bits) - 1) value = mantissa == 0 ? INFINITY : NAN;
    return bits & sign() ? -value : value;
  }

  // Towards zero. Positive codes rise with their values, and the special ones come last.
  uint64_t Encode(double value) const {
    const auto codes = std::views::iota(uint32_t{1}, sign());
    const uint64_t code =
        std::ranges::partition_point(codes, [&](uint32_t c) { return Decode(c) <= std::abs(value); }) - codes.begin();
    return value < 0 && code != 0 ? code | sign() : code;
  }

  uint32_t sign() const { return 1u << (exponent_bits + mantissa_bits); }

  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;
};

std::optional<SmallFloat> SmallFloatOf(ir::DataType type) {
  switch (type) {
    case ir::kFloat16:
      return SmallFloat{5, 10, 15, SmallFloat::kIeee};
    case ir::kBfloat16:
      return SmallFloat{8, 7, 127, SmallFloat::kIeee};
    case ir::kFloat8E4M3FN:
      return SmallFloat{4, 3, 7, SmallFloat::kAllOnesIsNan};
    case ir::kFloat8E4M3FNUZ:
      return SmallFloat{4, 3, 8, SmallFloat::kMinusZeroIsNan};
    case ir::kFloat8E5M2:
      return SmallFloat{5, 2, 15, SmallFloat::kIeee};
    case ir::kFloat8E5M2FNUZ:
      return SmallFloat{5, 2, 16, SmallFloat::kMinusZeroIsNan};
    case ir::kFloat4E2M1:
      return SmallFloat{2, 1, 1, SmallFloat::kNone};
    default:
      return std::nullopt;
  }
}

constexpr int kE8M0Bias = 127;

int NumberBits(ir::DataType type) { return ir::Info(type).bits / (IsComplex(type) ? 2 : 1); }
bool HoldsFloats(ir::DataType type) { return type == ir::kFloat || type == ir::kComplex64; }
bool HoldsDoubles(ir::DataType type) { return type == ir::kDouble || type == ir::kComplex128; }

uint64_t Encode(ir::DataType type, double value) {
  if (HoldsFloats(type)) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (HoldsDoubles(type)) return std::bit_cast<uint64_t>(value);
  if (const auto format = SmallFloatOf(type)) return format->Encode(value);
  if (type == ir::kFloat8E8M0) return value == 0 ? 0 : std::clamp(std::ilogb(value) + kE8M0Bias, 0, 254);
  return static_cast<int64_t>(value);
}

}  // namespace

absl::StatusOr<int64_t> ElementCount(absl::Span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(count, size, &count) || count > kMostElements) {
      return absl::InvalidArgumentError(
          absl::StrCat("the shape [", absl::StrJoin(shape, ","), "] is negative or too large"));
    }
  }
  return count;
}

int64_t ByteSize(ir::DataType type, int64_t element_count) { return (element_count * ir::Info(type).bits + 7) / 8; }

absl::StatusOr<Data> NewTensor(ir::DataType type, std::vector<int64_t> shape) {
  if (type != ir::kString && ir::Info(type).bits == 0) {
    return absl::InvalidArgumentError(absl::StrCat("the element type ", static_cast<int>(type), " is unknown"));
  }
  ASSIGN_OR_RETURN(const int64_t count, ElementCount(shape));
  return Data{.kind = Data::Kind::kTensor,
              .type = type,
              .shape = std::move(shape),
              .bytes = std::string(ByteSize(type, count), '\0'),
              .strings = std::vector<std::string>(type == ir::kString ? count : 0)};
}

int64_t NumberCount(const Data& tensor) { return *ElementCount(tensor.shape) * (IsComplex(tensor.type) ? 2 : 1); }

uint64_t BitsAt(const Data& tensor, int64_t index) {
  const int width = NumberBits(tensor.type);
  uint64_t bits = 0;
  std::memcpy(&bits, &tensor.bytes[index * width / 8], (width + 7) / 8);
  return width < 8 ? (bits >> (index * width % 8)) & ((1u << width) - 1) : bits;
}

double NumberAt(const Data& tensor, int64_t index) {
  const uint64_t bits = BitsAt(tensor, index);
  if (HoldsFloats(tensor.type)) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (HoldsDoubles(tensor.type)) return std::bit_cast<double>(bits);
  if (const auto format = SmallFloatOf(tensor.type)) return format->Decode(bits);
  if (tensor.type == ir::kFloat8E8M0) return bits == 255 ? NAN : std::ldexp(1, static_cast<int>(bits) - kE8M0Bias);
  if (!ir::IsSigned(tensor.type)) return static_cast<double>(bits);
  const int unused = 64 - NumberBits(tensor.type);
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

void SetNumber(Data& tensor, int64_t index, double value) {
  const int width = NumberBits(tensor.type);
  const uint64_t bits = Encode(tensor.type, value);
  char* place = &tensor.bytes[index * width / 8];
  if (width < 8) {
    *place |= static_cast<char>((bits & ((1u << width) - 1)) << (index * width % 8));
  } else {
    std::memcpy(place, &bits, width / 8);
  }
}

std::string DescribeType(const Data& data) {
  if (data.kind == Data::Kind::kTensor)
    return absl::StrCat(ir::Info(data.type).name, "[", absl::StrJoin(data.shape, ","), "]");
  if (data.kind == Data::Kind::kSequence) return absl::StrCat("a sequence of ", data.items.size());
  return data.kind == Data::Kind::kMap ? "a map" : "absent";
}

}  // namespace opshift::verify

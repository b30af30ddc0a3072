// A small numeric tensor in a form that is easy to compute with. Internal.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "ir/data_type.h"
#include "onnx/onnx_pb.h"

namespace opshift {

using Ints = std::vector<int64_t>;

// The length of an axis: its value if that is not negative, else a symbol. Equal symbols are equal lengths.
using Dim = int64_t;

struct Element {
  static constexpr Dim kKnown = 0;
  static constexpr Dim kAnything = 1;

  bool known() const { return symbol == kKnown; }
  bool is_length() const { return symbol < 0; }
  bool operator==(const Element&) const = default;

  int64_t i = 0;  // For integers and booleans. uint64 keeps its bits.
  double f = 0;   // For floating-point types, rounded to the type.
  // Shape arithmetic is often known only in part: an element may be a symbolic length, or anything.
  Dim symbol = kKnown;
};

struct Literal {
  static Literal OfInts(ir::DataType type, Ints dims, absl::Span<const int64_t> values);
  // For integer types too, where it truncates.
  static Literal OfNumbers(ir::DataType type, Ints dims, absl::Span<const double> values);
  // Nothing for strings, complex and narrow types, or data that does not fit the shape.
  static std::optional<Literal> FromProto(const onnx::TensorProto& proto);

  // Of the types that FromProto leaves out, only zeros can be written.
  onnx::TensorProto ToProto() const;

  bool complete() const;
  Ints ints() const;
  std::vector<double> numbers() const;

  ir::DataType type = ir::kUndefined;
  Ints dims;
  std::vector<Element> elements;
};

// Whether Literal can compute with the type.
bool IsPlainNumber(ir::DataType type);
double RoundTo(ir::DataType type, double value);
int64_t WrapTo(ir::DataType type, int64_t value);

}  // namespace opshift

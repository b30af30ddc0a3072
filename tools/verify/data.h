// Values that go into and come out of a run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "ir/data_type.h"

namespace opshift::verify {

struct Data {
  enum class Kind { kAbsent, kTensor, kSequence, kMap };

  Kind kind = Kind::kAbsent;  // An optional is absent, or else is its content.

  ir::DataType type = ir::kUndefined;
  std::vector<int64_t> shape;
  std::string bytes;  // In raw_data's layout.
  std::vector<std::string> strings;

  std::vector<Data> items;  // A sequence's elements, or a map's keys and values as two tensors.

  bool operator==(const Data&) const = default;
};

using NamedData = std::map<std::string, Data>;

// An error for a negative dimension, or for more elements than a comparison could hold.
absl::StatusOr<int64_t> ElementCount(absl::Span<const int64_t> shape);
int64_t ByteSize(ir::DataType type, int64_t element_count);

// Filled with zero bytes or empty strings.
absl::StatusOr<Data> NewTensor(ir::DataType type, std::vector<int64_t> shape);

// A complex element counts as two numbers.
int64_t NumberCount(const Data& tensor);
uint64_t BitsAt(const Data& tensor, int64_t index);
double NumberAt(const Data& tensor, int64_t index);
// Stores a number that the type can hold and that is close to `value`. The place must still be zero.
void SetNumber(Data& tensor, int64_t index, double value);

inline bool IsComplex(ir::DataType type) { return type == ir::kComplex64 || type == ir::kComplex128; }

// Such as "float[2,3]".
std::string DescribeType(const Data& data);

}  // namespace opshift::verify

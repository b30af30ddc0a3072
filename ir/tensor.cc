#include "ir/tensor.h"

#include <random>
#include <utility>

#include "absl/strings/str_cat.h"

namespace opshift::ir {
namespace {

const std::string& RangeKey() {
  static const std::string* const key = [] {
    std::random_device random;
    return new std::string(absl::StrCat("opshift-range-", random(), "-", random(), "-", random()));
  }();
  return *key;
}

class MemoryReader : public TensorReader {
 public:
  absl::StatusOr<onnx::TensorProto> Read(const Tensor& tensor) const override {
    if (tensor.storage() == Tensor::Storage::kMemory) return tensor.proto();
    return absl::UnavailableError(
        absl::StrCat("tensor '", tensor.name(), "' is in a file, and the model has no folder"));
  }
};

}  // namespace

void MarkSourceRange(onnx::TensorProto& proto, const SourceRange& range) {
  const int64_t words[] = {range.field, range.offset, range.length};
  onnx::StringStringEntryProto* mark = proto.add_external_data();
  mark->set_key(RangeKey());
  mark->set_value(absl::StrCat(absl::Hex(words[0], absl::kZeroPad16), absl::Hex(words[1], absl::kZeroPad16),
                               absl::Hex(words[2], absl::kZeroPad16)));
}

std::optional<SourceRange> TakeSourceRange(onnx::TensorProto& proto) {
  if (proto.external_data().empty() || proto.external_data().rbegin()->key() != RangeKey()) return std::nullopt;
  const std::string& text = proto.external_data().rbegin()->value();
  const auto word = [&](size_t index) { return std::stoll(text.substr(index * 16, 16), nullptr, 16); };
  const SourceRange range = {.field = static_cast<int>(word(0)), .offset = word(1), .length = word(2)};
  proto.mutable_external_data()->RemoveLast();
  return range;
}

Tensor::Tensor(onnx::TensorProto proto) : proto_(std::move(proto)), source_range_(TakeSourceRange(proto_)) {}

Tensor::Storage Tensor::storage() const {
  // Where a tensor has both, consumers take the file.
  if (proto_.data_location() == onnx::TensorProto::EXTERNAL) return Storage::kExternal;
  return source_range_ ? Storage::kSourceRange : Storage::kMemory;
}

std::optional<int64_t> ElementCount(absl::Span<const int64_t> dims) {
  int64_t count = 1;
  bool overflow = false, empty = false;
  for (const int64_t dim : dims) {
    if (dim < 0) return std::nullopt;
    empty |= dim == 0;
    overflow |= __builtin_mul_overflow(count, dim, &count);
  }
  if (overflow && !empty) return std::nullopt;
  return count;
}

std::optional<int64_t> Tensor::byte_size() const {
  const std::optional<int64_t> count = element_count();
  int64_t bits = 0;
  if (!count || Info(type()).bits == 0 || __builtin_mul_overflow(*count, Info(type()).bits, &bits)) return std::nullopt;
  return bits / 8 + (bits % 8 != 0);
}

const TensorReader& MemoryOnlyReader() {
  static const MemoryReader* const reader = new MemoryReader;
  return *reader;
}

}  // namespace opshift::ir

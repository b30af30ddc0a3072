// A tensor whose bytes may still be on disk. Internal.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "ir/data_type.h"
#include "onnx/onnx_pb.h"

namespace opshift::ir {

// The payload of one TensorProto field (raw_data or a packed typed field), left in the source model file.
struct SourceRange {
  int field = onnx::TensorProto::kRawDataFieldNumber;
  int64_t offset = 0;
  int64_t length = 0;
};

// A source range crosses a TensorProto as a trailing external_data entry under a key that is random per
// process, so that no file can forge one. Whoever writes such a message must take the mark off.
void MarkSourceRange(onnx::TensorProto& proto, const SourceRange& range);
std::optional<SourceRange> TakeSourceRange(onnx::TensorProto& proto);

// Nothing for a negative dimension or an overflow.
std::optional<int64_t> ElementCount(absl::Span<const int64_t> dims);

// A type, a shape, and bytes in one of three places. Nothing here does I/O: see TensorReader.
class Tensor {
 public:
  enum class Storage { kMemory, kExternal, kSourceRange };

  Tensor() = default;
  explicit Tensor(onnx::TensorProto proto);

  Storage storage() const;
  const std::string& name() const { return proto_.name(); }
  DataType type() const { return static_cast<DataType>(proto_.data_type()); }

  std::optional<int64_t> element_count() const { return ElementCount(proto_.dims()); }
  // The size in raw_data's layout. Nothing for strings and unknown types too.
  std::optional<int64_t> byte_size() const;

  // Every field, external-data keys included, except the one that source_range() stands for.
  const onnx::TensorProto& proto() const { return proto_; }
  onnx::TensorProto& mutable_proto() { return proto_; }

  const std::optional<SourceRange>& source_range() const { return source_range_; }
  void set_source_range(std::optional<SourceRange> range) { source_range_ = range; }

 private:
  onnx::TensorProto proto_;
  std::optional<SourceRange> source_range_;
};

struct SparseTensor {
  onnx::SparseTensorProto rest;  // Everything but the two tensors.
  std::optional<Tensor> values;
  std::optional<Tensor> indices;
};

// Fetches the bytes of tensors that are not in memory. Callers ask for small ones only.
class TensorReader {
 public:
  virtual ~TensorReader() = default;

  // A copy of the tensor with its data in memory. kUnavailable means that there is no folder to read from,
  // as for a model that came from a message; the value is then unknown, and the model is not at fault.
  virtual absl::StatusOr<onnx::TensorProto> Read(const Tensor& tensor) const = 0;
};

// The reader of a model that has no files.
const TensorReader& MemoryOnlyReader();

}  // namespace opshift::ir

#include "converter/check/tensors.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "ir/io/tensor_data.h"
#include "ir/status_macros.h"
#include "ir/visit.h"

namespace opshift::check {
namespace {

// Follows indices, flat or by coordinate, to see that they stay within the shape and rise.
class IndexWalk {
 public:
  explicit IndexWalk(std::vector<int64_t> bounds) : bounds_(std::move(bounds)) {}

  // Chunks hold whole numbers.
  absl::Status Add(std::string_view chunk) {
    for (int64_t index = 0; !chunk.empty(); chunk.remove_prefix(sizeof index)) {
      std::memcpy(&index, chunk.data(), sizeof index);
      if (index < 0 || index >= bounds_[axis_]) return Bad("out of range");
      flat_ = flat_ * bounds_[axis_] + index;
      if (++axis_ < bounds_.size()) continue;
      if (flat_ <= previous_) return Bad("not in rising order");
      previous_ = std::exchange(flat_, 0);
      axis_ = 0;
      ++position_;
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Bad(std::string_view how) const {
    return absl::InvalidArgumentError(absl::StrCat("its sparse index at position ", position_, " is ", how));
  }

  const std::vector<int64_t> bounds_;
  size_t axis_ = 0;
  int64_t flat_ = 0, previous_ = -1, position_ = 0;
};

absl::Status CheckIndices(const ir::SparseTensor& sparse, const io::Source& source) {
  const auto &shape = sparse.rest.dims(), &values = sparse.values->proto().dims(),
             &dims = sparse.indices->proto().dims();
  const std::optional<int64_t> size = ir::ElementCount(shape);
  const bool flat = dims.size() == 1, by_coordinate = dims.size() == 2 && dims[1] == shape.size();
  if (sparse.indices->type() != ir::kInt64 || sparse.indices->proto().has_segment() || size.value_or(0) == 0 ||
      !(flat || by_coordinate) || values.size() != 1 || values[0] != dims[0]) {
    return absl::InvalidArgumentError("its sparse indices must be int64, with one index or one row for each value");
  }
  IndexWalk walk(flat ? std::vector{*size} : std::vector(shape.begin(), shape.end()));
  return source.Stream(*sparse.indices, [&](std::string_view chunk) { return walk.Add(chunk); });
}

absl::Status CheckTensor(const ir::Tensor& tensor, const ir::TensorPlace& place, const io::Source* source) {
  if (tensor.storage() != ir::Tensor::Storage::kExternal) {
    RETURN_IF_ERROR(io::CheckInlineSize(tensor, source ? source->model_file() : nullptr));
  }
  if (place.part != ir::TensorPlace::kSparseIndices || tensor.storage() == ir::Tensor::Storage::kMemory || !source ||
      !place.sparse->values) {
    return absl::OkStatus();
  }
  return io::AboutTensor(*place.sparse->values, CheckIndices(*place.sparse, *source));
}

}  // namespace

absl::Status CheckTensors(const ir::Model& model, const io::Source* source, std::vector<Fault>& faults) {
  absl::Status status;
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace& place) {
    if (status.ok()) status = CheckTensor(tensor, place, source);
  });
  if (!absl::IsInvalidArgument(status)) return status;
  faults.push_back({Fault::kMalformed, "", std::string(status.message()), std::string(status.message())});
  return absl::OkStatus();
}

}  // namespace opshift::check

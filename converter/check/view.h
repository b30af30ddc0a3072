// A copy of a model without its weights, for libonnx's checker and inference. Internal.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "converter/check/fault.h"
#include "ir/model.h"

namespace opshift::check {

// The checker stops at its first complaint. So the irregularities that real models have are noted here and
// evened out in the copy, and a node that has no usable schema moves to this domain.
inline constexpr std::string_view kUncheckedDomain = "opshift.unchecked";

class Regularizer;

// Small tensors that inference reads are loaded; the rest of those on disk become external ones that name no
// file. Unnamed nodes take the name of their first output.
class ViewBuilder {
 public:
  ViewBuilder(const ir::Model& model, const ir::TensorReader& reader, std::vector<Fault>& faults);
  ~ViewBuilder();

  // Fills the empty `view` with all but the main graph's nodes.
  absl::Status AddFrame(onnx::ModelProto& view);
  // Then adds the next `count` of those nodes.
  absl::Status AddNodes(size_t count, onnx::GraphProto& batch);
  bool has_more_nodes() const { return next_; }

 private:
  void Export(const ir::Tensor& tensor, onnx::TensorProto& out);

  const ir::Model& model_;
  const ir::TensorReader& reader_;
  std::vector<Fault>& faults_;
  const absl::flat_hash_set<const ir::Tensor*> wanted_;
  const std::unique_ptr<Regularizer> regularizer_;
  const ir::Node* next_;
  absl::Status status_;
};

}  // namespace opshift::check

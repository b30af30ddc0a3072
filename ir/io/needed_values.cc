#include "ir/io/needed_values.h"

#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/visit.h"

namespace opshift::io {
namespace {

// No shape, axis list or scale is longer.
constexpr int64_t kMaxOperandBytes = 1 << 20;
// As long as a shape of rank 64.
constexpr int64_t kMaxShapeElements = 64;

bool IsOnnx(const ir::Node& node) { return node.domain().empty() || node.domain() == "ai.onnx"; }

// Whether any version of the operator has its output's shape depend on the value of this input.
bool ReadsValue(const ir::Node& node, int input) {
  struct Inputs {
    int first, last;
  };
  static const auto* const table = new absl::flat_hash_map<std::string_view, Inputs>{{"AffineGrid", {1, 1}},
                                                                                     {"BlackmanWindow", {0, 0}},
                                                                                     {"CenterCropPad", {1, 1}},
                                                                                     {"Col2Im", {1, 2}},
                                                                                     {"ConstantOfShape", {0, 0}},
                                                                                     {"DFT", {1, 2}},
                                                                                     {"Expand", {1, 1}},
                                                                                     {"HammingWindow", {0, 0}},
                                                                                     {"HannWindow", {0, 0}},
                                                                                     {"MaxUnpool", {2, 2}},
                                                                                     {"MelWeightMatrix", {0, 1}},
                                                                                     {"OneHot", {1, 2}},
                                                                                     {"Pad", {1, 3}},
                                                                                     {"Range", {0, 2}},
                                                                                     {"Reshape", {1, 1}},
                                                                                     {"Resize", {1, 3}},
                                                                                     {"Slice", {1, 4}},
                                                                                     {"Split", {1, 1}},
                                                                                     {"SplitToSequence", {1, 1}},
                                                                                     {"Squeeze", {1, 1}},
                                                                                     {"Tile", {1, 2}},
                                                                                     {"TopK", {1, 1}},
                                                                                     {"Unsqueeze", {1, 1}},
                                                                                     {"Upsample", {1, 1}}};
  if (node.op_type().starts_with("Reduce")) return input == 1;
  if (node.op_type() == "STFT") return input == 1 || input == 3;
  const auto found = table->find(node.op_type());
  return found != table->end() && input >= found->second.first && input <= found->second.last;
}

// Operators through which inference follows shapes that are held as values.
bool PropagatesShapes(const ir::Node& node) {
  static const auto* const names = new absl::flat_hash_set<std::string_view>{
      "Add", "Cast", "Concat", "Gather", "Mul", "Size", "Slice", "Squeeze", "Sub", "Unsqueeze"};
  return names->contains(node.op_type());
}

bool LooksLikeShape(const ir::Tensor& tensor) {
  return (tensor.type() == ir::kInt64 || tensor.type() == ir::kInt32) && tensor.proto().dims_size() <= 1 &&
         tensor.element_count().value_or(0) <= kMaxShapeElements;
}

class Tracer {
 public:
  explicit Tracer(const ir::Model& model) {
    for (const auto& function : model.functions) {
      functions_[{function->header.domain(), function->header.name(), function->header.overload()}] = function.get();
    }
    if (functions_.empty()) return;
    // Values are traced from their readers back through calls, so that each is visited once.
    absl::flat_hash_map<const ir::Value*, std::vector<const ir::Value*>> arguments;
    ir::ForEachNode(model, [&](ir::Node& node) {
      if (const ir::Function* callee = Callee(node)) {
        for (size_t i = 0; i < callee->body.inputs().size(); ++i) {
          if (node.input(i)) arguments[callee->body.inputs()[i]].push_back(node.input(i));
        }
      }
    });
    for (const bool shape : {false, true}) {
      std::vector<const ir::Value*> pending;
      for (const auto& [parameter, unused] : arguments) {
        if (IsReadDirectly(*parameter, shape)) pending.push_back(parameter);
      }
      while (!pending.empty()) {
        const ir::Value* value = pending.back();
        pending.pop_back();
        const auto passed = arguments.find(value);
        if (!read_in_calls_[shape].insert(value).second || passed == arguments.end()) continue;
        pending.insert(pending.end(), passed->second.begin(), passed->second.end());
      }
    }
  }

  bool IsRead(const ir::Tensor& tensor, const ir::Value* value) const {
    const bool shape = LooksLikeShape(tensor);
    return value && (read_in_calls_[shape].contains(value) || IsReadDirectly(*value, shape));
  }

  const ir::Function* Callee(const ir::Node& node) const {
    const auto found = functions_.find(Key(node.domain(), node.op_type(), node.header.overload()));
    return found == functions_.end() ? nullptr : found->second;
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  bool IsReadDirectly(const ir::Value& value, bool shape) const {
    for (const auto& [node, input] : value.uses()) {
      if (IsOnnx(*node) && (ReadsValue(*node, input) || (shape && PropagatesShapes(*node)))) return true;
      // We cannot know what another runtime's operator reads, but a shape costs little to keep inline.
      if (shape && !IsOnnx(*node) && !Callee(*node)) return true;
    }
    return false;
  }

  absl::flat_hash_map<Key, const ir::Function*> functions_;
  absl::flat_hash_set<const ir::Value*> read_in_calls_[2];  // By whether the tensor looks like a shape.
};

}  // namespace

absl::flat_hash_set<const ir::Tensor*> TensorsThatInferenceReads(const ir::Model& model,
                                                                 bool (*matters)(const ir::Tensor&)) {
  const auto is_candidate = [&](const ir::Tensor& tensor) {
    return matters(tensor) && tensor.proto().dims_size() <= 1 &&
           tensor.byte_size().value_or(kMaxOperandBytes + 1) <= kMaxOperandBytes;
  };
  const Tracer tracer(model);
  absl::flat_hash_set<const ir::Tensor*> read;
  absl::flat_hash_set<const ir::Graph*> with_initializers;
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace& place) {
    if (place.part != ir::TensorPlace::kDense || !is_candidate(tensor)) return;
    if (!place.attribute) {
      with_initializers.insert(place.graph);
    } else if (place.node && IsOnnx(*place.node) && place.node->op_type() == "Constant") {
      if (tracer.IsRead(tensor, place.node->output(0))) read.insert(&tensor);
    } else if (!place.node || tracer.Callee(*place.node)) {
      // A function's attribute may end up in any Constant of its body.
      if (tensor.element_count() <= kMaxShapeElements) read.insert(&tensor);
    } else if (IsOnnx(*place.node)) {
      read.insert(&tensor);  // Such as ConstantOfShape's value.
    }
  });
  for (const ir::Graph* graph : with_initializers) {
    for (const ir::Value& value : graph->values()) {
      const ir::Tensor* tensor = value.initializer();
      if (tensor && is_candidate(*tensor) && tracer.IsRead(*tensor, &value)) read.insert(tensor);
    }
  }
  return read;
}

}  // namespace opshift::io

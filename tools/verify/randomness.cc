#include "tools/verify/randomness.h"

#include <algorithm>

#include "tools/verify/graph_facts.h"

namespace opshift::verify {
namespace {

using Names = absl::flat_hash_set<std::string_view>;

constexpr std::string_view kRandomOperators[] = {"Bernoulli",        "Multinomial",   "RandomNormal",
                                                 "RandomNormalLike", "RandomUniform", "RandomUniformLike"};

bool IsFalse(const onnx::TensorProto& tensor) {
  return tensor.data_type() == onnx::TensorProto::BOOL &&
         (tensor.raw_data() == std::string(1, '\0') || (tensor.int32_data_size() == 1 && tensor.int32_data(0) == 0));
}

Names FalseConstants(const onnx::ModelProto& model) {
  Names names;
  for (const auto& tensor : model.graph().initializer()) {
    if (IsFalse(tensor)) names.insert(tensor.name());
  }
  ForEachNode(model, [&](const onnx::NodeProto& node) {
    if (node.op_type() == "Constant" && node.output_size() == 1 && node.attribute_size() == 1 &&
        IsFalse(node.attribute(0).t())) {
      names.insert(node.output(0));
    }
  });
  return names;
}

bool Draws(const onnx::NodeProto& node, const Names& false_constants) {
  if (node.output().empty() || (!node.domain().empty() && node.domain() != "ai.onnx")) return false;
  if (node.op_type() != "Dropout") return std::ranges::count(kRandomOperators, node.op_type()) > 0;
  constexpr int kTrainingMode = 2;
  return node.input_size() > kTrainingMode && !node.input(kTrainingMode).empty() &&
         !false_constants.contains(node.input(kTrainingMode));
}

void Seed(onnx::NodeProto& node) {
  if (std::ranges::any_of(node.attribute(), [](const auto& attribute) { return attribute.name() == "seed"; })) return;
  const size_t seed = std::hash<std::string>()(node.output(0)) % (1 << 24);  // Exact as a float.
  onnx::AttributeProto& attribute = *node.add_attribute();
  attribute.set_name("seed");
  if (node.op_type() == "Dropout") {
    attribute.set_type(onnx::AttributeProto::INT);
    attribute.set_i(static_cast<int64_t>(seed));
  } else {
    attribute.set_type(onnx::AttributeProto::FLOAT);
    attribute.set_f(static_cast<float>(seed));
  }
}

}  // namespace

Randomness SeedRandomNodes(onnx::ModelProto& model) {
  const Names false_constants = FalseConstants(model);
  Randomness randomness;
  ForEachNode(model, [&](const onnx::NodeProto& node) {
    if (!Draws(node, false_constants)) return;
    randomness.operators.insert(node.op_type());
    Seed(const_cast<onnx::NodeProto&>(node));  // The model is ours to edit; only the walk is const.
  });
  if (randomness.operators.empty()) return randomness;

  std::set<std::pair<std::string_view, std::string_view>> drawing_functions;
  const auto draws_within = [&](const onnx::NodeProto& outer) {
    bool draws = false;
    ForEachNode(outer, [&](const onnx::NodeProto& node) {
      draws |= Draws(node, false_constants) || drawing_functions.contains({node.domain(), node.op_type()});
    });
    return draws;
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& function : model.functions()) {
      if (std::ranges::any_of(function.node(), draws_within))
        grew |= drawing_functions.emplace(function.domain(), function.name()).second;
    }
  }
  for (const auto& node : model.graph().node()) {
    if (draws_within(node)) randomness.values.insert(node.output().begin(), node.output().end());
  }
  return randomness;
}

}  // namespace opshift::verify

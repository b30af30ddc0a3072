// Nodes that the schemas alone do not account for.
#include "absl/container/flat_hash_map.h"
#include "converter/adapters/adapters.h"
#include "converter/adapters/families.h"

namespace opshift {
namespace {

// Inference expands the function body, and there finds no default for the reference.
absl::Status SpellOutAxes(Builder& b) {
  if (!b.Has("axes")) b.Set("axes", b.IntList("axes"));
  return absl::OkStatus();
}

// Exporters give Range lists of one element. The text asks for scalars, and onnxruntime 1.7 and 1.9 insist.
absl::Status MakeOperandsScalar(Builder& b) {
  for (size_t i = 0; i < b.node().inputs().size(); ++i) {
    if (b.in(i) && b.RankOf(b.in(i)) == 1) b.SetInput(i, Reshape(b, b.in(i), {}));
  }
  return absl::OkStatus();
}

Value* Times(Builder& b, Value* x, const char* attribute) { return Mul(b, x, Like(b, x, b.Float(attribute, 1))); }

absl::Status Affine(Builder& b) {
  return b.Replace(Add(b, Times(b, b.in(0), "alpha"), Like(b, b.in(0), b.Float("beta"))));
}
absl::Status Scale(Builder& b) { return b.Replace(Times(b, b.in(0), "scale")); }
absl::Status ScaledTanh(Builder& b) { return b.Replace(Times(b, b.Op("Tanh", {Times(b, b.in(0), "beta")}), "alpha")); }
absl::Status ParametricSoftplus(Builder& b) {
  return b.Replace(Times(b, b.Op("Softplus", {Times(b, b.in(0), "beta")}), "alpha"));
}

absl::Status ThresholdedRelu(Builder& b) {
  return b.Replace(b.Op("ThresholdedRelu", {b.in(0)}, {{"alpha", double{b.Float("alpha", 1)}}}));
}

absl::Status DynamicSlice(Builder& b) { return b.Replace(b.Op("Slice", b.inputs())); }

absl::Status ImageScaler(Builder& b) {
  Value* y = Times(b, b.in(0), "scale");
  const std::vector<float> bias = b.FloatList("bias");
  if (bias.empty()) return b.Replace(y);
  Value* per_channel =
      b.Const(Literal::OfNumbers(ir::kFloat, {std::ssize(bias), 1, 1}, std::vector<double>(bias.begin(), bias.end())));
  return b.Replace(Add(b, y, CastLike(b, per_channel, y)));
}

// `border` is left, top, right, bottom; `scale`, if given, is the height and width.
absl::Status Crop(Builder& b) {
  const Ints border = b.IntList("border"), size = b.IntList("scale");
  Value* y = b.in(0);
  for (const int i : {0, 1}) {
    const int64_t start = border.at(1 - i), margin = border.at(3 - i);
    y = Slice(b, y, 2 + i, start, !size.empty() ? start + size.at(i) : margin > 0 ? -margin : kToEnd);
  }
  return b.Replace(y);
}

// It normalises each channel over the whole batch, as the standard operator does.
absl::Status MeanVarianceNormalization(Builder& b) {
  const Ints axes = b.Int("across_channels") ? Ints{0, 1, 2, 3} : Ints{0, 2, 3};
  if (!b.Int("normalize_variance", 1)) return b.Replace(Sub(b, b.in(0), Reduce(b, "ReduceMean", b.in(0), axes)));
  return b.Replace(b.Op("MeanVarianceNormalization", {b.in(0)}, {{"axes", axes}}));
}

}  // namespace

Rewrite RepairOf(const ir::Node& node, int source, int target) {
  if (node.op_type() == "Range") return target < source && target < 16 ? MakeOperandsScalar : nullptr;
  if (node.op_type() != "MeanVarianceNormalization") return nullptr;
  // It hands its axes to ReduceMean, which takes negative ones only from opset 11.
  return target >= 13 ? SpellOutAxes : target < 11 ? CountAxesFromFront : nullptr;
}

Rewrite ExperimentOf(const ir::Node& node, int target) {
  if (!node.domain().empty() || !node.input(0) || node.outputs().size() != 1) return nullptr;
  if (node.op_type() == "MeanVarianceNormalization") return target >= 9 ? MeanVarianceNormalization : nullptr;
  static const auto* const experiments =
      new absl::flat_hash_map<std::string_view, Rewrite>{{"Affine", Affine},
                                                         {"Crop", Crop},
                                                         {"DynamicSlice", DynamicSlice},
                                                         {"ImageScaler", ImageScaler},
                                                         {"ParametricSoftplus", ParametricSoftplus},
                                                         {"Scale", Scale},
                                                         {"ScaledTanh", ScaledTanh},
                                                         {"ThresholdedRelu", ThresholdedRelu}};
  const auto found = experiments->find(node.op_type());
  return found == experiments->end() || target < 10 ? nullptr : found->second;
}

}  // namespace opshift

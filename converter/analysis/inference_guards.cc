#include "converter/analysis/inference_guards.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converter/analysis/literal.h"

namespace opshift {
namespace {

using Context = onnx::InferenceContext;
using Guard = void (*)(Context&);

// Far above any real rank.
constexpr int64_t kLongestShape = 1 << 20;

void Require(bool condition, std::string_view what) {
  if (!condition) throw onnx::InferenceError(absl::StrCat(what, " is out of range"));
}

void RequireAttribute(Context& context, const char* name, int64_t least, int64_t most) {
  const onnx::AttributeProto* attribute = context.getAttribute(name);
  Require(!attribute || (attribute->i() >= least && attribute->i() <= most), name);
}

void RequireLengths(Context& context, size_t input, int64_t least, int64_t most, std::string_view what) {
  if (!onnx::hasInputShape(context, input)) return;
  for (const auto& dim : onnx::getInputShape(context, input).dim()) {
    Require(!dim.has_dim_value() || (dim.dim_value() >= least && dim.dim_value() <= most),
            absl::StrCat("the length of ", what));
  }
}

void GuardBlocks(Context& c) { RequireAttribute(c, "blocksize", 1, INT32_MAX); }
void GuardFirstShape(Context& c) { RequireLengths(c, 0, 0, kLongestShape, "its shape"); }
void GuardSecondShape(Context& c) { RequireLengths(c, 1, 0, kLongestShape, "its shape"); }
void GuardResize(Context& c) { RequireLengths(c, 3, INT64_MIN, kLongestShape, "its sizes"); }
void GuardOneHot(Context& c) { RequireLengths(c, 1, 1, 1, "depth"); }
void GuardScan(Context& c) { RequireAttribute(c, "num_scan_inputs", 0, static_cast<int64_t>(c.getNumInputs())); }
void GuardSplit(Context& c) { RequireAttribute(c, "num_outputs", 1, static_cast<int64_t>(c.getNumOutputs())); }

void GuardNormalization(Context& c) {
  if (!onnx::hasInputShape(c, 0)) return;
  const int rank = onnx::getInputShape(c, 0).dim_size();
  RequireAttribute(c, "axis", -rank, rank);
  Require(rank > 0, "its input's rank");
}

void GuardAttention(Context& c) {
  if (!onnx::hasInputShape(c, 0) || onnx::getInputShape(c, 0).dim_size() != 3) return;
  RequireAttribute(c, "q_num_heads", 1, INT32_MAX);
  RequireAttribute(c, "kv_num_heads", 1, INT32_MAX);
}

void GuardSplitToSequence(Context& c) {
  const onnx::TensorProto* split = c.getNumInputs() > 1 ? c.getInputData(1) : nullptr;
  if (!split || !split->dims().empty()) return;
  const std::optional<Literal> size = Literal::FromProto(*split);
  Require(size && size->ints().at(0) > 0, "split");
}

void GuardGatherNd(Context& c) {
  RequireAttribute(c, "batch_dims", 0, kLongestShape);
  if (!onnx::hasInputShape(c, 1) || onnx::getInputShape(c, 1).dim().empty()) return;
  const int64_t width = onnx::getInputShape(c, 1).dim().rbegin()->dim_value();
  Require(width >= 0 && width <= kLongestShape, "the width of its indices");
}

}  // namespace

onnx::InferenceFunction GuardedInference(const onnx::OpSchema& schema) {
  static const auto* const guards =
      new absl::flat_hash_map<std::string_view, Guard>{{"Attention", GuardAttention},
                                                       {"ConstantOfShape", GuardFirstShape},
                                                       {"DepthToSpace", GuardBlocks},
                                                       {"Expand", GuardSecondShape},
                                                       {"GatherND", GuardGatherNd},
                                                       {"LayerNormalization", GuardNormalization},
                                                       {"OneHot", GuardOneHot},
                                                       {"Reshape", GuardSecondShape},
                                                       {"Resize", GuardResize},
                                                       {"Scan", GuardScan},
                                                       {"SpaceToDepth", GuardBlocks},
                                                       {"Split", GuardSplit},
                                                       {"SplitToSequence", GuardSplitToSequence}};
  const auto found = guards->find(schema.Name());
  if (found == guards->end()) return schema.GetTypeAndShapeInferenceFunction();
  return [guard = found->second, infer = schema.GetTypeAndShapeInferenceFunction()](Context& context) {
    guard(context);
    infer(context);
  };
}

}  // namespace opshift

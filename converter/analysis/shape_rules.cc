#include "converter/analysis/shape_rules.h"

#include <algorithm>

#include "converter/analysis/folding.h"

namespace opshift {
namespace {

bool IsOneOf(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

Shape UnknownLengths(size_t rank, Analysis& analysis) {
  Shape shape(rank);
  for (Dim& dim : shape) dim = analysis.NewSymbol();
  return shape;
}

// Before opset 14 libonnx follows only a constant shape.
void ShapeFromTarget(const ir::Node& node, Analysis& analysis, Facts& output) {
  const Facts& target = analysis.Of(node.input(1));
  if (output.shape || target.rank() != 1 || !IsSmall(target)) return;
  output.shape = UnknownLengths(*target.length(0), analysis);
  const Literal* wanted = analysis.Evaluate(node.input(1));
  const std::optional<Shape>& have = analysis.Of(node.input(0)).shape;
  const ir::Attribute* allow_zero = analysis.AttributeOf(node, "allowzero");
  for (size_t axis = 0; wanted && axis < wanted->elements.size(); ++axis) {
    const Element& length = wanted->elements[axis];
    Dim& dim = output.shape->at(axis);
    if (length.is_length()) dim = length.symbol;
    if (length.known() && length.i > 0) dim = length.i;
    if (length == Element() && !(allow_zero && allow_zero->proto.i()) && have && axis < have->size())
      dim = (*have)[axis];
  }
}

// The number of axes tells the rank, whichever they are.
std::optional<int64_t> RankByCountOfAxes(const ir::Node& node, Analysis& analysis) {
  const std::string_view op = node.op_type();
  const std::optional<int64_t> rank = analysis.Of(node.input(0)).rank(),
                               count = analysis.Of(node.input(1)).element_count();
  const ir::Attribute* keep = analysis.AttributeOf(node, "keepdims");
  if (!rank || analysis.HasUnboundAttribute(node)) return std::nullopt;
  if (op.starts_with("Reduce") && (!keep || keep->proto.i())) return rank;
  if (!count || *count > Analysis::kFoldLimit) return std::nullopt;
  if (op == "Expand") return std::max(*rank, *count);
  if (op == "Unsqueeze") return *rank + *count;
  const bool removes = op == "Squeeze" || op.starts_with("Reduce");
  return removes && *count > 0 && *count <= *rank ? std::optional(*rank - *count) : std::nullopt;
}

// [B, S, 32] as [B, S, -1, 8] has 4 for the -1: the symbols cancel.
void ResolveMinusOne(const ir::Node& node, Analysis& analysis, Shape& output) {
  const Facts& input = analysis.Of(node.input(0));
  const Literal* wanted = IsSmall(analysis.Of(node.input(1))) ? analysis.Evaluate(node.input(1)) : nullptr;
  if (!input.shape || !wanted || wanted->elements.size() != output.size()) return;
  const size_t open = std::ranges::find(wanted->elements, Element{.i = -1}) - wanted->elements.begin();
  if (open == output.size() || output[open] >= 0) return;
  Shape symbols, have, given;
  for (const Dim dim : *input.shape) (dim < 0 ? symbols : have).push_back(dim);
  for (size_t axis = 0; axis < output.size(); ++axis) {
    if (axis == open) continue;
    if (output[axis] >= 0) {
      given.push_back(output[axis]);
    } else if (const auto match = std::ranges::find(symbols, output[axis]); match != symbols.end()) {
      symbols.erase(match);
    } else {
      return;
    }
  }
  const int64_t total = ir::ElementCount(have).value_or(0), divisor = ir::ElementCount(given).value_or(0);
  if (total == 0 || divisor == 0 || total % divisor != 0) return;
  if (symbols.empty()) output[open] = total / divisor;
  if (symbols.size() == 1 && total == divisor) output[open] = symbols[0];
}

// libonnx gives up on the rank when the bounds are not constants.
void RefineSlice(const ir::Node& node, Analysis& analysis, Facts& output) {
  const Facts& input = analysis.Of(node.input(0));
  if (!input.shape || !node.input(1)) return;
  if (!output.shape) output.shape = UnknownLengths(input.shape->size(), analysis);
  const Literal* axes = analysis.ConstantOf(node.input(3));
  if (!axes || output.rank() != input.rank()) return;
  const Ints sliced = axes->ints();
  for (int64_t axis = 0; axis < *input.rank(); ++axis) {
    if (std::ranges::none_of(sliced, [&](int64_t a) { return a == axis || a == axis - *input.rank(); })) {
      (*output.shape)[axis] = (*input.shape)[axis];
    }
  }
}

void RefineRange(const ir::Node& node, Analysis& analysis, Facts& output) {
  if (output.type != ir::kInt64) return;
  const Literal *start = analysis.ConstantOf(node.input(0)), *step = analysis.ConstantOf(node.input(2));
  const Literal* limit = analysis.Evaluate(node.input(1));
  if (start && step && limit && start->ints() == Ints{0} && step->ints() == Ints{1} && limit->elements.size() == 1 &&
      limit->elements[0].is_length()) {
    output.shape = Shape{limit->elements[0].symbol};
  }
}

// Runtimes multiply length and scale in float32, libonnx in double: 5 * 0.6f is 3 for one and not the other.
void RefineResize(const ir::Node& node, Analysis& analysis, Facts& output) {
  const Facts& input = analysis.Of(node.input(0));
  if (!input.shape) return;
  if (output.rank() != input.rank()) output.shape = UnknownLengths(input.shape->size(), analysis);
  const Literal* scales = analysis.ConstantOf(node.input(node.inputs().size() == 2 ? 1 : 2));
  if (!scales || scales->elements.size() != input.shape->size() || node.FindAttribute("axes")) return;
  for (size_t axis = 0; axis < input.shape->size(); ++axis) {
    const Dim length = (*input.shape)[axis];
    const auto scale = static_cast<float>(scales->elements[axis].f);
    if (scale == 1) {
      (*output.shape)[axis] = length;
    } else if (const float scaled = static_cast<float>(length) * scale;
               length >= 0 && scaled >= 0 && scaled < 0x1p62F) {
      (*output.shape)[axis] = static_cast<int64_t>(scaled);
    }
  }
}

}  // namespace

Facts FactsOfTensor(ir::DataType type, absl::Span<const int64_t> dims) {
  Facts facts = {.type = type > 0 && type < ir::kDataTypeCount ? type : ir::kUndefined};
  if (ir::ElementCount(dims)) facts.shape.emplace(dims.begin(), dims.end());
  return facts;
}

Facts FactsOfConstantNode(const ir::Node& node, Analysis& analysis) {
  for (const ir::Attribute& given : node.attributes) {
    const ir::Attribute* attribute = analysis.Resolve(&given);
    if (!attribute) continue;
    const onnx::AttributeProto& proto = attribute->proto;
    if (const ir::Tensor* tensor = attribute->tensor()) return FactsOfTensor(tensor->type(), tensor->proto().dims());
    if (attribute->contents && attribute->contents->sparse_tensor && attribute->contents->sparse_tensor->values) {
      const ir::SparseTensor& sparse = *attribute->contents->sparse_tensor;
      return FactsOfTensor(sparse.values->type(), sparse.rest.dims());
    }
    if (given.name() == "value_int") return FactsOfTensor(ir::kInt64, {});
    if (given.name() == "value_float") return FactsOfTensor(ir::kFloat, {});
    if (given.name() == "value_string") return FactsOfTensor(ir::kString, {});
    if (given.name() == "value_ints") return FactsOfTensor(ir::kInt64, {proto.ints_size()});
    if (given.name() == "value_floats") return FactsOfTensor(ir::kFloat, {proto.floats_size()});
    if (given.name() == "value_strings") return FactsOfTensor(ir::kString, {proto.strings_size()});
  }
  return {};
}

void InferRuntimeOperator(const ir::Node& node, Analysis& analysis, absl::Span<Facts> outputs) {
  if (!CanonicalDomain(node.domain()).empty() && node.domain() != "com.microsoft") return;
  const std::string& op = node.op_type();
  const Facts& input = analysis.Of(node.input(0));
  if (IsOneOf(op, {"BiasGelu", "FastGelu", "Gelu", "GroupNorm", "LayerNormalization", "QuickGelu", "RotaryEmbedding",
                   "SimplifiedLayerNormalization", "SkipLayerNormalization", "SkipSimplifiedLayerNormalization",
                   "Trilu"})) {
    outputs[0] = {.type = input.type, .shape = input.shape};
    if (op.starts_with("Skip") && outputs.size() > 3) outputs[3] = outputs[0];
  } else if (IsOneOf(op, {"Attention", "FusedConv", "FusedGemm", "GroupQueryAttention", "MatMulBnb4", "MatMulNBits"})) {
    outputs[0].type = input.type;
    if (input.shape) outputs[0].shape = UnknownLengths(input.shape->size(), analysis);
  } else if (IsOneOf(op, {"FusedMatMul", "MultiHeadAttention"})) {
    outputs[0].type = input.type;
  }
}

void RefineShape(const ir::Node& node, Analysis& analysis, Facts& output) {
  const std::string_view op = node.op_type();
  if (op == "Reshape") ShapeFromTarget(node, analysis, output);
  if (op == "Reshape" && output.shape) ResolveMinusOne(node, analysis, *output.shape);
  if (op == "Slice") RefineSlice(node, analysis, output);
  if (op == "Range") RefineRange(node, analysis, output);
  if (op == "Resize" || op == "Upsample") RefineResize(node, analysis, output);
  if (output.shape) return;
  const Facts& input = analysis.Of(node.input(0));
  if (const std::optional<int64_t> rank = RankByCountOfAxes(node, analysis))
    output.shape = UnknownLengths(*rank, analysis);
  if (IsOneOf(op, {"GroupNormalization", "MeanVarianceNormalization"})) output.shape = input.shape;
  if (IsOneOf(op, {"Conv", "ConvTranspose", "Pad", "Tile"}) && input.shape) {
    output.shape = UnknownLengths(input.shape->size(), analysis);
  }
  if (IsOneOf(op, {"GreaterOrEqual", "LessOrEqual"}) && input.shape && analysis.Of(node.input(1)).shape) {
    output.shape = UnknownLengths(std::max(*input.rank(), *analysis.Of(node.input(1)).rank()), analysis);
  }
}

}  // namespace opshift

#include "converter/analysis/analysis.h"

#include <algorithm>

#include "converter/analysis/folding.h"
#include "converter/analysis/shape_rules.h"

namespace opshift {

Analysis::Analysis(const ir::TensorReader& reader, int ir_version) : reader_(reader), ir_version_(ir_version) {
  records_.emplace_back();  // For absent values.
}

Analysis::~Analysis() = default;

bool Analysis::IsFixed(const ir::Value* value) const {
  return (!value->is_input() || ir_version_ < 4) && !variables_.contains(value);
}

Analysis::Record& Analysis::Slot(const ir::Value* value) {
  if (value->slot < records_.size() && records_[value->slot].value == value) return records_[value->slot];
  value->slot = records_.size();
  return records_.emplace_back(Record{.value = value});
}

Analysis::Record& Analysis::RecordOf(const ir::Value* value) {
  if (!value) return records_.front();
  const size_t known = records_.size();
  Record& record = Slot(value);
  if (records_.size() == known) return record;

  if (const ir::Tensor* tensor = value->initializer(); tensor && IsFixed(value)) {
    record.facts = FactsOfTensor(tensor->type(), tensor->proto().dims());
    record.pending = true;
  } else if (const ir::SparseTensor* sparse = value->sparse_initializer(); sparse && sparse->values && IsFixed(value)) {
    record.facts = FactsOfTensor(sparse->values->type(), sparse->rest.dims());
  } else if (value->declared_type()) {
    record.facts =
        FactsFromType(*value->declared_type(), [&](const std::string& name) { return DeclaredSymbol(name); });
    for (const Dim dim : record.facts.shape.value_or(Shape())) {
      if (dim < 0) input_symbols_.insert(dim);
    }
  }
  return record;
}

Dim Analysis::DeclaredSymbol(const std::string& name) {
  if (name.empty() || name == "?" || name == "None" || name[0] == '-') return NewSymbol();
  const auto [entry, added] = declared_symbols_.try_emplace(name);
  return added ? entry->second = NewSymbol() : entry->second;
}

void Analysis::MergeDeclared(const ir::Value* value, Facts& facts) {
  const onnx::TypeProto* declared = value->declared_type();
  if (!declared || facts.container) return;
  if (!declared->has_tensor_type()) {
    if (facts.type == ir::kUndefined) facts = FromInferred(WithoutShape(*declared));
    return;
  }
  const Facts said = FactsFromType(*declared, [&](const std::string& name) { return DeclaredSymbol(name); });
  if (facts.type == ir::kUndefined) facts.type = said.type;
  if (!said.shape) return;
  // Exporters write an empty shape where they know none.
  if (!facts.shape && said.shape->empty() && !value->is_input()) return;
  if (!facts.shape) {
    facts.shape.emplace(said.shape->size());
    for (Dim& dim : *facts.shape) dim = NewSymbol();
  }
  if (facts.rank() != said.rank()) return;
  for (size_t axis = 0; axis < said.shape->size(); ++axis) {
    const Dim inferred = (*facts.shape)[axis], stated = (*said.shape)[axis];
    if (stated < 0 || inferred == stated) continue;
    if (inferred >= 0 && !context.binding) contradicted_.push_back(value);
    // An input was made dynamic by hand, say, and the old lengths were left behind.
    if (inferred >= 0 || input_symbols_.contains(inferred)) declared_lengths_are_stale_ = true;
  }
  if (!context.trust_declared_lengths || declared_lengths_are_stale_) return;
  for (size_t axis = 0; axis < said.shape->size(); ++axis) {
    Dim& dim = (*facts.shape)[axis];
    const Dim stated = (*said.shape)[axis];
    if (dim < 0 && !input_symbols_.contains(dim) &&
        (stated >= 0 || !declared->tensor_type().shape().dim(axis).dim_param().empty())) {
      dim = stated;
    }
  }
}

void Analysis::Define(const ir::Value* value, Facts facts) {
  MergeDeclared(value, facts);
  Record& record = Slot(value);
  record.facts = std::move(facts);
  record.pending = false;
}

void Analysis::Infer(const ir::Node& node, const OperatorVersion* version, SubgraphVisitor subgraphs) {
  absl::InlinedVector<Facts, 2> outputs(node.outputs().size());
  if (outputs.empty()) return;
  const bool standard = version && CanonicalDomain(node.domain()).empty();
  if (!version) {
    InferRuntimeOperator(node, *this, absl::MakeSpan(outputs));
  } else if (standard && node.op_type() == "Constant") {
    outputs[0] = FactsOfConstantNode(node, *this);
  } else {
    InferWithSchema(node, *version, subgraphs, absl::MakeSpan(outputs));
    if (standard) RefineShape(node, *this, outputs[0]);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (node.output(i)) Define(node.output(i), std::move(outputs[i]));
  }
  if (standard && node.output(0)) {
    Record& record = RecordOf(node.output(0));
    record.pending = MayBeKnown(node, record.facts);
  }
}

bool Analysis::MayBeKnown(const ir::Node& node, const Facts& output) {
  if (node.op_type() == "Constant") return true;
  const std::optional<int64_t> count = output.element_count();
  if (!count || *count > kFoldLimit || !IsPlainNumber(output.type) || !CanFold(node.op_type())) return false;
  if (HasUnboundAttribute(node)) return false;
  size_t present = 0, known = 0;
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    if (!node.input(i)) continue;
    const Record& input = RecordOf(node.input(i));
    ++present;
    known += input.pending || input.facts.literal || !FoldingReads(node, i);
  }
  return known == present || (known > 0 && output.type == ir::kInt64);
}

std::optional<onnx::TensorProto> Analysis::ReadProto(const ir::Tensor& tensor) {
  absl::StatusOr<onnx::TensorProto> proto = reader_.Read(tensor);
  if (proto.ok()) return *std::move(proto);
  if (!absl::IsUnavailable(proto.status())) status_.Update(proto.status());
  return std::nullopt;
}

std::optional<Literal> Analysis::Read(const ir::Tensor& tensor, int64_t limit) {
  if (tensor.element_count().value_or(INT64_MAX) > limit || !IsPlainNumber(tensor.type())) return std::nullopt;
  if (tensor.storage() == ir::Tensor::Storage::kMemory) return Literal::FromProto(tensor.proto());
  const std::optional<onnx::TensorProto> proto = ReadProto(tensor);
  return proto ? Literal::FromProto(*proto) : std::nullopt;
}

std::optional<Literal> Analysis::Compute(const ir::Value* value) {
  if (value->initializer()) return Read(*value->initializer());
  const ir::Node* node = value->producer();
  if (!node) return std::nullopt;
  return node->op_type() == "Constant" ? ValueOfConstantNode(*node, *this) : Fold(*node, *this);
}

const Literal* Analysis::Evaluate(const ir::Value* value) {
  if (const Record& record = RecordOf(value); !record.pending) return record.facts.literal.get();
  // A stack of our own, since chains of shape arithmetic can be as long as the model.
  std::vector<const ir::Value*> stack = {value};
  while (!stack.empty()) {
    const ir::Value* top = stack.back();
    Record& record = RecordOf(top);
    const size_t depth = stack.size();
    if (const ir::Node* node = top->producer(); node && record.pending) {
      for (size_t i = 0; i < node->inputs().size(); ++i) {
        if (FoldingReads(*node, i) && IsSmall(Of(node->input(i))) && RecordOf(node->input(i)).pending) {
          stack.push_back(node->input(i));
        }
      }
    }
    if (stack.size() > depth) continue;
    stack.pop_back();
    if (!std::exchange(record.pending, false)) continue;
    if (std::optional<Literal> literal = Compute(top))
      record.facts.literal = std::make_shared<Literal>(*std::move(literal));
  }
  return Of(value).literal.get();
}

const Literal* Analysis::ConstantOf(const ir::Value* value) {
  const Literal* literal = Evaluate(value);
  return literal && literal->complete() ? literal : nullptr;
}

const ir::Attribute* Analysis::Resolve(const ir::Attribute* attribute) const {
  if (!attribute || !attribute->is_reference()) return attribute;
  if (!context.binding) return nullptr;
  const auto found = context.binding->find(attribute->proto.ref_attr_name());
  return found == context.binding->end() ? nullptr : found->second;
}

bool Analysis::HasUnboundAttribute(const ir::Node& node) const {
  return !context.binding && std::ranges::any_of(node.attributes, &ir::Attribute::is_reference);
}

}  // namespace opshift

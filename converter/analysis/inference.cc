// Runs one schema's inference function on our facts.
#include <bit>
#include <list>

#include "absl/strings/numbers.h"
#include "converter/analysis/analysis.h"
#include "converter/analysis/folding.h"
#include "converter/analysis/shape_rules.h"
#include "ir/serde.h"
#include "onnx/defs/shape_inference.h"

namespace opshift {

// Messages that are reused from node to node. Subgraphs make inference re-enter, so there may be several.
struct Analysis::Scratch {
  std::vector<onnx::TypeProto> inputs;
  std::vector<onnx::TypeProto> outputs;
};

class Analysis::InferenceCall : public onnx::InferenceContext, onnx::GraphInferencer {
 public:
  InferenceCall(Analysis& analysis, const ir::Node& node, SubgraphVisitor subgraphs, Scratch& scratch)
      : analysis_(analysis), node_(node), subgraphs_(subgraphs), scratch_(scratch) {
    if (scratch.inputs.size() < getNumInputs()) scratch.inputs.resize(getNumInputs());
    if (scratch.outputs.size() < getNumOutputs()) scratch.outputs.resize(getNumOutputs());
    // An unknown type is a tensor of no element type. Null would say that the input is absent.
    for (size_t i = 0; i < getNumInputs(); ++i) FactsToType(analysis.Of(node.input(i)), scratch.inputs[i]);
    for (size_t i = 0; i < getNumOutputs(); ++i) scratch.outputs[i].Clear();
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    const ir::Attribute* attribute = analysis_.AttributeOf(node_, name);
    if (!attribute) return nullptr;
    return attribute->tensor() ? &attributes_.emplace_back(ir::ToProto(*attribute)) : &attribute->proto;
  }

  size_t getNumInputs() const override { return node_.inputs().size(); }
  size_t getNumOutputs() const override { return node_.outputs().size(); }

  const onnx::TypeProto* getInputType(size_t index) const override {
    if (index >= getNumInputs()) throw std::out_of_range("no such input");
    return analysis_.Present(node_.input(index)) ? &scratch_.inputs[index] : nullptr;
  }

  onnx::TypeProto* getOutputType(size_t index) override {
    if (index >= getNumOutputs()) throw std::out_of_range("no such output");
    return &scratch_.outputs[index];
  }

  const onnx::TensorProto* getInputData(size_t index) const override {
    // Control flow asks for every input, only to hand them on.
    if (!IsSmall(analysis_.Of(node_.input(index))) || !node_.subgraphs().empty()) return nullptr;
    const Literal* literal = analysis_.ConstantOf(node_.input(index));
    return literal ? &tensors_.emplace_back(literal->ToProto()) : nullptr;
  }

  const onnx::SparseTensorProto* getInputSparseData(size_t) const override { return nullptr; }

  const onnx::TensorShapeProto* getSymbolicInput(size_t index) const override {
    const Facts& facts = analysis_.Of(node_.input(index));
    if (facts.rank() != 1 || !IsSmall(facts) || facts.type != ir::kInt64) return nullptr;
    onnx::TensorShapeProto& shape = shapes_.emplace_back();
    const Literal* literal = analysis_.Evaluate(node_.input(index));
    for (int64_t i = 0; i < *facts.length(0); ++i) {
      onnx::TensorShapeProto::Dimension& dim = *shape.add_dim();
      if (!literal) continue;
      const Element& element = literal->elements.at(i);
      if (element.known()) dim.set_dim_value(element.i);
      if (element.is_length()) dim.set_dim_param(absl::StrCat(element.symbol));
    }
    return &shape;
  }

  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& name) override {
    const ir::Attribute* attribute = node_.FindAttribute(name);
    if (!attribute || !attribute->graph()) throw std::out_of_range("no such graph");
    graph_ = attribute;
    return this;
  }

  std::vector<const onnx::TypeProto*> doInferencing(const std::vector<const onnx::TypeProto*>& types,
                                                    const std::vector<const onnx::TensorProto*>&) override {
    std::vector<Facts> inputs;
    inputs.reserve(types.size());
    for (const onnx::TypeProto* type : types) inputs.push_back(type ? analysis_.FromInferred(*type) : Facts());
    std::vector<const onnx::TypeProto*> outputs;
    for (const Facts& facts : subgraphs_(*graph_, inputs)) {
      FactsToType(facts, types_.emplace_back());
      outputs.push_back(&types_.back());
    }
    return outputs;
  }

 private:
  Analysis& analysis_;
  const ir::Node& node_;
  SubgraphVisitor subgraphs_;
  Scratch& scratch_;
  const ir::Attribute* graph_ = nullptr;
  std::list<onnx::TypeProto> types_;
  mutable std::list<onnx::AttributeProto> attributes_;
  mutable std::list<onnx::TensorProto> tensors_;
  mutable std::list<onnx::TensorShapeProto> shapes_;
};

Facts Analysis::FromInferred(const onnx::TypeProto& type) {
  return FactsFromType(type, [&](const std::string& name) {
    Dim symbol = 0;
    return absl::SimpleAtoi(name, &symbol) && symbol < 0 ? symbol : NewSymbol();
  });
}

void Analysis::InferWithSchema(const ir::Node& node, const OperatorVersion& version, SubgraphVisitor subgraphs,
                               absl::Span<Facts> outputs) {
  // Parameters that share a type variable share a type, which reaches back to the outputs of unknown operators.
  const auto shared_type = [&](const Parameter* parameter) {
    if (!parameter || parameter->types[Parameter::kSequence]) return ir::kUndefined;
    const uint32_t allowed = parameter->types[Parameter::kTensor];
    if (std::has_single_bit(allowed)) return static_cast<ir::DataType>(std::countr_zero(allowed));
    for (size_t i = 0; i < node.inputs().size() && !parameter->variable.empty(); ++i) {
      const ir::DataType type = Of(node.input(i)).type;
      if (type != ir::kUndefined && version.input(i) && version.input(i)->variable == parameter->variable) return type;
    }
    for (size_t i = 0; i < node.outputs().size() && !parameter->variable.empty(); ++i) {
      const onnx::TypeProto* declared = node.output(i) ? node.output(i)->declared_type() : nullptr;
      if (!declared || !version.output(i) || version.output(i)->variable != parameter->variable) continue;
      return FactsOfTensor(static_cast<ir::DataType>(declared->tensor_type().elem_type()), {}).type;
    }
    return ir::kUndefined;
  };
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    Facts& facts = RecordOf(node.input(i)).facts;
    if (node.input(i) && facts.type == ir::kUndefined && !facts.container) facts.type = shared_type(version.input(i));
  }

  if (version.infer && !HasUnboundAttribute(node)) {
    if (spare_scratch_.empty()) spare_scratch_.push_back(std::make_shared<Scratch>());
    std::shared_ptr<Scratch> scratch = std::move(spare_scratch_.back());
    spare_scratch_.pop_back();
    bool finished = true;
    try {
      InferenceCall call(*this, node, subgraphs, *scratch);
      version.infer(call);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception&) {
      finished = false;  // The checker reports the fault, if it is one. A half-built shape is of no use.
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = finished ? FromInferred(scratch->outputs[i]) : FromInferred(WithoutShape(scratch->outputs[i]));
    }
    spare_scratch_.push_back(std::move(scratch));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].type == ir::kUndefined && !outputs[i].container) outputs[i].type = shared_type(version.output(i));
  }
}

}  // namespace opshift

// Answers "what type, what shape, which constant?" for the values of a model. Internal.
//
// Types are inferred node by node, in order. Contents are worked out only when somebody asks, so no tensor is
// read unless a shape or a rule depends on it.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "converter/analysis/facts.h"
#include "converter/analysis/schemas.h"
#include "ir/graph.h"

namespace opshift {

// The attributes of one call, defaults included, by the function's names for them.
using Binding = absl::flat_hash_map<std::string, const ir::Attribute*>;

class Analysis {
 public:
  // Tensors with more elements are never read.
  static constexpr int64_t kReadLimit = 1 << 16;
  // Results with more elements are never computed.
  static constexpr int64_t kFoldLimit = 1 << 10;

  // Where the nodes being analysed stand.
  struct Context {
    const Binding* binding = nullptr;  // Null outside functions, and in one that nothing calls.
    // Exporters declare the lengths of one call or one iteration, so inside those only ranks count.
    bool trust_declared_lengths = true;
  };

  // Given the facts of a subgraph's inputs, returns those of its outputs.
  using SubgraphVisitor = absl::FunctionRef<std::vector<Facts>(const ir::Attribute&, absl::Span<const Facts>)>;

  Analysis(const ir::TensorReader& reader, int ir_version);
  ~Analysis();

  const Facts& Of(const ir::Value* value) { return RecordOf(value).facts; }
  bool Present(const ir::Value* value) { return value && !Of(value).omitted; }
  // What the model declares fills the gaps in `facts`.
  void Define(const ir::Value* value, Facts facts);
  // The initializer may change while the model trains.
  void MarkVariable(const ir::Value* value) { variables_.insert(value); }
  // Whether the initializer is a constant, and not a default for an input or a variable.
  bool IsFixed(const ir::Value* value) const;

  // Defines the node's outputs. `version` is null for an operator without a schema.
  void Infer(const ir::Node& node, const OperatorVersion* version, SubgraphVisitor subgraphs);

  // The contents, perhaps known only in part; null if nothing is known.
  const Literal* Evaluate(const ir::Value* value);
  // The contents if all of them are known.
  const Literal* ConstantOf(const ir::Value* value);
  std::optional<Literal> Read(const ir::Tensor& tensor, int64_t limit = kReadLimit);
  std::optional<onnx::TensorProto> ReadProto(const ir::Tensor& tensor);

  // Follows a reference to the caller. Null if the attribute is absent, or the caller is unknown.
  const ir::Attribute* Resolve(const ir::Attribute* attribute) const;
  const ir::Attribute* AttributeOf(const ir::Node& node, std::string_view name) const {
    return Resolve(node.FindAttribute(name));
  }
  bool HasUnboundAttribute(const ir::Node& node) const;

  Dim NewSymbol() { return --last_symbol_; }
  Dim last_symbol() const { return last_symbol_; }

  // The first failure to read a tensor.
  const absl::Status& status() const { return status_; }
  // Values whose declared lengths disagree with the inferred ones.
  const std::vector<const ir::Value*>& contradicted() const { return contradicted_; }

  Context context;

 private:
  class InferenceCall;
  struct Scratch;
  struct Record {
    const ir::Value* value = nullptr;
    bool pending = false;  // Evaluate has work to do.
    Facts facts;
  };

  Record& RecordOf(const ir::Value* value);
  Record& Slot(const ir::Value* value);
  void MergeDeclared(const ir::Value* value, Facts& facts);
  Dim DeclaredSymbol(const std::string& name);
  Facts FromInferred(const onnx::TypeProto& type);
  void InferWithSchema(const ir::Node& node, const OperatorVersion& version, SubgraphVisitor subgraphs,
                       absl::Span<Facts> outputs);
  bool MayBeKnown(const ir::Node& node, const Facts& output);
  std::optional<Literal> Compute(const ir::Value* value);

  const ir::TensorReader& reader_;
  const int ir_version_;
  std::deque<Record> records_;
  absl::flat_hash_set<const ir::Value*> variables_;
  absl::flat_hash_map<std::string, Dim> declared_symbols_;
  absl::flat_hash_set<Dim> input_symbols_;
  bool declared_lengths_are_stale_ = false;
  std::vector<const ir::Value*> contradicted_;
  Dim last_symbol_ = 0;
  std::vector<std::shared_ptr<Scratch>> spare_scratch_;
  absl::Status status_;
};

}  // namespace opshift

// One pass over a model: it analyses and converts each node in order, going into subgraphs and calls. Internal.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "converter/options.h"
#include "converter/report.h"
#include "converter/rewrite/call_graph.h"
#include "converter/rewrite/false_shapes.h"
#include "converter/rewrite/stepper.h"
#include "ir/model.h"
#include "ir/names.h"

namespace opshift {

using Imports = google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;
using Opsets = absl::flat_hash_map<std::string, int>;  // By canonical domain.

Opsets OpsetsOf(const Imports& imports);

class Conversion final : public RewriteHost {
 public:
  struct DomainBlocker {
    std::string domain;
    Blocker blocker;
  };

  // `targets` holds the domains that move.
  Conversion(ir::Model& model, const ir::TensorReader& reader, Opsets targets, const Options& options, Report& report);

  // Blockers are not a failure here, so that one run finds them all.
  absl::Status Run();
  const std::vector<DomainBlocker>& blockers() const { return blockers_; }
  const FalseShapes& false_shapes() const { return false_shapes_; }

  Analysis& analysis() override { return analysis_; }
  std::string FreshName(std::string_view hint) override { return scope_->names.Fresh(hint); }
  int TargetOf(std::string_view domain) override;
  bool IsFunctionBody(const ir::Graph& graph) const override { return &graph == scope_->function_body; }
  void Analyse(ir::Node& node, int opset) override;
  void AdoptGraph(const ir::Graph& graph) override { scope_->converted.insert(&graph); }
  Value* Constant(ir::Graph& graph, Literal literal) override;
  bool IsPooledConstant(const Value* value) const override { return scope_->pooled.contains(value); }
  void RemoveIfUnused(Value* value) override { scope_->orphans.push_back(value); }
  void NoteFalseShapes(const ir::Node& node) override;
  void Warn(std::string message) override;
  void InferredShapesChange() override { shapes_change_ = true; }

 private:
  // The model's graphs, or one instance of a function: a space of names with its own imports.
  struct Scope {
    ir::NameSource names;
    Imports& imports;
    const ir::Graph* function_body = nullptr;
    Opsets opsets = OpsetsOf(imports);  // As the imports will be.
    absl::flat_hash_set<const ir::Graph*> converted;
    absl::flat_hash_map<std::pair<const ir::Graph*, std::string>, Value*> constants;
    absl::flat_hash_set<const Value*> pooled;
    std::vector<Value*> orphans;
    std::map<std::string, int64_t> rewritten;
  };

  // A function as converted for one set of argument types, constants and attributes.
  struct Instance {
    std::string name;
    std::vector<Dim> symbols;  // Those of the arguments, in order of appearance.
    std::vector<Facts> outputs;
  };

  struct Callee {
    onnx::FunctionProto source;
    absl::flat_hash_map<std::string, Instance> instances;
    absl::flat_hash_map<std::string, std::string> names;  // Of the variants, by their serialised form.
    std::vector<std::unique_ptr<ir::Function>> variants;
  };

  // Where a blocker is: a root, or a subgraph of a node.
  struct Place {
    std::string root;
    const ir::Node* node = nullptr;
    const ir::Graph* graph = nullptr;
  };

  // conversion.cc
  void ConvertGraph(ir::Graph& graph);
  void ConvertNode(ir::Node& node);
  void Infer(ir::Node& node, const OperatorHistory& history, int opset);
  std::vector<Facts> ConvertSubgraph(const ir::Node& owner, ir::Graph& graph, absl::Span<const Facts> inputs);
  void RetargetImports();
  void FinishScope();
  void CorrectDeclaredShapes();
  void DeclareUninferredTypes(ir::Graph& root);
  void Fail(const ir::Node& node, const std::string& label, const absl::Status& status);

  // calls.cc
  void ConvertCall(ir::Node& node, int index);
  absl::Status InlineCall(ir::Node& node, const onnx::FunctionProto& function, const Binding& binding);
  Instance Instantiate(int index, const Binding* binding, absl::Span<const Facts> arguments);
  void FinishFunctions();

  ir::Model& model_;
  const Opsets targets_;
  const Options& options_;
  Report& report_;
  Analysis analysis_;
  Schemas schemas_;
  Stepper stepper_;
  CallGraph calls_;
  std::vector<Callee> callees_;
  Scope model_scope_;
  Scope* scope_ = &model_scope_;
  const Opsets* source_ = nullptr;  // In which the nodes being visited are written.
  std::vector<Place> places_;
  absl::flat_hash_set<std::string_view> annotated_;  // Names that the model mentions outside its nodes.
  std::vector<DomainBlocker> blockers_;
  FalseShapes false_shapes_;
  absl::flat_hash_set<std::string> said_;
  absl::Status status_;
  int rewrite_depth_ = 0;
  uint32_t visited_ = 0;
  bool shapes_change_ = false;
};

}  // namespace opshift

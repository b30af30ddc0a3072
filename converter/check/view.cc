#include "converter/check/view.h"

#include <functional>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "ir/io/needed_values.h"
#include "ir/io/tensor_data.h"
#include "ir/serde.h"
#include "onnx/checker.h"

namespace opshift::check {
namespace {

using google::protobuf::RepeatedPtrField;
using Imports = absl::flat_hash_map<std::string, int>;

// The checker looks for no file behind a location that starts with '#'.
constexpr std::string_view kNoFile = "#opshift-weightless";

bool IsOnDisk(const ir::Tensor& tensor) { return tensor.storage() != ir::Tensor::Storage::kMemory; }

void MakeWeightless(onnx::TensorProto& tensor) {
  io::ClearData(tensor);
  tensor.clear_external_data();
  tensor.set_data_location(onnx::TensorProto::EXTERNAL);
  onnx::StringStringEntryProto& location = *tensor.add_external_data();
  location.set_key("location");
  location.set_value(kNoFile);
}

// CheckTensors has seen to indices that are on disk. The checker gets a tensor of that shape without values.
void EmptyIfWeightless(onnx::SparseTensorProto& sparse) {
  if (sparse.indices().data_location() != onnx::TensorProto::EXTERNAL) return;
  sparse.clear_indices();
  if (sparse.values().dims_size() != 1) return;
  sparse.mutable_values()->set_dims(0, 0);
  MakeWeightless(*sparse.mutable_values());
}

}  // namespace

class Regularizer {
 public:
  explicit Regularizer(std::vector<Fault>& faults) : faults_(faults) {}

  void VisitFrame(onnx::ModelProto& model) {
    ir_version_ = model.ir_version();
    for (const auto* side : {&model.graph().input(), &model.graph().output()}) {
      for (const onnx::ValueInfoProto& value : *side) CheckInterface(value);
    }
    absl::flat_hash_set<std::string> keys;
    for (const onnx::StringStringEntryProto& entry : model.metadata_props()) {
      if (!keys.insert(entry.key()).second) Note(absl::StrCat("metadata key '", entry.key(), "'"), "", "is repeated");
    }
    for (onnx::FunctionProto& function : *model.mutable_functions()) {
      UseImports(*function.mutable_opset_import());
      for (onnx::NodeProto& node : *function.mutable_node()) Visit(node);
    }
    UseImports(*model.mutable_opset_import());
    Visit(*model.mutable_graph());
  }

  void VisitMainNode(onnx::NodeProto& node) { Visit(node); }

 private:
  enum class Standing { kRegular, kExperimental, kDeprecated, kUnknown };

  void Note(std::string_view what, std::string_view subject, std::string cause) {
    std::string message = absl::StrCat(what, " ", cause);
    faults_.push_back({Fault::kIrregular, std::string(subject), std::move(cause), std::move(message)});
  }

  void UseImports(RepeatedPtrField<onnx::OperatorSetIdProto>& imports) {
    imports_.clear();
    for (const onnx::OperatorSetIdProto& import : imports) {
      imports_[import.domain()] = static_cast<int>(import.version());
    }
    if (ir_version_ < 3 && imports.empty()) imports_[""] = 1;
    const auto add = [&](std::string_view domain, int version) {
      onnx::OperatorSetIdProto& import = *imports.Add();
      import.set_domain(domain);
      import.set_version(version);
    };
    if (imports_.contains("ai.onnx") && !imports_.contains("")) {
      Note("an opset import", "", "spells the default domain 'ai.onnx', which onnx's checker rejects");
      const int version = imports_["ai.onnx"];
      add("", imports_[""] = version);
    }
    add(kUncheckedDomain, 1);
  }

  void CheckInterface(const onnx::ValueInfoProto& value) {
    try {
      onnx::checker::check_value_info(value, onnx::checker::CheckerContext());
    } catch (const onnx::checker::ValidationError& error) {
      Note(absl::StrCat("graph input or output '", value.name(), "'"), value.name(),
           absl::StrCat("is not fully declared: ", error.what()));
    }
  }

  void Visit(onnx::GraphProto& graph) {
    if (graph.name().empty()) {
      Note("a graph", "", "has no name");
      graph.set_name("unnamed");
    }
    if (ir_version_ <= 3 && !graph.initializer().empty()) ListInitializersAsInputs(graph);
    for (onnx::SparseTensorProto& sparse : *graph.mutable_sparse_initializer()) EmptyIfWeightless(sparse);
    for (onnx::NodeProto& node : *graph.mutable_node()) Visit(node);
  }

  void ListInitializersAsInputs(onnx::GraphProto& graph) {
    absl::flat_hash_set<std::string> inputs;
    for (const onnx::ValueInfoProto& input : graph.input()) inputs.insert(input.name());
    for (const onnx::TensorProto& tensor : graph.initializer()) {
      if (!inputs.insert(tensor.name()).second) continue;
      Note(absl::StrCat("initializer '", tensor.name(), "'"), tensor.name(), "is not a graph input, as IR 3 requires");
      onnx::ValueInfoProto& input = *graph.add_input();
      input.set_name(tensor.name());
      onnx::TypeProto::Tensor& type = *input.mutable_type()->mutable_tensor_type();
      type.set_elem_type(tensor.data_type());
      onnx::TensorShapeProto& shape = *type.mutable_shape();
      for (const int64_t dim : tensor.dims()) shape.add_dim()->set_dim_value(dim);
    }
  }

  void Visit(onnx::NodeProto& node) {
    if (node.name().empty() && !node.output().empty()) node.set_name(node.output(0));
    const auto note = [&](std::string cause) {
      Note(absl::StrCat(node.op_type(), " node '", node.name(), "'"), node.name(), std::move(cause));
    };
    if (node.domain() == "ai.onnx") {
      note("spells the default domain 'ai.onnx', which onnx's checker rejects");
      node.clear_domain();
    }
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) Visit(*attribute.mutable_g());
      for (onnx::GraphProto& graph : *attribute.mutable_graphs()) Visit(graph);
      if (attribute.has_sparse_tensor()) EmptyIfWeightless(*attribute.mutable_sparse_tensor());
      for (onnx::SparseTensorProto& sparse : *attribute.mutable_sparse_tensors()) EmptyIfWeightless(sparse);
    }
    const auto import = imports_.find(node.domain());
    if (import == imports_.end() || node.op_type().empty()) return;
    const Standing standing = StandingOf(node, import->second);
    if (standing == Standing::kRegular) return;
    if (standing == Standing::kDeprecated) note(absl::StrCat("is deprecated in opset ", import->second));
    if (standing == Standing::kUnknown) note(absl::StrCat("is not an operator of ONNX opset ", import->second));
    // Experimental operators are no fault to the checker, but it would print about them.
    node.set_domain(kUncheckedDomain);
  }

  Standing StandingOf(const onnx::NodeProto& node, int version) {
    const std::string& domain = node.domain();
    if (!domain.empty() && domain != onnx::AI_ONNX_ML_DOMAIN && domain != onnx::AI_ONNX_TRAINING_DOMAIN) {
      return Standing::kRegular;
    }
    if (regular_.contains(Operator(domain, node.op_type(), version))) return Standing::kRegular;
    if (onnx::checker::check_is_experimental_op(node)) return Standing::kExperimental;
    const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type(), version, domain);
    if (!schema) return Standing::kUnknown;
    if (schema->Deprecated()) return Standing::kDeprecated;
    regular_.emplace(schema->domain(), schema->Name(), version);
    return Standing::kRegular;
  }

  using Operator = std::tuple<std::string_view, std::string_view, int>;

  std::vector<Fault>& faults_;
  int64_t ir_version_ = 0;
  absl::flat_hash_set<Operator> regular_;
  Imports imports_;
};

ViewBuilder::ViewBuilder(const ir::Model& model, const ir::TensorReader& reader, std::vector<Fault>& faults)
    : model_(model),
      reader_(reader),
      faults_(faults),
      wanted_(io::TensorsThatInferenceReads(model, IsOnDisk)),
      regularizer_(std::make_unique<Regularizer>(faults)),
      next_(model.graph->first()) {}

ViewBuilder::~ViewBuilder() = default;

absl::Status ViewBuilder::AddFrame(onnx::ModelProto& view) {
  ir::FrameToProto(model_, view, std::bind_front(&ViewBuilder::Export, this));
  regularizer_->VisitFrame(view);
  return status_;
}

absl::Status ViewBuilder::AddNodes(size_t count, onnx::GraphProto& batch) {
  for (; next_ && count > 0; next_ = next_->next(), --count) {
    onnx::NodeProto& node = *batch.add_node();
    ir::ToProto(*next_, node, std::bind_front(&ViewBuilder::Export, this));
    regularizer_->VisitMainNode(node);
  }
  return status_;
}

void ViewBuilder::Export(const ir::Tensor& tensor, onnx::TensorProto& out) {
  out.MergeFrom(tensor.proto());
  if (!IsOnDisk(tensor)) return;
  if (tensor.storage() == ir::Tensor::Storage::kExternal && (tensor.source_range() || io::HasData(out))) {
    faults_.push_back({Fault::kIrregular, tensor.name(), "has values twice",
                       absl::StrCat("tensor '", tensor.name(), "' has values both inline and in a data file")});
  }
  if (wanted_.contains(&tensor)) {
    const absl::StatusOr<onnx::TensorProto> loaded = reader_.Read(tensor);
    if (loaded.ok()) return out.CopyFrom(*loaded);
    if (!absl::IsUnavailable(loaded.status())) status_.Update(loaded.status());
  }
  MakeWeightless(out);
}

}  // namespace opshift::check

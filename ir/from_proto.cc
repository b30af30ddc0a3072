#include <utility>

#include "ir/serde.h"

namespace opshift::ir {
namespace {

using Names = absl::flat_hash_map<std::string_view, Value*>;
using google::protobuf::RepeatedPtrField;

// Leaves the field empty and without capacity, which Clear() would keep.
template <typename T>
RepeatedPtrField<T> Take(RepeatedPtrField<T>* field) {
  RepeatedPtrField<T> taken;
  taken.Swap(field);
  return taken;
}

template <typename T>
T TakeReleased(T* released) {
  return std::move(*std::unique_ptr<T>(released));
}

SparseTensor ImportSparse(onnx::SparseTensorProto proto) {
  SparseTensor sparse;
  if (proto.has_values()) sparse.values.emplace(TakeReleased(proto.release_values()));
  if (proto.has_indices()) sparse.indices.emplace(TakeReleased(proto.release_indices()));
  sparse.rest = std::move(proto);
  return sparse;
}

}  // namespace

// One scope of names while a graph is read.
class ProtoImporter {
 public:
  ProtoImporter(Graph& graph, Names& names, ProtoImporter* parent) : graph_(graph), names_(names), parent_(parent) {}

  void ImportGraph(onnx::GraphProto proto) {
    auto nodes = Take(proto.mutable_node());
    auto initializers = Take(proto.mutable_initializer());
    auto sparse_initializers = Take(proto.mutable_sparse_initializer());
    graph_.header = std::move(proto);
    names_.reserve(nodes.size() + initializers.size() + graph_.header.input_size());

    for (const onnx::ValueInfoProto& input : graph_.header.input()) AddInput(input.name())->info_ = &input;
    for (onnx::TensorProto& tensor : initializers) {
      Tensor* held = graph_.initializers_.emplace_back(std::make_unique<Tensor>(std::move(tensor))).get();
      InputOrNew(held->name())->initializer_ = held;
    }
    for (onnx::SparseTensorProto& tensor : sparse_initializers) {
      Value* value = InputOrNew(tensor.values().name());
      graph_.sparse_initializers_.push_back(std::make_unique<SparseTensor>(ImportSparse(std::move(tensor))));
      value->sparse_initializer_ = graph_.sparse_initializers_.back().get();
    }
    ImportNodes(nodes, nullptr);
    for (const onnx::ValueInfoProto& output : graph_.header.output()) {
      AddOutput(output.name());
      Declare(output);
    }
    for (const onnx::ValueInfoProto& info : graph_.header.value_info()) Declare(info);
  }

  void ImportFunction(onnx::FunctionProto proto, Function& function) {
    for (const std::string& input : proto.input()) AddInput(input);
    auto nodes = Take(proto.mutable_node());
    ImportNodes(nodes, nullptr);
    for (const std::string& output : proto.output()) AddOutput(output);
    AdoptValueInfo(Take(proto.mutable_value_info()));
    for (onnx::AttributeProto& attribute : Take(proto.mutable_attribute_proto())) {
      function.defaults.push_back(FromProto(std::move(attribute)));
    }
    function.header = std::move(proto);
  }

  // Outputs are defined first, so that nodes which are out of order still find their inputs.
  std::vector<Node*> ImportNodes(RepeatedPtrField<onnx::NodeProto>& protos, Node* position) {
    std::vector<Node*> nodes;
    nodes.reserve(protos.size());
    for (onnx::NodeProto& proto : protos) {
      Node* node = nodes.emplace_back(graph_.Insert(position));
      for (std::string& output : Take(proto.mutable_output())) {
        node->SetOutput(node->outputs().size(), output.empty() ? nullptr : Define(std::move(output)));
      }
    }
    for (int i = 0; i < protos.size(); ++i) {
      Node& node = *nodes[i];
      for (const std::string& input : Take(protos[i].mutable_input())) {
        node.SetInput(node.inputs().size(), input.empty() ? nullptr : Resolve(input));
      }
      node.attributes.reserve(protos[i].attribute_size());
      for (onnx::AttributeProto& attribute : Take(protos[i].mutable_attribute())) {
        node.attributes.push_back(ImportAttribute(std::move(attribute), this));
      }
      node.header = std::move(protos[i]);
    }
    return nodes;
  }

  void AdoptValueInfo(RepeatedPtrField<onnx::ValueInfoProto> entries) {
    for (onnx::ValueInfoProto& entry : entries) Declare(*graph_.header.add_value_info() = std::move(entry));
  }

  static std::unique_ptr<Graph> ImportNested(onnx::GraphProto proto, ProtoImporter* parent) {
    auto graph = std::make_unique<Graph>();
    Names names;
    ProtoImporter(*graph, names, parent).ImportGraph(std::move(proto));
    return graph;
  }

  static Attribute ImportAttribute(onnx::AttributeProto proto, ProtoImporter* scope) {
    Attribute attribute;
    if (proto.has_t() || proto.has_g() || proto.has_sparse_tensor() || !proto.tensors().empty() ||
        !proto.graphs().empty() || !proto.sparse_tensors().empty()) {
      AttributeContents& contents = *(attribute.contents = std::make_unique<AttributeContents>());
      if (proto.has_t()) contents.tensor.emplace(TakeReleased(proto.release_t()));
      if (proto.has_g()) contents.graph = ImportNested(TakeReleased(proto.release_g()), scope);
      if (proto.has_sparse_tensor()) contents.sparse_tensor = ImportSparse(TakeReleased(proto.release_sparse_tensor()));
      for (auto& tensor : Take(proto.mutable_tensors())) contents.tensors.emplace_back(std::move(tensor));
      for (auto& graph : Take(proto.mutable_graphs())) contents.graphs.push_back(ImportNested(std::move(graph), scope));
      for (auto& sparse : Take(proto.mutable_sparse_tensors())) {
        contents.sparse_tensors.push_back(ImportSparse(std::move(sparse)));
      }
    }
    attribute.proto = std::move(proto);
    return attribute;
  }

 private:
  Value* Define(std::string name) {
    Value* value = graph_.NewValue(std::move(name));
    names_.try_emplace(value->name(), value);
    return value;
  }

  Value* InputOrNew(const std::string& name) {
    const auto found = names_.find(name);
    return found != names_.end() && found->second->is_input_ ? found->second : Define(name);
  }

  // A name that no scope defines gets an undefined value, which the checker will report.
  Value* Resolve(const std::string& name) {
    for (const ProtoImporter* scope = this; scope; scope = scope->parent_) {
      if (const auto found = scope->names_.find(name); found != scope->names_.end()) return found->second;
    }
    return Define(name);
  }

  Value* AddInput(const std::string& name) {
    Value* value = graph_.inputs_.emplace_back(Define(name));
    value->is_input_ = true;
    return value;
  }

  void AddOutput(const std::string& name) { graph_.outputs_.emplace_back(Resolve(name))->is_output_ = true; }

  void Declare(const onnx::ValueInfoProto& info) {
    const auto found = names_.find(info.name());
    if (found != names_.end() && !found->second->declared_type()) found->second->info_ = &info;
  }

  Graph& graph_;
  Names& names_;
  ProtoImporter* parent_;
};

Model FromProto(onnx::ModelProto proto) {
  Model model;
  Names names;
  std::optional<ProtoImporter> main;
  if (proto.has_graph()) {
    model.graph = std::make_unique<Graph>();
    main.emplace(*model.graph, names, nullptr).ImportGraph(TakeReleased(proto.release_graph()));
  }
  for (onnx::TrainingInfoProto& info : Take(proto.mutable_training_info())) {
    TrainingInfo& training = model.training.emplace_back();
    ProtoImporter* scope = main ? &*main : nullptr;
    if (info.has_initialization()) {
      training.initialization = ProtoImporter::ImportNested(TakeReleased(info.release_initialization()), scope);
    }
    if (info.has_algorithm()) {
      training.algorithm = ProtoImporter::ImportNested(TakeReleased(info.release_algorithm()), scope);
    }
    training.header = std::move(info);
  }
  for (onnx::FunctionProto& function : Take(proto.mutable_functions())) {
    model.functions.push_back(FromProto(std::move(function)));
  }
  model.header = std::move(proto);
  return model;
}

std::unique_ptr<Function> FromProto(onnx::FunctionProto proto) {
  auto function = std::make_unique<Function>();
  Names names;
  ProtoImporter(function->body, names, nullptr).ImportFunction(std::move(proto), *function);
  return function;
}

Attribute FromProto(onnx::AttributeProto proto) { return ProtoImporter::ImportAttribute(std::move(proto), nullptr); }

std::vector<Node*> InsertFragment(onnx::GraphProto fragment, Graph& graph, Node* position, Names& names) {
  ProtoImporter importer(graph, names, nullptr);
  std::vector<Node*> nodes = importer.ImportNodes(*fragment.mutable_node(), position);
  importer.AdoptValueInfo(Take(fragment.mutable_value_info()));
  return nodes;
}

}  // namespace opshift::ir

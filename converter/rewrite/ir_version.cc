#include "converter/rewrite/ir_version.h"

#include "absl/strings/str_cat.h"
#include "converter/analysis/facts.h"
#include "converter/analysis/schemas.h"
#include "ir/visit.h"

namespace opshift {
namespace {

struct Need {
  template <typename... Parts>
  void Raise(int needed, const Parts&... parts) {
    if (needed <= version) return;
    version = needed;
    cause = absl::StrCat(parts...);
  }

  int version = 3;
  std::string cause = "opset imports";
};

int IrVersionOf(std::string_view domain, int64_t opset) {
  // The first opset that needs IR 4, 5, and so on.
  constexpr int kDefault[] = {9, 10, 11, 12, 15, 19, 21, 23, 24, 25};
  constexpr int kMl[] = {2, 2, 2, 3, 3, 4, 5};
  const auto lookup = [&](const auto& firsts) {
    return 3 + static_cast<int>(std::ranges::upper_bound(firsts, opset) - firsts);
  };
  if (domain.empty()) return lookup(kDefault);
  if (domain == kMlDomain) return lookup(kMl);
  return domain.starts_with("ai.onnx.") && domain.ends_with("training") ? 7 : 3;
}

void AddElementType(int32_t type, std::string_view name, Need& need) {
  need.Raise(ir::Info(type).ir_version, "the ", ir::Info(type).name, " type of '", name, "'");
}

void AddType(const onnx::TypeProto& type, std::string_view name, Need& need) {
  if (type.has_tensor_type()) AddElementType(type.tensor_type().elem_type(), name, need);
  if (type.has_sparse_tensor_type()) {
    need.Raise(8, "the sparse type of '", name, "'");
    AddElementType(type.sparse_tensor_type().elem_type(), name, need);
  }
  if (type.has_optional_type()) {
    need.Raise(8, "the optional type of '", name, "'");
    AddType(type.optional_type().elem_type(), name, need);
  }
  if (type.has_sequence_type()) AddType(type.sequence_type().elem_type(), name, need);
  if (type.has_map_type()) AddType(type.map_type().value_type(), name, need);
}

// Metadata is left out, since older readers skip it.
void AddStructure(const ir::Model& model, Need& need) {
  if (!model.training.empty()) need.Raise(7, "the training information");
  if (!model.header.configuration().empty()) need.Raise(11, "the device configuration");
  for (const auto& function : model.functions) {
    const std::string& name = function->header.name();
    need.Raise(8, "function '", name, "' (--inline-functions removes it)");
    if (!function->defaults.empty()) need.Raise(9, "the attribute defaults of function '", name, "'");
    if (!function->header.overload().empty()) need.Raise(10, "the overloads of function '", name, "'");
  }
  ir::ForEachGraph(model, [&](ir::Graph& graph) {
    if (!graph.header.quantization_annotation().empty()) need.Raise(5, "the quantisation annotations");
    for (const auto* entries : {&graph.header.input(), &graph.header.output(), &graph.header.value_info()}) {
      for (const onnx::ValueInfoProto& entry : *entries) AddType(entry.type(), entry.name(), need);
    }
    for (const ir::Value& value : graph.values()) {
      if (&graph != model.graph.get() && value.initializer() && !value.is_input()) {
        need.Raise(4, "initializer '", value.name(), "' in a subgraph");
      }
    }
  });
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace& place) {
    AddElementType(tensor.type(), tensor.name(), need);
    if (place.part != ir::TensorPlace::kDense) need.Raise(6, "sparse tensor '", tensor.name(), "'");
  });
}

void ListInitializersAsInputs(ir::Graph& graph) {
  for (ir::Value& value : graph.values()) {
    if (!value.initializer() || value.is_input()) continue;
    const auto& dims = value.initializer()->proto().dims();
    onnx::TypeProto type;
    FactsToType({.type = value.initializer()->type(), .shape = Shape(dims.begin(), dims.end())}, type);
    graph.AddInput(&value, std::move(type));
  }
}

}  // namespace

absl::Status SetIrVersion(ir::Model& model, OpsetMove move, std::optional<int> requested, Report& report) {
  const int source = report.source_ir_version = report.ir_version = static_cast<int>(model.header.ir_version());
  if (move == OpsetMove::kNone && !requested) return absl::OkStatus();

  Need need;
  for (const onnx::OperatorSetIdProto& import : model.header.opset_import()) {
    need.Raise(IrVersionOf(CanonicalDomain(import.domain()), import.version()), DomainName(import.domain()), " opset ",
               import.version());
  }
  const int for_opsets = need.version;
  AddStructure(model, need);
  for (const ir::Value& value : model.graph->values()) {
    if (source < 4 || !value.initializer()) continue;
    if (value.is_input()) need.Raise(4, "input '", value.name(), "', which has a default value");
    if (!requested) need.Raise(4, "its initializers (--ir-version 3 lists them as inputs)");
  }
  if (requested && *requested < need.version) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot write IR version ", *requested, ": ", need.cause, " needs ", need.version));
  }
  const int version = report.ir_version =
      requested.value_or(move == OpsetMove::kDown ? need.version : std::max(source, need.version));
  if (move == OpsetMove::kDown && !requested && version > for_opsets) {
    report.notices.push_back(
        absl::StrCat("the IR version is ", version, ", not ", for_opsets, ", because of ", need.cause));
  }
  model.header.set_ir_version(version);
  if (version < 4) ListInitializersAsInputs(*model.graph);
  if (source < 4 && version >= 4)
    ir::ForEachGraph(model, [](ir::Graph& graph) { graph.RemoveInitializersFromInputs(); });
  return absl::OkStatus();
}

}  // namespace opshift

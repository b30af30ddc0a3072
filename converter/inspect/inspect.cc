#include "converter/inspect/inspect.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/inspect/targets.h"
#include "ir/io/source.h"
#include "ir/status_macros.h"
#include "ir/visit.h"

namespace opshift {
namespace {

std::string DomainName(std::string_view domain) { return std::string(domain.empty() ? "ai.onnx" : domain); }

std::string QualifiedName(std::string_view domain, std::string_view name) {
  return DomainName(domain) == "ai.onnx" ? std::string(name) : absl::StrCat(domain, ".", name);
}

template <typename TensorType>
std::string DescribeTensor(const TensorType& type) {
  const std::string_view element = ir::Info(type.elem_type()).name;
  if (!type.has_shape()) return absl::StrCat(element, "[...]");
  const auto append = [](std::string* out, const onnx::TensorShapeProto::Dimension& dim) {
    *out += dim.has_dim_value() ? absl::StrCat(dim.dim_value()) : dim.dim_param().empty() ? "?" : dim.dim_param();
  };
  return absl::StrCat(element, "[", absl::StrJoin(type.shape().dim(), ",", append), "]");
}

std::string Describe(const onnx::TypeProto& type) {
  if (type.has_tensor_type()) return DescribeTensor(type.tensor_type());
  if (type.has_sparse_tensor_type())
    return absl::StrCat("sparse_tensor(", DescribeTensor(type.sparse_tensor_type()), ")");
  if (type.has_sequence_type()) return absl::StrCat("seq(", Describe(type.sequence_type().elem_type()), ")");
  if (type.has_optional_type()) return absl::StrCat("optional(", Describe(type.optional_type().elem_type()), ")");
  if (!type.has_map_type()) return "?";
  return absl::StrCat("map(", ir::Info(type.map_type().key_type()).name, ", ", Describe(type.map_type().value_type()),
                      ")");
}

void DescribeInterface(const ir::Graph& graph, Inspection& inspection) {
  absl::flat_hash_set<std::string_view> initialized;
  for (const ir::Value* input : graph.inputs()) {
    if (input && (input->initializer() || input->sparse_initializer())) initialized.insert(input->name());
  }
  for (const auto& input : graph.header.input()) {
    if (!initialized.contains(input.name())) inspection.inputs.push_back({input.name(), Describe(input.type())});
  }
  for (const auto& output : graph.header.output())
    inspection.outputs.push_back({output.name(), Describe(output.type())});
}

// A malformed model may claim any size.
void AddBytes(int64_t& total, int64_t bytes) {
  if (__builtin_add_overflow(total, bytes, &total)) total = INT64_MAX;
}

void DescribeWeights(const ir::Model& model, const io::Source& source, Inspection& inspection) {
  absl::flat_hash_map<std::string_view, size_t> files;
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace&) {
    const int64_t bytes = tensor.byte_size().value_or(0);
    if (tensor.storage() != ir::Tensor::Storage::kExternal) {
      AddBytes(inspection.inline_bytes, bytes);
      for (const std::string& text : tensor.proto().string_data()) AddBytes(inspection.inline_bytes, std::ssize(text));
      return;
    }
    std::string_view location;
    for (const auto& entry : tensor.proto().external_data()) {
      if (entry.key() == "location") location = entry.value();
    }
    const auto [index, is_new] = files.try_emplace(location, files.size());
    if (is_new) inspection.data_files.push_back({.location = std::string(location)});
    Inspection::DataFile& file = inspection.data_files[index->second];
    ++file.tensors;
    AddBytes(file.bytes, bytes);
    if (file.fault.empty()) file.fault = source.Find(tensor).status().message();
  });
}

}  // namespace

absl::StatusOr<Inspection> Inspect(const std::filesystem::path& path, const Options& options) try {
  ASSIGN_OR_RETURN(const std::unique_ptr<io::Source> source, io::Source::Open(io::LocalFileSystem(), path));
  ASSIGN_OR_RETURN(const ir::Model model, source->ReadModel());
  source->LocateData(model, options.allow_outside_data);

  const onnx::ModelProto& header = model.header;
  Inspection inspection = {.ir_version = header.ir_version(),
                           .producer = absl::StrCat(header.producer_name(), " ", header.producer_version())};
  absl::StripAsciiWhitespace(&inspection.producer);
  for (const auto& opset : header.opset_import()) inspection.opsets[DomainName(opset.domain())] = opset.version();
  if (model.graph) DescribeInterface(*model.graph, inspection);
  ir::ForEachNode(model,
                  [&](const ir::Node& node) { ++inspection.operators[QualifiedName(node.domain(), node.op_type())]; });
  for (const auto& function : model.functions) {
    const onnx::FunctionProto& proto = function->header;
    inspection.functions.push_back(absl::StrCat(QualifiedName(proto.domain(), proto.name()),
                                                proto.overload().empty() ? "" : ":", proto.overload()));
  }
  DescribeWeights(model, *source, inspection);
  ASSIGN_OR_RETURN(inspection.targets, TryTargets(*source, inspection.opsets, options));
  return inspection;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError(absl::StrCat(path.string(), ": out of memory"));
} catch (const std::exception& error) {
  return absl::InternalError(absl::StrCat(path.string(), ": ", error.what()));
}

}  // namespace opshift

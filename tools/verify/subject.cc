#include "tools/verify/subject.h"

#include "absl/container/flat_hash_set.h"
#include "converter/opshift.h"
#include "ir/status_macros.h"
#include "tools/verify/session.h"

namespace opshift::verify {
namespace {

constexpr size_t kLargestKeptBytes = 1024;

absl::StatusOr<onnx::ModelProto> ReadWhole(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const Model model, Load(path));
  return ToProto(model);
}

// Makes graph outputs of those of the values that the graph computes, and adds their names to `outputs`.
void Expose(onnx::GraphProto& graph, const std::vector<std::string>& values, std::vector<std::string>& outputs) {
  absl::flat_hash_set<std::string> hidden;
  for (const auto& node : graph.node()) hidden.insert(node.output().begin(), node.output().end());
  for (const std::string& name : outputs) hidden.erase(name);
  for (const std::string& name : values) {
    if (name.empty() || !hidden.erase(name)) continue;
    graph.add_output()->set_name(name);
    outputs.push_back(name);
  }
}

}  // namespace

absl::StatusOr<Subject> ReadSubject(std::string_view role, const std::filesystem::path& path) {
  Subject subject = {.role = role, .path = path};
  ASSIGN_OR_RETURN(subject.outline, ReadWhole(path));
  for (onnx::TensorProto& tensor : *subject.outline.mutable_graph()->mutable_initializer()) {
    if (tensor.raw_data().size() > kLargestKeptBytes) std::string().swap(*tensor.mutable_raw_data());
  }
  subject.randomness = SeedRandomNodes(subject.outline);
  return subject;
}

std::vector<std::string> OutputNames(const Subject& subject) {
  std::vector<std::string> names;
  for (const auto& output : subject.outline.graph().output()) names.push_back(output.name());
  return names;
}

absl::StatusOr<NamedData> RunSubject(const Runtime& runtime, const Subject& subject, const NamedData& inputs,
                                     const std::vector<std::string>& intermediates,
                                     const std::function<bool()>& cancelled) {
  RunRequest request = {.path = subject.path, .outputs = OutputNames(subject), .cancelled = cancelled};
  // The file itself is run where possible, which also proves that it loads where it is.
  if (subject.path.extension() != ".onnx" || !subject.randomness.operators.empty() || !intermediates.empty()) {
    ASSIGN_OR_RETURN(onnx::ModelProto edited, ReadWhole(subject.path));
    SeedRandomNodes(edited);
    Expose(*edited.mutable_graph(), intermediates, request.outputs);
    if (edited.ByteSizeLong() > INT32_MAX) return absl::UnavailableError("the model's file is past 2 GiB");
    request.edited = edited.SerializeAsString();
  }
  return RunModel(runtime, request, inputs);
}

}  // namespace opshift::verify

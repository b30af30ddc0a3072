#include "tools/verify/input_files.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/status_macros.h"
#include "tools/verify/graph_facts.h"
#include "tools/verify/numpy_files.h"
#include "tools/verify/proto_files.h"

namespace opshift::verify {
namespace {

const onnx::ValueInfoProto* FindInput(const onnx::GraphProto& graph, std::string_view name) {
  const auto found =
      std::ranges::find(graph.input(), name, [](const auto& input) -> std::string_view { return input.name(); });
  return found == graph.input().end() ? nullptr : &*found;
}

absl::StatusOr<const onnx::ValueInfoProto*> InputNamed(const onnx::GraphProto& graph, std::string_view name) {
  if (const onnx::ValueInfoProto* input = FindInput(graph, name)) return input;
  const auto append_name = [](std::string* out, const onnx::ValueInfoProto* input) { *out += input->name(); };
  return absl::OutOfRangeError(absl::StrCat("the model has no input '", name, "'; its inputs are: ",
                                            absl::StrJoin(RequiredInputs(graph), ", ", append_name)));
}

absl::StatusOr<const onnx::ValueInfoProto*> ChooseInput(const InputFile& file, std::string_view name_inside,
                                                        const onnx::GraphProto& graph, const NamedData& given) {
  if (!file.name.empty()) return InputNamed(graph, file.name);
  if (const auto* input = FindInput(graph, name_inside)) return input;
  if (const auto* input = FindInput(graph, file.path.stem().string())) return input;
  for (const auto* input : RequiredInputs(graph)) {
    if (!given.contains(input->name())) return input;
  }
  return absl::OutOfRangeError("every input of the model already has a value");
}

absl::Status Give(const onnx::ValueInfoProto& input, Data data, NamedData& given) {
  const int32_t type = input.type().tensor_type().elem_type();
  if (input.type().has_tensor_type() && data.type != type) {
    return absl::OutOfRangeError(absl::StrCat("it holds ", DescribeType(data), ", but the input '", input.name(),
                                              "' takes ", ir::Info(type).name));
  }
  if (given.emplace(input.name(), std::move(data)).second) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat("the input '", input.name(), "' already has a value"));
}

absl::Status ReadInputFile(const InputFile& file, const onnx::GraphProto& graph, NamedData& given) {
  const std::filesystem::path extension = file.path.extension();
  if (extension != ".npy" && extension != ".npz" && extension != ".pb") {
    return absl::OutOfRangeError("inputs come from .npy, .npz or .pb files");
  }
  const std::ifstream stream(file.path, std::ios::binary);
  if (!stream) return absl::NotFoundError(std::strerror(errno));
  const std::string bytes = (std::ostringstream() << stream.rdbuf()).str();

  if (extension == ".npz") {
    if (!file.name.empty()) return absl::OutOfRangeError("an .npz file names its inputs itself");
    ASSIGN_OR_RETURN(NamedData arrays, ParseNpz(bytes));
    for (auto& [name, data] : arrays) {
      ASSIGN_OR_RETURN(const auto* input, InputNamed(graph, name));
      RETURN_IF_ERROR(Give(*input, std::move(data), given));
    }
    return absl::OkStatus();
  }
  const bool is_proto = extension == ".pb";
  ASSIGN_OR_RETURN(const auto* input, ChooseInput(file, is_proto ? TensorProtoName(bytes) : "", graph, given));
  ASSIGN_OR_RETURN(Data data, is_proto ? ParseValueProto(bytes, input->type()) : ParseNpy(bytes));
  return Give(*input, std::move(data), given);
}

}  // namespace

absl::StatusOr<NamedData> ReadInputFiles(const std::vector<InputFile>& files, const onnx::GraphProto& graph) {
  NamedData given;
  for (const InputFile& file : files) {
    if (const absl::Status status = ReadInputFile(file, graph, given); !status.ok()) {
      return absl::Status(status.code(), absl::StrCat("cannot use ", file.path.string(), ": ", status.message()));
    }
  }
  return given;
}

}  // namespace opshift::verify

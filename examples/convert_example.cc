// Converts a model to opset 21 in two ways: file to file, and step by step.
// Usage: convert_example INPUT FOLDER
#include <filesystem>
#include <iostream>

#include "converter/opshift.h"

namespace {

// One call reads, converts, checks and writes. The output gets its own copy of the data file.
absl::Status ConvertInOneCall(const std::filesystem::path& input, const std::filesystem::path& output) {
  const absl::StatusOr<opshift::Report> report = opshift::ConvertFile(input, output, {.target_opset = 21});
  if (!report.ok()) return report.status();
  for (const auto& [op_type, count] : report->rewritten) std::cout << "rewrote " << count << " " << op_type << "\n";
  for (const std::string& file : report->data_files) std::cout << "data in " << file << "\n";
  return absl::OkStatus();
}

// The same steps one by one, here ending in a single file.
absl::Status ConvertInSteps(const std::filesystem::path& input, const std::filesystem::path& output) {
  absl::StatusOr<opshift::Model> model = opshift::Load(input);
  if (!model.ok()) return model.status();
  if (const auto report = opshift::Convert(*model, {.target_opset = 21}); !report.ok()) return report.status();
  if (const absl::Status checked = opshift::Check(*model); !checked.ok()) return checked;
  return opshift::Save(*model, output, {.external_data = opshift::ExternalData::kInline}).status();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: convert_example INPUT FOLDER\n";
    return 2;
  }
  const std::filesystem::path input = argv[1], folder = argv[2];
  absl::Status status = ConvertInOneCall(input, folder / "with_data.onnx");
  if (status.ok()) status = ConvertInSteps(input, folder / "single.onnx");
  if (status.ok()) return 0;

  std::cerr << status.message() << "\n";
  // A refusal can be read as data too.
  if (const auto refusal = opshift::GetRefusal(status); refusal && refusal->reachable_opset) {
    std::cerr << "try opset " << *refusal->reachable_opset << "\n";
  }
  return 1;
}

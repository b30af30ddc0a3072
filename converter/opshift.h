// Public: moves ONNX models between opsets.
//
// No exception leaves these functions, nothing prints or exits, and separate models convert safely on
// separate threads. report.h lists the status codes. Headers that do not say "Public" are internal.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "converter/options.h"
#include "converter/report.h"
#include "onnx/onnx_pb.h"

namespace opshift {

// This library's release, such as "0.1.0".
std::string_view Version();

// Reads, converts, checks and writes. On failure nothing is written and nothing is damaged.
absl::StatusOr<Report> ConvertFile(const std::filesystem::path& input, const std::filesystem::path& output,
                                   const Options& options);

// Converts and checks a message. External-data references are kept, and their files are not opened.
absl::StatusOr<onnx::ModelProto> ConvertVersion(const onnx::ModelProto& model, int target_opset);

// A model between the steps below. Its weights stay on disk, so its files must outlive it.
class Model {
 public:
  struct State;  // Internal.

  explicit Model(std::unique_ptr<State> state);
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  State& state() const { return *state_; }  // Internal.

 private:
  std::unique_ptr<State> state_;
};

// Of the options it takes `allow_outside_data`, and keeps `cancelled` for Check to ask while it reads data files.
absl::StatusOr<Model> Load(const std::filesystem::path& path, const Options& options = {});
absl::StatusOr<Model> FromProto(onnx::ModelProto proto);

// Changes opsets, without checking the result. On failure the model is as it was.
absl::StatusOr<Report> Convert(Model& model, const Options& options);

// The ONNX checker, strict inference at kFull, and each data reference against its file.
absl::Status Check(const Model& model, CheckLevel level = CheckLevel::kFull);

// Takes the storage and writing options only. The data references of a model that came from a message must
// hold in the output's folder.
absl::StatusOr<Report> Save(const Model& model, const std::filesystem::path& output, const Options& options = {});
// Reads the inline weights into the message. External-data references are kept.
absl::StatusOr<onnx::ModelProto> ToProto(const Model& model);

}  // namespace opshift

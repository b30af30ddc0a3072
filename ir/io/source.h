// The files that a model came from. Internal.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ir/io/file_system.h"
#include "ir/io/locator.h"
#include "ir/io/reference.h"
#include "ir/model.h"

namespace opshift::io {

// Where an external tensor's bytes are.
struct ExternalBytes {
  Reference reference;
  const LocatedFile* file;
};

// Keeps the model file open and no data file, however many there are. Const methods are thread-safe.
class Source : public ir::TensorReader {
 public:
  static absl::StatusOr<std::unique_ptr<Source>> Open(FileSystem& files, const Path& path);
  // For a model that came from a message, and whose locations are to be taken from `folder`.
  static absl::StatusOr<std::unique_ptr<Source>> InFolder(FileSystem& files, const Path& folder);

  // Parses the file anew on each call.
  absl::StatusOr<ir::Model> ReadModel() const;
  // Looks up the model's data files; call it once, before what follows. Faults wait until a tensor is asked for.
  void LocateData(const ir::Model& model, bool allow_outside);

  // The range is within the file.
  absl::StatusOr<ExternalBytes> Find(const ir::Tensor& tensor) const;
  // The first tensor that cannot be found, and how many more there are.
  absl::Status CheckReferences(const ir::Model& model) const;
  absl::StatusOr<onnx::TensorProto> Read(const ir::Tensor& tensor) const override;
  // The values of a tensor that is not in memory, in raw_data's layout, a chunk at a time.
  absl::Status Stream(const ir::Tensor& tensor, absl::FunctionRef<absl::Status(std::string_view)> visit) const;

  FileSystem& files() const { return files_; }
  const Path& path() const { return path_; }
  // The real path of the folder that path() names.
  const Path& folder() const { return folder_; }
  // Null and empty after InFolder.
  const File* model_file() const { return model_file_.get(); }
  const FoundFile& model() const { return model_; }
  // One for each location that was found, in the model's order.
  const std::vector<LocatedFile>& data_files() const { return data_files_; }

 private:
  Source(FileSystem& files, Path folder) : files_(files), folder_(std::move(folder)) {}

  absl::StatusOr<onnx::ModelProto> Parse() const;
  absl::StatusOr<size_t> AddDataFile(Locator& locator, std::string_view location);
  absl::StatusOr<ExternalBytes> FindUnnamed(const ir::Tensor& tensor) const;

  FileSystem& files_;
  Path path_;
  Path folder_;
  FoundFile model_;
  std::unique_ptr<File> model_file_;
  std::vector<LocatedFile> data_files_;
  absl::flat_hash_map<std::string, absl::StatusOr<size_t>> locations_;  // Into data_files_.
};

// The model with its source ranges read in. External references stay as they are.
absl::StatusOr<onnx::ModelProto> ToLoadedProto(const ir::Model& model, const ir::TensorReader& reader);

}  // namespace opshift::io

// Which names beside the output are ours to use, and which files belong to others. Internal.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "ir/io/source.h"

namespace opshift::io {

// Data files are OUTPUT.data, or OUTPUT.data.00001 and so on when there are several. Where those names are
// taken, a later series has OUTPUT.data-2 in their place.
class OutputFolder {
 public:
  OutputFolder(const Source& source, const Path& output);

  // The first series that no other model uses. Without `force`, a file in its way is kAlreadyExists.
  absl::StatusOr<std::vector<std::string>> ChooseNames(size_t count, bool force);
  // The first series of which no file exists, other than `chosen`.
  std::vector<std::string> UnusedNames(const std::vector<std::string>& chosen) const;
  std::string DefaultName(size_t count) const { return Names(1, count).front(); }
  // Files with names of ours that no model needs once the output has `kept`.
  std::vector<std::string> StaleFiles(const std::vector<std::string>& kept);

  // Keeps a file that the new output refers to.
  void Protect(const FoundFile& file);
  // Whether the input, unless the output replaces it, or another model in the folder refers to this file.
  bool IsNeeded(const FileInfo& entry);
  bool replaces_input() const { return replaces_input_; }

 private:
  std::vector<std::string> Names(int series, size_t count) const;
  bool IsDataName(std::string_view name) const;
  void ProtectOtherModels();

  const Source& source_;
  FileSystem& files_;
  const Path output_;
  const Path folder_;
  std::string stem_;
  Path real_output_;  // Of the name, which may be a link.
  bool replaces_input_ = false;
  bool scanned_ = false;
  absl::flat_hash_set<FileId> needed_;
};

}  // namespace opshift::io

#include "ir/io/locator.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

bool IsUnder(const Path& path, const Path& folder) {
  const std::string &whole = path.native(), &prefix = folder.native();
  return whole.starts_with(prefix) && (prefix == "/" || whole[prefix.size()] == '/');
}

bool HasDriveLetter(std::string_view location) {
  return location.size() > 2 && absl::ascii_isalpha(location[0]) && location.substr(1, 2) == ":/";
}

absl::Status Outside(std::string_view location, std::string_view how) {
  return absl::PermissionDeniedError(absl::StrCat("its location '", location, "' ", how,
                                                  "; if you trust the model, allow that with --allow-outside-data"));
}

absl::Status CheckRegular(const Path& path, const FileInfo& info) {
  if (info.kind == FileInfo::kRegular) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("'", path.native(), "' is ",
                                                 info.kind == FileInfo::kFolder ? "a folder" : "a pipe or a device",
                                                 ", not a regular file"));
}

}  // namespace

absl::StatusOr<FoundFile> FindRegularFile(FileSystem& files, const Path& path) {
  ASSIGN_OR_RETURN(const FileInfo entry, files.Info(path));
  absl::StatusOr<Path> real = files.RealPath(path);
  // /dev/stdin and its kind lead to names such as "pipe:[7]", which no folder holds.
  if (absl::IsNotFound(real.status()) && files.Open(path).ok()) return CheckRegular(path, {.kind = FileInfo::kSpecial});
  RETURN_IF_ERROR(real.status());
  ASSIGN_OR_RETURN(const FileInfo info, files.Info(*real));
  RETURN_IF_ERROR(CheckRegular(path, info));
  return FoundFile{*std::move(real), info, entry.id};
}

absl::StatusOr<std::unique_ptr<File>> OpenFound(FileSystem& files, const FoundFile& found) {
  ASSIGN_OR_RETURN(std::unique_ptr<File> file, files.Open(found.real_path));
  RETURN_IF_ERROR(CheckUnchanged(*file, found.info));
  return file;
}

absl::Status CheckUnchanged(const File& file, const FileInfo& before) {
  ASSIGN_OR_RETURN(const FileInfo now, file.Info());
  if (now.id == before.id && now.size == before.size && now.modified_ns == before.modified_ns) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("'", file.path().native(), "' changed after the model was loaded"));
}

absl::StatusOr<LocatedFile> Locator::Locate(std::string_view written) {
  std::string location(written);
  if (absl::StrContains(location, '\\') && !files_.Info(folder_ / location).ok()) {
    std::ranges::replace(location, '\\', '/');
  }
  const bool absolute = location[0] == '/' || HasDriveLetter(location);
  if (absolute && !allow_outside_) return Outside(written, "is an absolute path");

  const Path normal = Path(location).lexically_normal();
  absl::StatusOr<FoundFile> found = Find(folder_ / location);
  const bool in_folder = found.ok() && IsUnder(found->real_path, folder_);
  if (!allow_outside_ && !in_folder) {
    if (*normal.begin() == "..") return Outside(written, "climbs out of the model's folder");
    if (found.ok() && !IsUnder(found->real_path, model_folder_)) {
      return Outside(written, absl::StrCat("links outside the model's folder, to '", found->real_path.native(), "'"));
    }
  }
  if (absl::IsNotFound(found.status())) {
    return absl::NotFoundError(absl::StrCat("its data file '", written, "' is missing: ", found.status().message()));
  }
  RETURN_IF_ERROR(found.status());

  // onnx resolves ".." by spelling and onnxruntime by the disk; through a linked folder they differ.
  const bool plain_name = !absolute && !absl::StrContains(normal.native(), "..") &&
                          (!absl::StrContains(location, "..") || found->real_path == folder_ / normal);
  const bool portable = plain_name && in_folder && found->entry == found->info.id && found->info.hard_links == 1;
  return LocatedFile{*std::move(found), std::move(location), portable};
}

absl::StatusOr<FoundFile> Locator::Find(const Path& path) {
  ASSIGN_OR_RETURN(const FileInfo info, files_.Info(path));
  if (info.kind != FileInfo::kRegular) return FindRegularFile(files_, path);
  const Path parent = path.parent_path();
  Path& real = real_folders_[parent.native()];
  if (real.empty()) {
    ASSIGN_OR_RETURN(real, files_.RealPath(parent));
  }
  return FoundFile{real / path.filename(), info, info.id};
}

}  // namespace opshift::io

#include "ir/io/staging.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "ir/status_macros.h"

namespace opshift::io {

absl::StatusOr<std::unique_ptr<Staging>> Staging::Create(FileSystem& files, const Path& output, int permissions) {
  // Leaves room within the 255 bytes of a name.
  Path path = FolderOf(output) / absl::StrCat(".", output.filename().native().substr(0, 230), ".opshift-partial");
  ASSIGN_OR_RETURN(std::unique_ptr<File> lock, files.LockFolder(path));
  std::unique_ptr<Staging> staging(new Staging(files, output, std::move(path), std::move(lock), permissions));
  staging->Clear();
  return staging;
}

Staging::~Staging() {
  Clear();
  files_.Remove(path_).IgnoreError();
}

void Staging::Clear() {
  for (const std::string& name : files_.List(path_).value_or(std::vector<std::string>())) {
    files_.Remove(path_ / name).IgnoreError();
  }
}

absl::Status Staging::Write(const std::string& staged, Progress& progress,
                            absl::FunctionRef<absl::Status(FileWriter&)> fill) {
  const absl::Status status = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(std::unique_ptr<File> file, files_.Create(PathOf(staged), permissions_));
    FileWriter writer(std::move(file), progress);
    RETURN_IF_ERROR(fill(writer));
    return writer.Finish();
  }();
  // The staged file will be gone by the time anybody reads the message.
  return absl::Status(status.code(),
                      absl::StrReplaceAll(status.message(), {{PathOf(staged).native(), output_.native()}}));
}

absl::Status Staging::Sync(const Edition& edition) {
  for (const Move& move : edition.data) files_.StartSync(PathOf(move.staged));
  for (const Move& move : edition.data) RETURN_IF_ERROR(files_.Sync(PathOf(move.staged)));
  return files_.Sync(PathOf(edition.model.staged));
}

absl::Status Staging::Publish(const Edition& edition, bool durable) {
  const auto rename = [&](const Move& move) {
    return files_.Rename(PathOf(move.staged), folder_ / move.name, move.replaces);
  };
  absl::Status status;
  size_t moved = 0;
  while (moved < edition.data.size() && (status = rename(edition.data[moved])).ok()) ++moved;
  if (status.ok() && durable && moved > 0) status = files_.Sync(folder_);
  if (status.ok()) status = rename(edition.model);
  for (size_t i = 0; i < moved && !status.ok(); ++i) {
    if (!edition.data[i].replaces) files_.Remove(folder_ / edition.data[i].name).IgnoreError();
  }
  return status;
}

void Staging::Withdraw(const Edition& edition) {
  files_.Remove(folder_ / edition.model.name).IgnoreError();
  for (const Move& move : edition.data) {
    if (!move.replaces) files_.Remove(folder_ / move.name).IgnoreError();
  }
}

}  // namespace opshift::io

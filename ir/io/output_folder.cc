#include "ir/io/output_folder.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "ir/io/sniff.h"
#include "ir/io/text_format.h"

namespace opshift::io {
namespace {

size_t ConsumeDigits(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count;
}

bool IsModelName(const std::string& name) {
  return absl::EndsWithIgnoreCase(name, ".onnx") || name.ends_with(".pb") || TextFormatOf(name);
}

}  // namespace

OutputFolder::OutputFolder(const Source& source, const Path& output)
    : source_(source),
      files_(source.files()),
      output_(output),
      folder_(FolderOf(output)),
      stem_(output.filename().native() + ".data"),
      real_output_(files_.RealPath(folder_).value_or(folder_) / output.filename()) {
  // onnx takes no location with two dots in a row.
  for (size_t at = 0; (at = stem_.find("..", at)) != std::string::npos;) stem_[at] = '_';
  replaces_input_ = source.model_file() && (real_output_ == source.model().real_path ||
                                            real_output_ == source.folder() / source.path().filename());
}

std::vector<std::string> OutputFolder::Names(int series, size_t count) const {
  const std::string base = series == 1 ? stem_ : absl::StrCat(stem_, "-", series);
  if (count == 1) return {base};
  std::vector<std::string> names;
  for (size_t i = 1; i <= count; ++i) names.push_back(absl::StrCat(base, ".", absl::Dec(i, absl::kZeroPad5)));
  return names;
}

bool OutputFolder::IsDataName(std::string_view name) const {
  if (!absl::ConsumePrefix(&name, stem_)) return false;
  // A longer number is more likely somebody's date.
  if (absl::ConsumePrefix(&name, "-") && ConsumeDigits(name) != 1) return false;
  if (!absl::ConsumePrefix(&name, ".")) return name.empty();
  const size_t digits = ConsumeDigits(name);
  return name.empty() && (digits == 5 || digits == 6);
}

absl::StatusOr<std::vector<std::string>> OutputFolder::ChooseNames(size_t count, bool force) {
  for (int series = 1;; ++series) {
    std::vector<std::string> names = Names(series, count);
    const std::string* in_the_way = nullptr;
    const bool taken = std::ranges::any_of(names, [&](const std::string& name) {
      const absl::StatusOr<FileInfo> entry = files_.Info(folder_ / name);
      if (!entry.ok()) return false;
      in_the_way = &name;
      return entry->kind == FileInfo::kFolder || entry->kind == FileInfo::kSpecial || !IsDataName(name) ||
             IsNeeded(*entry);
    });
    if (taken) continue;
    if (!in_the_way || force) return names;
    return absl::AlreadyExistsError(
        absl::StrCat("'", (folder_ / *in_the_way).native(), "' already exists; use --force to replace it"));
  }
}

std::vector<std::string> OutputFolder::UnusedNames(const std::vector<std::string>& chosen) const {
  const auto exists = [&](const std::string& name) { return files_.Info(folder_ / name).ok(); };
  for (int series = 2;; ++series) {
    std::vector<std::string> names = Names(series, chosen.size());
    if (names != chosen && std::ranges::none_of(names, exists)) return names;
  }
}

std::vector<std::string> OutputFolder::StaleFiles(const std::vector<std::string>& kept) {
  const absl::flat_hash_set<std::string_view> in_use(kept.begin(), kept.end());
  std::vector<std::string> stale;
  for (const std::string& name : files_.List(folder_).value_or(std::vector<std::string>())) {
    if (!IsDataName(name) || in_use.contains(name)) continue;
    const absl::StatusOr<FileInfo> entry = files_.Info(folder_ / name);
    if (entry.ok() && (entry->kind == FileInfo::kRegular || entry->kind == FileInfo::kLink) && !IsNeeded(*entry)) {
      stale.push_back(name);
    }
  }
  return stale;
}

void OutputFolder::Protect(const FoundFile& file) { needed_.insert({file.entry, file.info.id}); }

bool OutputFolder::IsNeeded(const FileInfo& entry) {
  if (!std::exchange(scanned_, true)) ProtectOtherModels();
  return needed_.contains(entry.id);
}

void OutputFolder::ProtectOtherModels() {
  if (!replaces_input_) {
    if (source_.model_file()) Protect(source_.model());
    for (const LocatedFile& file : source_.data_files()) Protect(file);
  }
  for (const std::string& name : files_.List(folder_).value_or(std::vector<std::string>())) {
    if (name == output_.filename()) continue;
    const absl::StatusOr<std::unique_ptr<Source>> other = Source::Open(files_, folder_ / name);
    if (!other.ok() || (*other)->model().real_path == real_output_) continue;
    // A model may have any name, such as that of a backup.
    if (!IsModelName(name) && !StartsLikeModel(*(*other)->model_file())) continue;
    if (!replaces_input_ && (*other)->model().entry == source_.model().entry) continue;
    const absl::StatusOr<ir::Model> model = (*other)->ReadModel();
    if (!model.ok()) continue;
    (*other)->LocateData(*model, /*allow_outside=*/true);  // An absolute location may lead into this folder.
    for (const LocatedFile& file : (*other)->data_files()) Protect(file);
  }
}

}  // namespace opshift::io

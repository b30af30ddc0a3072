// The bytes of the files that a layout plans. Internal.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/io/layout.h"
#include "ir/io/source.h"
#include "ir/io/text_format.h"
#include "ir/io/transfer.h"
#include "ir/io/wire_writer.h"

namespace opshift::io {

// A model file, ready to write. Its inline weights are still in the source's files.
class ModelContents {
 public:
  // `names` are those of the layout's files.
  ModelContents(const ir::Model& model, const Layout& layout, const std::vector<std::string>& names);

  // In binary form. Past kMaxMessageBytes it is a lower bound, and nothing else may be called.
  int64_t size() const { return size_; }
  bool nests_too_deep() const { return nests_too_deep_; }
  absl::Status Write(const Source& source, FileWriter& out) const;
  absl::StatusOr<std::string> ToText(const Source& source, TextFormat format) const;

 private:
  struct Payload {
    const LocatedFile* file;  // Null for the source model.
    ByteRange range;
  };

  template <typename Sink>
  absl::Status Emit(const Source& source, Sink& out) const;

  std::vector<Payload> payloads_;
  std::optional<WireImage> image_;
  int64_t size_ = 0;
  bool nests_too_deep_ = false;
};

absl::Status WriteCopy(const Source& source, const LocatedFile& original, FileWriter& out);
absl::Status WritePacked(const Source& source, const Layout& layout, const PlannedFile& file, FileWriter& out);

}  // namespace opshift::io

// Public: what a conversion is asked to do.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace opshift {

// As a target: the newest opset that this build knows for the domain.
inline constexpr int kLatestOpset = -1;

enum class ExternalData {
  kAuto,    // Share the data files if the output is beside the input, else copy; spill past 2 GiB.
  kCopy,    // The output gets its own byte-identical data files.
  kRepack,  // Tensors over the threshold go, aligned, to OUTPUT.data or to shards; the rest inline.
  kInline,  // One file.
};

enum class CheckLevel {
  kFull,   // The ONNX checker and strict shape inference.
  kBasic,  // The checker alone.
  kNone,
};

// Later releases add fields at the end. Set them by name.
struct Options {
  // The opset of the default domain. Without any target, only storage changes.
  std::optional<int> target_opset;
  // Targets of other domains, such as {"ai.onnx.ml", 5}.
  std::map<std::string, int> domain_opsets;
  // By default the IR version follows the target.
  std::optional<int> ir_version;
  bool inline_functions = false;
  CheckLevel check = CheckLevel::kFull;

  ExternalData external_data = ExternalData::kAuto;
  int64_t size_threshold = 1024;  // Bytes. Larger tensors go to the data file on repacking.
  int64_t align = 4096;           // Bytes. The alignment of large tensors in a repacked file.
  int64_t max_shard_size = 0;     // Bytes. 0 means one data file.
  // Follow data locations that are absolute, climb out of the model's folder or link outside it.
  bool allow_outside_data = false;

  bool force = false;    // Replace an existing output.
  bool sync = false;     // Flush a fresh output to disk too; a replacing one always is.
  bool dry_run = false;  // Do everything but write.

  // Told the bytes written and the total, now and then, on any thread.
  std::function<void(int64_t done, int64_t total)> progress;
  // Asked now and then, on any thread. On true the call cleans up and returns kCancelled.
  std::function<bool()> cancelled;
};

}  // namespace opshift

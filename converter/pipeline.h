// Whole conversions, with what the command line, the Python module and tests need beyond opshift.h. Internal.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "converter/options.h"
#include "converter/report.h"
#include "onnx/onnx_pb.h"

namespace opshift {
namespace io {
class FileSystem;
}

struct PipelineOptions {
  // For a process that is about to exit: leave the graph's memory to the operating system.
  bool skip_teardown = false;
  io::FileSystem* files = nullptr;  // Null for the local one.
};

absl::StatusOr<Report> ConvertFile(const std::filesystem::path& input, const std::filesystem::path& output,
                                   const Options& options, const PipelineOptions& pipeline);

struct ConvertedProto {
  onnx::ModelProto model;
  Report report;
};

// Converts and checks a message. External-data references are kept, and their files are not opened.
absl::StatusOr<ConvertedProto> ConvertProto(const onnx::ModelProto& model, const Options& options);

}  // namespace opshift

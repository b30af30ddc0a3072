// Public: what a conversion did, or why it would not.
//
// A failure's code says what to do next:
//   kFailedPrecondition  The answer is no: the target or the layout cannot hold the model, or a check failed.
//   kOutOfRange          An option has a value that makes no sense.
//   kAlreadyExists       The output exists and `force` is not set.
//   kInvalidArgument, kNotFound, kDataLoss, kPermissionDenied, kResourceExhausted
//                        The input is malformed, missing, cut short, out of bounds or past a limit.
//   kAborted             The output could not be written.
//   kCancelled           Options::cancelled said so.
//   kInternal            A bug in opshift.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace opshift {

struct OpsetChange {
  std::string domain;  // "ai.onnx" for the default one.
  int from = 0;        // 0 if the source did not import the domain.
  int to = 0;
};

enum class DataAction {
  kNone,    // The model has no data files.
  kShared,  // The output uses the input's files, untouched.
  kCopied,
  kRepacked,
  kInlined,
  kSpilled,  // Inline weights moved to a data file, because of the 2 GiB limit.
};

struct Report {
  std::vector<OpsetChange> opsets;
  int source_ir_version = 0;
  int ir_version = 0;
  std::map<std::string, int64_t> rewritten;  // Source nodes that changed, by operator.

  DataAction data_action = DataAction::kNone;
  std::vector<std::string> data_files;  // The output's, relative to its folder.
  int64_t data_bytes = 0;

  std::vector<std::string> notices;   // Things done that were not asked for.
  std::vector<std::string> warnings;  // Things that may go wrong later.
};

// One node, or one part of the model's interface, that the target cannot express.
struct Blocker {
  std::string op_type;  // Empty if it is not a node.
  std::string node;     // The node's name, or else that of its first output.
  std::string place;    // Such as "graph 'main' > Loop 'decode' body".
  std::string reason;   // Shared by all blockers of one cause.
  std::string way_out;
};

struct Refusal {
  std::string domain;
  int target_opset = 0;
  std::vector<Blocker> blockers;
  // The opset nearest to the target that the model does reach; at worst its own.
  std::optional<int> reachable_opset;
};

// The blockers behind a kFailedPrecondition, if the target opset was the cause.
std::optional<Refusal> GetRefusal(const absl::Status& status);

}  // namespace opshift

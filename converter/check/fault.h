// What checking found wrong with a model. Internal.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace opshift::check {

struct Fault {
  enum Kind {
    kMalformed,  // Nothing sound can be said about the model.
    kIrregular,  // The ONNX checker rejects it, but runtimes take it and conversion is sound.
    kInference,
  };

  Kind kind;
  std::string subject;  // A node's name, else that of its first output; or the name of a value. Rewrites keep it.
  std::string cause;    // Free of the subject's name where possible.
  std::string message;
};

struct Findings {
  std::vector<Fault> faults;
  // Nodes that inference passed over because an earlier fault left their inputs unknown.
  absl::flat_hash_set<std::string> unjudged;
};

}  // namespace opshift::check

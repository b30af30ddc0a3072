// The kinds of failure that scripts tell apart.
#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace opshift::format {

struct FailureKind {
  std::string_view name;  // In JSON. The Python module picks the exception by it.
  int exit_status;
};

constexpr FailureKind KindOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kFailedPrecondition:
    case kUnimplemented:
      return {"refused", 1};
    case kOutOfRange:
    case kAlreadyExists:
      return {"usage", 2};
    case kInvalidArgument:
    case kNotFound:
    case kDataLoss:
    case kPermissionDenied:
    case kResourceExhausted:
      return {"input", 3};
    case kUnavailable:
      return {"could_not_run", 3};
    case kAborted:
      return {"output", 4};
    case kCancelled:
      return {"cancelled", 130};
    default:
      return {"internal", 5};
  }
}

}  // namespace opshift::format

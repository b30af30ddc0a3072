// Early returns for absl::Status and absl::StatusOr. Internal.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RETURN_IF_ERROR(...)                                                            \
  do {                                                                                  \
    if (absl::Status opshift_status = (__VA_ARGS__); !opshift_status.ok()) [[unlikely]] \
      return opshift_status;                                                            \
  } while (false)

#define OPSHIFT_JOIN_TOKENS(a, b) a##b
#define OPSHIFT_JOIN(a, b) OPSHIFT_JOIN_TOKENS(a, b)
#define OPSHIFT_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                        \
  if (!result.ok()) [[unlikely]]                      \
    return std::move(result).status();                \
  target = *std::move(result)

#define ASSIGN_OR_RETURN(target, ...) \
  OPSHIFT_ASSIGN_OR_RETURN(OPSHIFT_JOIN(opshift_result_, __COUNTER__), target, __VA_ARGS__)

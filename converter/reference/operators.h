// Every standard operator, with its schemas and what opshift does about them. Internal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "converter/analysis/schemas.h"
#include "converter/rewrite/catalog.h"

namespace opshift {

struct OperatorEntry {
  // The first opset at which a valid model can have the operator.
  int FirstOpset() const;
  // Whether some opset of the domain lacks the operator, or has deprecated it.
  bool MayBeMissing() const;

  std::string domain;
  std::string name;
  OperatorHistory history;
  const OperatorRules* rules;
  bool has_body;              // The standard defines it by a function.
  std::string_view obstacle;  // Why nothing can stand in for it, if that is so.
};

// Those of ai.onnx, then those of ai.onnx.ml, by name.
std::vector<OperatorEntry> AllOperators();

}  // namespace opshift

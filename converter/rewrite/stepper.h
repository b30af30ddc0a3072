// Takes one node from its operator's version to the target's, one schema change at a time. Internal.
#pragma once

#include "converter/rewrite/builder.h"
#include "converter/rewrite/catalog.h"

namespace opshift {

class Stepper {
 public:
  Stepper(RewriteHost& host, Schemas& schemas) : host_(host), schemas_(schemas) {}

  // Converts an analysed node that is written in `opset`, and the nodes that this makes. True if it changed.
  // A refusal's message is the reason and the way out, on two lines.
  absl::StatusOr<bool> Convert(ir::Node& node, int opset, const OperatorHistory& history);

 private:
  struct Trip {
    ir::Node& node;
    const OperatorHistory& history;
    int depth;  // 0 for a node of the source.
    bool changed = false;
  };

  absl::Status Advance(Trip& trip, int opset);
  absl::Status Step(Trip& trip, const OperatorVersion& from, const OperatorVersion& to);
  absl::Status Lower(Trip& trip, const OperatorVersion* version, int opset, int target);
  absl::Status FitTypes(Trip& trip, const OperatorVersion& source, const OperatorVersion& version, int target);
  absl::Status Apply(Trip& trip, const OperatorVersion* version, int next_opset, std::string_view way_out,
                     absl::FunctionRef<absl::Status(Builder&)> rewrite);
  const OperatorRules& RulesFor(const Trip& trip);

  RewriteHost& host_;
  Schemas& schemas_;
  absl::flat_hash_map<const OperatorHistory*, const OperatorRules*> rules_;
};

}  // namespace opshift

#include "converter/adapters/adapters.h"

#include "converter/adapters/families.h"

namespace opshift {

std::vector<Rules> AllRules() { return {MlRules(), NeutralRules()}; }

absl::Status AvoidType(Builder&, const Parameter&, const Facts&) { return absl::OkStatus(); }
Rewrite RepairOf(const ir::Node&, int) { return nullptr; }
Rewrite ExperimentOf(const ir::Node&, int) { return nullptr; }

}  // namespace opshift

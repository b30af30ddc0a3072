#include "converter/inspect/targets.h"

#include <algorithm>

#include "converter/report.h"
#include "converter/rewrite/driver.h"
#include "ir/status_macros.h"
#include "onnx/defs/schema.h"

namespace opshift {
namespace {

struct Domain {
  const char* name;
  const char* schema_name;
  int64_t lowest;  // Of interest, unless the model is older.
};

// Runtimes do not go below opset 7.
constexpr Domain kDomains[] = {{"ai.onnx", "", 7}, {"ai.onnx.ml", "ai.onnx.ml", 1}};

std::vector<Inspection::Cause> Causes(const absl::Status& status) {
  if (status.ok()) return {};
  const std::optional<Refusal> refusal = GetRefusal(status);
  if (!refusal) return {{.reason = std::string(status.message()), .count = 1}};
  std::map<std::pair<std::string, std::string>, int64_t> counts;
  for (const Blocker& blocker : refusal->blockers) ++counts[{blocker.op_type, blocker.reason}];
  std::vector<Inspection::Cause> causes;
  for (const auto& [cause, count] : counts) causes.push_back({cause.first, cause.second, count});
  return causes;
}

}  // namespace

absl::StatusOr<std::vector<Inspection::Target>> TryTargets(const io::Source& source,
                                                           const std::map<std::string, int64_t>& opsets,
                                                           const Options& options) {
  std::vector<Inspection::Target> targets;
  for (const Domain& domain : kDomains) {
    const auto own = opsets.find(domain.name);
    if (own == opsets.end()) continue;
    const int latest = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at(domain.schema_name).second;
    for (int opset = static_cast<int>(std::clamp<int64_t>(own->second, 1, domain.lowest)); opset <= latest; ++opset) {
      if (options.cancelled && options.cancelled()) return absl::CancelledError("cancelled");
      Options trial = {.inline_functions = options.inline_functions, .cancelled = options.cancelled};
      if (*domain.schema_name) {
        trial.domain_opsets[domain.name] = opset;
      } else {
        trial.target_opset = opset;
      }
      // Conversion works in place, so each trial takes a fresh copy.
      ASSIGN_OR_RETURN(ir::Model model, source.ReadModel());
      const absl::Status status = ConvertOpsets(model, source, trial).status();
      if (absl::IsCancelled(status)) return status;
      targets.push_back({domain.name, opset, Causes(status)});
    }
  }
  return targets;
}

}  // namespace opshift

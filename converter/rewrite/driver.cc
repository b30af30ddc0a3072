#include "converter/rewrite/driver.h"

#include "absl/strings/str_cat.h"
#include "converter/refusal.h"
#include "converter/rewrite/conversion.h"
#include "converter/rewrite/ir_version.h"
#include "converter/rewrite/ordering.h"
#include "ir/visit.h"

namespace opshift {
namespace {

using Targets = std::map<std::string, int>;  // By canonical domain.

absl::StatusOr<Targets> TargetsOf(const Options& options) {
  std::vector<std::pair<std::string, int>> wanted(options.domain_opsets.begin(), options.domain_opsets.end());
  if (options.target_opset) wanted.emplace_back("", *options.target_opset);
  Targets targets;
  for (const auto& [spelling, version] : wanted) {
    const std::string domain(CanonicalDomain(spelling));
    if (!domain.empty() && domain != kMlDomain) {
      return absl::OutOfRangeError(
          absl::StrCat("cannot convert domain '", domain, "'; the domains are ai.onnx and ai.onnx.ml"));
    }
    const int latest = *LatestOpset(domain), target = version == kLatestOpset ? latest : version;
    if (target < 1 || target > latest) {
      return absl::OutOfRangeError(
          absl::StrCat("there is no ", DomainName(domain), " opset ", target, "; this release knows 1 to ", latest));
    }
    if (targets.try_emplace(domain, target).first->second != target) {
      return absl::OutOfRangeError(absl::StrCat("two different targets for ", DomainName(domain)));
    }
  }
  if (options.ir_version && (*options.ir_version < 3 || *options.ir_version > onnx::IR_VERSION)) {
    return absl::OutOfRangeError(absl::StrCat("there is no IR version ", *options.ir_version,
                                              " to write; this release knows 3 to ", onnx::IR_VERSION));
  }
  return targets;
}

std::vector<Imports*> AllImports(ir::Model& model) {
  std::vector<Imports*> lists = {model.header.mutable_opset_import()};
  for (const auto& function : model.functions) lists.push_back(function->header.mutable_opset_import());
  return lists;
}

absl::Status CheckNotTooNew(ir::Model& model, const Opsets& moving) {
  constexpr std::string_view kUpdate = "; it needs a newer opshift";
  for (const Imports* imports : AllImports(model)) {
    for (const auto& [domain, version] : OpsetsOf(*imports)) {
      if (!moving.contains(domain)) continue;
      if (version < 1)
        return absl::InvalidArgumentError(absl::StrCat("the import of ", DomainName(domain), " has no valid version"));
      if (version <= *LatestOpset(domain)) continue;
      return absl::FailedPreconditionError(absl::StrCat("the model is at ", DomainName(domain), " opset ", version,
                                                        ", and this release knows up to ", *LatestOpset(domain),
                                                        kUpdate));
    }
  }
  if (model.header.ir_version() <= onnx::IR_VERSION) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("the model has IR version ", model.header.ir_version(),
                                                    ", and this release knows up to ", onnx::IR_VERSION, kUpdate));
}

// onnx's checker knows the default domain only as "".
bool RespellDefaultDomain(ir::Model& model) {
  bool changed = false;
  for (Imports* imports : AllImports(model)) {
    const bool both = std::ranges::any_of(*imports, [](const auto& import) { return import.domain().empty(); });
    for (auto import = imports->begin(); import != imports->end();) {
      const bool spelled = import->domain() == "ai.onnx";
      changed |= spelled;
      if (spelled) import->set_domain("");
      import = spelled && both ? imports->erase(import) : import + 1;
    }
  }
  ir::ForEachNode(model, [&](ir::Node& node) {
    if (node.domain() != "ai.onnx") return;
    node.header.set_domain("");
    changed = true;
  });
  return changed;
}

void AddImport(ir::Model& model, const std::string& domain, int version) {
  onnx::OperatorSetIdProto& import = *model.header.add_opset_import();
  import.set_domain(domain);
  import.set_version(version);
}

absl::Status RefusalOf(const std::vector<Conversion::DomainBlocker>& blockers, const ir::Model& model) {
  const std::string domain = blockers.front().domain == kMlDomain ? std::string(kMlDomain) : "";
  Refusal refusal = {.domain = DomainName(domain), .target_opset = OpsetsOf(model.header.opset_import())[domain]};
  for (const auto& entry : blockers) refusal.blockers.push_back(entry.blocker);
  return RefusalStatus(refusal);
}

absl::StatusOr<Report> Convert(ir::Model& model, const ir::TensorReader& reader, const Options& options,
                               FalseShapes* false_shapes) {
  ASSIGN_OR_RETURN(const Targets targets, TargetsOf(options));
  if (!model.graph) return absl::InvalidArgumentError("the model has no graph");
  Report report;
  ASSIGN_OR_RETURN(const bool sorted, SortNodes(model));
  if (sorted) report.notices.emplace_back("nodes were out of order, and have been sorted");
  RETURN_IF_ERROR(CallGraph(model).CheckLimits());

  // Before IR 3 there were no imports, and one opset.
  const bool implicit = model.header.opset_import().empty() && model.header.ir_version() < 3;
  const Opsets source = implicit ? Opsets{{"", 1}} : OpsetsOf(model.header.opset_import());
  Opsets moving;
  OpsetMove move = OpsetMove::kNone;
  for (const auto& [domain, target] : targets) {
    const int from = source.contains(domain) ? source.at(domain) : 0;
    const bool used =
        std::ranges::any_of(AllImports(model), [&](const Imports* list) { return OpsetsOf(*list).contains(domain); });
    if (!used && !domain.empty()) continue;
    report.opsets.push_back({DomainName(domain), from, target});
    if (from == target) continue;
    moving[domain] = target;
    move = std::max(move, target < from ? OpsetMove::kDown : OpsetMove::kUp);
  }

  if (!moving.empty() || (options.inline_functions && !model.functions.empty())) {
    RETURN_IF_ERROR(CheckNotTooNew(model, moving));
    if (implicit) AddImport(model, "", 1);
    if (RespellDefaultDomain(model))
      report.notices.emplace_back("the domain 'ai.onnx' is now spelled '', as onnx's checker wants");
    Conversion conversion(model, reader, moving, options, report);
    RETURN_IF_ERROR(conversion.Run());
    for (const auto& [domain, target] : targets) {
      if (moving.contains(domain) && !OpsetsOf(model.header.opset_import()).contains(domain))
        AddImport(model, domain, target);
    }
    if (!conversion.blockers().empty()) return RefusalOf(conversion.blockers(), model);
    if (false_shapes) *false_shapes = conversion.false_shapes();
  }
  RETURN_IF_ERROR(SetIrVersion(model, move, options.ir_version, report));
  return report;
}

}  // namespace

absl::StatusOr<Report> ConvertOpsets(ir::Model& model, const ir::TensorReader& reader, const Options& options,
                                     FalseShapes* false_shapes) {
  try {
    return Convert(model, reader, options, false_shapes);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("unexpected error while converting: ", error.what()));
  }
}

absl::Status AddReachableOpset(const absl::Status& failure, absl::FunctionRef<absl::StatusOr<ir::Model>()> source,
                               const ir::TensorReader& reader, const Options& options) {
  std::optional<Refusal> refusal = GetRefusal(failure);
  if (!refusal) return failure;
  const std::string domain(CanonicalDomain(refusal->domain));
  Options trial = {.inline_functions = options.inline_functions, .cancelled = options.cancelled};
  // Each opset in turn: one that is further away can be reachable where a nearer one is not.
  for (int opset = refusal->target_opset; !refusal->reachable_opset;) {
    ASSIGN_OR_RETURN(ir::Model model, source());
    const int own = OpsetsOf(model.header.opset_import())[domain];
    if (own == 0 || own == opset) return failure;
    opset += own > opset ? 1 : -1;
    trial.domain_opsets = {{domain, opset}};
    const absl::Status status = opset == own ? absl::OkStatus() : ConvertOpsets(model, reader, trial).status();
    if (absl::IsCancelled(status)) return status;
    if (status.ok()) refusal->reachable_opset = opset;
  }
  return RefusalStatus(*refusal);
}

}  // namespace opshift

#include "converter/rewrite/stepper.h"

#include "absl/strings/str_cat.h"
#include "converter/adapters/adapters.h"
#include "converter/rewrite/expansion.h"
#include "converter/rewrite/legality.h"

namespace opshift {
namespace {

// Real chains of rewrites are a few deep. More means that two rules undo each other.
constexpr int kMaxDepth = 40;

std::string DescribeType(const Facts& facts) {
  if (!facts.container) return std::string(ir::Info(facts.type).name);
  return facts.container->has_optional_type() ? "this optional type" : "this sequence type";
}

}  // namespace

absl::StatusOr<bool> Stepper::Convert(ir::Node& node, int opset, const OperatorHistory& history) {
  Trip trip = {node, history, 0};
  RETURN_IF_ERROR(Advance(trip, opset));
  return trip.changed;
}

const OperatorRules& Stepper::RulesFor(const Trip& trip) {
  const OperatorRules*& rules = rules_[&trip.history];
  return *(rules = rules ? rules : &RulesOf(trip.node.domain(), trip.node.op_type()));
}

absl::Status Stepper::Advance(Trip& trip, int opset) {
  ir::Node& node = trip.node;
  if (trip.depth > kMaxDepth) return absl::InternalError(absl::StrCat("the rules for ", node.op_type(), " do not end"));
  const int target = host_.TargetOf(node.domain());
  const OperatorVersion *source = trip.history.At(opset), *wanted = trip.history.At(target);
  if (!source) return Lower(trip, nullptr, opset, target);

  const bool missing = !wanted || wanted->deprecated;
  const OperatorVersion* stop = wanted;
  if (missing && target <= opset) {
    const Lowering* lowering = RulesFor(trip).lowering;
    stop = lowering && lowering->from ? std::min(source, trip.history.At(lowering->from)) : source;
  }
  if (source != stop || missing) RETURN_IF_ERROR(CheckWellFormed(node, *source, host_.analysis()));
  for (const OperatorVersion* at = source; at != stop;) {
    const OperatorVersion* next = at < stop ? at + 1 : at - 1;
    RETURN_IF_ERROR(Step(trip, *at, *next));
    if (node.is_removed()) return absl::OkStatus();
    // The oldest schemas have no inference, and those of ai.onnx.ml little.
    if ((!at->infer || node.domain() == kMlDomain) && next->infer && next > at) {
      host_.Analyse(node, next->since);
      if (trip.depth == 0 && !trip.changed) host_.NoteFalseShapes(node);
    }
    at = next;
  }
  if (missing) return Lower(trip, stop, stop->since, target);
  if (const Rewrite repair = RepairOf(node, opset, target)) RETURN_IF_ERROR(Apply(trip, stop, target, "", repair));
  return source != stop || trip.depth > 0 ? FitTypes(trip, *source, *stop, target) : absl::OkStatus();
}

absl::Status Stepper::Step(Trip& trip, const OperatorVersion& from, const OperatorVersion& to) {
  const bool up = to.since > from.since;
  const int since = std::max(from.since, to.since);
  const auto& changes = RulesFor(trip).changes;
  const auto row = changes.find(since);
  const Rewrite rewrite = row == changes.end() ? nullptr : up ? row->second->up : row->second->down;
  if (row != changes.end() && !rewrite && up && since > 6) return absl::OkStatus();  // The commonest step by far.
  const std::string way_out = absl::StrCat("target opset ", up ? since - 1 : since, up ? " or earlier" : " or later");
  return Apply(trip, &from, up ? since : since - 1, way_out, [&](Builder& b) {
    if (row == changes.end()) return Refuse(absl::StrCat("opshift has no rule for the change at opset ", since));
    if (rewrite) RETURN_IF_ERROR(rewrite(b));
    return trip.node.is_removed() ? absl::OkStatus() : FitSignature(b, to);
  });
}

absl::Status Stepper::Lower(Trip& trip, const OperatorVersion* version, int opset, int target) {
  const Lowering* lowering = RulesFor(trip).lowering;
  if (!version) {
    // The experiments of the first opsets have lowerings and no schemas; runtimes dropped them at 10.
    const Rewrite experiment = target > opset && opset < 10 ? ExperimentOf(trip.node, target) : nullptr;
    if (experiment) return Apply(trip, nullptr, target, "", experiment);
    if (const OperatorVersion* namesake = trip.history.At(target)) {
      const std::string way_out = absl::StrCat("target opset ", trip.history.versions.front().since - 1, " or earlier");
      RETURN_IF_ERROR(Apply(trip, nullptr, target, way_out,
                            [&](Builder&) { return CheckFitsNamesake(trip.node, *namesake, host_.analysis()); }));
    }
    host_.Warn(absl::StrCat(trip.node.op_type(), " is not a standard operator of ", DomainName(trip.node.domain()),
                            " opset ", opset, "; it was passed through unchanged"));
    return absl::OkStatus();
  }
  const int first = trip.history.versions.front().since;
  const bool retired = target >= trip.history.versions.back().since;
  const std::string way_out =
      retired ? absl::StrCat("target opset ", version->since - 1, " or earlier")
              : absl::StrCat("target opset ",
                             trip.history.versions.front().deprecated ? trip.history.versions.back().since : first,
                             " or later");
  return Apply(trip, version, opset, way_out, [&](Builder& b) {
    if (lowering) return lowering->lower(b);
    if (HasSchemaBody(*version)) return ExpandSchemaBody(b);
    return Refuse(absl::StrCat("it first appears at opset ", first, ", and older operators cannot do its work"));
  });
}

absl::Status Stepper::FitTypes(Trip& trip, const OperatorVersion& source, const OperatorVersion& version, int target) {
  const std::optional<TypeMismatch> mismatch = FindTypeMismatch(trip.node, version, host_.analysis());
  if (!mismatch) {
    if (trip.depth == 0 && version.since < source.since && MayLackType(trip.node, source, version, host_.analysis())) {
      host_.Warn(absl::StrCat("the type of an input of ", trip.node.op_type(), " is unknown, and opset ", target,
                              " allows fewer; declare it in value_info, or runtimes may reject the result"));
    }
    return absl::OkStatus();
  }
  const OperatorVersion* fitting = &version;
  const OperatorVersion* end = trip.history.versions.data() + trip.history.versions.size();
  while (fitting != end && FindTypeMismatch(trip.node, *fitting, host_.analysis())) ++fitting;
  // A type that the source's version lacked too is the source's own fault, for the checker to report.
  if (trip.depth == 0 && !trip.changed && FindTypeMismatch(trip.node, source, host_.analysis()))
    return absl::OkStatus();
  const std::string way_out = fitting == end ? "" : absl::StrCat("target opset ", fitting->since, " or later");
  return Apply(trip, &version, target, way_out, [&](Builder& b) {
    RETURN_IF_ERROR(AvoidType(b, *mismatch->parameter, *mismatch->facts));
    if (b.changed()) return absl::OkStatus();
    return Refuse(absl::StrCat("at opset ", target, " '", mismatch->parameter->name, "' cannot be of ",
                               mismatch->facts->container ? "" : "type ", DescribeType(*mismatch->facts)));
  });
}

absl::Status Stepper::Apply(Trip& trip, const OperatorVersion* version, int next_opset, std::string_view way_out,
                            absl::FunctionRef<absl::Status(Builder&)> rewrite) {
  Builder b(host_, trip.node, version, next_opset);
  absl::Status status;
  try {
    status = rewrite(b);
  } catch (const std::out_of_range&) {
    status = Malformed("its attributes and the shapes of its inputs do not agree");
  }
  status = b.Finish(status);
  if (absl::IsFailedPrecondition(status)) {
    const bool first = status.message().ends_with('\n') || way_out.empty();
    const std::string prefix = trip.depth > 0 ? absl::StrCat("its rewrite uses ", trip.node.op_type(), ": ") : "";
    return absl::FailedPreconditionError(absl::StrCat(prefix, status.message(), first ? "" : ", or ", way_out));
  }
  RETURN_IF_ERROR(status);
  trip.changed |= b.changed();
  for (const auto& [node, opset] : b.new_nodes()) {
    Trip inner = {*node, schemas_.Of(node->domain(), node->op_type()), trip.depth + 1};
    RETURN_IF_ERROR(Advance(inner, opset));
  }
  return absl::OkStatus();
}

}  // namespace opshift

#include "tools/format/json.h"

#include "nlohmann/json.hpp"
#include "tools/format/failure.h"
#include "tools/format/text.h"

namespace opshift::format {
namespace {

using Json = nlohmann::ordered_json;

// Names in a model need not be UTF-8. Numbers that are not finite come out as null.
std::string Dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

template <typename Items, typename Convert>
Json Array(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

const char* Name(DataAction action) {
  switch (action) {
    case DataAction::kShared:
      return "shared";
    case DataAction::kCopied:
      return "copied";
    case DataAction::kRepacked:
      return "repacked";
    case DataAction::kInlined:
      return "inlined";
    case DataAction::kSpilled:
      return "spilled";
    case DataAction::kNone:
      break;
  }
  return "none";
}

const char* Name(verify::Outcome outcome) {
  if (outcome == verify::Outcome::kAgree) return "agree";
  return outcome == verify::Outcome::kRandom ? "random" : "differ";
}

Json Object(const absl::Status& status) {
  if (status.ok()) return {{"ok", true}};
  Json error = {{"kind", KindOf(status.code()).name}, {"message", status.message()}};
  if (const std::optional<Refusal> refusal = GetRefusal(status)) {
    error["domain"] = refusal->domain;
    error["target_opset"] = refusal->target_opset;
    error["reachable_opset"] = refusal->reachable_opset ? Json(*refusal->reachable_opset) : Json();
    error["blockers"] = Array(refusal->blockers, [](const Blocker& b) -> Json {
      return {
          {"op_type", b.op_type}, {"node", b.node}, {"place", b.place}, {"reason", b.reason}, {"way_out", b.way_out}};
    });
  }
  return {{"ok", false}, {"error", std::move(error)}};
}

Json Object(const Report& report) {
  const auto change = [](const OpsetChange& c) -> Json {
    return {{"domain", c.domain}, {"source", c.from}, {"target", c.to}};
  };
  return {{"ok", true},
          {"opsets", Array(report.opsets, change)},
          {"source_ir_version", report.source_ir_version},
          {"ir_version", report.ir_version},
          {"rewritten", report.rewritten},
          {"data_action", Name(report.data_action)},
          {"data_files", report.data_files},
          {"data_bytes", report.data_bytes},
          {"notices", report.notices},
          {"warnings", report.warnings}};
}

Json Object(const verify::Verification& verification) {
  const auto comparison = [](const verify::Comparison& c) -> Json {
    return {{"name", c.name},
            {"outcome", Name(c.outcome)},
            {"max_difference", c.max_difference},
            {"tolerance", c.tolerance},
            {"detail", c.detail}};
  };
  return {{"ok", verification.outcome != verify::Outcome::kDiffer},
          {"outcome", Name(verification.outcome)},
          {"onnxruntime_version", verification.onnxruntime_version},
          {"outputs", Array(verification.outputs, comparison)},
          {"first_difference", verification.first_difference ? comparison(*verification.first_difference) : Json()},
          {"notices", verification.notices}};
}

}  // namespace

std::string ToJson(const absl::Status& status) { return Dump(Object(status)); }
std::string ToJson(const Report& report) { return Dump(Object(report)); }
std::string ToJson(const verify::Verification& verification) { return Dump(Object(verification)); }

std::string ToJson(const verify::VerifiedConversion& conversion) {
  Json json = conversion.report ? Object(*conversion.report)
                                : Object(absl::FailedPreconditionError(DescribeRejection(conversion.verification)));
  json["verification"] = Object(conversion.verification);
  return Dump(json);
}

std::string ToJson(const Inspection& inspection) {
  const auto value = [](const Inspection::Value& v) -> Json { return {{"name", v.name}, {"type", v.type}}; };
  const auto file = [](const Inspection::DataFile& f) -> Json {
    return {{"location", f.location},
            {"tensors", f.tensors},
            {"bytes", f.bytes},
            {"fault", f.fault.empty() ? Json() : Json(f.fault)}};
  };
  const auto cause = [](const Inspection::Cause& c) -> Json {
    return {{"op_type", c.op_type}, {"reason", c.reason}, {"count", c.count}};
  };
  const auto target = [&](const Inspection::Target& t) -> Json {
    return {{"domain", t.domain},
            {"opset", t.opset},
            {"reachable", t.blocked_by.empty()},
            {"blocked_by", Array(t.blocked_by, cause)}};
  };
  return Dump({{"ok", true},
               {"ir_version", inspection.ir_version},
               {"producer", inspection.producer},
               {"opsets", inspection.opsets},
               {"inputs", Array(inspection.inputs, value)},
               {"outputs", Array(inspection.outputs, value)},
               {"operators", inspection.operators},
               {"functions", inspection.functions},
               {"inline_bytes", inspection.inline_bytes},
               {"data_files", Array(inspection.data_files, file)},
               {"targets", Array(inspection.targets, target)}});
}

}  // namespace opshift::format

#include "converter/refusal.h"

#include <map>
#include <tuple>

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace opshift {
namespace {

constexpr std::string_view kPayload = "opshift/refusal";
constexpr size_t kHeadFields = 3, kBlockerFields = 5;

std::string Describe(const Refusal& refusal) {
  const size_t count = refusal.blockers.size();
  std::string text = absl::StrCat("cannot convert to ", refusal.domain == "ai.onnx" ? "" : refusal.domain + " ",
                                  "opset ", refusal.target_opset, ": ", count, count == 1 ? " blocker" : " blockers");
  using Cause = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::map<Cause, size_t> index;
  std::vector<std::vector<const Blocker*>> groups;
  for (const Blocker& blocker : refusal.blockers) {
    const auto [entry, added] = index.try_emplace({blocker.op_type, blocker.reason, blocker.way_out}, groups.size());
    if (added) groups.emplace_back();
    groups[entry->second].push_back(&blocker);
  }
  for (const auto& group : groups) {
    const Blocker& first = *group.front();
    absl::StrAppend(&text, "\n  ", first.op_type, first.op_type.empty() ? "" : ": ", first.reason);
    for (const Blocker* blocker : group) absl::StrAppend(&text, "\n    '", blocker->node, "' in ", blocker->place);
    absl::StrAppend(&text, "\n    way out: ", first.way_out);
  }
  if (refusal.reachable_opset) {
    absl::StrAppend(&text, "\nthe ", *refusal.reachable_opset > refusal.target_opset ? "lowest" : "highest",
                    " opset that this model can reach is ", *refusal.reachable_opset);
  }
  return text;
}

}  // namespace

absl::Status RefusalStatus(const Refusal& refusal) {
  // One escaped field per line.
  std::string payload = absl::StrCat(absl::CEscape(refusal.domain), "\n", refusal.target_opset, "\n",
                                     refusal.reachable_opset.value_or(0));
  for (const Blocker& b : refusal.blockers) {
    for (const std::string* field : {&b.op_type, &b.node, &b.place, &b.reason, &b.way_out}) {
      absl::StrAppend(&payload, "\n", absl::CEscape(*field));
    }
  }
  absl::Status status = absl::FailedPreconditionError(Describe(refusal));
  status.SetPayload(kPayload, absl::Cord(std::move(payload)));
  return status;
}

std::optional<Refusal> GetRefusal(const absl::Status& status) {
  const std::optional<absl::Cord> payload = status.GetPayload(kPayload);
  if (!payload) return std::nullopt;
  std::vector<std::string> fields = absl::StrSplit(std::string(*payload), '\n');
  for (std::string& field : fields) {
    if (!absl::CUnescape(std::string(field), &field)) return std::nullopt;
  }
  Refusal refusal;
  int reachable = 0;
  if (fields.size() < kHeadFields || !absl::SimpleAtoi(fields[1], &refusal.target_opset) ||
      !absl::SimpleAtoi(fields[2], &reachable)) {
    return std::nullopt;
  }
  refusal.domain = fields[0];
  if (reachable != 0) refusal.reachable_opset = reachable;
  for (size_t i = kHeadFields; i + kBlockerFields <= fields.size(); i += kBlockerFields) {
    refusal.blockers.push_back({fields[i], fields[i + 1], fields[i + 2], fields[i + 3], fields[i + 4]});
  }
  return refusal;
}

}  // namespace opshift

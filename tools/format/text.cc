#include "tools/format/text.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/format/sizes.h"

namespace opshift::format {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kWidth = 96;     // Of a list, before it wraps.
constexpr size_t kMostFiles = 8;  // Named in a summary; a model may have thousands.

// The label once, and the lines in a column beside it.
std::string Section(std::string_view label, const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) absl::StrAppendFormat(&text, "%-10s %s\n", text.empty() ? label : "", line);
  return text;
}

Lines Wrap(const Lines& items) {
  Lines lines;
  for (const std::string& item : items) {
    if (!lines.empty()) lines.back() += ',';
    if (lines.empty() || lines.back().size() + item.size() > kWidth) {
      lines.push_back(item);
    } else {
      absl::StrAppend(&lines.back(), " ", item);
    }
  }
  return lines;
}

std::string Count(int64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

Lines MostFrequentFirst(const std::map<std::string, int64_t>& counts) {
  std::vector<std::pair<std::string, int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  Lines items;
  for (const auto& [name, count] : sorted) items.push_back(absl::StrCat(count, " ", name));
  return Wrap(items);
}

std::string Change(int from, int to) {
  if (from == to) return absl::StrCat(to, " (unchanged)");
  return from == 0 ? absl::StrCat(to, " (added)") : absl::StrCat(from, " -> ", to);
}

std::string DescribeData(const Report& report) {
  const std::string size = FormatSize(report.data_bytes);
  const std::string files = report.data_files.size() > kMostFiles ? Count(report.data_files.size(), "file")
                                                                  : absl::StrJoin(report.data_files, ", ");
  switch (report.data_action) {
    case DataAction::kShared:
      return absl::StrCat("shared with the input, untouched: ", files, " (", size, ")");
    case DataAction::kCopied:
      return absl::StrCat("copied to ", files, " (", size, ")");
    case DataAction::kRepacked:
      if (!files.empty()) return absl::StrCat("repacked into ", files, " (", size, ")");
      break;
    case DataAction::kSpilled:
      return absl::StrCat("moved out to ", files, " (", size, ")");
    case DataAction::kInlined:
      return "brought into the model file";
    case DataAction::kNone:
      break;
  }
  return "all in the model file";
}

Lines DescribeValues(const std::vector<Inspection::Value>& values) {
  Lines lines;
  for (const auto& value : values) lines.push_back(absl::StrCat(value.name, ": ", value.type));
  return lines;
}

Lines DescribeWeights(const Inspection& inspection) {
  Lines lines = {absl::StrCat(FormatSize(inspection.inline_bytes), " in the model file")};
  const bool name_all = inspection.data_files.size() <= kMostFiles;
  int64_t other_files = 0, other_bytes = 0;
  for (const auto& file : inspection.data_files) {
    if (name_all || !file.fault.empty()) {
      lines.push_back(absl::StrFormat("%s in %s (%s): %s", FormatSize(file.bytes), file.location,
                                      Count(file.tensors, "tensor"), file.fault.empty() ? "whole" : file.fault));
    } else {
      ++other_files;
      other_bytes += file.bytes;
    }
  }
  if (other_files > 0)
    lines.push_back(absl::StrCat(FormatSize(other_bytes), " in ", Count(other_files, "file"), ": whole"));
  return lines;
}

// Neighbouring opsets of which the same thing is true share a row.
class OpsetTable {
 public:
  void Add(const Inspection::Target& target, const std::string& fact) {
    const auto [latest, is_new] = latest_rows_.try_emplace({target.domain, fact}, rows_.size());
    if (is_new || rows_[latest->second].last + 1 != target.opset) {
      latest->second = rows_.size();
      rows_.push_back({.domain = target.domain, .first = target.opset, .fact = fact});
    }
    rows_[latest->second].last = target.opset;
  }

  Lines ToLines() const {
    Lines lines;
    for (const Row& row : rows_) {
      std::string range = absl::StrCat(row.domain, " ", row.first);
      if (row.last > row.first) absl::StrAppend(&range, "-", row.last);
      lines.push_back(absl::StrFormat("%-14s %s", range, row.fact));
    }
    return lines;
  }

 private:
  struct Row {
    std::string domain;
    int first;
    int last;
    std::string fact;
  };

  std::vector<Row> rows_;
  std::map<std::pair<std::string, std::string>, size_t> latest_rows_;  // By domain and fact.
};

std::string DescribeTargets(const std::vector<Inspection::Target>& targets) {
  OpsetTable answers, blockers;
  for (const Inspection::Target& target : targets) {
    answers.Add(target, target.blocked_by.empty() ? "reachable" : "blocked");
    for (const auto& cause : target.blocked_by) {
      blockers.Add(target, cause.op_type.empty() ? cause.reason
                                                 : absl::StrCat(cause.count, " ", cause.op_type, ": ", cause.reason));
    }
  }
  return Section("targets", answers.ToLines()) + Section("blockers", blockers.ToLines());
}

std::string DescribeComparison(const verify::Comparison& comparison) {
  if (comparison.outcome == verify::Outcome::kRandom) return comparison.name + ": not compared, as it is random";
  std::string text = comparison.name + (comparison.outcome == verify::Outcome::kAgree ? ": agrees" : ": DIFFERS");
  if (std::isfinite(comparison.max_difference)) {
    absl::StrAppendFormat(&text, ", largest difference %.3g (tolerance %g)", comparison.max_difference,
                          comparison.tolerance);
  }
  return comparison.detail.empty() ? text : absl::StrCat(text, "; ", comparison.detail);
}

std::string_view Verdict(verify::Outcome outcome) {
  if (outcome == verify::Outcome::kAgree) return "the outputs agree";
  if (outcome == verify::Outcome::kDiffer) return "the outputs differ";
  return "the model draws random numbers, so some outputs could not be compared; no difference elsewhere";
}

}  // namespace

std::string ToText(const Report& report) {
  Lines opsets;
  for (const OpsetChange& change : report.opsets)
    opsets.push_back(change.domain + " " + Change(change.from, change.to));
  const Lines rewritten = report.rewritten.empty() ? Lines{"no nodes"} : MostFrequentFirst(report.rewritten);
  return absl::StrCat(
      Section("opsets", Wrap(opsets)), Section("IR version", {Change(report.source_ir_version, report.ir_version)}),
      Section("rewritten", rewritten), Section("data", {DescribeData(report)}), Section("notice", report.notices));
}

std::string ToText(const Inspection& inspection) {
  Lines opsets;
  for (const auto& [domain, version] : inspection.opsets) opsets.push_back(absl::StrCat(domain, " ", version));
  return absl::StrCat(
      Section("opsets", Wrap(opsets)), Section("IR version", {absl::StrCat(inspection.ir_version)}),
      Section("producer", inspection.producer.empty() ? Lines{} : Lines{inspection.producer}),
      Section("inputs", DescribeValues(inspection.inputs)), Section("outputs", DescribeValues(inspection.outputs)),
      Section("operators", MostFrequentFirst(inspection.operators)), Section("functions", Wrap(inspection.functions)),
      Section("weights", DescribeWeights(inspection)), DescribeTargets(inspection.targets));
}

std::string ToText(const verify::Verification& verification) {
  Lines outputs, first;
  for (const auto& output : verification.outputs) outputs.push_back(DescribeComparison(output));
  if (verification.first_difference) first.push_back(DescribeComparison(*verification.first_difference));
  return absl::StrCat(Section("outputs", outputs), Section("first at", first), Section("notice", verification.notices),
                      Section("verdict", {absl::StrCat(Verdict(verification.outcome), " (onnxruntime ",
                                                       verification.onnxruntime_version, ")")}));
}

std::string DescribeRejection(const verify::Verification& verification) {
  return absl::StrCat("the converted model computes other values than its source, so nothing was written\n",
                      absl::StripTrailingAsciiWhitespace(ToText(verification)));
}

}  // namespace opshift::format

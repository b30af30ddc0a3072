#include "converter/reference/page.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "converter/reference/operators.h"

namespace opshift {
namespace {

constexpr std::string_view kMarker =
    "<!-- From here on the page is written by `tools/bazel run //converter/reference:update_docs`. -->\n";

using Cells = std::vector<std::string>;

// Operators whose other cells are equal share a row.
class Table {
 public:
  void Add(const OperatorEntry& op, const Cells& cells) {
    const auto [found, is_new] = places_.try_emplace(cells, rows_.size());
    if (is_new) rows_.emplace_back(Cells(), cells);
    rows_[found->second].first.push_back(op.name);
  }

  std::string Markdown(const Cells& headings) const {
    std::string text = Line(headings) + Line(Cells(headings.size(), "---"));
    for (auto [ops, cells] : rows_) {
      cells.insert(cells.begin(), absl::StrJoin(ops, ", "));
      text += Line(cells);
    }
    return text;
  }

 private:
  static std::string Line(const Cells& cells) {
    std::string line = "|";
    for (const std::string& cell : cells) absl::StrAppend(&line, " ", absl::StrReplaceAll(cell, {{"|", "\\|"}}), " |");
    return line + "\n";
  }

  std::map<Cells, size_t> places_;
  std::vector<std::pair<Cells, Cells>> rows_;
};

std::string Opset(const OperatorEntry& op, int opset) { return absl::StrCat(op.domain.empty() ? "" : "ml ", opset); }

// What a step without a rewrite does: the driver drops the parts that `to` lacks, if the node does not use them.
std::string Kept(const OperatorVersion& from, const OperatorVersion& to) {
  if (to.deprecated) return "Replaced";
  Cells parts;
  for (const AttributeSpec& attribute : from.attributes) {
    if (!to.attribute(attribute.name) && attribute.name != "consumed_inputs") parts.push_back(attribute.name);
  }
  for (size_t i = 0; i < from.inputs.size(); ++i) {
    if (!to.input(i)) parts.push_back(from.inputs[i].name);
  }
  for (size_t i = 0; i < from.outputs.size(); ++i) {
    if (!to.output(i)) parts.push_back(from.outputs[i].name);
  }
  return parts.empty() ? "Kept" : absl::StrCat("Refused if it uses `", absl::StrJoin(parts, "`, `"), "`");
}

std::string Tables() {
  Table changes, neutral, lowerings, obstacles;
  for (const OperatorEntry& op : AllOperators()) {
    Cells neutral_opsets;
    for (const auto& [since, rule] : op.rules->changes) {
      const OperatorVersion *before = op.history.At(since - 1), *after = op.history.At(since);
      if (!before) continue;
      const std::string up = rule->up ? "Rewritten" : Kept(*before, *after);
      const std::string down = rule->down ? "Rewritten" : Kept(*after, *before);
      if (up == "Kept" && down == "Kept" && rule->conditions.empty()) {
        neutral_opsets.push_back(Opset(op, since));
      } else {
        changes.Add(op, {Opset(op, since), std::string(rule->change), up, down, std::string(rule->conditions)});
      }
    }
    if (!neutral_opsets.empty()) neutral.Add(op, {absl::StrJoin(neutral_opsets, ", ")});
    if (!op.MayBeMissing()) continue;
    std::string opsets = "from " + Opset(op, op.FirstOpset());
    if (op.history.versions.back().deprecated) absl::StrAppend(&opsets, " to ", op.history.versions.back().since - 1);
    if (const Lowering* lowering = op.rules->lowering) {
      lowerings.Add(op, {opsets, std::string(lowering->how), std::string(lowering->conditions)});
    } else if (op.has_body) {
      lowerings.Add(op, {opsets, "The standard's function body", "Those of the operators in it"});
    } else {
      obstacles.Add(op, {Opset(op, op.FirstOpset()), std::string(op.obstacle)});
    }
  }
  return absl::StrCat("\n## Changes between versions\n\n",
                      changes.Markdown({"Operators", "At opset", "Change", "Up", "Down", "Conditions"}),
                      "\n## Operators that the target lacks\n\n",
                      lowerings.Markdown({"Operators", "In opsets", "Written as", "Conditions"}),
                      "\n## Operators that cannot go below their first opset\n\n",
                      obstacles.Markdown({"Operators", "First opset", "Why"}),
                      "\n## Changes that need no rewrite\n\nThese add types, drop a hint or change the wording.\n\n",
                      neutral.Markdown({"Operators", "At opsets"}));
}

}  // namespace

std::optional<std::string> UpdatedOperatorPage(std::string_view page) {
  const size_t marker = page.find(kMarker);
  if (marker == std::string_view::npos) return std::nullopt;
  return absl::StrCat(page.substr(0, marker), kMarker, Tables());
}

}  // namespace opshift

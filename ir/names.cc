#include "ir/names.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "ir/visit.h"

namespace opshift::ir {

NameSource::NameSource(const Model& model) {
  ForEachGraph(model, [&](Graph& graph) { Reserve(graph); });
  for (const auto& function : model.functions) Reserve(function->header.name());
}

NameSource::NameSource(Graph& body) {
  ForEachGraph(body, [&](Graph& graph) { Reserve(graph); });
}

void NameSource::Reserve(const Graph& graph) {
  for (const Value& value : graph.values()) Reserve(value.name());
  for (const onnx::ValueInfoProto& info : graph.header.value_info()) Reserve(info.name());
  for (const Node* node = graph.first(); node; node = node->next()) Reserve(node->name());
}

std::string_view NameSource::Stem(std::string_view name) {
  size_t end = name.size();
  while (end > 0 && name[end - 1] >= '0' && name[end - 1] <= '9') --end;
  return end < name.size() && name.substr(0, end).ends_with("__") ? name.substr(0, end - 2) : name;
}

void NameSource::Reserve(std::string_view name) {
  const size_t stem = Stem(name).size();
  uint64_t number = 0;
  if (stem < name.size() && absl::SimpleAtoi(name.substr(stem + 2), &number)) taken_.insert(number);
}

std::string NameSource::Fresh(std::string_view hint) {
  while (taken_.contains(++last_)) {
  }
  return absl::StrCat(Stem(hint), "__", last_);
}

}  // namespace opshift::ir

#include "converter/rewrite/call_graph.h"

#include "absl/strings/str_cat.h"
#include "converter/analysis/schemas.h"
#include "ir/visit.h"

namespace opshift {
namespace {

struct Cost {
  int64_t nodes = 0;
  int depth = 0;
  bool open = false;
  int64_t graph_uses = 0;  // How often a graph that the caller passes may be written out.

  void Add(const Cost& part, int64_t times) {
    constexpr int64_t kCeiling = int64_t{1} << 30;
    nodes = std::min(nodes + part.nodes * times, kCeiling);
    graph_uses = std::min(graph_uses + part.graph_uses * times, kCeiling);
    depth = std::max(depth, part.depth);
  }
};

class CostWalk {
 public:
  CostWalk(const ir::Model& model, const CallGraph& calls)
      : model_(model), calls_(calls), costs_(model.functions.size()) {}

  Cost OfGraph(const ir::Graph& graph, int depth) {
    Cost total = {.nodes = static_cast<int64_t>(graph.node_count())};
    for (const ir::Node* node = graph.first(); node && status.ok(); node = node->next()) {
      const int callee = calls_.Callee(*node);
      const Cost call = callee < 0 ? Cost() : OfFunction(callee, depth + 1);
      total.Add({.nodes = call.nodes, .depth = call.depth}, 1);
      total.Add(OfAttributes(node->attributes, depth), std::max<int64_t>(1, call.graph_uses));
    }
    return total;
  }

  Cost OfAttributes(const std::vector<ir::Attribute>& attributes, int depth) {
    Cost total;
    for (const ir::Attribute& attribute : attributes) {
      total.graph_uses += attribute.is_reference() && attribute.proto.type() == onnx::AttributeProto::GRAPH;
      if (!attribute.contents) continue;
      if (attribute.graph()) total.Add(OfGraph(*attribute.graph(), depth), 1);
      for (const auto& graph : attribute.contents->graphs) total.Add(OfGraph(*graph, depth), 1);
    }
    return total;
  }

  Cost OfFunction(int index, int depth) {
    ir::Function& function = *model_.functions[index];
    Cost& cost = costs_[index];
    if (cost.open) {
      status.Update(absl::InvalidArgumentError(absl::StrCat("function '", function.header.name(), "' is recursive")));
    } else if (cost.depth == 0 && depth <= CallGraph::kMaxDepth) {
      cost.open = true;
      const Cost defaults = OfAttributes(function.defaults, depth);
      cost = OfGraph(function.body, depth);
      cost.Add(defaults, cost.graph_uses);
      ++cost.depth;
    }
    if (std::max(depth, cost.depth) > CallGraph::kMaxDepth) {
      status.Update(absl::ResourceExhaustedError(absl::StrCat("function '", function.header.name(),
                                                              "' is in a chain of more than ", CallGraph::kMaxDepth,
                                                              " nested calls, which is the limit")));
    }
    return cost;
  }

  absl::Status status;

 private:
  const ir::Model& model_;
  const CallGraph& calls_;
  std::vector<Cost> costs_;
};

}  // namespace

CallGraph::CallGraph(const ir::Model& model) : model_(model) {
  for (size_t i = 0; i < model.functions.size(); ++i) {
    const onnx::FunctionProto& header = model.functions[i]->header;
    index_.try_emplace({CanonicalDomain(header.domain()), header.name(), header.overload()}, i);
  }
}

int CallGraph::Callee(const ir::Node& node) const {
  if (index_.empty()) return -1;
  const auto found = index_.find(std::tuple<std::string_view, std::string_view, std::string_view>(
      CanonicalDomain(node.domain()), node.op_type(), node.header.overload()));
  return found == index_.end() ? -1 : found->second;
}

absl::Status CallGraph::CheckLimits() const {
  if (index_.empty()) return absl::OkStatus();
  CostWalk walk(model_, *this);
  // The graph's own nodes do not count.
  int64_t nodes = walk.OfGraph(*model_.graph, 0).nodes;
  ir::ForEachGraph(*model_.graph, [&](ir::Graph& graph) { nodes -= static_cast<int64_t>(graph.node_count()); });
  for (size_t i = 0; i < model_.functions.size(); ++i)
    nodes = std::max(nodes, walk.OfFunction(static_cast<int>(i), 1).nodes);
  if (!walk.status.ok() || nodes <= kMaxExpansion) return walk.status;
  return absl::ResourceExhaustedError(
      absl::StrCat("the model's function calls expand to more than ", kMaxExpansion, " nodes, which is the limit"));
}

}  // namespace opshift

// What the builder needs from the conversion that it serves. Internal.
#pragma once

#include <string>
#include <string_view>

#include "converter/analysis/analysis.h"
#include "ir/graph.h"

namespace opshift {

class RewriteHost {
 public:
  virtual ~RewriteHost() = default;

  virtual Analysis& analysis() = 0;
  virtual std::string FreshName(std::string_view hint) = 0;
  virtual int TargetOf(std::string_view domain) = 0;
  virtual bool IsFunctionBody(const ir::Graph& graph) const = 0;

  // Infers the outputs of a new node that is written in `opset`, and converts its subgraphs.
  virtual void Analyse(ir::Node& node, int opset) = 0;
  // The graph's nodes are the builder's own, and will be converted one by one.
  virtual void AdoptGraph(const ir::Graph& graph) = 0;
  // A value that all nodes of the graph can use. Equal literals give the same value.
  virtual ir::Value* Constant(ir::Graph& graph, Literal literal) = 0;
  virtual bool IsPooledConstant(const ir::Value* value) const = 0;
  // The value, and whatever only it needs, goes at the end if nothing uses it by then.
  virtual void RemoveIfUnused(ir::Value* value) = 0;

  // For a node that is still as the source had it: remembers the declared shapes that its analysis disproves.
  virtual void NoteFalseShapes(const ir::Node& node) = 0;
  virtual void Warn(std::string message) = 0;
  // Shapes that the model declares by the older inference will be corrected.
  virtual void InferredShapesChange() = 0;
};

}  // namespace opshift

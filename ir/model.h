// A model, its functions and its training graphs. Internal.
#pragma once

#include <memory>
#include <vector>

#include "ir/graph.h"
#include "onnx/onnx_pb.h"

namespace opshift::ir {

struct Function {
  onnx::FunctionProto header;       // Everything but nodes, attribute defaults and value_info.
  std::vector<Attribute> defaults;  // Of the attributes that a caller may omit.
  Graph body;                       // Holds the value_info.
};

struct TrainingInfo {
  onnx::TrainingInfoProto header;  // Everything but the two graphs, whose enclosing scope is the main graph.
  std::unique_ptr<Graph> initialization;
  std::unique_ptr<Graph> algorithm;
};

struct Model {
  onnx::ModelProto header;       // Everything but what follows.
  std::unique_ptr<Graph> graph;  // Null only in a malformed model.
  std::vector<std::unique_ptr<Function>> functions;
  std::vector<TrainingInfo> training;
};

}  // namespace opshift::ir

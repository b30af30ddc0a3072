// What a model holds, and which opsets it can reach. Internal.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace opshift {

struct Inspection {
  struct Value {
    std::string name;
    std::string type;  // As ONNX text spells it, such as "float[batch,3]".
  };
  struct DataFile {
    std::string location;
    int64_t tensors = 0;
    int64_t bytes = 0;  // Of those tensors.
    std::string fault;  // The first one. Empty if the file holds them all.
  };
  // The blockers that share an operator and a reason.
  struct Cause {
    std::string op_type;
    std::string reason;
    int64_t count = 0;
  };
  struct Target {
    std::string domain;
    int opset = 0;
    std::vector<Cause> blocked_by;  // Empty if the model reaches this opset.
  };

  int64_t ir_version = 0;
  std::string producer;
  std::map<std::string, int64_t> opsets;  // "ai.onnx" is the default domain.
  std::vector<Value> inputs;              // Without those that have an initializer.
  std::vector<Value> outputs;
  std::map<std::string, int64_t> operators;  // Nodes at every depth; each function's body counts once.
  std::vector<std::string> functions;
  int64_t inline_bytes = 0;
  std::vector<DataFile> data_files;
  std::vector<Target> targets;
};

}  // namespace opshift

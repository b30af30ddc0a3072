// libonnx's strict shape inference, in linear time and past the first fault. Internal.
#pragma once

#include <memory>
#include <optional>

#include "converter/check/fault.h"
#include "onnx/onnx_pb.h"

namespace opshift::check {

class SupervisingRegistry;

class Inference {
 public:
  // The view's frame must have passed the checker and the call limits.
  Inference(onnx::ModelProto& view, Findings& findings);
  ~Inference();

  // Infers the graph that the view now holds, the frame or a checked batch, which gains the inferred types.
  // False if that found faults.
  bool Run();

 private:
  onnx::ModelProto& view_;
  Findings& findings_;
  std::unique_ptr<SupervisingRegistry> registry_;
  std::optional<onnx::NodeProto> unknown_operator_;  // The first in the main graph.
};

}  // namespace opshift::check

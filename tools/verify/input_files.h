// Gives the contents of the user's files to the model's inputs.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "onnx/onnx_pb.h"
#include "tools/verify/data.h"
#include "tools/verify/verification.h"

namespace opshift::verify {

// A value goes to the input named on the command line; else to the one named by its key in an .npz, by the
// tensor in a .pb, or by the file; else, from a .npy or .pb, to the first input that has none yet.
absl::StatusOr<NamedData> ReadInputFiles(const std::vector<InputFile>& files, const onnx::GraphProto& graph);

}  // namespace opshift::verify

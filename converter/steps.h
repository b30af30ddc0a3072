// The parts that whole conversions and the single steps of opshift.h have in common. Internal.
#pragma once

#include <exception>
#include <memory>
#include <new>

#include "absl/strings/str_cat.h"
#include "converter/model_state.h"
#include "converter/options.h"
#include "converter/report.h"
#include "ir/io/output.h"

namespace opshift {

// Runs `body`, and turns any exception into its status.
template <typename Body>
auto WithoutExceptions(Body body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("unexpected exception: ", error.what()));
  } catch (...) {
    return absl::InternalError("unexpected exception");
  }
}

absl::StatusOr<std::unique_ptr<Model::State>> LoadState(io::FileSystem& files, const io::Path& path,
                                                        const Options& options);
absl::StatusOr<ir::Model> ImportMessage(onnx::ModelProto proto);

// kOutOfRange for sizes that make no sense.
absl::StatusOr<io::OutputOptions> ToOutputOptions(const Options& options);
void AddToReport(io::OutputSummary summary, Report& report);

}  // namespace opshift

// The native half of the Python module. Models cross as serialised bytes and results as JSON, so the protobuf
// of the Python process and ours never meet.
#include <atomic>
#include <chrono>
#include <future>

#include "converter/inspect/inspect.h"
#include "converter/opshift.h"
#include "converter/pipeline.h"
#include "ir/status_macros.h"
#include "nanobind/nanobind.h"
#include "nanobind/stl/filesystem.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/pair.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"
#include "nanobind/stl/vector.h"
#include "tools/format/json.h"
#include "tools/format/sizes.h"
#include "tools/verify/verify.h"

namespace opshift::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
using Cancelled = std::function<bool()>;
using verify::VerifyOptions;

// Does the work on another thread without the GIL, while this one watches for Ctrl-C. An interrupt is raised
// only after the work has cleaned up.
std::string Interruptibly(const std::function<std::string(const Cancelled&)>& work) {
  std::atomic<bool> interrupted = false;
  std::future<std::string> result =
      std::async(std::launch::async, [&] { return work([&] { return interrupted.load(); }); });
  const auto is_done = [&] {
    const nb::gil_scoped_release release;
    return result.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
  };
  while (!is_done()) {
    if (!interrupted && PyErr_CheckSignals() != 0) interrupted = true;
  }
  if (interrupted) throw nb::python_error();
  return result.get();
}

template <typename Result>
std::string Json(const absl::StatusOr<Result>& result) {
  return result.ok() ? format::ToJson(*result) : format::ToJson(result.status());
}

absl::StatusOr<Report> ConvertBytes(std::string_view source, const Options& options, std::string& converted) {
  onnx::ModelProto proto;
  if (!proto.ParseFromString(source))
    return absl::InvalidArgumentError("the model is nested more deeply than protobuf reads");
  ASSIGN_OR_RETURN(ConvertedProto result, ConvertProto(proto, options));
  if (result.model.ByteSizeLong() > INT32_MAX) {
    return absl::FailedPreconditionError("the result is past 2 GiB, which a ModelProto cannot carry; use convert_file");
  }
  converted = result.model.SerializeAsString();
  return std::move(result.report);
}

void DefineOptions(nb::module_& module) {
  nb::enum_<ExternalData>(module, "ExternalData")
      .value("auto", ExternalData::kAuto)
      .value("copy", ExternalData::kCopy)
      .value("repack", ExternalData::kRepack)
      .value("inline", ExternalData::kInline);
  nb::enum_<CheckLevel>(module, "CheckLevel")
      .value("full", CheckLevel::kFull)
      .value("basic", CheckLevel::kBasic)
      .value("none", CheckLevel::kNone);
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("target_opset", &Options::target_opset)
      .def_rw("domain_opsets", &Options::domain_opsets)
      .def_rw("ir_version", &Options::ir_version)
      .def_rw("inline_functions", &Options::inline_functions)
      .def_rw("check", &Options::check)
      .def_rw("external_data", &Options::external_data)
      .def_rw("size_threshold", &Options::size_threshold)
      .def_rw("align", &Options::align)
      .def_rw("max_shard_size", &Options::max_shard_size)
      .def_rw("allow_outside_data", &Options::allow_outside_data)
      .def_rw("force", &Options::force)
      .def_rw("sync", &Options::sync)
      .def_rw("dry_run", &Options::dry_run);
  nb::class_<verify::InputFile>(module, "InputFile").def(nb::init<std::string, Path>());
  nb::class_<VerifyOptions>(module, "VerifyOptions")
      .def(nb::init<>())
      .def_rw("inputs", &VerifyOptions::inputs)
      .def_rw("dims", &VerifyOptions::dims)
      .def_rw("tolerance", &VerifyOptions::tolerance)
      .def_rw("onnxruntime", &VerifyOptions::onnxruntime)
      .def_rw("allow_outside_data", &VerifyOptions::allow_outside_data);
}

void DefineFunctions(nb::module_& module) {
  module.def("parse_size", [](std::string_view text) {
    const absl::StatusOr<int64_t> size = format::ParseSize(text);
    return std::pair(format::ToJson(size.status()), size.value_or(0));
  });
  module.def("convert_bytes", [](const nb::bytes& model, Options options) {
    const std::string_view source(model.c_str(), model.size());
    std::string converted;
    std::string json = Interruptibly([&](const Cancelled& cancelled) {
      options.cancelled = cancelled;
      return Json(ConvertBytes(source, options, converted));
    });
    return std::pair(std::move(json), nb::bytes(converted.data(), converted.size()));
  });
  module.def("convert_file", [](const Path& input, const Path& output, Options options) {
    return Interruptibly([&](const Cancelled& cancelled) {
      options.cancelled = cancelled;
      return Json(ConvertFile(input, output, options));
    });
  });
  module.def("convert_and_verify",
             [](const Path& input, const Path& output, Options options, VerifyOptions verify_options) {
               return Interruptibly([&](const Cancelled& cancelled) {
                 options.cancelled = verify_options.cancelled = cancelled;
                 return Json(verify::ConvertAndVerify(input, output, options, verify_options));
               });
             });
  module.def("check", [](const Path& path, Options options) {
    return Interruptibly([&](const Cancelled& cancelled) {
      options.cancelled = cancelled;
      const absl::StatusOr<Model> model = Load(path, options);
      return format::ToJson(model.ok() ? Check(*model, options.check) : model.status());
    });
  });
  module.def("inspect", [](const Path& path, Options options) {
    return Interruptibly([&](const Cancelled& cancelled) {
      options.cancelled = cancelled;
      return Json(Inspect(path, options));
    });
  });
  module.def("verify", [](const Path& source, const Path& converted, VerifyOptions options) {
    return Interruptibly([&](const Cancelled& cancelled) {
      options.cancelled = cancelled;
      return Json(verify::Verify(source, converted, options));
    });
  });
}

}  // namespace
}  // namespace opshift::python

NB_MODULE(_core, module) {
  // A daemon thread may still hold options at exit; that is no leak worth a report.
  nanobind::set_leak_warnings(false);
  module.attr("VERSION") = opshift::Version();
  module.attr("LATEST_OPSET") = opshift::kLatestOpset;
  opshift::python::DefineOptions(module);
  opshift::python::DefineFunctions(module);
}

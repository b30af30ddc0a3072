#include "tools/verify/session.h"

#include <chrono>
#include <cstring>
#include <future>
#include <memory>

#include "absl/strings/ascii.h"
#include "ir/status_macros.h"
#include "onnxruntime/core/session/onnxruntime_c_api.h"

namespace opshift::verify {
namespace {

// An object of the runtime, with the function that releases it.
template <typename T>
class Owned {
 public:
  explicit Owned(void (*release)(T*)) : release_(release) {}
  Owned(Owned&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)), release_(other.release_) {}
  ~Owned() {
    if (pointer_) release_(pointer_);
  }

  T* get() const { return pointer_; }
  T** out() { return &pointer_; }

 private:
  T* pointer_ = nullptr;
  void (*release_)(T*);
};

class Session {
 public:
  explicit Session(const Runtime& runtime) : runtime_(runtime), api_(*runtime.api), session_(api_.ReleaseSession) {}

  absl::Status Open(const RunRequest& request) {
    RETURN_IF_ERROR(Check(api_.GetAllocatorWithDefaultOptions(&allocator_)));
    Owned<OrtSessionOptions> options(api_.ReleaseSessionOptions);
    RETURN_IF_ERROR(Check(api_.CreateSessionOptions(options.out())));
    RETURN_IF_ERROR(Check(api_.SetSessionGraphOptimizationLevel(options.get(), ORT_DISABLE_ALL)));
    RETURN_IF_ERROR(Check(api_.SetSessionLogSeverityLevel(options.get(), ORT_LOGGING_LEVEL_FATAL)));
    std::error_code error;
    const std::filesystem::path path = std::filesystem::absolute(request.path, error);
    if (!request.edited)
      return Check(api_.CreateSession(runtime_.environment, path.c_str(), options.get(), session_.out()));

    const std::string& bytes = *request.edited;
    RETURN_IF_ERROR(Check(api_.AddSessionConfigEntry(
        options.get(), "session.model_external_initializers_file_folder_path", path.parent_path().c_str())));
    return Check(
        api_.CreateSessionFromArray(runtime_.environment, bytes.data(), bytes.size(), options.get(), session_.out()));
  }

  absl::StatusOr<NamedData> Run(const RunRequest& request, const NamedData& inputs) {
    std::vector<Owned<OrtValue>> owned;
    std::vector<const char*> input_names, output_names;
    std::vector<const OrtValue*> input_values;
    for (const auto& [name, data] : inputs) {
      if (data.kind == Data::Kind::kAbsent) continue;
      ASSIGN_OR_RETURN(Owned<OrtValue> value, ToValue(data));
      input_names.push_back(name.c_str());
      input_values.push_back(owned.emplace_back(std::move(value)).get());
    }
    for (const std::string& name : request.outputs) output_names.push_back(name.c_str());
    std::vector<OrtValue*> output_values(output_names.size());

    Owned<OrtRunOptions> options(api_.ReleaseRunOptions);
    RETURN_IF_ERROR(Check(api_.CreateRunOptions(options.out())));
    RETURN_IF_ERROR(Check(api_.RunOptionsSetRunLogSeverityLevel(options.get(), ORT_LOGGING_LEVEL_FATAL)));
    std::future<OrtStatus*> run = std::async(std::launch::async, [&] {
      return api_.Run(session_.get(), options.get(), input_names.data(), input_values.data(), input_values.size(),
                      output_names.data(), output_names.size(), output_values.data());
    });
    while (run.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      if (request.cancelled && request.cancelled()) Check(api_.RunOptionsSetTerminate(options.get())).IgnoreError();
    }
    absl::Status status = Check(run.get());
    if (!status.ok()) status = absl::InvalidArgumentError(status.message());

    NamedData outputs;
    for (size_t i = 0; i < output_values.size(); ++i) {
      Owned<OrtValue> value(api_.ReleaseValue);
      *value.out() = output_values[i];
      if (status.ok()) status = ReadValue(value.get(), outputs[request.outputs[i]] = {});
    }
    RETURN_IF_ERROR(status);
    return outputs;
  }

 private:
  absl::Status Check(OrtStatus* result) const {
    if (!result) return absl::OkStatus();
    const bool lacks_kernel = api_.GetErrorCode(result) == ORT_NOT_IMPLEMENTED;
    const absl::Status status(lacks_kernel ? absl::StatusCode::kUnimplemented : absl::StatusCode::kUnavailable,
                              absl::StripAsciiWhitespace(api_.GetErrorMessage(result)));
    api_.ReleaseStatus(result);
    return status;
  }

  absl::StatusOr<Owned<OrtValue>> ToValue(const Data& data) const {
    Owned<OrtValue> value(api_.ReleaseValue);
    if (data.kind == Data::Kind::kTensor) {
      RETURN_IF_ERROR(
          Check(api_.CreateTensorAsOrtValue(allocator_, data.shape.data(), data.shape.size(),
                                            static_cast<ONNXTensorElementDataType>(data.type), value.out())));
      RETURN_IF_ERROR(FillTensor(data, value.get()));
      return value;
    }
    std::vector<Owned<OrtValue>> owned;
    std::vector<const OrtValue*> items;
    for (const Data& item : data.items) {
      ASSIGN_OR_RETURN(Owned<OrtValue> item_value, ToValue(item));
      items.push_back(owned.emplace_back(std::move(item_value)).get());
    }
    const ONNXType type = data.kind == Data::Kind::kMap ? ONNX_TYPE_MAP : ONNX_TYPE_SEQUENCE;
    RETURN_IF_ERROR(Check(api_.CreateValue(items.data(), items.size(), type, value.out())));
    return value;
  }

  absl::Status FillTensor(const Data& data, OrtValue* value) const {
    if (data.type == ir::kString) {
      std::vector<const char*> strings;
      for (const std::string& text : data.strings) strings.push_back(text.c_str());
      return Check(api_.FillStringTensor(value, strings.data(), strings.size()));
    }
    void* bytes = nullptr;
    RETURN_IF_ERROR(Check(api_.GetTensorMutableData(value, &bytes)));
    data.bytes.copy(static_cast<char*>(bytes), data.bytes.size());
    return absl::OkStatus();
  }

  absl::Status ReadValue(OrtValue* value, Data& data) const {
    int has_value = 0;
    if (value) RETURN_IF_ERROR(Check(api_.HasValue(value, &has_value)));
    if (!has_value) return absl::OkStatus();
    ONNXType type = ONNX_TYPE_UNKNOWN;
    RETURN_IF_ERROR(Check(api_.GetValueType(value, &type)));
    if (type == ONNX_TYPE_TENSOR) return ReadTensor(value, data);
    if (type != ONNX_TYPE_SEQUENCE && type != ONNX_TYPE_MAP) {
      return absl::UnavailableError("an output is sparse or opaque, and cannot be compared");
    }
    data.kind = type == ONNX_TYPE_MAP ? Data::Kind::kMap : Data::Kind::kSequence;
    size_t count = 0;
    RETURN_IF_ERROR(Check(api_.GetValueCount(value, &count)));
    for (size_t i = 0; i < count; ++i) {
      Owned<OrtValue> item(api_.ReleaseValue);
      RETURN_IF_ERROR(Check(api_.GetValue(value, static_cast<int>(i), allocator_, item.out())));
      RETURN_IF_ERROR(ReadValue(item.get(), data.items.emplace_back()));
    }
    return absl::OkStatus();
  }

  absl::Status ReadTensor(OrtValue* value, Data& data) const {
    Owned<OrtTensorTypeAndShapeInfo> info(api_.ReleaseTensorTypeAndShapeInfo);
    ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
    size_t rank = 0;
    RETURN_IF_ERROR(Check(api_.GetTensorTypeAndShape(value, info.out())));
    RETURN_IF_ERROR(Check(api_.GetTensorElementType(info.get(), &type)));
    RETURN_IF_ERROR(Check(api_.GetDimensionsCount(info.get(), &rank)));
    std::vector<int64_t> shape(rank);
    RETURN_IF_ERROR(Check(api_.GetDimensions(info.get(), shape.data(), rank)));
    ASSIGN_OR_RETURN(data, NewTensor(static_cast<ir::DataType>(type), std::move(shape)));
    for (size_t i = 0; i < data.strings.size(); ++i) {
      size_t length = 0;
      RETURN_IF_ERROR(Check(api_.GetStringTensorElementLength(value, i, &length)));
      data.strings[i].resize(length);
      RETURN_IF_ERROR(Check(api_.GetStringTensorElement(value, length, i, data.strings[i].data())));
    }
    if (data.bytes.empty()) return absl::OkStatus();
    void* bytes = nullptr;
    RETURN_IF_ERROR(Check(api_.GetTensorMutableData(value, &bytes)));
    std::memcpy(data.bytes.data(), bytes, data.bytes.size());
    return absl::OkStatus();
  }

  const Runtime& runtime_;
  const OrtApi& api_;
  Owned<OrtSession> session_;
  OrtAllocator* allocator_ = nullptr;
};

}  // namespace

absl::StatusOr<NamedData> RunModel(const Runtime& runtime, const RunRequest& request, const NamedData& inputs) {
  Session session(runtime);
  RETURN_IF_ERROR(session.Open(request));
  absl::StatusOr<NamedData> outputs = session.Run(request, inputs);
  if (request.cancelled && request.cancelled()) return absl::CancelledError("cancelled");
  return outputs;
}

}  // namespace opshift::verify

// libonnx's operator schemas, digested once per operator. Internal.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converter/analysis/facts.h"

namespace onnx {
class OpSchema;
struct InferenceContext;
}  // namespace onnx

namespace opshift {

inline constexpr std::string_view kMlDomain = "ai.onnx.ml";

// The default domain has two spellings. We use "" within and "ai.onnx" in messages.
inline std::string_view CanonicalDomain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }
inline std::string DomainName(std::string_view domain) { return std::string(domain.empty() ? "ai.onnx" : domain); }

// Nothing for a domain that libonnx does not know.
std::optional<int> LatestOpset(std::string_view domain);

// An input or output of a schema.
struct Parameter {
  enum Form { kTensor, kSequence, kOptional, kOptionalSequence, kFormCount };

  bool Allows(ir::DataType type) const { return (types[kTensor] >> type) & 1; }
  // True where the type is unknown.
  bool Allows(const Facts& facts) const;

  std::string name;
  std::string variable;  // Parameters that share it have one type. Empty in a list of mixed types.
  std::array<uint32_t, kFormCount> types = {};  // A bit for each element type.
  bool optional = false;
  bool variadic = false;
};

struct AttributeSpec {
  std::string name;
  onnx::AttributeProto::AttributeType type;
  bool required;
  const onnx::AttributeProto* default_value;  // May be null.
};

struct OperatorVersion {
  // Null past the last parameter.
  const Parameter* input(size_t index) const;
  const Parameter* output(size_t index) const;
  const AttributeSpec* attribute(std::string_view name) const;

  const onnx::OpSchema* schema = nullptr;
  int since = 0;
  bool deprecated = false;
  int min_inputs = 0;
  int min_outputs = 0;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<AttributeSpec> attributes;
  std::function<void(onnx::InferenceContext&)> infer;  // May be empty.
};

struct OperatorHistory {
  // Null before the operator exists.
  const OperatorVersion* At(int opset) const;

  std::vector<OperatorVersion> versions;  // Oldest first. Empty for an unknown operator.
};

// A cache for one thread.
class Schemas {
 public:
  const OperatorHistory& Of(std::string_view domain, const std::string& op_type);

 private:
  absl::flat_hash_map<std::string, absl::flat_hash_map<std::string, std::unique_ptr<OperatorHistory>>> domains_;
};

}  // namespace opshift

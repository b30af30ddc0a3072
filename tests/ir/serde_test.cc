#include "ir/serde.h"

#include <random>

#include "gmock/gmock.h"
#include "ir/visit.h"

namespace opshift::ir {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Fills messages from their descriptors, so that a field added to onnx.proto is covered without an edit.
class Filler {
 public:
  explicit Filler(int seed) : random_(seed) {}

  void Fill(Message& message, int depth) {
    const Descriptor& descriptor = *message.GetDescriptor();
    if (&descriptor == onnx::TensorProto::descriptor()) ++tensors;
    for (int i = 0; i < descriptor.field_count(); ++i) {
      const FieldDescriptor* field = descriptor.field(i);
      const auto* oneof = field->real_containing_oneof();
      if (oneof && message.GetReflection()->HasOneof(message, oneof)) continue;
      if (field->message_type() && depth == 0) continue;
      for (int n = Pick(field->is_repeated() ? 3 : 2); n > 0; --n) Add(message, field, depth);
    }
    if (Pick(2)) message.GetReflection()->MutableUnknownFields(&message)->AddLengthDelimited(900 + Pick(9), "future");
  }

  int tensors = 0;
  absl::flat_hash_set<const FieldDescriptor*> filled;

 private:
  int Pick(int count) { return static_cast<int>(random_() % count); }

  void Add(Message& m, const FieldDescriptor* f, int depth) {
    const auto& r = *m.GetReflection();
    const bool many = f->is_repeated();
    filled.insert(f);
    // Few names, the empty one among them, so that they collide, dangle and cross scopes.
    const std::string text(Pick(3), static_cast<char>('a' + Pick(3)));
    const int number = Pick(3);
    switch (f->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return many ? r.AddInt32(&m, f, number) : r.SetInt32(&m, f, number);
      case FieldDescriptor::CPPTYPE_INT64:
        return many ? r.AddInt64(&m, f, number) : r.SetInt64(&m, f, number);
      case FieldDescriptor::CPPTYPE_UINT64:
        return r.AddUInt64(&m, f, number);
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return r.AddDouble(&m, f, number);
      case FieldDescriptor::CPPTYPE_FLOAT:
        return many ? r.AddFloat(&m, f, number) : r.SetFloat(&m, f, number);
      case FieldDescriptor::CPPTYPE_STRING:
        return many ? r.AddString(&m, f, text) : r.SetString(&m, f, text);
      case FieldDescriptor::CPPTYPE_ENUM:
        return r.SetEnum(&m, f, f->enum_type()->value(Pick(f->enum_type()->value_count())));
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return Fill(many ? *r.AddMessage(&m, f) : *r.MutableMessage(&m, f), depth - 1);
      default:
        FAIL() << "teach the filler about " << f->full_name();
    }
  }

  std::mt19937 random_;
};

void CollectFields(const Descriptor& descriptor, absl::flat_hash_set<const FieldDescriptor*>& fields) {
  for (int i = 0; i < descriptor.field_count(); ++i) {
    const FieldDescriptor* field = descriptor.field(i);
    if (fields.insert(field).second && field->message_type()) CollectFields(*field->message_type(), fields);
  }
}

TEST(Serde, KeepsEveryFieldAndVisitsEveryTensor) {
  absl::flat_hash_set<const FieldDescriptor*> missing;
  CollectFields(*onnx::ModelProto::descriptor(), missing);
  for (int seed = 0; seed < 300; ++seed) {
    Filler filler(seed);
    onnx::ModelProto source;
    filler.Fill(source, 8);
    const Model model = FromProto(source);
    ASSERT_TRUE(ToProto(model).SerializeAsString() == source.SerializeAsString()) << "seed " << seed;

    int visited = 0;
    ForEachTensor(model, [&](const Tensor&, const TensorPlace&) { ++visited; });
    ASSERT_EQ(visited, filler.tensors) << "seed " << seed;
    for (const FieldDescriptor* field : filler.filled) missing.erase(field);
  }
  for (const FieldDescriptor* field : missing) ADD_FAILURE() << "never filled: " << field->full_name();
}

TEST(Serde, CarriesSourceRangesBothWays) {
  onnx::ModelProto proto;
  MarkSourceRange(*proto.mutable_graph()->add_initializer(), {.offset = int64_t{5} << 32, .length = 7});
  const Model model = FromProto(ToProto(FromProto(proto)));
  const Tensor& tensor = *model.graph->initializers()[0];
  ASSERT_EQ(tensor.storage(), Tensor::Storage::kSourceRange);
  EXPECT_EQ(tensor.source_range()->offset, int64_t{5} << 32);
  EXPECT_EQ(tensor.source_range()->length, 7);
  EXPECT_TRUE(tensor.proto().external_data().empty());
}

}  // namespace
}  // namespace opshift::ir

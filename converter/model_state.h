// What a public Model holds. Internal.
#pragma once

#include <functional>
#include <memory>

#include "converter/opshift.h"
#include "ir/io/source.h"
#include "ir/model.h"

namespace opshift {

struct Model::State {
  const ir::TensorReader& reader() const { return source ? *source : ir::MemoryOnlyReader(); }

  ir::Model model;
  std::unique_ptr<io::Source> source;  // Null for a model that came from a message.
  std::function<bool()> cancelled;     // As given to Load.
};

}  // namespace opshift

// Joining jobs into one call, and parting its outputs. Only for signatures whose rows are independent.
#pragma once

#include "hotgraph/engine.h"
#include "serve/job.h"

namespace hotgraph::serve {

/// `at` counts elements.
void copy_into(Tensor& whole, int64_t at, const Tensor& part);

/// Whether the input's first extent is open, so that jobs are joined along it.
bool has_rows(const TensorSpec& input);

/// The rows that all such inputs have. It is 0 if they differ, or if an input is missing or does not fit.
int64_t rows_of(const Signature& signature, const NamedTensors& inputs);

/// Whether the two have rows of one shape, and are equal in all other inputs.
bool can_join(const Job& first, const Job& second);

/// Joins jobs' inputs in pinned memory, which it keeps from one batch to the next.
class Joiner {
 public:
  explicit Joiner(Engine engine) : engine_(std::move(engine)) {}

  /// The result lasts until the next call.
  NamedTensors join(std::span<const Job> jobs);

 private:
  Tensor room_for(const std::string& name, DType dtype, const Dims& shape);

  Engine engine_;
  NamedTensors buffers_;
};

/// These rows of each tensor, which share its elements.
NamedTensors slice_rows(const NamedTensors& tensors, int64_t first, int64_t rows);

}  // namespace hotgraph::serve

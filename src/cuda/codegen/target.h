#pragma once

#include <string_view>

#include "hotgraph/dtype.h"

namespace hotgraph::cuda {

/// What code generation knows of a GPU.
struct Target {
  int architecture;  ///< 90 for compute capability 9.0.
  int multiprocessors;
  int shared_bytes;                    ///< The most that one block can have.
  bool has_conditional_graphs = true;  ///< They came with CUDA 12.4's driver.

  bool is_hopper() const { return architecture == 90; }
  bool has_tf32() const { return architecture >= 80; }
  /// To the tensor cores, float32 is TF32. Volta's take other instructions, and go unused.
  bool has_tensor_cores_for(DType dtype) const {
    return architecture >= (dtype == DType::float32 || dtype == DType::bfloat16 ? 80 : 75);
  }
  bool has_asynchronous_copies() const { return architecture >= 80; }
  /// Whether a kernel can start before the previous one ends.
  bool can_overlap() const { return architecture >= 90; }

  /// This GPU within the limits of an older architecture, such as "86". Throws if that is unknown or newer.
  Target posing_as(std::string_view older) const;
};

}  // namespace hotgraph::cuda

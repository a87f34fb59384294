#pragma once

#include <string_view>

#include "hotgraph/dtype.h"

namespace hotgraph::cuda {

/// What code generation knows of a GPU.
struct Target {
  /// Each block costs this much shared memory beyond its own.
  static constexpr int kReservedBytes = 1024;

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

  /// How many blocks with this much shared memory fit on a multiprocessor, and the other way round.
  int blocks_fitting(int bytes) const { return (shared_bytes + kReservedBytes) / (bytes + kReservedBytes); }
  int shared_bytes_each(int blocks) const { return (shared_bytes + kReservedBytes) / blocks - kReservedBytes; }

  /// This GPU within the limits of an older architecture, such as "86". Throws if that is unknown or newer.
  Target posing_as(std::string_view older) const;
};

}  // namespace hotgraph::cuda

// Windows that keep the channels apart: depthwise convolution and pooling.
#pragma once

#include "cpu/simd/outlet.h"
#include "ir/ops/window.h"

namespace hotgraph::cpu {

struct Sliding {
  enum class Kind { weighted_sum, maximum, average };

  Kind kind;
  ir::WindowAxis down;
  ir::WindowAxis across;
  int64_t channels;
  /// [taps..., channels], for a weighted sum.
  const float* weights = nullptr;
};

/// Computes one row of the results. Rows are numbered across the batch.
void slide(const Sliding& sliding, const float* images, int64_t row, const Outlet& outlet);

}  // namespace hotgraph::cpu

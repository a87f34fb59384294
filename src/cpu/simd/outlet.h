#pragma once

#include <cstdint>
#include <limits>

namespace hotgraph::cpu {

/// Where a layer's sums go, and what is done to them while they are still in registers.
struct Outlet {
  /// A row of channels for each pixel, `stride` apart.
  float* results = nullptr;
  int64_t stride = 0;

  /// Each of these two may be null.
  const float* bias = nullptr;
  const float* residual = nullptr;
  int64_t residual_stride = 0;

  /// A NaN passes through these limits.
  float lowest = -std::numeric_limits<float>::infinity();
  float highest = std::numeric_limits<float>::infinity();

  /// The outlet whose first pixel is this one.
  Outlet from(int64_t pixel) const {
    Outlet later = *this;
    later.results += pixel * stride;
    if (residual) later.residual += pixel * residual_stride;
    return later;
  }
};

}  // namespace hotgraph::cpu

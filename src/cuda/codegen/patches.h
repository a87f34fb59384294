#pragma once

#include "cuda/codegen/lowerings.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cuda {

/// A pooling, or a convolution of each channel by itself, for device/patch.cuh.
struct ChannelWindow {
  Buffer source;
  std::vector<ir::WindowAxis> axes;
  /// How to pool, or the weights.
  std::variant<ir::Pooling, Buffer> work;
  Epilogue epilogue;
};

/// A tactic for each shape of patch, unless the window is too large or irregular to unroll.
std::optional<Step> lower_in_patches(const ChannelWindow& window, const Target& target);

}  // namespace hotgraph::cuda

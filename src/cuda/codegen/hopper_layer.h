#pragma once

#include "cuda/codegen/lowerings.h"
#include "cuda/device/hopper_geometry.h"

namespace hotgraph::cuda {

/// A linear op with constant weights, as a 2-D convolution for the tensor cores.
struct HopperLayer {
  /// Down, then across. A matrix product is a pointwise convolution of an image one pixel high.
  std::array<ir::WindowAxis, 2> axes;
  int64_t images;
  int64_t channels;
  int64_t filters;
  /// What the tensor cores read the image as. To them, float32 is TF32.
  DType dtype;
  const Tensor* weights;
  bool transposed_weights = false;

  int element_bytes() const { return static_cast<int>(size_of(dtype)); }
  int64_t taps() const { return axes[0].taps * axes[1].taps; }
  /// Whether each pixel of the result comes from one of the image alone, and whether that is the same one.
  bool reads_one_pixel() const;
  bool is_pointwise() const;
};

/// Nothing, unless the target is Hopper and the node is such an op, narrower than FP32 and not empty.
std::optional<HopperLayer> hopper_layer(const ir::Node& node, const Target& target);

/// The order of each filter's weights: see Folding and WeightPacking.
struct WeightOrder {
  int fold_down = 1;
  int fold_across = 1;
  int64_t pitch;
  int64_t span;
  int64_t taps_across;
  int64_t depth;  ///< In all, with zeros at the end.
  int run = 0;
};

/// The weights as [filters, depth], in the order that leaves each thread with neighbouring filters.
struct PackedWeights {
  Buffer buffer;
  Dims shape;

  TensorMapSpec map(int row_bytes, int filters) const;
};

PackedWeights pack_weights(const HopperLayer& layer, const WeightOrder& order, Placement& placement);

}  // namespace hotgraph::cuda

#pragma once

#include "ir/graph.h"

namespace hotgraph::passes {

/// Layers with fewer weights, such as depthwise ones, save little room in 8 bits, and often round worst.
inline constexpr int64_t kFewWeights = 1 << 15;

/// The layer's result is about `sums * scales + shifts`, where the sums are of its operand's integers and `weights`.
struct IntegerWeights {
  /// int8, with the result's channels last.
  Tensor weights;
  std::vector<float> scales;
  /// They cancel the mean of the error that rounding the weights makes.
  std::vector<float> shifts;
};

/// `steps` and `means` are those of each channel of the layer's operand. `means` may be empty.
IntegerWeights quantize_weights(const ir::Node& layer, std::span<const float> steps, std::span<const float> means);

}  // namespace hotgraph::passes

// The float32 layers that hotgraph has its own kernels for.
#pragma once

#include "cpu/kernel.h"
#include "ir/ops/window.h"

namespace hotgraph::cpu {

/// A window over images of two axes. A matrix product is a window of one tap over one row of pixels.
struct Layer {
  int64_t images = 1;
  ir::WindowAxis down;
  ir::WindowAxis across;
  int64_t channels = 0;  ///< Of the operand.
  int64_t filters = 0;   ///< The channels of the result.
  /// Whether it goes from the axes' outputs to their inputs, as a ConvTranspose does.
  bool is_backward = false;
  /// Whether each tap's matrix lies as [filters, channels].
  bool has_transposed_weights = false;
  /// Whether each filter reads one channel, its own, as in a pooling too.
  bool is_depthwise = false;
  bool is_matrix_product = false;

  int64_t taps() const { return down.taps * across.taps; }
  int64_t height() const { return is_backward ? down.input : down.output; }
  int64_t width() const { return is_backward ? across.input : across.output; }
  /// Of the result.
  int64_t pixels() const { return images * height() * width(); }
};

/// Nothing if the node is another op, or has operands that these kernels do not take.
std::optional<Layer> layer_of(const ir::Node& node);

/// Whether Winograd's method applies, and would be quicker.
bool suits_winograd(const Layer& layer, const plan::Group& group);

Kernel direct_kernel(const Layer& layer, const plan::Group& group, Device& device);
Kernel winograd_kernel(const Layer& layer, const plan::Group& group, Device& device);
Kernel sliding_kernel(const Layer& layer, const plan::Group& group, Device& device);

inline float* results_of(const plan::Group& group, Frame& frame) {
  return frame.tensor_of(group.nodes.back()->output()).mutable_values<float>().data();
}

/// Unlike Tensor::values(), it takes misaligned weights, which vector kernels can read as they lie.
inline const float* floats_of(const Tensor& tensor) { return reinterpret_cast<const float*>(tensor.data()); }

}  // namespace hotgraph::cpu

#pragma once

#include "cuda/codegen/hopper_layer.h"

namespace hotgraph::cuda {

/// A linear op as a 2-D convolution of operands that the copy engine can read.
struct HopperOperands {
  /// Down, then across. A matrix product is a pointwise convolution of an image one pixel high.
  std::array<ir::WindowAxis, 2> axes;
  int64_t images;
  /// The elements that a tap reads, and those between one pixel and the next.
  int64_t span;
  int64_t pitch;
  int64_t row_pitch;
  int64_t filters;
  /// The elements of a tap that one stage holds.
  int stage_depth;

  Buffer image;
  PackedWeights weights;
  /// Makes `image`, in the workspace, where the operand cannot be read as it lies.
  std::optional<Kernel> repack;
  size_t workspace_bytes = 0;

  int64_t rows() const { return images * axes[0].output * axes[1].output; }
  int stage_row_bytes() const { return stage_depth * static_cast<int>(size_of(image.dtype)); }
  int64_t tap_blocks() const;
  int64_t depth_blocks() const { return axes[0].taps * axes[1].taps * tap_blocks(); }
  /// Whether row i of the product is simply pixel i.
  bool is_matrix() const;

  /// Its boxes are one tap of consecutive windows.
  TensorMapSpec image_map(int box_rows) const;
  /// Its boxes are rectangles of the image.
  TensorMapSpec pixels_map(int width, int height) const;
  std::vector<Kernel> after_repacking(Kernel kernel) const;
  std::string summary() const;
};

/// Nothing, unless the job is a HopperLayer with a window within the copy engine's limits.
std::optional<HopperOperands> hopper_operands(const Job& job);

}  // namespace hotgraph::cuda

#pragma once

#include "cuda/codegen/lowerings.h"

namespace hotgraph::cuda {

/// A linear op as batches of grouped convolutions, whose factors lie in whole pieces along the depth.
struct MmaOperands {
  /// At least two. A matrix product is a pointwise convolution of an image one pixel high. A transposed convolution
  /// has the axes of the one that it undoes.
  std::vector<ir::WindowAxis> axes;
  bool is_transposed = false;
  int64_t images = 1;
  int64_t groups = 1;
  /// Of each group.
  int64_t columns;
  int64_t tap_pieces;
  /// Where each batch's factors start, in pieces.
  ir::View left_batches = ir::View::of({1});
  ir::View right_batches = ir::View::of({1});

  Buffer left;
  Buffer right;
  /// They make, in the workspace, those factors that cannot be read as they lie.
  std::vector<Kernel> repacks;
  Workspace workspace;

  int64_t batches() const { return element_count(left_batches.dims); }
  int64_t phases() const;
  /// The window of a phase with the most taps, or the only one.
  std::vector<ir::WindowAxis> phase_axes() const;
  /// Of each batch and phase.
  int64_t rows() const;
  int64_t depth_pieces() const;
  /// The pieces of all taps.
  int64_t column_pieces() const;
};

/// What the tensor cores would read a layer's first operand as, if its precision lets them. To them, float32 is TF32.
std::optional<DType> tensor_core_dtype(const ir::Node& layer);

/// Nothing if the job is empty, too large, or a transposed convolution that both strides and dilates along one axis.
std::optional<MmaOperands> mma_operands(const Job& job, DType dtype);

}  // namespace hotgraph::cuda

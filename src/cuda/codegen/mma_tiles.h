#pragma once

#include "cuda/codegen/mma_operands.h"
#include "cuda/device/mma_geometry.h"

namespace hotgraph::cuda {

/// A job for the portable matrix kernel: the tiles that could do it, and what each would cost.
struct MmaProblem {
  MmaOperands operands;
  Epilogue epilogue;
  Target target;
  bool uses_tensor_cores;
  bool backwards;

  std::vector<MmaTile> tiles() const;
  bool is_staple(const MmaTile& tile, int splits) const;

  int64_t tile_count(const MmaTile& tile) const;
  int64_t depth_stages(const MmaTile& tile) const;
  /// A shallow layer leaves some of the ring unused, and so room for more blocks.
  int shared_bytes(const MmaTile& tile, int splits) const;
  /// The blocks that the kernel is compiled to fit on a multiprocessor, as far as registers go.
  int register_residency(const MmaTile& tile) const;
  double estimate_us(const MmaTile& tile, int splits) const;
};

}  // namespace hotgraph::cuda

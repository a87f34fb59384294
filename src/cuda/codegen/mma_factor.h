#pragma once

#include "cuda/codegen/mma_operands.h"
#include "cuda/device/mma_geometry.h"

namespace hotgraph::cuda {

/// How to read an operand as rows along the depth, which the portable matrix kernel wants padded to whole pieces.
struct FactorRows {
  ir::View starts;
  int64_t length;
  int64_t stride = 1;
  /// See PaddedRows.
  int64_t block_rows = 1;
  int64_t blocks = 1;
  /// If set, the rows are these windows, and `starts` only counts them.
  std::optional<UnrolledWindows> windows;

  int64_t pieces(DType dtype) const;
  /// Whether the padded rows are few enough to be a tensor on the GPU.
  bool fits(DType dtype) const;
};

/// Where the padded rows of one of the job's operands lie: in place if they can, among the weights if they are
/// constant, and otherwise in the workspace, with a kernel added to `operands` that puts them there.
Buffer place_factor(const Job& job, size_t operand, const FactorRows& rows, DType dtype, MmaOperands& operands);

}  // namespace hotgraph::cuda

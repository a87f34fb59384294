#pragma once

#include "cuda/codegen/mma_operands.h"
#include "cuda/device/mma_geometry.h"

namespace hotgraph::cuda {

inline int64_t piece_elements(DType dtype) { return kPieceBytes / static_cast<int64_t>(size_of(dtype)); }

/// How to read an operand as rows along the depth, which the portable matrix kernel wants padded to whole pieces.
/// See PaddedRows.
struct FactorRows {
  ir::View lines;
  int64_t length;
  int64_t stride = 1;
  int64_t span = length;
  int64_t before = 0;
  int64_t step = 0;
  int64_t run = 1;
  int64_t cycle = 1;

  int64_t count() const { return element_count(lines.dims); }
  int64_t pieces(DType dtype) const;
  /// Whether the padded rows are few enough to be a tensor on the GPU.
  bool fits(DType dtype) const;
};

/// Where the padded rows of one of the job's operands lie: in place if they can, among the weights if they are
/// constant, and otherwise in the workspace, with a kernel added to `operands` that puts them there.
Buffer place_factor(const Job& job, size_t operand, const FactorRows& rows, DType dtype, MmaOperands& operands);

}  // namespace hotgraph::cuda

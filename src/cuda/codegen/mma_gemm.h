#pragma once

#include "cuda/codegen/lowerings.h"

namespace hotgraph::cuda {

/// A linear op on the portable matrix kernel, if the GPU has units for its type.
std::optional<Step> lower_mma_gemm(const Job& job);

}  // namespace hotgraph::cuda

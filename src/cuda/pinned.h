// Host memory that the GPU's copy engines reach by themselves, at the full rate of the bus.
#pragma once

#include "cuda/driver.h"
#include "hotgraph/tensor.h"

namespace hotgraph::cuda {

enum class Memory { ordinary, pinned, gpu };

/// Where the elements lie. It is pinned whichever library pinned it, as long as that was all of it.
Memory memory_of(const Tensor& tensor);

/// A GPU must be current. The tensor serves every GPU, and may outlive its back end.
Tensor make_pinned(DType dtype, Dims shape);

}  // namespace hotgraph::cuda

#pragma once

#include "plan/backend.h"

namespace hotgraph::cuda {

/// None without a working driver.
int gpu_count();
inline bool is_available() { return gpu_count() > 0; }

/// Throws an error that names what is missing: the driver, that GPU or NVRTC.
/// With `memory_limit` 0, it may take all that the GPU has free.
std::unique_ptr<plan::Backend> make_backend(int ordinal, size_t memory_limit = 0);

}  // namespace hotgraph::cuda

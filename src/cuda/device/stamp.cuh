#pragma once

#include "cuda/device/map.cuh"

namespace hotgraph::cuda {

/// Logs when the previous kernel ends. The log is a count, and then a step and a time in nanoseconds for each entry.
HOTGRAPH_INLINE void stamp(long long* log, int capacity, int step) {
  release_next_kernel();
  const long long entry = atomicAdd(reinterpret_cast<unsigned long long*>(log), 1);
  await_previous_kernel();
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
  if (entry >= capacity) return;
  log[1 + 2 * entry] = step;
  log[2 + 2 * entry] = now;
}

}  // namespace hotgraph::cuda

// The frame of every kernel. Something computes the head of a fusion group, a chunk at a time, and hands it to the
// generated Epilogue, which computes the pointwise nodes that follow and stores the results:
//
//   kWidth                                    the elements in a chunk
//   Columns load_columns(Chunk)               operands that depend on the column alone, such as a bias
//   Elements load_elements(Chunk)             the other operands, such as a residual
//   auto finish(Chunk, head, Columns, Elements)   stores the results, and may return one for another layer to read
//   void for_each_stream(visit)               shows `visit` the operands that have an element for each of the result's
//
// The loads are apart from `finish` so that a kernel can issue them before its long work.
#pragma once

#include "cuda/device/quick.cuh"

namespace hotgraph::cuda {

/// Neighbouring elements of the result. Only the first `count` exist, which may be none.
struct Chunk {
  int row;
  int column;
  int offset;
  int count;
};

/// Lets the next kernel set itself up while this one runs.
HOTGRAPH_INLINE void release_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Must come before a thread touches any memory but weights.
HOTGRAPH_INLINE void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// How many of the numbers below `count` satisfy `holds`, given that those all come first.
template <class Predicate>
HOTGRAPH_INLINE int partition_point(int count, const Predicate& holds) {
  int low = 0;
  while (low < count) {
    const int middle = low + (count - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

template <int Width>
HOTGRAPH_INLINE Chunk chunk_at(const Extents& extents, unsigned index) {
  const bool exists = index < extents.size / Width;
  const int offset = exists ? index * Width : 0;
  int row = offset;
  const int column = extents.columns.peel(row);
  return {row, column, offset, exists ? Width : 0};
}

template <class Epilogue, class Head>
HOTGRAPH_INLINE void finish(const Epilogue& epilogue, Chunk at, const Head& head) {
  epilogue.finish(at, head, epilogue.load_columns(at), epilogue.load_elements(at));
}

/// A thread for each chunk.
template <class Epilogue, class ComputeHead>
HOTGRAPH_INLINE void map(const Extents& extents, const Epilogue& epilogue, const ComputeHead& compute_head) {
  release_next_kernel();
  const Chunk at = chunk_at<Epilogue::kWidth>(extents, blockIdx.x * kBlockThreads + threadIdx.x);
  await_previous_kernel();
  if (at.count > 0) finish(epilogue, at, compute_head(at));
}

}  // namespace hotgraph::cuda

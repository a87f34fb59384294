// A stable, descending merge sort of each row, which drops whatever can no longer be among the first `keep`.
// Each element finds its own place, by counting those that precede it.
#pragma once

#include "cuda/device/map.cuh"

namespace hotgraph::cuda {

/// An integer that sorts as the number does. NaN is the largest, and the two zeros are equal.
template <class T>
HOTGRAPH_INLINE T key_of(T x) {
  return x;
}
template <class Key, class Real>
HOTGRAPH_INLINE Key key_of_real(Real x) {
  constexpr Key kLargest = ~0ULL >> (65 - 8 * sizeof(Key));
  const Key bits = x == 0 ? 0 : __builtin_bit_cast(Key, x);
  return x != x ? kLargest : bits < 0 ? bits ^ kLargest : bits;
}
HOTGRAPH_INLINE int key_of(float x) { return key_of_real<int>(x); }
HOTGRAPH_INLINE long long key_of(double x) { return key_of_real<long long>(x); }

template <class Key>
HOTGRAPH_INLINE bool precedes(Key key, Key other, bool came_first) {
  return key > other || (key == other && came_first);
}

/// One pass. It writes runs of keys, each where its elements lay before sorting, or if it is the last, the `values`.
template <class T, class Key, class Out>
struct Sorter {
  const T* x;
  Sorting shape;
  Key* keys;
  Out* values;
  int* indices;

  /// A thread compares its element with all the others of its run.
  HOTGRAPH_INLINE void make_runs() const {
    __shared__ Key block_keys[kBlockThreads];
    release_next_kernel();
    const int place = threadIdx.x % shape.run;
    int row = blockIdx.x * (kBlockThreads / shape.run) + threadIdx.x / shape.run;
    const int start = shape.runs_in_row.peel(row) * shape.run;
    const int length = row < shape.rows ? min(shape.run, shape.length - start) : 0;
    await_previous_kernel();

    const Key key = place < length ? key_of(widen(x[row * shape.length + start + place])) : Key{};
    block_keys[threadIdx.x] = key;
    __syncthreads();
    const Key* run = block_keys + threadIdx.x - place;
    int rank = 0;
#pragma unroll 16
    for (int other = 0; other < length; ++other) rank += precedes(run[other], key, other < place);
    if (place < length) put(row, start, rank, key, start + place);
  }

  /// Merges each `ways` runs, with a thread to search each of them for each element.
  HOTGRAPH_INLINE void merge_runs(const Key* old_keys, const int* old_indices, int ways) const {
    __shared__ int ranks[kMergeThreads];
    release_next_kernel();
    const int elements = kMergeThreads / ways;
    const int way = threadIdx.x / elements;
    const int seat = threadIdx.x % elements;
    const int kept = min(shape.run, shape.keep);
    const unsigned element = blockIdx.x * elements + seat;
    const int place = element % kept;
    int row = element / kept;
    const int own = shape.runs_in_row.peel(row);
    const int first = own - own % ways;
    const bool exists = row < shape.rows && place < shape.length - own * shape.run;
    ranks[threadIdx.x] = place;
    __syncthreads();
    await_previous_kernel();

    const int at = exists ? row * shape.length + own * shape.run + place : 0;
    const Key key = old_keys[at];
    const int index = old_indices[at];
    if (const int other = first + way; exists && other != own && other < shape.runs_in_row.value) {
      const Key* run = old_keys + row * shape.length + other * shape.run;
      atomicAdd(&ranks[seat], partition_point(min(shape.length - other * shape.run, kept),
                                              [&](int i) { return precedes(run[i], key, other < own); }));
    }
    __syncthreads();
    if (exists && way == 0) put(row, first * shape.run, ranks[seat], key, index);
  }

 private:
  HOTGRAPH_INLINE void put(int row, int start, int rank, Key key, int index) const {
    if (rank >= shape.keep) return;
    if (shape.is_last) {
      values[row * shape.keep + rank] = narrow<Out>(widen(x[row * shape.length + index]));
      indices[row * shape.keep + rank] = index;
    } else {
      keys[row * shape.length + start + rank] = key;
      indices[row * shape.length + start + rank] = index;
    }
  }
};

}  // namespace hotgraph::cuda

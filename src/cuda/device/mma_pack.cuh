// Heads that lay out a factor as the portable matrix kernel reads it: in rows along the depth, padded with zeros.
#pragma once

#include "cuda/device/map.cuh"
#include "cuda/device/mma_geometry.h"
#include "cuda/device/mma_ptx.cuh"

namespace hotgraph::cuda {

template <int N, int Access, int Rank, class T>
HOTGRAPH_INLINE auto read_padded_row(const T* x, const PaddedRows& rows, Chunk at) {
  int block = rows.block_rows.quotient(at.row);
  const int first = at.column - rows.blocks.peel(block) * rows.length;
  const T* row = x + rows.starts.at<Rank>(at.row);
  Pack<Wide<T>, N> values;
#pragma unroll
  for (int i = 0; i < N; i += Access) {
    const unsigned along = first + i;
    const auto run = read<Access>(row + along * rows.stride, along < rows.length ? Access : 0);
#pragma unroll
    for (int e = 0; e < Access; ++e) values[i + e] = run[e];
  }
  return values;
}

template <int N, class T>
HOTGRAPH_INLINE auto read_unrolled_window(const T* x, const UnrolledWindows& windows, Chunk at) {
  int line = at.row;
  const int first = windows.windows.peel(line) * windows.stride - windows.before + at.column;
  Pack<Wide<T>, N> values;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    const unsigned along = first + i;
    values[i] = read<1>(x + line * windows.length + along, at.column + i < windows.span && along < windows.length)[0];
  }
  return values;
}

template <class T, int N>
HOTGRAPH_INLINE Pack<float, N> rounded_to_tf32(const Pack<T, N>& values) {
  Pack<float, N> rounded;
#pragma unroll
  for (int i = 0; i < N; ++i) rounded[i] = __uint_as_float(round_to_tf32(__float_as_uint(values[i])));
  return rounded;
}

}  // namespace hotgraph::cuda

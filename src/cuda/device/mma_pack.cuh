// Heads that lay out a factor as the portable matrix kernel reads it: in rows along the depth, padded with zeros.
#pragma once

#include "cuda/device/map.cuh"
#include "cuda/device/mma_geometry.h"
#include "cuda/device/mma_ptx.cuh"

namespace hotgraph::cuda {

template <int N, int Access, int Rank, class T>
HOTGRAPH_INLINE auto read_padded_row(const T* x, const PaddedRows& rows, Chunk at) {
  int moves = rows.run.quotient(at.row);
  const int first = rows.cycle.peel(moves) * rows.step - rows.before + at.column;
  const T* line = x + rows.lines.at<Rank>(at.row);
  Pack<Wide<T>, N> values;
#pragma unroll
  for (int i = 0; i < N; i += Access) {
    const unsigned along = first + i;
    const bool exists = at.column + i < rows.span && along < rows.length;
    const auto part = read<Access>(line + along * rows.stride, exists ? Access : 0);
#pragma unroll
    for (int e = 0; e < Access; ++e) values[i + e] = part[e];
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

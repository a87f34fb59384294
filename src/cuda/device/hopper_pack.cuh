// Heads that rearrange images and weights for the Hopper matrix kernel.
#pragma once

#include "cuda/device/hopper_geometry.h"
#include "cuda/device/map.cuh"

namespace hotgraph::cuda {

/// A chunk of an image whose pixels are only padded with zero channels.
template <int Access, class T>
HOTGRAPH_INLINE auto read_widened_pixel(const T* x, const Folding& folding, Chunk at) {
  return read<kHopperChunk, Access>(x + at.row * folding.channels + at.column, folding.channels - at.column);
}

/// A chunk of an image with `Down` by `Across` pixels folded into each, and its padding made explicit.
template <int Down, int Across, int Channels, class T>
HOTGRAPH_INLINE auto read_folded_pixel(const T* x, const Folding& folding, Chunk at) {
  int image = at.row;
  const int left = folding.packed_width.peel(image) * Across - folding.left;
  const int top = folding.packed_height.peel(image) * Down - folding.top;
  Pack<Wide<T>, kHopperChunk> values;
#pragma unroll
  for (int i = 0; i < kHopperChunk; ++i) {
    const unsigned element = at.column + i;
    const unsigned down = element / (Across * Channels);
    const unsigned along = left * Channels + element % (Across * Channels);
    const unsigned row = top + down;
    const bool inside = down < Down && row < folding.height && along < folding.width * Channels;
    values[i] = read<1>(x + (image * folding.height + row) * folding.width * Channels + along, inside ? 1 : 0)[0];
  }
  return values;
}

/// The tensor cores deal a row out to four threads, `Piece` neighbouring elements at a time. With the element that this
/// returns at each position, a thread gets `run` neighbouring ones.
template <int Piece>
HOTGRAPH_INLINE int dealt_in_runs(int position, int run) {
  const int within = position % (4 * run);
  return position - within + within / Piece % 4 * run + within / (4 * Piece) * Piece + within % Piece;
}

/// A chunk of the packed weights, [filters, taps * span].
template <int ElementBytes, class T>
HOTGRAPH_INLINE auto read_packed_weights(const T* weights, const Folding& folding, const WeightPacking& packing,
                                         Chunk at) {
  const int filter = dealt_in_runs<2>(at.row, kHopperChunk);
  Pack<Wide<T>, kHopperChunk> values;
  for (int i = 0; i < kHopperChunk; ++i) {
    int tap = packing.run > 0 ? dealt_in_runs<4 / ElementBytes>(at.column + i, packing.run) : at.column + i;
    int pixel = packing.span.peel(tap);
    const int element = folding.pitch.peel(pixel);
    const int folded = element / folding.channels;
    const int across =
        (packing.packed_taps_across.peel(tap) + pixel) * folding.fold_across + folded % folding.fold_across;
    const int down = tap * folding.fold_down + folded / folding.fold_across;
    const bool exists = filter < packing.filters && folded < folding.fold_down * folding.fold_across &&
                        down < packing.taps_down && across < packing.taps_across;
    const int depth = (down * packing.taps_across + across) * folding.channels + element % folding.channels;
    values[i] = exists ? widen(weights[depth * packing.channel_stride + filter * packing.filter_stride]) : 0;
  }
  return values;
}

}  // namespace hotgraph::cuda

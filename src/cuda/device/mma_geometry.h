// What the host and the portable matrix kernel agree on. The host compiler and NVRTC both compile this file.
#pragma once

#include "cuda/device/geometry.h"

namespace hotgraph::cuda {

/// The kernel reads its factors in aligned pieces of this size, and counts their offsets in pieces.
inline constexpr int kPieceBytes = 16;
/// A warp's share of a tile is made of fragments, and it takes the depth in steps.
inline constexpr int kFragmentRows = 16;
inline constexpr int kFragmentColumns = 8;
inline constexpr int kStepBytes = 32;
inline constexpr int kMmaChunk = 8;
inline constexpr int kNarrowestTile = 32;

/// A block's share of the result, and how its warps divide that.
struct MmaTile {
  int rows;
  int columns;
  int depth_bytes;  ///< Of each line of a stage.
  int warps_down;
  int warps_across;
  /// The warps that share the same sums, each taking a part of every stage's depth.
  int slices;
  int stages;

  bool operator==(const MmaTile&) const = default;

  constexpr int threads() const { return warps_down * warps_across * slices * kWarpSize; }
  constexpr int sums_per_thread() const { return rows * columns * slices / threads(); }
  constexpr int stage_bytes() const { return (rows + columns) * depth_bytes; }

  /// Sums reach the epilogue through shared memory, a band of rows at a time. The block finishes a band in sweeps.
  constexpr int sweep_rows() const { return threads() * kMmaChunk / columns; }
  constexpr int band_rows() const {
    constexpr int kMostBandBytes = 40 << 10;
    int band = warps_down * kFragmentRows;
    while (band < rows && band <= sweep_rows() && 2 * band * band_row_bytes() <= kMostBandBytes) band *= 2;
    return band;
  }
  /// The padding spreads a fragment's rows over the banks.
  constexpr int band_pitch() const { return columns + kFragmentColumns; }
  constexpr int band_row_bytes() const { return slices * band_pitch() * 4; }
};

/// One axis of a transposed convolution. The outputs that are a whole number of strides apart form a phase, which is
/// an ordinary convolution with every stride-th tap.
struct PhasedAxis {
  Divisor phases;
  /// Some phases have one tap fewer than the window says.
  Divisor fewer_taps;
  int all_taps = 1;
  int before = 0;
  int output = 1;
};

/// Products of [rows, taps * pieces] by [columns, taps * pieces]. Groups lie side by side in the result, phases are
/// interleaved, and batches and splits of the depth lie one below the other.
struct MmaProduct {
  /// Over the left factor, whose `channels` are the pieces from one pixel to the next.
  Sliding window;
  PhasedAxis phased[3];
  Divisor tap_pieces;
  /// From one column of the right factor to the next.
  int column_pieces;
  Walk left_batches;
  Walk right_batches;

  int rows;
  int columns;
  Divisor column_tiles;
  Divisor groups;
  Divisor row_tiles;
  Divisor splits;
  int split_rows;
  bool backwards;  ///< Start with the last tile.
};

/// Each row is a window of `span` elements on a line of `length`, with zeros beyond the ends of either. The window
/// starts `before` the line and moves on by `step` after each `run` rows, and after `cycle` moves it starts over.
struct PaddedRows {
  Walk lines;
  int length;
  int stride;  ///< From one element of a line to the next.
  int span;
  int before;
  int step;
  Divisor run;
  Divisor cycle;
};

}  // namespace hotgraph::cuda

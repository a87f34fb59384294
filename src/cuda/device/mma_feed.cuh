// How the portable matrix kernel finds its factors, and brings them into shared memory.
#pragma once

#include "cuda/device/mma_geometry.h"
#include "cuda/device/mma_ptx.cuh"
#include "cuda/device/sliding.cuh"

namespace hotgraph::cuda {

/// Where a piece of a line lies in a stage. Pieces are shuffled so that those of any eight lines in a row fall in
/// different banks, which leaves `offset(line, piece ^ i)` equal to `offset(line, piece) ^ i * kPieceBytes`.
template <int LineBytes>
HOTGRAPH_INLINE unsigned swizzled_offset(unsigned line, unsigned piece) {
  constexpr int kLinesPerBankRow = LineBytes < 128 ? 128 / LineBytes : 1;
  return line * LineBytes + (piece ^ line % 8 / kLinesPerBankRow) * kPieceBytes;
}

/// The part of the work that falls to this block.
template <int Rank, bool kTransposed, int BatchRank>
struct Assignment {
  static constexpr int kRank = Rank;

  struct Axis {
    Divisor taps;
    int before;
    int phase;
    int first_tap;
  };
  /// One piece of the depth: how far its tap is from a window's corner, and where it lies in each factor.
  struct Piece {
    int shift[Rank];
    int left;
    int right;
  };

  HOTGRAPH_INLINE Assignment(const MmaProduct& product, int tile_rows, int tile_columns)
      : product(product), batch(product.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) {
    column = product.column_tiles.peel(batch) * tile_columns;
    group = product.groups.peel(batch);
    pieces = product.tap_pieces.value;
#pragma unroll
    for (int index = 0; index < Rank; ++index) {
      Axis& axis = axes[index] = {product.window.axes[index].taps, product.window.axes[index].before};
      if constexpr (kTransposed) {
        const PhasedAxis& phased = product.phased[index];
        axis.phase = phased.phases.peel(batch);
        int first_input = axis.phase + phased.before;
        axis.first_tap = phased.phases.peel(first_input);
        axis.before = -first_input;
        if (axis.first_tap + phased.fewer_taps.value * phased.phases.value >= phased.all_taps)
          axis.taps = phased.fewer_taps;
      }
      pieces *= axis.taps.value;
    }
    row = product.row_tiles.peel(batch) * tile_rows;
  }

  HOTGRAPH_INLINE int left_start() const {
    return product.left_batches.at<BatchRank>(batch) + group * product.tap_pieces.value;
  }
  HOTGRAPH_INLINE int right_start() const {
    return product.right_batches.at<BatchRank>(batch) + (group * product.columns + column) * product.column_pieces;
  }

  HOTGRAPH_INLINE Piece locate(int piece) const {
    int taps[Rank] = {piece};
    const int within_tap = product.tap_pieces.peel(taps[0]);
#pragma unroll
    for (int index = Rank - 1; index > 0; --index) taps[index] = axes[index].taps.peel(taps[0]);
    Piece found;
    int pixel = 0;
    int tap = 0;
#pragma unroll
    for (int index = 0; index < Rank; ++index) {
      const PhasedAxis& phased = product.phased[index];
      found.shift[index] = taps[index] * product.window.axes[index].dilation;
      pixel = pixel * product.window.axes[index].input + found.shift[index];
      tap = tap * phased.all_taps + axes[index].first_tap + taps[index] * phased.phases.value;
    }
    found.left = pixel * product.window.channels + within_tap;
    found.right = kTransposed ? tap * product.tap_pieces.value + within_tap : piece;
    return found;
  }

  /// The row of the result that a row of the tile is, or -1 if it is none.
  HOTGRAPH_INLINE int result_row(int tile_row) const {
    bool exists = row + tile_row < product.rows;
    int result = batch * product.rows + row + tile_row;
    if constexpr (kTransposed) {
      const auto place = Place<Rank>::of(product.window, result);
      result = place.image;
#pragma unroll
      for (int index = 0; index < Rank; ++index) {
        const PhasedAxis& phased = product.phased[index];
        const int at = place.at[index] * phased.phases.value + axes[index].phase;
        exists &= at < phased.output;
        result = result * phased.output + at;
      }
    }
    return exists ? result + static_cast<int>(blockIdx.y) * product.split_rows : -1;
  }

  const MmaProduct& product;
  int batch;
  int group;
  int row;
  int column;
  int pieces;
  Axis axes[Rank];
};

/// A thread's part in filling stages: the same piece of a few rows and a few columns. Without asynchronous copies the
/// pieces wait in registers between `fetch` and `deposit`.
template <MmaTile kTile, class Work>
class Feed {
 public:
  static constexpr int kStagePieces = kTile.depth_bytes / kPieceBytes;

  HOTGRAPH_INLINE Feed(const Work& work, const void* left, const void* right, int first_stage)
      : work_(work),
        left_(static_cast<const uint4*>(left)),
        right_(static_cast<const uint4*>(right)),
        right_start_(work.right_start() + line_ * work.product.column_pieces),
        index_(first_stage * kStagePieces + threadIdx.x % kStagePieces),
        piece_(work.locate(index_)) {
    const Sliding& window = work.product.window;
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      const int row = work.row + line_ + i * kLines;
      const auto place = Place<kRank>::of(window, row);
      int pixel = place.image;
#pragma unroll
      for (int index = 0; index < kRank; ++index) {
        windows_[i].corner[index] = place.at[index] * window.axes[index].stride.value - work.axes[index].before;
        pixel = pixel * window.axes[index].input + windows_[i].corner[index];
      }
      windows_[i].start = work.left_start() + pixel * window.channels;
      if (row >= work.product.rows) windows_[i].corner[0] = kFarOutside;
    }
  }

  HOTGRAPH_INLINE void fetch(unsigned to) {
    const MmaProduct& product = work_.product;
    const auto& [shift, left, right] = piece_;
    const bool exists = index_ < work_.pieces;
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      bool inside = exists;
#pragma unroll
      for (int index = 0; index < kRank; ++index)
        inside &= static_cast<unsigned>(windows_[i].corner[index] + shift[index]) < product.window.axes[index].input;
      copy(i, to, left_ + (windows_[i].start + left), inside);
    }
#pragma unroll
    for (int i = 0; i < kColumns; ++i) {
      copy(kRows + i, to, right_ + (right_start_ + i * kLines * product.column_pieces + right),
           exists & (i * kLines < product.columns - work_.column - line_));
    }
  }

  /// Apart from `fetch`, so that its divisions can mingle with the products.
  HOTGRAPH_INLINE void advance() {
    index_ += kStagePieces;
    piece_ = work_.locate(index_);
  }

  HOTGRAPH_INLINE void deposit(unsigned to) const {
    if constexpr (!kHasAsynchronousCopies) {
#pragma unroll
      for (int i = 0; i < kRows + kColumns; ++i) store_shared(to + offset(i), held_[i]);
    }
  }

 private:
  static constexpr int kRank = Work::kRank;
  static constexpr int kLines = kTile.threads() / kStagePieces;
  static constexpr int kRows = kTile.rows / kLines;
  static constexpr int kColumns = kTile.columns / kLines;
  static constexpr int kFarOutside = -(1 << 30);
  static_assert(kLines % 8 == 0 && kRows > 0 && kColumns > 0);

  struct Window {
    int corner[kRank];
    int start;
  };

  HOTGRAPH_INLINE unsigned offset(int i) const {
    return swizzled_offset<kTile.depth_bytes>(line_, threadIdx.x % kStagePieces) + i * kLines * kTile.depth_bytes;
  }

  HOTGRAPH_INLINE void copy(int i, unsigned to, const uint4* from, bool exists) {
    if constexpr (kHasAsynchronousCopies) {
      start_copy(to + offset(i), from, exists);
    } else {
      held_[i] = load_or_zero(from, exists);
    }
  }

  const Work& work_;
  const int line_ = threadIdx.x / kStagePieces;
  const uint4* const left_;
  const uint4* const right_;
  const int right_start_;
  int index_;
  typename Work::Piece piece_;
  Window windows_[kRows];
  uint4 held_[kRows + kColumns];
};

}  // namespace hotgraph::cuda

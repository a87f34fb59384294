// Convolutions and matrix products of every kind, with nothing that only Hopper has. A block computes one tile: all its
// threads fill a ring of stages in shared memory, and all its warps multiply from it. The sums then pass through
// shared memory too, which adds up the slices and gives each thread neighbouring columns for the epilogue.
#pragma once

#include "cuda/device/mma_units.cuh"

namespace hotgraph::cuda {

template <class Units, MmaTile kTile, class Work, class Epilogue>
class MmaBlock {
 public:
  HOTGRAPH_INLINE MmaBlock(const MmaProduct& product, const Epilogue& epilogue, int result_columns, char* shared)
      : work_(product, kTile.rows, kTile.columns),
        epilogue_(epilogue),
        result_columns_(result_columns),
        shared_(shared) {}

  HOTGRAPH_INLINE void run(const void* left, const void* right) {
    const int stages = (work_.pieces + Feeder::kStagePieces - 1) / Feeder::kStagePieces;
    const int first = work_.product.splits.quotient(stages * blockIdx.y);
    const int end = work_.product.splits.quotient(stages * (blockIdx.y + 1));
    Feeder feed(work_, left, right, first);
    await_previous_kernel();
    if constexpr (kHasSpareRegisters) load_operands();
    multiply(feed, end - first);
    if constexpr (!kHasSpareRegisters) load_operands();
#pragma unroll 1
    for (int band = 0; band < kBands; ++band) {
      __syncthreads();
      share_sums(band);
      __syncthreads();
      finish_band(band);
    }
  }

 private:
  using Feeder = Feed<kTile, Work>;
  using Sum = typename Units::Sum;

  static constexpr int kLineBytes = kTile.depth_bytes;
  static constexpr int kStageBytes = kTile.stage_bytes();
  static constexpr int kSteps = kLineBytes / kStepBytes / kTile.slices;
  /// Warps take turns at the fragments' rows, so that each has a part of every band.
  static constexpr int kTurnRows = kTile.warps_down * kFragmentRows;
  static constexpr int kWarpColumns = kTile.columns / kTile.warps_across;
  static constexpr int kDown = kTile.rows / kTurnRows;
  static constexpr int kAcross = kWarpColumns / kFragmentColumns;

  static constexpr int kBandRows = kTile.band_rows();
  static constexpr int kBandPitch = kTile.band_pitch();
  static constexpr int kBands = kTile.rows / kBandRows;
  static constexpr int kSweepRows = kTile.sweep_rows();
  static constexpr int kSweeps = (kBandRows + kSweepRows - 1) / kSweepRows;
  static constexpr int kRowChunks = kTile.columns / kMmaChunk;
  static constexpr bool kHasSpareRegisters = kTile.sums_per_thread() <= 32;

  template <int N>
  struct alignas(N * sizeof(Sum)) Run {
    Sum sums[N];
  };

  HOTGRAPH_INLINE void multiply(Feeder& feed, int stages) {
    const unsigned ring = shared_address(shared_);
    const unsigned slice = slice_ * kSteps * kStepBytes;
    const unsigned left = warp_row_ * kLineBytes + (Units::template left_offset<kLineBytes>(lane_) ^ slice);
    const unsigned right =
        (kTile.rows + warp_column_) * kLineBytes + (Units::template right_offset<kLineBytes>(lane_) ^ slice);

    unsigned filling = ring;
#pragma unroll 1
    for (int stage = 0; stage < kTile.stages - 1; ++stage, filling += kStageBytes) {
      if (stage < stages) {
        feed.fetch(filling);
        feed.advance();
        feed.deposit(filling);
      }
      commit_copies();
    }
    unsigned full = ring;
#pragma unroll 1
    for (int remaining = stages; remaining > 0; --remaining) {
      await_copies<kTile.stages - 2>();
      __syncthreads();
      const bool has_more = remaining >= kTile.stages;
      if (has_more) feed.fetch(filling);
      commit_copies();
      feed.advance();
#pragma unroll
      for (int step = 0; step < kSteps * kStepBytes; step += kStepBytes)
        Units::template add<kLineBytes, kTurnRows * kLineBytes>(sums_, full + (left ^ step), full + (right ^ step));
      if (has_more) feed.deposit(filling);
      filling = full;
      full = full == ring + (kTile.stages - 1) * kStageBytes ? ring : full + kStageBytes;
    }
  }

  HOTGRAPH_INLINE Sum* band_at(int slice, int row, int column) const {
    return reinterpret_cast<Sum*>(shared_) + (slice * kBandRows + row) * kBandPitch + column;
  }

  HOTGRAPH_INLINE void share_sums(int band) const {
    Sum* const own = band_at(slice_, warp_row_ + Units::row(lane_), warp_column_ + Units::column(lane_));
#pragma unroll
    for (int i = 0; i < kDown; ++i) {
      if (i * kTurnRows / kBandRows != band) continue;
#pragma unroll
      for (int j = 0; j < 2 * kAcross; ++j) {
        const Sum* pair = sums_[i][j / 2] + j % 2 * 2;
        Sum* to = own + (i * kTurnRows % kBandRows + j % 2 * 8) * kBandPitch + j / 2 * kFragmentColumns;
        *reinterpret_cast<Run<2>*>(to) = {pair[0], pair[1]};
      }
    }
  }

  HOTGRAPH_INLINE static int band_row(int sweep) { return sweep * kSweepRows + threadIdx.x / kRowChunks; }
  HOTGRAPH_INLINE static int tile_column() { return threadIdx.x % kRowChunks * kMmaChunk; }

  HOTGRAPH_INLINE Chunk chunk_in(int row) const {
    const int in_group = work_.column + tile_column();
    const int column = work_.group * work_.product.columns + in_group;
    return {row, column, row * result_columns_ + column, row >= 0 ? work_.product.columns - in_group : 0};
  }
  HOTGRAPH_INLINE Chunk chunk(int band, int sweep) const {
    const bool exists = kSweepRows <= kBandRows || band_row(sweep) < kBandRows;
    return chunk_in(exists ? work_.result_row(band * kBandRows + band_row(sweep)) : -1);
  }

  HOTGRAPH_INLINE void load_operands() {
    columns_ = epilogue_.load_columns(chunk_in(0));
#pragma unroll
    for (int sweep = 0; sweep < kSweeps; ++sweep) elements_[sweep] = epilogue_.load_elements(chunk(0, sweep));
  }

  HOTGRAPH_INLINE void finish_band(int band) {
#pragma unroll
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      const typename Epilogue::Elements elements = elements_[sweep];
      if (band + 1 < kBands) elements_[sweep] = epilogue_.load_elements(chunk(band + 1, sweep));
      const Chunk at = chunk(band, sweep);
      if (at.count <= 0) continue;
      Pack<Sum, kMmaChunk> head;
#pragma unroll
      for (int slice = 0; slice < kTile.slices; ++slice) {
#pragma unroll
        for (int i = 0; i < kMmaChunk; i += 4) {
          const auto run = *reinterpret_cast<const Run<4>*>(band_at(slice, band_row(sweep), tile_column() + i));
#pragma unroll
          for (int e = 0; e < 4; ++e) head[i + e] = slice == 0 ? run.sums[e] : head[i + e] + run.sums[e];
        }
      }
      epilogue_.finish(at, head, columns_, elements);
    }
  }

  const Work work_;
  const Epilogue& epilogue_;
  const int result_columns_;
  char* const shared_;
  const unsigned lane_ = threadIdx.x % kWarpSize;
  const unsigned warp_ = threadIdx.x / kWarpSize;
  const int warp_column_ = warp_ % kTile.warps_across * kWarpColumns;
  const int warp_row_ = warp_ / kTile.warps_across % kTile.warps_down * kFragmentRows;
  const int slice_ = warp_ / kTile.warps_across / kTile.warps_down % kTile.slices;
  Sum sums_[kDown][kAcross][4] = {};
  typename Epilogue::Columns columns_;
  typename Epilogue::Elements elements_[kSweeps];
};

template <class Units, MmaTile kTile, class Work, class Epilogue>
HOTGRAPH_INLINE void mma_gemm(const void* left, const void* right, const MmaProduct& product, const Extents& extents,
                              const Epilogue& epilogue) {
  extern __shared__ __align__(1024) char shared[];
  release_next_kernel();
  MmaBlock<Units, kTile, Work, Epilogue>(product, epilogue, extents.columns.value, shared).run(left, right);
}

}  // namespace hotgraph::cuda

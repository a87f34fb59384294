// What a thread of a Hopper matrix kernel has in its registers, and how that reaches the epilogue.
//
// A generated `Mma` describes one instruction. `Mma::add(sums, a, b)` adds kProductBytes of the depth to
// 64 rows by `Mma::kColumns`. Its operands' elements take `Mma::kElementBytes`.
#pragma once

#include "cuda/device/hopper_ring.cuh"

namespace hotgraph::cuda {

/// A layer's packed weights, and what is done with its sums.
template <class Epilogue>
struct Layer {
  const TensorMap& weights;
  const Extents& extents;
  Epilogue epilogue;

  HOTGRAPH_INLINE int columns() const { return extents.columns.value; }
};

/// Chunk i is in the first or the second of the thread's two rows, as i is even or odd, and in column group i / 2.
template <class Mma>
struct Sums {
  static constexpr int kChunks = Mma::kColumns / kColumnGroup * 2;
  using Values = Pack<typename Mma::Sum, kHopperChunk>;

  typename Mma::Sum all[Mma::kColumns / 2] = {};

  HOTGRAPH_INLINE Values operator()(int chunk) const {
    Values values;
#pragma unroll
    for (int e = 0; e < kHopperChunk; ++e) values[e] = all[chunk / 2 * 16 + e / 2 * 4 + chunk % 2 * 2 + e % 2];
    return values;
  }

  /// Adds the product of two matrices in shared memory.
  template <int RowBytes>
  HOTGRAPH_INLINE void add(unsigned long long left, unsigned long long right) {
    begin_products();
    // Descriptors count in units of 16 bytes.
#pragma unroll
    for (int at = 0; at < RowBytes; at += kProductBytes) Mma::add(all, left + at / 16, right + at / 16);
    commit_products();
  }

  HOTGRAPH_INLINE void await() {
    await_products<0>();
    pin(all);
  }
};

/// A left factor in registers, `Depth` elements deep.
template <class Mma, int Depth>
class Fragments {
 public:
  static constexpr int kDepthBytes = Depth * Mma::kElementBytes;
  static constexpr int kRowBytes = block_row_bytes(kDepthBytes);
  static constexpr int kBlockBytes = Mma::kColumns * kRowBytes;
  static constexpr int kWeightBytes = weight_block_bytes(Mma::kColumns, kDepthBytes);

  /// Numbered as chunks of sums are. The weights are packed for runs of this size.
  template <class Run>
  HOTGRAPH_INLINE void set(int index, Run run) {
    constexpr int kWords = sizeof(Run) / 4;
    unsigned words[kWords];
    memcpy(words, &run, sizeof(run));
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      const int word = index / 2 * kWords + i;
      steps_[word / 2][word % 2 * 2 + index % 2] = words[i];
    }
  }

  /// Calls `load(offset, depth)` for each block of the weights.
  template <class Load>
  HOTGRAPH_INLINE static void for_each_block(const Load& load) {
#pragma unroll
    for (int block = 0; block * kBlockBytes < kWeightBytes; ++block)
      load(block * kBlockBytes, block * kRowBytes / Mma::kElementBytes);
  }

  /// They must not be set again before the sums have been awaited.
  HOTGRAPH_INLINE void multiply(Sums<Mma>& sums, unsigned weights) {
    const unsigned long long right = describe_matrix<kRowBytes>(weights);
    pin(steps_);
    begin_products();
#pragma unroll
    for (int at = 0; at < kDepthBytes; at += kProductBytes) {
      Mma::add(sums.all, steps_[at / kProductBytes], right + (at / kRowBytes * kBlockBytes + at % kRowBytes) / 16);
    }
    commit_products();
  }

 private:
  unsigned steps_[kDepthBytes / kProductBytes][4];
};

/// Where a thread's chunks lie in the result. A row that does not exist is negative.
struct Footprint {
  int rows[2];
  int first_column;  ///< Of the tile.
  int columns;

  /// For a warp whose rows are consecutive, and of which those from `end` on do not exist.
  HOTGRAPH_INLINE static Footprint of_rows(int first, int end, int first_column, int columns) {
    const int row = first + lane_number() / 4;
    return {{row < end ? row : -1, row + 8 < end ? row + 8 : -1}, first_column, columns};
  }

  /// Which of the tile's chunks of columns it is in.
  HOTGRAPH_INLINE int slot(int chunk) const { return chunk / 2 * 4 + lane_number() % 4; }
  HOTGRAPH_INLINE Chunk operator()(int chunk) const {
    const int row = rows[chunk % 2];
    const int column = first_column + slot(chunk) * kHopperChunk;
    return {row, column, row * columns + column, row >= 0 ? columns - column : 0};
  }
};

/// Runs the epilogue on a thread's chunks. Up to `Bytes` of their operands are on their way ahead of time.
template <class Epilogue, int Chunks, int Bytes>
class Finisher {
 public:
  template <class Place>
  HOTGRAPH_INLINE Finisher(const Epilogue& epilogue, const Place& place) : epilogue_(epilogue) {
    load(place);
  }

  /// A thread cannot wait for one load and not for a later one, so a batch starts only when the last has been used.
  template <class Place>
  HOTGRAPH_INLINE void load(const Place& place, int first = 0) {
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if (first + i < Chunks) elements_[i] = epilogue_.load_elements(place(first + i));
    }
  }

  /// `take(chunk, handed)` gets what the epilogue returns.
  template <class Place, class Head, class Take>
  HOTGRAPH_INLINE void finish(const Place& place, const Head& head, const typename Epilogue::Columns* columns,
                              const Take& take) {
#pragma unroll
    for (int i = 0; i < Chunks; ++i) {
      if (i > 0 && i % kBatch == 0) load(place, i);
      take(i, epilogue_.finish(place(i), head(i), typename Epilogue::Columns(columns[place.slot(i)]),
                               elements_[i % kBatch]));
    }
  }
  template <class Place, class Head>
  HOTGRAPH_INLINE void finish(const Place& place, const Head& head, const typename Epilogue::Columns* columns) {
    finish(place, head, columns, [](int /*chunk*/, auto /*handed*/) {});
  }

 private:
  using Elements = typename Epilogue::Elements;
  static constexpr int kFitting = Bytes / sizeof(Elements);
  static constexpr int kBatch = kFitting >= Chunks ? Chunks : kFitting >= 2 ? kFitting : 2;

  const Epilogue& epilogue_;
  Elements elements_[kBatch];
};

/// For rows so oddly long that chunks would be stored an element at a time, each to another line of memory. The sums
/// pass through shared memory, so that the warp's lanes get neighbouring columns. The epilogue's width is 1.
template <class Mma, class Epilogue>
HOTGRAPH_INLINE void finish_by_lanes(const Layer<Epilogue>& layer, const Sums<Mma>& sums, int warp, int first_row,
                                     int end_row, int first_column) {
  using Sum = typename Mma::Sum;
  struct alignas(16) Run {
    typename Sums<Mma>::Values values;
  };
  Sum* const scratch = reinterpret_cast<Sum*>(shared_memory() + kColumnOperands + warp * kLaneScratchBytes);
  const int lane = lane_number();
  const int rows = min(end_row - first_row, kWarpRows);
#pragma unroll
  for (int group = 0; group < Mma::kColumns / kColumnGroup; ++group) {
    const int column = first_column + group * kColumnGroup + lane;
    const int count = layer.columns() - column;
    const auto operands = layer.epilogue.load_columns({0, column, 0, count});
    __syncwarp();
#pragma unroll
    for (int half = 0; half < 2; ++half)
      *reinterpret_cast<Run*>(scratch + (half * 8 + lane / 4) * kLaneScratchPitch +
                              lane % 4 * kHopperChunk) = {sums(2 * group + half)};
    __syncwarp();
#pragma unroll 4
    for (int row = 0; row < rows; ++row) {
      const Chunk at{first_row + row, column, (first_row + row) * layer.columns() + column, count};
      layer.epilogue.finish(at, Pack<Sum, 1>{scratch[row * kLaneScratchPitch + lane]}, operands,
                            layer.epilogue.load_elements(at));
    }
  }
}

/// A tile's column operands. Each lane fetches those of one chunk before the products, for its whole warp.
template <class Epilogue, int TileColumns>
class WarpColumns {
 public:
  using Columns = typename Epilogue::Columns;

  HOTGRAPH_INLINE WarpColumns(const Layer<Epilogue>& layer, int first_column) {
    const int column = first_column + lane_number() * kHopperChunk;
    fetched_ = layer.epilogue.load_columns({0, column, 0, lane_number() < kSlots ? layer.columns() - column : 0});
  }

  HOTGRAPH_INLINE const Columns* share(int warp) const {
    Columns* table = reinterpret_cast<Columns*>(shared_memory() + kColumnOperands) + warp * kSlots;
    __syncwarp();
    if (lane_number() < kSlots) table[lane_number()] = fetched_;
    __syncwarp();
    return table;
  }

 private:
  static constexpr int kSlots = TileColumns / kHopperChunk;
  Columns fetched_;
};

/// Puts the operands of a layer's first `columns` at `offset` in shared memory, and moves that on. The block's first
/// `Threads` threads call it, and then wait for one another.
template <int Threads, class Epilogue>
HOTGRAPH_INLINE const auto* tabulate_columns(const Layer<Epilogue>& layer, int columns, int& offset) {
  auto* table = reinterpret_cast<typename Epilogue::Columns*>(shared_memory() + offset);
#pragma unroll 1
  for (int column = threadIdx.x * kHopperChunk; column < columns; column += Threads * kHopperChunk) {
    table[column / kHopperChunk] = layer.epilogue.load_columns({0, column, 0, layer.columns() - column});
  }
  offset += (columns / kHopperChunk * sizeof(*table) + 15) / 16 * 16;
  return table;
}

}  // namespace hotgraph::cuda

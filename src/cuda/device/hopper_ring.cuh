// How the threads of a Hopper matrix kernel work together. One has the copy engine fill a ring of stages in shared
// memory, and warpgroups multiply from it. A block works through many tiles, so the next one's copies overlap this
// one's epilogue.
#pragma once

#include "cuda/device/hopper_ptx.cuh"
#include "cuda/device/map.cuh"

namespace hotgraph::cuda {

HOTGRAPH_INLINE char* shared_memory() {
  extern __shared__ __align__(kSwizzlePeriod) char shared[];
  return shared;
}
HOTGRAPH_INLINE unsigned shared_address(int offset) { return __cvta_generic_to_shared(shared_memory()) + offset; }

/// One thread's place in a ring.
class Ring {
 public:
  HOTGRAPH_INLINE explicit Ring(const RingLayout& layout, int barriers = 0)
      : layout_(layout), barriers_(shared_address(barriers)) {}

  HOTGRAPH_INLINE void initialize(int warpgroups) const {
#pragma unroll 1
    for (int index = 0; index < layout_.stages; ++index) {
      filled(index).initialize(1);
      drained(index).initialize(warpgroups);
    }
  }

  HOTGRAPH_INLINE unsigned stage() const { return shared_address(layout_.start + index_ * layout_.stage_bytes); }
  HOTGRAPH_INLINE Barrier filled() const { return filled(index_); }

  /// Returns the stage that it leaves.
  HOTGRAPH_INLINE int advance() {
    const int left = index_;
    if (++index_ == layout_.stages) {
      index_ = 0;
      phase_ ^= 1;
    }
    return left;
  }
  /// Makes the same contents be read again.
  HOTGRAPH_INLINE void rewind() { index_ = phase_ = 0; }

  HOTGRAPH_INLINE void await_filled() const { filled().wait(phase_); }
  /// Each warpgroup calls it once its products have read that stage.
  HOTGRAPH_INLINE void release(int index) const {
    if (threadIdx.x % kWarpgroupThreads == 0) drained(index).arrive();
  }

  /// Waits until the stage is free, to fill it with this many bytes.
  HOTGRAPH_INLINE void claim(int bytes) const {
    drained(index_).wait(phase_ ^ 1);
    filled().arrive_expecting(bytes);
  }
  /// Copies a box to `offset` in the stage.
  HOTGRAPH_INLINE void load(int offset, const TensorMap& map, int column, int row) const {
    copy_box(stage() + offset, map, column, row, filled());
  }

 private:
  HOTGRAPH_INLINE Barrier filled(int index) const { return {barriers_ + 16 * index}; }
  HOTGRAPH_INLINE Barrier drained(int index) const { return {barriers_ + 16 * index + 8}; }

  const RingLayout& layout_;
  const unsigned barriers_;
  int index_ = 0;
  int phase_ = 0;
};

/// The shuffle tells the compiler that the whole warp agrees.
HOTGRAPH_INLINE int warp_number() { return __shfl_sync(~0U, threadIdx.x / kWarpSize, 0); }
HOTGRAPH_INLINE int lane_number() { return threadIdx.x % kWarpSize; }

/// A large model's weights do not stay in the L2 cache from call to call, and a short kernel would mostly wait for
/// them.
template <int Threads>
HOTGRAPH_INLINE void prefetch(const Lookahead& ahead) {
  constexpr int kLineBytes = 64;
  constexpr int kMostLines = 24;
  const int first = ((blockIdx.x * gridDim.y + blockIdx.y) * Threads + threadIdx.x) * kLineBytes;
  const int step = gridDim.x * gridDim.y * Threads * kLineBytes;
#pragma unroll
  for (const Lookahead::Run& run : ahead.runs) {
#pragma unroll 1
    for (int at = first, line = 0; at < run.bytes && line < kMostLines; at += step, ++line)
      prefetch_line(run.start + at);
  }
}

/// `Warpgroups` multiply, and the warp after them loads. Unless `Registers` is 0, that warp is in a warpgroup of its
/// own, which keeps `Spare` registers for each thread so that the others can have `Registers`.
template <int Warpgroups, int Registers, int Spare>
struct Crew {
  static constexpr int kWarpgroups = Warpgroups;
  static constexpr int kWarps = Warpgroups * kWarpgroupThreads / kWarpSize;
  static constexpr int kThreads = Warpgroups * kWarpgroupThreads;
  static constexpr int kRows = Warpgroups * kWarpgroupRows;
  /// How much of the epilogue's operands a thread loads before its products.
  static constexpr int kPreloadedBytes = Registers > 200 ? 256 : 128;

  template <class Work>
  HOTGRAPH_INLINE static void run(Work work, const Lookahead& ahead) {
    const int warp = warp_number();
    if (warp == kWarps && elect_one_lane()) {
      work.initialize();
      publish_barriers();
    }
    __syncthreads();
    if (gridDim.y > 1) sync_cluster();
    release_next_kernel();
    if (warp < kWarps) {
      if constexpr (Registers > 0) grow_registers<Registers>();
      prefetch<kThreads>(ahead);
      work.consume(warp);
    } else {
      if constexpr (Registers > 0) shrink_registers<Spare>();
      if (warp == kWarps && elect_one_lane()) work.produce();
    }
  }
};

/// A tile's place, counted in tiles.
struct Corner {
  int down;
  int across;

  HOTGRAPH_INLINE static Corner of(const Tiles& tiles, int tile) {
    if (tiles.backwards) tile = tiles.count - 1 - tile;
    const int across = tiles.columns.peel(tile);
    return {tile, across};
  }
};

}  // namespace hotgraph::cuda

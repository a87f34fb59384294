// One convolution or matrix product on Hopper's tensor cores. A small one splits its depth over a cluster of blocks.
#pragma once

#include "cuda/device/hopper_windows.cuh"

namespace hotgraph::cuda {

template <class Crew, class Mma, int Depth, class Epilogue>
class HopperGemm {
 public:
  HOTGRAPH_INLINE HopperGemm(const HopperConv& conv, const TensorMap& input, const Layer<Epilogue>& layer)
      : conv_(conv), layer_(layer), product_(conv, input, layer.weights) {}

  HOTGRAPH_INLINE void initialize() const {
    product_.initialize();
    for (int warp = 0; warp < Crew::kWarps; ++warp) partials_arrived(warp).initialize(1);
  }

  HOTGRAPH_INLINE void produce() {
    product_.produce([] {});
  }

  HOTGRAPH_INLINE void consume(int warp) {
    int slot = warp;
    const int owner = conv_.splits.peel(slot);
    for (int tile = blockIdx.x; tile < conv_.tiles.count; tile += gridDim.x) {
      const Corner corner = product_.corner_of(tile);
      const int first_row = corner.down * Crew::kRows + warp * kWarpRows;
      const bool has_rows = first_row < conv_.rows;
      const bool finishes = has_rows && owner == blockIdx.y;
      const int first_column = corner.across * Mma::kColumns;
      const Blocks blocks = product_.blocks_of(tile);
      const auto product = [&] {
        Sums<Mma> sums;
        product_.multiply(sums, blocks, warp);
        if (conv_.splits.value > 1 && has_rows) gather_sums(sums.all, warp, owner, slot);
        return sums;
      };
      if (tile == blockIdx.x) await_previous_kernel();

      if constexpr (Epilogue::kWidth == 1) {
        const Sums<Mma> sums = product();
        if (finishes) finish_by_lanes(layer_, sums, warp, first_row, conv_.rows, first_column);
      } else {
        const auto place = Footprint::of_rows(first_row, finishes ? conv_.rows : 0, first_column, layer_.columns());
        const WarpColumns<Epilogue, Mma::kColumns> columns(layer_, first_column);
        Finisher<Epilogue, Sums<Mma>::kChunks, Crew::kPreloadedBytes> finisher(layer_.epilogue, place);
        const Sums<Mma> sums = product();
        if (finishes) finisher.finish(place, sums, columns.share(warp));
      }
    }
  }

 private:
  using Sum = typename Mma::Sum;

  struct alignas(16) Quad {
    Sum sums[4];
  };

  HOTGRAPH_INLINE static Barrier partials_arrived(int warp) { return {shared_address(kOtherBarriers + 8 * warp)}; }

  /// Each warp's rows are finished by one block of the cluster, so that no block receives everything.
  HOTGRAPH_INLINE void gather_sums(Sum* sums, int warp, int owner, int slot) const {
    constexpr int kQuadStride = kWarpSize * sizeof(Quad);
    constexpr int kBytes = partial_bytes(Mma::kColumns);
    const int senders = conv_.splits.value - 1;
    const int inbox = conv_.ring.end() + slot * senders * kBytes + lane_number() * sizeof(Quad);
    if (owner != blockIdx.y) {
      const int sender = blockIdx.y - (blockIdx.y > owner ? 1 : 0);
      const unsigned to = in_block(shared_address(inbox + sender * kBytes), owner);
      const unsigned arrived = in_block(partials_arrived(warp).address, owner);
#pragma unroll
      for (int i = 0; i < Mma::kColumns / 2; i += 4) send(to + i / 4 * kQuadStride, sums + i, arrived);
      return;
    }
    if (lane_number() == 0) partials_arrived(warp).arrive_expecting(senders * kBytes);
    partials_arrived(warp).wait(0);
#pragma unroll 1
    for (int sender = 0; sender < senders; ++sender) {
      const char* from = shared_memory() + inbox + sender * kBytes;
#pragma unroll
      for (int i = 0; i < Mma::kColumns / 2; i += 4) {
        const Quad partial = *reinterpret_cast<const Quad*>(from + i / 4 * kQuadStride);
#pragma unroll
        for (int e = 0; e < 4; ++e) sums[i + e] += partial.sums[e];
      }
    }
  }

  const HopperConv& conv_;
  const Layer<Epilogue>& layer_;
  WindowProduct<Crew, Mma, Depth> product_;
};

template <class Crew, class Mma, int Depth, class Epilogue>
HOTGRAPH_INLINE void hopper_gemm(const Lookahead& ahead, const HopperConv& conv, const TensorMap& input,
                                 const Layer<Epilogue>& layer) {
  // The grid is as wide as the largest of its siblings needs.
  if (blockIdx.x >= conv.tiles.count) return;
  Crew::run(HopperGemm<Crew, Mma, Depth, Epilogue>(conv, input, layer), ahead);
}

}  // namespace hotgraph::cuda

// A convolution that loads each pixel once, and not once for each tap. A warpgroup computes a square patch of pixels
// from its halo in shared memory, where a tap is only another place to start reading. A thread's two rows are one
// above the other, and their neighbours are four lanes away, so 2 by 2 max pooling costs next to nothing.
#pragma once

#include "cuda/device/hopper_sums.cuh"

namespace hotgraph::cuda {

/// After pooling, a thread has every other group of columns, of one pixel.
struct PooledFootprint {
  Footprint whole;

  HOTGRAPH_INLINE static bool is_right() { return lane_number() / 4 % 2 != 0; }
  HOTGRAPH_INLINE int slot(int chunk) const { return whole.slot(4 * chunk + 2 * is_right()); }
  HOTGRAPH_INLINE Chunk operator()(int chunk) const {
    return Footprint{{whole.rows[0]}, whole.first_column + is_right() * kColumnGroup, whole.columns}(4 * chunk);
  }

  template <class Mma>
  HOTGRAPH_INLINE static auto pool(const Sums<Mma>& sums, int chunk) {
    typename Sums<Mma>::Values largest;
#pragma unroll
    for (int e = 0; e < kHopperChunk; ++e) {
      const auto even = formula::maximum(sums(4 * chunk)[e], sums(4 * chunk + 1)[e]);
      const auto odd = formula::maximum(sums(4 * chunk + 2)[e], sums(4 * chunk + 3)[e]);
      largest[e] = formula::maximum(is_right() ? odd : even, __shfl_xor_sync(~0U, is_right() ? even : odd, 4));
    }
    return largest;
  }
};

/// One ring has `Depth` channels of each warpgroup's halo in a stage, and the other those of one tap's weights.
template <class Crew, class Mma, int Depth, bool kPools, class Epilogue>
class PatchConv {
 public:
  HOTGRAPH_INLINE PatchConv(const HopperPatches& conv, const TensorMap& input, const Layer<Epilogue>& layer)
      : conv_(conv), input_(input), layer_(layer), weights_(conv.weights), halos_(conv.halos, kOtherBarriers) {}

  HOTGRAPH_INLINE void initialize() const {
    prefetch(input_);
    prefetch(layer_.weights);
    weights_.initialize(Crew::kWarpgroups);
    halos_.initialize(Crew::kWarpgroups);
  }

  HOTGRAPH_INLINE void produce() {
    // Halos are loaded one block of channels ahead, or the ring of weights would hold them back.
    const int taps = down().taps.value * across().taps.value;
    const int early_taps = min(taps, conv_.weights.stages);
    for (int tile = blockIdx.x; tile < conv_.tiles.count; tile += gridDim.x) {
      const bool is_first = tile == blockIdx.x;
      const int filter = corner_of(tile).across * Mma::kColumns;
#pragma unroll 1
      for (int block = 0; block < conv_.channel_blocks; ++block) {
        const auto load_taps = [&](int begin, int end) {
#pragma unroll 1
          for (int tap = begin; tap < end && (is_first || !conv_.keeps_weights); ++tap, weights_.advance()) {
            weights_.claim(Mma::kColumns * kRowBytes);
            weights_.load(0, layer_.weights, (tap * conv_.channel_blocks + block) * Depth, filter);
          }
        };
        load_taps(0, early_taps);
        if (is_first && block == 0) {
          await_previous_kernel();
          load_halos(tile, 0);
        }
        const bool is_last = block + 1 == conv_.channel_blocks;
        load_halos(is_last ? tile + gridDim.x : tile, is_last ? 0 : block + 1);
        load_taps(early_taps, taps);
      }
    }
  }

  HOTGRAPH_INLINE void consume(int warp) {
    await_previous_kernel();
    for (int tile = blockIdx.x; tile < conv_.tiles.count; tile += gridDim.x) {
      const Corner corner = corner_of(tile);
      const auto place = place_of(corner, warp);
      const WarpColumns<Epilogue, Mma::kColumns> columns(layer_, corner.across * Mma::kColumns);
      Finisher<Epilogue, Sums<Mma>::kChunks / (kPools ? 4 : 1), Crew::kPreloadedBytes> finisher(layer_.epilogue, place);
      Sums<Mma> sums;
      multiply(sums, warp / 4);
      if constexpr (kPools) {
        finisher.finish(place, [&](int chunk) { return place.pool(sums, chunk); }, columns.share(warp));
      } else {
        finisher.finish(place, sums, columns.share(warp));
      }
    }
  }

 private:
  static constexpr int kRowBytes = Depth * Mma::kElementBytes;

  struct Patch {
    int image;
    int y;
    int x;
  };

  HOTGRAPH_INLINE const SlidingAxis& down() const { return conv_.window.axes[0]; }
  HOTGRAPH_INLINE const SlidingAxis& across() const { return conv_.window.axes[1]; }
  HOTGRAPH_INLINE Corner corner_of(int tile) const { return Corner::of(conv_.tiles, tile); }
  HOTGRAPH_INLINE unsigned halo_of(int warpgroup) const {
    return halos_.stage() + warpgroup * (conv_.halos.stage_bytes / Crew::kWarpgroups);
  }

  HOTGRAPH_INLINE Patch patch_of(Corner corner, int warpgroup) const {
    int image = corner.down * Crew::kWarpgroups + warpgroup;
    const int x = conv_.across.peel(image) * kPatchSide;
    const int y = conv_.down.peel(image) * kPatchSide;
    return {image, y, x};
  }

  HOTGRAPH_INLINE auto place_of(Corner corner, int warp) const {
    constexpr int kStep = kPools ? 2 : 1;
    const Patch patch = patch_of(corner, warp / 4);
    const int height = down().output.value / kStep;
    const int width = across().output.value / kStep;
    const int y = (patch.y + warp % 4 * 2) / kStep;
    const int x = (patch.x + lane_number() / 4) / kStep;
    const auto row = [&](int y) {
      return patch.image < conv_.images && y < height && x < width ? (patch.image * height + y) * width + x : -1;
    };
    const Footprint place{{row(y), row(y + 1)}, corner.across * Mma::kColumns, layer_.columns()};
    if constexpr (kPools) {
      return PooledFootprint{place};
    } else {
      return place;
    }
  }

  HOTGRAPH_INLINE void load_halos(int tile, int block) {
    if (tile >= conv_.tiles.count) return;
    halos_.claim(Crew::kWarpgroups * conv_.halo_pixels * kRowBytes);
#pragma unroll 1
    for (int warpgroup = 0; warpgroup < Crew::kWarpgroups; ++warpgroup) {
      const Patch patch = patch_of(corner_of(tile), warpgroup);
      copy_pixels(halo_of(warpgroup), input_, block * Depth, patch.x - across().before, patch.y - down().before,
                  patch.image, halos_.filled());
    }
    halos_.advance();
  }

  HOTGRAPH_INLINE void multiply(Sums<Mma>& sums, int warpgroup) {
    const int taps = down().taps.value * across().taps.value;
    const int step = across().dilation * kRowBytes;
    const int next_row = down().dilation * conv_.halo_width * kRowBytes - (across().taps.value - 1) * step;
    if (conv_.keeps_weights) weights_.rewind();
    int previous = -1;
    int previous_halo = -1;
#pragma unroll 1
    for (int block = 0; block < conv_.channel_blocks; ++block) {
      unsigned pixels = halo_of(warpgroup);
      halos_.await_filled();
#pragma unroll 1
      for (int tap = 0, x = 0; tap < taps; ++tap) {
        const unsigned long long input = describe_matrix<kRowBytes>(pixels, conv_.halo_width);
        const unsigned long long weights = describe_matrix<kRowBytes>(weights_.stage());
        weights_.await_filled();
        sums.template add<kRowBytes>(input, weights);
        x = x + 1 < across().taps.value ? x + 1 : 0;
        pixels += x > 0 ? step : next_row;
        await_products<1>();
        if (previous >= 0 && !conv_.keeps_weights) weights_.release(previous);
        if (tap == 0 && block > 0) halos_.release(previous_halo);
        previous = weights_.advance();
      }
      previous_halo = halos_.advance();
    }
    sums.await();
    if (!conv_.keeps_weights) weights_.release(previous);
    halos_.release(previous_halo);
  }

  const HopperPatches& conv_;
  const TensorMap& input_;
  const Layer<Epilogue>& layer_;
  Ring weights_;
  Ring halos_;
};

template <class Crew, class Mma, int Depth, bool kPools, class Epilogue>
HOTGRAPH_INLINE void hopper_patches(const Lookahead& ahead, const HopperPatches& conv, const TensorMap& input,
                                    const Layer<Epilogue>& layer) {
  Crew::run(PatchConv<Crew, Mma, Depth, kPools, Epilogue>(conv, input, layer), ahead);
}

}  // namespace hotgraph::cuda

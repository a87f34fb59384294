// A convolution as a matrix product whose rows are windows, which the copy engine gathers a tap at a time.
#pragma once

#include "cuda/device/hopper_sums.cuh"
#include "cuda/device/sliding.cuh"

namespace hotgraph::cuda {

/// Steps through the depth, a stage at a time and without dividing: one thread must keep up with the tensor cores.
template <int Depth>
struct TapCursor {
  HOTGRAPH_INLINE TapCursor(const HopperConv& conv, int block)
      : channels(conv.channel_blocks.value * Depth),
        step_x(conv.window.axes[1].dilation),
        step_y(conv.window.axes[0].dilation),
        end_x(conv.window.axes[1].taps.value * step_x) {
    channel = conv.channel_blocks.peel(block) * Depth;
    x = conv.window.axes[1].taps.peel(block) * step_x;
    y = block * step_y;
  }

  HOTGRAPH_INLINE void advance() {
    channel += Depth;
    if (channel < channels) return;
    channel = 0;
    x += step_x;
    if (x < end_x) return;
    x = 0;
    y += step_y;
  }

  const int channels;
  const int step_x;
  const int step_y;
  const int end_x;
  int channel;
  int x;
  int y;
};

/// Part of the depth, counted in stages.
struct Blocks {
  int begin;
  int end;
};

/// A stage holds `Depth` elements of each of the tile's rows, and then of each of its columns.
template <class Crew, class Mma, int Depth>
class WindowProduct {
 public:
  HOTGRAPH_INLINE WindowProduct(const HopperConv& conv, const TensorMap& input, const TensorMap& weights)
      : ring(conv.ring), conv_(conv), input_(input), weights_(weights) {}

  HOTGRAPH_INLINE Corner corner_of(int tile) const { return Corner::of(conv_.tiles, tile); }

  /// This block's share of a tile's depth. A widely dilated window may have a whole row of taps in the padding.
  HOTGRAPH_INLINE Blocks blocks_of(int tile) const {
    const SlidingAxis& down = conv_.window.axes[0];
    int begin = 0;
    int end = conv_.depth_blocks;
    if (conv_.skips_padding) {
      const int row = corner_of(tile).down * Crew::kRows;
      const auto top = Place<2>::of(conv_.window, row);
      const auto bottom = Place<2>::of(conv_.window, min(row + Crew::kRows, conv_.rows) - 1);
      const int row_blocks =
          top.image == bottom.image ? conv_.window.axes[1].taps.value * conv_.channel_blocks.value : 0;
      if (bottom.at[0] * down.stride.value < down.before) begin += row_blocks;
      if (top.at[0] * down.stride.value - down.before + (down.taps.value - 1) * down.dilation >= down.input)
        end -= row_blocks;
    }
    return {begin + conv_.splits.quotient((end - begin) * blockIdx.y),
            begin + conv_.splits.quotient((end - begin) * (blockIdx.y + 1))};
  }

  HOTGRAPH_INLINE void initialize() const {
    prefetch(input_);
    prefetch(weights_);
    ring.initialize(Crew::kWarpgroups);
  }

  /// Calls `follow()` after each tile's loads.
  template <class Follow>
  HOTGRAPH_INLINE void produce(const Follow& follow) {
    // Weights do not depend on the previous kernel, so the ring's first load while that still runs.
    const Blocks first = blocks_of(blockIdx.x);
    int preloaded = min(conv_.ring.stages, first.end - first.begin);
    Ring early = ring;
#pragma unroll 1
    for (int block = first.begin; block < first.begin + preloaded; ++block, early.advance())
      claim_with_weights(early, block, corner_of(blockIdx.x));

    for (int tile = blockIdx.x; tile < conv_.tiles.count; tile += gridDim.x) {
      const Corner corner = corner_of(tile);
      const Blocks blocks = blocks_of(tile);
      const int row = corner.down * Crew::kRows;
      const auto place = Place<2>::of(conv_.window, row);
      const int y = place.at[0] * conv_.window.axes[0].stride.value - conv_.window.axes[0].before;
      const int x = place.at[1] * conv_.window.axes[1].stride.value - conv_.window.axes[1].before;
      TapCursor<Depth> tap(conv_, blocks.begin);
      if (tile == blockIdx.x) await_previous_kernel();
#pragma unroll 1
      for (int block = blocks.begin; block < blocks.end; ++block, tap.advance(), ring.advance()) {
        if (preloaded-- <= 0) claim_with_weights(ring, block, corner);
        if (conv_.is_matrix) {
          ring.load(0, input_, tap.channel, row);
        } else {
          copy_tap(ring.stage(), input_, tap.channel, x, y, place.image, tap.x, tap.y, ring.filled());
        }
      }
      follow();
    }
  }

  HOTGRAPH_INLINE void multiply(Sums<Mma>& sums, Blocks blocks, int warp) {
    const int own_rows = warp / 4 * kWarpgroupRows * kRowBytes;
    int previous = -1;
#pragma unroll 1
    for (int block = blocks.begin; block < blocks.end; ++block) {
      const unsigned long long input = describe_matrix<kRowBytes>(ring.stage() + own_rows);
      const unsigned long long weights = describe_matrix<kRowBytes>(ring.stage() + kInputBytes);
      ring.await_filled();
      sums.template add<kRowBytes>(input, weights);
      await_products<1>();
      if (previous >= 0) ring.release(previous);
      previous = ring.advance();
    }
    sums.await();
    ring.release(previous);
  }

  Ring ring;

 private:
  static constexpr int kRowBytes = Depth * Mma::kElementBytes;
  static constexpr int kInputBytes = Crew::kRows * kRowBytes;

  HOTGRAPH_INLINE void claim_with_weights(const Ring& at, int block, Corner corner) const {
    at.claim(kInputBytes + Mma::kColumns * kRowBytes);
    at.load(kInputBytes, weights_, block * Depth, corner.across * Mma::kColumns);
  }

  const HopperConv& conv_;
  const TensorMap& input_;
  const TensorMap& weights_;
};

}  // namespace hotgraph::cuda

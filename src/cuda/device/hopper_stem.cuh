// A first layer, whose few channels are no use to the copy engine, with the pointwise work before it and the max
// pooling after it. A warpgroup narrows the pixels that a tile needs into shared memory. For each row of the
// convolution, a thread then gathers its share of two neighbouring windows from there, as the left factor.
#pragma once

#include "cuda/device/hopper_sums.cuh"

namespace hotgraph::cuda {

/// `Prologue` is an epilogue that returns a pixel. `Depth` is the taps' channels, rounded up. `PoolTaps` is 0, 2 or 3.
template <class Mma, int Channels, int Depth, int PoolTaps, class Prologue, class Epilogue>
class StemConv {
 public:
  HOTGRAPH_INLINE StemConv(const HopperStem& stem, const Prologue& prologue, const Layer<Epilogue>& layer)
      : stem_(stem), prologue_(prologue), layer_(layer) {
    const int last_tap = down().taps.value * across().taps.value - 1;
#pragma unroll
    for (int i = 0; i < kTaps; ++i) {
      // The weights beyond the last tap are zero.
      int y = min(4 * i + lane_number() % 4, last_tap);
      const int x = across().taps.peel(y);
      const int pixel =
          y * down().dilation * stem.halo_width + x * across().dilation + own_column() * across().stride.value;
      // The compiler cannot see through a shuffle. It would otherwise work this out again for every row.
      taps_[i] = __shfl_sync(~0U, pixel * static_cast<int>(sizeof(unsigned)), lane_number());
    }
  }

  HOTGRAPH_INLINE void run(const Lookahead& ahead) {
    const Barrier loaded{shared_address(0)};
    if (warp_number() == 0 && elect_one_lane()) {
      loaded.initialize(1);
      publish_barriers();
      loaded.arrive_expecting(Factor::kWeightBytes);
      Factor::for_each_block([&](int offset, int depth) {
        copy_box(shared_address(stem_.weights_start + offset), layer_.weights, depth, 0, loaded);
      });
    }
    release_next_kernel();
    prefetch<kWarpgroupThreads>(ahead);
    await_previous_kernel();
    int offset = kColumnOperands;
    columns_ = tabulate_columns<kWarpgroupThreads>(layer_, Mma::kColumns, offset);

    for (int tile = blockIdx.x; tile < stem_.tiles; tile += gridDim.x) {
      image_ = tile;
      left_ = stem_.across.peel(image_) * 4 * kWarpColumns - stem_.pooling.axes[1].before;
      first_row_ = stem_.down.peel(image_) * stem_.tile_rows;
      top_ = first_row_ * (PoolTaps > 0 ? 2 : 1) - stem_.pooling.axes[0].before;
      load_halo();
      __syncthreads();
      loaded.wait(0);
      compute_rows();
      __syncthreads();
    }
  }

 private:
  using Factor = Fragments<Mma, Depth>;
  /// The halo has a plane for each word of a pixel, and in each a spare row.
  static constexpr int kPlanes = kStemChannels * Mma::kElementBytes / 4;
  using Pixel = Pack<unsigned, kPlanes>;
  using Sum = typename Mma::Sum;
  /// Four lanes take turns with the taps.
  static constexpr int kTaps = Depth / kStemChannels / 4;
  static constexpr int kWarpColumns = stem_warp_columns(PoolTaps);
  static constexpr int kChunks = Sums<Mma>::kChunks;

  HOTGRAPH_INLINE const SlidingAxis& down() const { return stem_.window.axes[0]; }
  HOTGRAPH_INLINE const SlidingAxis& across() const { return stem_.window.axes[1]; }
  HOTGRAPH_INLINE unsigned* halo_row(int plane, int row) const {
    return reinterpret_cast<unsigned*>(shared_memory() + stem_.halo_start) +
           (plane * (stem_.halo_height + 1) + row) * stem_.halo_width;
  }
  /// In the tile, of the first of the thread's two windows.
  HOTGRAPH_INLINE static int own_column() { return threadIdx.x / kWarpSize * kWarpColumns + lane_number() / 4 * 2; }
  HOTGRAPH_INLINE static Sum lowest() { return formula::kIsFloat<Sum> ? Sum(-infinity()) : Sum(1U << 31); }

  HOTGRAPH_INLINE void load_halo() const {
    constexpr int kInFlight = 12;
    const auto columns = prologue_.load_columns({0, 0, 0, Channels});
    const int top = top_ * down().stride.value - down().before;
#pragma unroll 1
    for (int column = threadIdx.x; column < stem_.halo_width; column += kWarpgroupThreads) {
      const int x = left_ * across().stride.value - across().before + column;
      const int first_pixel = (image_ * down().input + top) * across().input + x;
      const int end_y = static_cast<unsigned>(x) < across().input ? min(down().input, top + stem_.halo_height) : 0;
      const auto pixel_at = [&](int row) {
        const int pixel = first_pixel + row * across().input;
        return Chunk{pixel, 0, pixel * Channels, top + row >= 0 && top + row < end_y ? Channels : 0};
      };
#pragma unroll 1
      for (int first = 0; first < stem_.halo_height; first += kInFlight) {
        typename Prologue::Elements elements[kInFlight];
#pragma unroll
        for (int i = 0; i < kInFlight; ++i) elements[i] = prologue_.load_elements(pixel_at(first + i));
#pragma unroll
        for (int row = first, i = 0; i < kInFlight; ++i, ++row) {
          const auto pixel = __builtin_bit_cast(Pixel, prologue_.finish(pixel_at(row), nullptr, columns, elements[i]));
#pragma unroll
          for (int plane = 0; plane < kPlanes; ++plane)
            halo_row(plane, min(row, stem_.halo_height))[column] = pixel[plane];
        }
      }
    }
  }

  /// A row beyond the edge is taken from the edge, which any pooling window that has the one also has.
  HOTGRAPH_INLINE Sums<Mma> convolve(int row) const {
    const int first = (min(max(top_ + row, 0), down().output.value - 1) - top_) * down().stride.value;
    Factor factor;
#pragma unroll
    for (int i = 0; i < 2 * kTaps; ++i) {
      Pixel pixel;
#pragma unroll
      for (int plane = 0; plane < kPlanes; ++plane) {
        const auto* start = reinterpret_cast<const char*>(halo_row(plane, first) + i % 2 * across().stride.value);
        pixel[plane] = *reinterpret_cast<const unsigned*>(start + taps_[i / 2]);
      }
      factor.set(i, pixel);
    }
    Sums<Mma> sums;
    factor.multiply(sums, shared_address(stem_.weights_start));
    sums.await();
    return sums;
  }

  HOTGRAPH_INLINE void compute_rows() const {
    const int rows =
        min(stem_.tile_rows, (PoolTaps > 0 ? stem_.pooling : stem_.window).axes[0].output.value - first_row_);
    Sums<Mma> largest;
#pragma unroll
    for (Sum& sum : largest.all) sum = lowest();
#pragma unroll 1
    for (int row = 0; row < (PoolTaps > 0 ? 2 * rows + PoolTaps - 2 : rows); ++row) {
      const Sums<Mma> sums = convolve(row);
      if constexpr (PoolTaps == 0) {
        finish_row(sums, first_row_ + row);
      } else {
#pragma unroll
        for (int i = 0; i < Mma::kColumns / 2; ++i) largest.all[i] = formula::maximum(largest.all[i], sums.all[i]);
        if (row == 0 || row % 2 != (PoolTaps - 1) % 2) continue;
        finish_pooled_row(largest, first_row_ + (row - 1) / 2);
        // Windows of three share a row with the next one.
#pragma unroll
        for (int i = 0; i < Mma::kColumns / 2; ++i) largest.all[i] = PoolTaps == 3 ? sums.all[i] : lowest();
      }
    }
  }

  HOTGRAPH_INLINE int row_at(const Sliding& shape, int y, int x) const {
    const int height = shape.axes[0].output.value;
    const int width = shape.axes[1].output.value;
    return y < height && x < width ? (image_ * height + y) * width + x : -1;
  }

  HOTGRAPH_INLINE void finish_row(const Sums<Mma>& sums, int y) const {
    const int x = left_ + own_column();
    const Footprint place{{row_at(stem_.window, y, x), row_at(stem_.window, y, x + 1)}, 0, layer_.columns()};
    Finisher<Epilogue, kChunks, 64>(layer_.epilogue, place).finish(place, sums, columns_);
  }

  HOTGRAPH_INLINE void finish_pooled_row(Sums<Mma>& sums, int y) const {
    const int x = left_ + own_column();
    const auto is_outside = [&](int column) { return static_cast<unsigned>(column) >= across().output.value; };
    if (__any_sync(~0U, is_outside(x) || is_outside(x + 1))) {
#pragma unroll
      for (int i = 0; i < Mma::kColumns / 2; ++i) sums.all[i] = is_outside(x + i / 2 % 2) ? lowest() : sums.all[i];
    }
    const bool has_window = lane_number() / 4 * 2 < kWarpColumns;
    const Footprint place{
        {has_window ? row_at(stem_.pooling, y, (x + stem_.pooling.axes[1].before) / 2) : -1}, 0, layer_.columns()};
#pragma unroll
    for (int chunk = 0; chunk < kChunks; chunk += 2) {
      typename Sums<Mma>::Values largest;
#pragma unroll
      for (int e = 0; e < kHopperChunk; ++e) {
        largest[e] = formula::maximum(sums(chunk)[e], sums(chunk + 1)[e]);
        if constexpr (PoolTaps == 3)
          largest[e] = formula::maximum(largest[e], __shfl_down_sync(~0U, sums(chunk)[e], 4));
      }
      const Epilogue& epilogue = layer_.epilogue;
      epilogue.finish(place(chunk), largest, typename Epilogue::Columns(columns_[place.slot(chunk)]),
                      epilogue.load_elements(place(chunk)));
    }
  }

  const HopperStem& stem_;
  const Prologue& prologue_;
  const Layer<Epilogue>& layer_;
  const typename Epilogue::Columns* columns_;
  /// Where the thread's taps of its first window are, in bytes from the start of a row of the halo.
  int taps_[kTaps];
  int image_;
  int first_row_;
  /// The tile's corner in the convolution's result.
  int top_;
  int left_;
};

template <class Mma, int Channels, int Depth, int PoolTaps, class Prologue, class Epilogue>
HOTGRAPH_INLINE void hopper_stem(const Lookahead& ahead, const HopperStem& stem, const Extents& /*image*/,
                                 const Prologue& prologue, const Layer<Epilogue>& layer) {
  StemConv<Mma, Channels, Depth, PoolTaps, Prologue, Epilogue>(stem, prologue, layer).run(ahead);
}

}  // namespace hotgraph::cuda

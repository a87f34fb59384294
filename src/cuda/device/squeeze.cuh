// Squeeze and excite: an image's average goes through two small layers, which give a gate for each of its channels.
// The first layer is linear, so each block of the first kernel applies it to its own piece of the image. Each block of
// the second adds those shares up, works out its own channels' gates, and applies them to the same piece.
#pragma once

#include "cuda/device/mma_ptx.cuh"
#include "cuda/device/reduce.cuh"

namespace hotgraph::cuda {

/// A block's pixels and channels, and its part of one layer's weights.
template <class W>
class Piece {
 public:
  HOTGRAPH_INLINE explicit Piece(const Squeezing& shape)
      : shape_(shape), image_(blockIdx.x), first_pixel_(threadIdx.x) {
    const int block_channels = shape.chunks.value * kSqueezeWidth;
    first_channel_ = shape.channel_parts.peel(image_) * block_channels;
    own_channels_ = min(block_channels, shape.channels - first_channel_);
    place_ = shape.chunks.peel(first_pixel_) * kSqueezeWidth;
    first_pixel_ += shape.pixel_parts.peel(image_) * shape.chunks.quotient(kBlockThreads);
    release_next_kernel();
  }

  /// If the `mean`'s epilogue does anything, such as to quantize, the block must have all of its channels' pixels.
  template <class T, class Mean>
  HOTGRAPH_INLINE void squeeze(const T* x, const W* weights, float* shares, const Extents& /*means*/,
                               const Mean& mean) const {
    const int units = shape_.units.value;
    stage(weights + first_channel_ * units, 1, own_channels_ * units, 0);
    await_previous_kernel();
    const int channel = first_channel_ + thread_;
    const Chunk own{image_, channel, image_ * shape_.channels + channel, thread_ < own_channels_ ? 1 : 0};
    const auto columns = mean.load_columns(own);
    Values sums{};
    const auto load = [&](Chunk at) { return Stored<T, kSqueezeWidth>::load(x + at.offset, at.count); };
    for_each_chunk(
        load, [] {},
        [&](Chunk /*at*/, const auto& values) {
#pragma unroll
          for (int i = 0; i < kSqueezeWidth; ++i) sums[i] += values[i];
        });
    share_vector(
        mean.finish(own, Pack<float, 1>{add_up_pixels(sums) * shape_.scale}, columns, mean.load_elements(own))[0]);
    const float share = add_up_for_units(own_channels_, [&](int channel, int unit) {
      return shared().vector[channel] * widen(shared().weights[channel * units + unit]);
    });
    if (thread_ < units) shares[blockIdx.x * units + thread_] = share;
  }

  /// `hidden` is the first layer's epilogue. `gating` is the second's, with the product that follows it.
  template <class Hidden, class Gating>
  HOTGRAPH_INLINE void excite(const float* shares, const W* weights, const Extents& /*units*/, const Hidden& hidden,
                              const Extents& /*image*/, const Gating& gating) const {
    stage(weights + first_channel_, shape_.units.value, own_channels_, shape_.channels);
    await_previous_kernel();
    const auto columns = gating.load_columns(chunk(0));
    Values sums;
    for_each_chunk([&](Chunk at) { return gating.load_elements(at); }, [&] { sums = second_layer(shares, hidden); },
                   [&](Chunk at, const auto& elements) { gating.finish(at, sums, columns, elements); });
  }

 private:
  using Values = Pack<float, kSqueezeWidth>;
  static constexpr int kWarps = kBlockThreads / kWarpSize;

  struct Shared {
    float sums[kWarps][kBlockThreads];
    float vector[kBlockThreads];
    W weights[1];
  };
  static_assert(sizeof(Shared::sums) + sizeof(Shared::vector) == kSqueezeScratchBytes);

  HOTGRAPH_INLINE static Shared& shared() {
    extern __shared__ __align__(16) char bytes[];
    return *reinterpret_cast<Shared*>(bytes);
  }

  HOTGRAPH_INLINE void stage(const W* from, int rows, int length, int pitch) const {
    constexpr int kRun = kCopyBytes / sizeof(W);
    for (int i = thread_ * kRun; i < rows * length; i += kBlockThreads * kRun)
      start_copy(shared_address(shared().weights + i), from + (rows > 1 ? i / length * pitch + i % length : i));
    commit_copies();
  }

  /// Whether or not this thread has so many.
  HOTGRAPH_INLINE Chunk chunk(int index) const {
    const int pixel = first_pixel_ + index * shape_.pixel_step;
    const int row = image_ * shape_.pixels + pixel;
    const int column = first_channel_ + place_;
    return {row, column, row * shape_.channels + column,
            pixel < shape_.pixels && place_ < own_channels_ ? kSqueezeWidth : 0};
  }

  /// All threads call `meanwhile`, while their first chunks load.
  template <class Load, class Meanwhile, class Use>
  HOTGRAPH_INLINE void for_each_chunk(const Load& load, const Meanwhile& meanwhile, const Use& use) const {
    constexpr int kInFlight = 4;
    decltype(load(Chunk{})) loaded[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) loaded[i] = load(chunk(i));
    meanwhile();
    for (int first = 0; chunk(first).count > 0; first += kInFlight) {
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) use(chunk(first + i), loaded[i]);
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) loaded[i] = load(chunk(first + kInFlight + i));
    }
  }

  /// Gives thread c the sum of the block's channel c.
  HOTGRAPH_INLINE float add_up_pixels(Values sums) const {
    for (int distance = shape_.chunks.value; distance < kWarpSize; distance *= 2) {
#pragma unroll
      for (float& sum : sums.values) sum += __shfl_xor_sync(~0U, sum, distance);
    }
    if (thread_ % kWarpSize < shape_.chunks.value) {
#pragma unroll
      for (int i = 0; i < kSqueezeWidth; ++i) shared().sums[thread_ / kWarpSize][place_ + i] = sums[i];
    }
    __syncthreads();
    float total = 0;
#pragma unroll
    for (const auto& of_warp : shared().sums) total += thread_ < own_channels_ ? of_warp[thread_] : 0;
    return total;
  }

  HOTGRAPH_INLINE void share_vector(float element) const {
    shared().vector[thread_] = element;
    await_copies<0>();
    __syncthreads();
  }

  /// Gives thread u the sum of `term(i, u)` for all i below `count`.
  template <class Term>
  HOTGRAPH_INLINE float add_up_for_units(int count, const Term& term) const {
    constexpr int kMostHelpers = 16;
    constexpr int kInFlight = 8;
    const int helpers = min(shape_.units.quotient(kBlockThreads), kMostHelpers);
    int helper = thread_;
    const int unit = shape_.units.peel(helper);
    float sum = 0;
    for (int first = helper < helpers ? helper : count; first < count; first += kInFlight * helpers) {
      float terms[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) terms[i] = term(min(first + i * helpers, count - 1), unit);
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) sum += first + i * helpers < count ? terms[i] : 0;
    }
    shared().sums[0][thread_] = sum;
    __syncthreads();
    float total = 0;
#pragma unroll
    for (int i = 0; i < kMostHelpers; ++i) total += i < helpers ? shared().sums[0][i * shape_.units.value + unit] : 0;
    return total;
  }

  template <class Hidden>
  HOTGRAPH_INLINE Values second_layer(const float* shares, const Hidden& hidden) const {
    const int units = shape_.units.value;
    const Chunk at{image_, thread_, image_ * units + thread_, thread_ < units ? 1 : 0};
    const auto columns = hidden.load_columns(at);
    const auto elements = hidden.load_elements(at);
    const float* own_shares = shares + image_ * shape_.shares * units;
    const float first = add_up_for_units(
        shape_.shares, [&](int part, int unit) { return read<1>(own_shares + (part * units + unit))[0]; });
    share_vector(hidden.finish(at, Pack<float, 1>{first}, columns, elements)[0]);

    float sum = 0;
#pragma unroll 8
    for (int unit = 0; unit < (thread_ < own_channels_ ? units : 0); ++unit)
      sum += shared().vector[unit] * widen(shared().weights[unit * own_channels_ + thread_]);
    shared().sums[0][thread_] = sum;
    __syncthreads();
    Values sums;
#pragma unroll
    for (int i = 0; i < kSqueezeWidth; ++i) sums[i] = shared().sums[0][place_ + i];
    return sums;
  }

  const Squeezing& shape_;
  const int thread_ = threadIdx.x;
  int image_;
  int first_pixel_;
  int first_channel_;
  int own_channels_;
  /// Of this thread's channels among the block's.
  int place_;
};

}  // namespace hotgraph::cuda

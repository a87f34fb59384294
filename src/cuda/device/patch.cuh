// Windows over each channel of an image by itself. A thread computes a patch of neighbouring results, so that it loads
// and widens each pixel and each weight once for all the windows that share it.
#pragma once

#include "cuda/device/sliding.cuh"

namespace hotgraph::cuda {

/// One axis of a patch. Its results lie a dilation apart, as those are the ones that share pixels.
template <int Results, int Taps, int Stride>
struct Span {
  static constexpr int kResults = Results;
  static constexpr int kTaps = Taps;
  static constexpr int kStride = Stride;
  static constexpr int kPixels = (Results - 1) * Stride + Taps;

  const SlidingAxis& axis;
  int first_result;

  /// Takes its own coordinate from `index`.
  HOTGRAPH_INLINE Span(const SlidingAxis& axis, const PatchAxis& patches, int& index) : axis(axis) {
    int patch = patches.count.peel(index);
    const int phase = patches.dilation.peel(patch);
    first_result = patch * Results * axis.dilation + phase;
  }

  HOTGRAPH_INLINE int result(int i) const { return first_result + i * axis.dilation; }
  HOTGRAPH_INLINE int pixel(int i) const { return first_result * Stride - axis.before + i * axis.dilation; }
  HOTGRAPH_INLINE int nearest_pixel(int i) const { return min(max(pixel(i), 0), axis.input - 1); }
  HOTGRAPH_INLINE bool has_pixel(int i) const { return static_cast<unsigned>(pixel(i)) < axis.input; }
  HOTGRAPH_INLINE int pixels_under(int result) const {
    int count = 0;
#pragma unroll
    for (int tap = 0; tap < Taps; ++tap) count += has_pixel(result * Stride + tap) ? 1 : 0;
    return count;
  }
};

template <class T, int N>
HOTGRAPH_INLINE unsigned word_of(const Stored<T, N>& bytes, int index) {
  return __builtin_bit_cast(Pack<unsigned, N / 4>, bytes)[index];
}

/// Adds a pixel's byte i times the same byte of a word. With the word's others cleared, a dot product unpacks nothing.
template <class T, int N>
HOTGRAPH_INLINE int add_product(int sum, const Stored<T, N>& pixel, int i, unsigned factors) {
  factors &= 0xffU << i % 4 * 8;
  if constexpr (T(-1) < 0) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word_of(pixel, i / 4)), "r"(factors));
  } else {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word_of(pixel, i / 4)), "r"(factors));
  }
  return sum;
}

// Each of the following says how to combine N channels over a window.

template <class T, int N>
struct Largest {
  /// A window that holds padding also holds the nearest pixel, which may therefore stand in for it.
  static constexpr bool kRepeatsEdges = true;
  using Pixel = Stored<T, N>;
  using State = Pack<Wide<T>, N>;

  HOTGRAPH_INLINE void add(State& largest, const Pixel& pixel, int tap, int /*channel*/) const {
#pragma unroll
    for (int i = 0; i < N; ++i) largest[i] = tap == 0 ? pixel[i] : formula::maximum(largest[i], pixel[i]);
  }
  HOTGRAPH_INLINE State result(const State& largest, int /*count*/) const { return largest; }
};

#if __CUDA_ARCH__ >= 800
template <>
struct Largest<Half, 8> {
  static constexpr bool kRepeatsEdges = true;
  using Pixel = Stored<Half, 8>;
  using State = Pixel;

  HOTGRAPH_INLINE void add(State& largest, const Pixel& pixel, int tap, int /*channel*/) const {
    const auto pairwise = [](unsigned a, unsigned b) {
      asm("max.NaN.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
      return a;
    };
    const uint4 a = largest.words[0];
    const uint4 b = pixel.words[0];
    largest.words[0] =
        tap == 0 ? b : uint4{pairwise(a.x, b.x), pairwise(a.y, b.y), pairwise(a.z, b.z), pairwise(a.w, b.w)};
  }
  HOTGRAPH_INLINE State result(const State& largest, int /*count*/) const { return largest; }
};
#endif

#if __CUDA_ARCH__ >= 900
/// One instruction compares pairs of 16-bit integers, and the greater of two has the greater upper byte.
template <class T>
  requires(sizeof(T) == 1)
struct Largest<T, 8> {
  static constexpr bool kRepeatsEdges = true;
  using Pixel = Stored<T, 8>;
  using State = Pack<unsigned, 4>;

  HOTGRAPH_INLINE void add(State& largest, const Pixel& pixel, int tap, int /*channel*/) const {
    const auto [low, high] = pixel.words[0];
    const State pairs{low << 8, low, high << 8, high};
#pragma unroll
    for (int i = 0; i < 4; ++i)
      largest[i] = tap == 0 ? pairs[i] : T(-1) < 0 ? __vmaxs2(largest[i], pairs[i]) : __vmaxu2(largest[i], pairs[i]);
  }
  HOTGRAPH_INLINE Pixel result(const State& largest, int /*count*/) const {
    constexpr unsigned kUpperBytes = 0x7351;
    return {uint2{__byte_perm(largest[0], largest[1], kUpperBytes), __byte_perm(largest[2], largest[3], kUpperBytes)}};
  }
};
#endif

template <class T, int N>
struct Average {
  static constexpr bool kRepeatsEdges = false;
  using Pixel = Stored<T, N>;
  using State = Pack<Summed<T>, N>;

  HOTGRAPH_INLINE void add(State& sums, const Pixel& pixel, int /*tap*/, int /*channel*/) const {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if constexpr (sizeof(T) == 1 && N % 4 == 0) {
        sums[i] = add_product(sums[i], pixel, i, 0x01010101);
      } else {
        sums[i] += pixel[i];
      }
    }
  }
  HOTGRAPH_INLINE State result(State sums, int count) const {
#pragma unroll
    for (auto& sum : sums.values) {
      if constexpr (formula::kIsFloat<Summed<T>>) {
        sum *= Summed<T>(1) / count;
      } else {
        sum = __float2int_rn(quotient<float>(sum, count, 1.0F / count));
      }
    }
    return sums;
  }
};

template <class T, int N, class W>
struct Weighted {
  static constexpr bool kRepeatsEdges = false;
  using Pixel = Stored<T, N>;
  using State = Pack<Summed<T>, N>;

  const W* weights;
  unsigned channels;

  HOTGRAPH_INLINE void add(State& sums, const Pixel& pixel, int tap, int channel) const {
    const auto factors = Stored<W, N>::load(weights + (tap * channels + channel));
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if constexpr (sizeof(T) == 1 && sizeof(W) == 1 && N % 4 == 0) {
        sums[i] = add_product(sums[i], pixel, i, word_of(factors, i / 4));
      } else {
        sums[i] += pixel[i] * factors[i];
      }
    }
  }
  HOTGRAPH_INLINE State result(const State& sums, int /*count*/) const { return sums; }
};

template <class Down, class Across, class T, class Combiner, class Epilogue>
HOTGRAPH_INLINE void slide_patch(const T* x, const Combiner& combiner, const Sliding& window, const Patches& patches,
                                 const Extents& /*extents*/, const Epilogue& epilogue) {
  constexpr int kWidth = Epilogue::kWidth;
  release_next_kernel();
  int image = blockIdx.x * kPatchThreads + threadIdx.x;
  const int channel = patches.chunks.peel(image) * kWidth;
  const Across across(window.axes[1], patches.axes[1], image);
  const Down down(window.axes[0], patches.axes[0], image);
  await_previous_kernel();
  if (image >= patches.images) return;

  const auto columns = epilogue.load_columns({0, channel, channel, kWidth});
  typename Combiner::State states[Down::kResults][Across::kResults] = {};
#pragma unroll
  for (int y = 0; y < Down::kPixels; ++y) {
    const int line = image * down.axis.input + (Combiner::kRepeatsEdges ? down.nearest_pixel(y) : down.pixel(y));
    // Unsigned offsets keep the compiler from adding them up in 64 bits.
    const unsigned start = line * across.axis.input * window.channels + channel;
#pragma unroll
    for (int i = 0; i < Across::kPixels; ++i) {
      const bool exists = Combiner::kRepeatsEdges || (down.has_pixel(y) & across.has_pixel(i));
      const int place = Combiner::kRepeatsEdges ? across.nearest_pixel(i) : across.pixel(i);
      const auto pixel =
          Combiner::Pixel::load(x + (start + place * static_cast<unsigned>(window.channels)), exists ? kWidth : 0);
#pragma unroll
      for (int result = 0; result < Down::kResults * Across::kResults; ++result) {
        const int tap_y = y - result / Across::kResults * Down::kStride;
        const int tap_x = i - result % Across::kResults * Across::kStride;
        if (tap_y < 0 || tap_y >= Down::kTaps || tap_x < 0 || tap_x >= Across::kTaps) continue;
        combiner.add(states[result / Across::kResults][result % Across::kResults], pixel, tap_y * Across::kTaps + tap_x,
                     channel);
      }
    }
  }

#pragma unroll
  for (int y = 0; y < Down::kResults; ++y) {
#pragma unroll
    for (int i = 0; i < Across::kResults; ++i) {
      const bool exists = down.result(y) < down.axis.output.value && across.result(i) < across.axis.output.value;
      const int row = (image * down.axis.output.value + down.result(y)) * across.axis.output.value + across.result(i);
      const Chunk at{row, channel, row * window.channels + channel, exists ? kWidth : 0};
      const auto head = combiner.result(states[y][i], down.pixels_under(y) * across.pixels_under(i));
      epilogue.finish(at, head, columns, epilogue.load_elements(at));
    }
  }
}

}  // namespace hotgraph::cuda

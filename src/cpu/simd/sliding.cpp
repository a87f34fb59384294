#include "cpu/simd/sliding.h"

#include <algorithm>
#include <array>

#include "base/dims.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/sliding.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hotgraph::cpu::HWY_NAMESPACE {
namespace {

using Kind = Sliding::Kind;

/// The taps of one output that are not on the padding.
struct Taps {
  Taps(const ir::WindowAxis& axis, int64_t output) : origin(output * axis.stride - axis.before), end(axis.taps) {
    if (origin < 0) begin = ceil_div(-origin, axis.dilation);
    if (origin + axis.reach() > axis.input) end = ceil_div(axis.input - origin, axis.dilation);
  }

  int64_t count() const { return std::max<int64_t>(0, end - begin); }

  int64_t origin;
  int64_t begin = 0;
  int64_t end;
};

/// Neighbours in a row, which all have the same taps.
struct Stretch {
  const float* image;
  Taps down;
  Taps across;
  int64_t pixel;
};

template <Kind K>
HWY_INLINE Vector combine(Vector total, Vector x, Vector weight) {
  if constexpr (K == Kind::weighted_sum) return hn::MulAdd(x, weight, total);
  if constexpr (K == Kind::average) return total + x;
  // If either operand is NaN, x86 gives the second.
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Max(x, total));
}

template <Kind K, int Pixels, int Vectors>
HWY_INLINE void compute(const Sliding& s, const Stretch& at, int64_t channel, int64_t lanes, const Outlet& outlet) {
  const int64_t count = at.down.count() * at.across.count();
  const float start = K != Kind::maximum ? 0 : count > 0 ? -kInfinity : std::numeric_limits<float>::lowest();
  std::array<Strip<Vectors>, Pixels> totals;
  HOTGRAPH_UNROLLED for (int index = 0; index < Pixels * Vectors; ++index) totals[index / Vectors][index % Vectors] =
      all(start);
  for (int64_t y = at.down.begin; y < at.down.end; ++y) {
    const int64_t row = (at.down.origin + y * s.down.dilation) * s.across.input + at.across.origin;
    for (int64_t x = at.across.begin; x < at.across.end; ++x) {
      const float* first = at.image + (row + x * s.across.dilation) * s.channels + channel;
      HOTGRAPH_UNROLLED for (int v = 0; v < Vectors; ++v) {
        const int64_t tap = (y * s.across.taps + x) * s.channels + channel + v * kLanes;
        const Vector weight = K == Kind::weighted_sum ? load(s.weights + tap, lanes) : all(1);
        HOTGRAPH_UNROLLED for (int pixel = 0; pixel < Pixels; ++pixel) {
          Vector& total = totals[pixel][v];
          total = combine<K>(total, load(first + pixel * s.across.stride * s.channels + v * kLanes, lanes), weight);
        }
      }
    }
  }
  HOTGRAPH_UNROLLED for (int pixel = 0; pixel < Pixels; ++pixel) {
    if constexpr (K == Kind::average) {
      HOTGRAPH_UNROLLED for (int v = 0; v < Vectors; ++v) totals[pixel][v] /= all(static_cast<float>(count));
    }
    pour(totals[pixel], outlet, at.pixel + pixel, channel, lanes);
  }
}

/// Eight totals at a time keep the processor busy.
template <Kind K, int Pixels>
HWY_INLINE void compute_channels(const Sliding& s, const Stretch& at, const Outlet& outlet) {
  constexpr int kVectors = 8 / Pixels;
  int64_t channel = 0;
  for (; channel + kVectors * kLanes <= s.channels; channel += kVectors * kLanes)
    compute<K, Pixels, kVectors>(s, at, channel, kLanes, outlet);
  for (; channel < s.channels; channel += kLanes)
    compute<K, Pixels, 1>(s, at, channel, std::min(kLanes, s.channels - channel), outlet);
}

template <Kind K>
void slide_as(const Sliding s, const float* images, int64_t row, const Outlet outlet) {
  constexpr int kPixels = 4;
  const float* image = images + row / s.down.output * s.down.input * s.across.input * s.channels;
  const Taps down(s.down, row % s.down.output);
  for (int64_t x = 0; x < s.across.output;) {
    const Stretch at{image, down, Taps(s.across, x), row * s.across.output + x};
    const int64_t last = x + kPixels - 1;
    if (last < s.across.output && at.across.begin == 0 && Taps(s.across, last).end == s.across.taps) {
      compute_channels<K, kPixels>(s, at, outlet);
      x += kPixels;
    } else {
      compute_channels<K, 1>(s, at, outlet);
      ++x;
    }
  }
}

void slide(const Sliding& sliding, const float* images, int64_t row, const Outlet& outlet) {
  if (sliding.kind == Kind::maximum) return slide_as<Kind::maximum>(sliding, images, row, outlet);
  if (sliding.kind == Kind::average) return slide_as<Kind::average>(sliding, images, row, outlet);
  slide_as<Kind::weighted_sum>(sliding, images, row, outlet);
}

}  // namespace
}  // namespace hotgraph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void hotgraph::cpu::slide(const Sliding& sliding, const float* images, int64_t row, const Outlet& outlet) {
  HOTGRAPH_WIDEST(slide)(sliding, images, row, outlet);
}
#endif

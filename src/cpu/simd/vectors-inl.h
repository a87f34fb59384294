// What the vector kernels have in common. Highway's kind of guard lets it in once for each target.
#if defined(HOTGRAPH_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOTGRAPH_VECTORS_INL
#undef HOTGRAPH_VECTORS_INL
#else
#define HOTGRAPH_VECTORS_INL
#endif

#include <array>

#include <hwy/highway.h>

#include "cpu/simd/outlet.h"
#include "cpu/simd/targets.h"

/// An array stays in registers only if every loop over it is unrolled.
#define HOTGRAPH_UNROLLED _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace hotgraph::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloats);
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Vector = hn::Vec<decltype(kFloats)>;

HWY_INLINE Vector all(float value) { return hn::Set(kFloats, value); }

/// Calls `visit(first, lanes)` for each vector's worth of `count` elements.
template <class Visit>
HWY_INLINE void for_each_vector(int64_t count, const Visit& visit) {
  int64_t first = 0;
  for (; first + kLanes <= count; first += kLanes) visit(first, kLanes);
  if (first < count) visit(first, count - first);
}

/// Lanes beyond the end are not read, and hold `filler`.
HWY_INLINE Vector load(const float* from, int64_t lanes = kLanes, float filler = 0) {
  if (HWY_LIKELY(lanes == kLanes)) return hn::LoadU(kFloats, from);
  return hn::MaskedLoadOr(all(filler), hn::FirstN(kFloats, lanes), kFloats, from);
}

HWY_INLINE void store(Vector values, float* to, int64_t lanes = kLanes) {
  if (HWY_LIKELY(lanes == kLanes)) return hn::StoreU(values, kFloats, to);
  hn::BlendedStore(values, hn::FirstN(kFloats, lanes), kFloats, to);
}

/// Neighbouring channels of one pixel.
template <size_t Vectors>
using Strip = std::array<Vector, Vectors>;

/// Here and below, `lanes` are those of the last vector.
template <size_t Vectors>
HWY_INLINE void add_to(Strip<Vectors>& sums, const float* terms, int64_t lanes) {
  HOTGRAPH_UNROLLED for (size_t v = 0; v < Vectors; ++v) sums[v] +=
      load(terms + v * kLanes, v + 1 < Vectors ? kLanes : lanes);
}

/// Stores finished sums.
template <size_t Vectors>
HWY_INLINE void pour(Strip<Vectors> sums, const Outlet& outlet, int64_t pixel, int64_t channel, int64_t lanes) {
  if (outlet.bias) add_to(sums, outlet.bias + channel, lanes);
  if (outlet.residual) add_to(sums, outlet.residual + pixel * outlet.residual_stride + channel, lanes);
  float* results = outlet.results + pixel * outlet.stride + channel;
  HOTGRAPH_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
    // If either operand is NaN, x86 gives the second.
    const Vector limited = hn::Min(all(outlet.highest), hn::Max(all(outlet.lowest), sums[v]));
    store(limited, results + v * kLanes, v + 1 < Vectors ? kLanes : lanes);
  }
}

}  // namespace hotgraph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

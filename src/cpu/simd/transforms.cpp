#include "cpu/simd/transforms.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/transforms.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hotgraph::cpu::HWY_NAMESPACE {
namespace {

// Polynomials are evaluated at 0, +-A, +-B and infinity. These round several times less than the usual 1 and 2.
constexpr float kA = 0.625F;
constexpr float kB = 1.5F;
constexpr float kAA = kA * kA;
constexpr float kBB = kB * kB;

/// One over the product of a point's distances from the other finite points.
constexpr float kScaleAtZero = 1 / (kAA * kBB);
constexpr float kScaleAtA = 1 / (2 * kAA * (kAA - kBB));
constexpr float kScaleAtB = 1 / (2 * kBB * (kBB - kAA));

/// What each point takes of a filter's three taps.
constexpr std::array<std::array<float, 3>, kPatchSide> kTapFactors = {{
    {kScaleAtZero, 0, 0},
    {kScaleAtA, kScaleAtA * kA, kScaleAtA * kAA},
    {kScaleAtA, -kScaleAtA * kA, kScaleAtA * kAA},
    {kScaleAtB, kScaleAtB * kB, kScaleAtB * kBB},
    {kScaleAtB, -kScaleAtB * kB, kScaleAtB * kBB},
    {0, 0, 1},
}};

using Six = std::array<Vector, kPatchSide>;
using Four = std::array<Vector, kPatchStep>;

HWY_INLINE Vector plus(Vector sum, float factor, Vector term) { return hn::MulAdd(all(factor), term, sum); }

HWY_INLINE Six points_of_taps(const std::array<Vector, 3>& g) {
  Six points = {all(kScaleAtZero) * g[0], {}, {}, {}, {}, g[2]};
  HOTGRAPH_UNROLLED for (int point = 1; point < 5; point += 2) {
    const Vector even = plus(all(kTapFactors[point][0]) * g[0], kTapFactors[point][2], g[2]);
    points[point] = plus(even, kTapFactors[point][1], g[1]);
    points[point + 1] = plus(even, kTapFactors[point + 1][1], g[1]);
  }
  return points;
}

HWY_INLINE Six points_of_pixels(const Six& d) {
  const Vector even_a = plus(d[4], -kBB, d[2]);
  const Vector odd_a = plus(d[3], -kBB, d[1]);
  const Vector even_b = plus(d[4], -kAA, d[2]);
  const Vector odd_b = plus(d[3], -kAA, d[1]);
  return {plus(plus(d[4], -(kAA + kBB), d[2]), kAA * kBB, d[0]),
          plus(even_a, kA, odd_a),
          plus(even_a, -kA, odd_a),
          plus(even_b, kB, odd_b),
          plus(even_b, -kB, odd_b),
          plus(plus(d[5], -(kAA + kBB), d[3]), kAA * kBB, d[1])};
}

HWY_INLINE Four results_of_points(const Six& m) {
  const Vector even_a = m[1] + m[2];
  const Vector odd_a = m[1] - m[2];
  const Vector even_b = m[3] + m[4];
  const Vector odd_b = m[3] - m[4];
  return {m[0] + even_a + even_b, plus(all(kA) * odd_a, kB, odd_b), plus(all(kAA) * even_a, kBB, even_b),
          plus(plus(m[5], kAA * kA, odd_a), kBB * kB, odd_b)};
}

/// `Top` and `Bottom` are the first and the last row of taps that count.
template <int Top, int Bottom>
HWY_FLATTEN void transform_taps(const Filters filters, const std::array<float, 3> factors, Planes panels) {
  // These short runs lie too far apart for the processor to foresee.
  const int64_t ahead = 8 * filters.channel_stride;
  for (int64_t channel = 0; channel < filters.channels; ++channel) {
    for_each_vector(filters.columns, [&](int64_t column, int64_t lanes) {
      const float* tap = filters.first + Top * 3 * filters.tap_stride + channel * filters.channel_stride + column;
      std::array<Vector, 3> row = {all(0), all(0), all(0)};
      HOTGRAPH_UNROLLED for (int index = 3 * Top; index < 3 * (Bottom + 1); ++index, tap += filters.tap_stride) {
        __builtin_prefetch(tap + ahead, 0, 2);
        row[index % 3] = plus(row[index % 3], factors[index / 3], load(tap, lanes));
      }
      const Six points = points_of_taps(row);
      HOTGRAPH_UNROLLED for (int x = 0; x < kPatchSide; ++x) store(points[x], panels[x]);
      panels.data += kLanes;
    });
  }
}

void transform_filters(const Filters& filters, int64_t point_row, Planes panels) {
  if (point_row == 0) return transform_taps<0, 0>(filters, kTapFactors[point_row], panels);
  if (point_row == kPatchSide - 1) return transform_taps<2, 2>(filters, kTapFactors[point_row], panels);
  transform_taps<0, 2>(filters, kTapFactors[point_row], panels);
}

HWY_FLATTEN void transform_patch(const std::array<const float*, kPoints>& pixels, int64_t first, int64_t channels,
                                 const Planes rows) {
  for_each_vector(channels, [&](int64_t channel, int64_t lanes) {
    std::array<Six, kPatchSide> columns;
    HOTGRAPH_UNROLLED for (int x = 0; x < kPatchSide; ++x) {
      HOTGRAPH_UNROLLED for (int y = 0; y < kPatchSide; ++y) columns[x][y] =
          load(pixels[y * kPatchSide + x] + first + channel, lanes);
      columns[x] = points_of_pixels(columns[x]);
    }
    float* to = rows.data + channel;
    HOTGRAPH_UNROLLED for (int y = 0; y < kPatchSide; ++y) {
      Six row;
      HOTGRAPH_UNROLLED for (int x = 0; x < kPatchSide; ++x) row[x] = columns[x][y];
      row = points_of_pixels(row);
      HOTGRAPH_UNROLLED for (int x = 0; x < kPatchSide; ++x, to += rows.stride) store(row[x], to, lanes);
    }
  });
}

HWY_FLATTEN bool restore_patch(const Planes rows, int64_t channels,
                               const std::array<int64_t, kPatchStep * kPatchStep>& pixels, const Outlet& given) {
  const Outlet outlet = given;
  // Zero times a result stays zero, unless that is not finite.
  Vector zeros = all(0);
  for_each_vector(channels, [&](int64_t channel, int64_t lanes) {
    std::array<Four, kPatchSide> halves;
    const float* from = rows.data + channel;
    HOTGRAPH_UNROLLED for (int y = 0; y < kPatchSide; ++y) {
      Six row;
      HOTGRAPH_UNROLLED for (int x = 0; x < kPatchSide; ++x, from += rows.stride) row[x] = load(from, lanes);
      halves[y] = results_of_points(row);
    }
    HOTGRAPH_UNROLLED for (int x = 0; x < kPatchStep; ++x) {
      Six column;
      HOTGRAPH_UNROLLED for (int y = 0; y < kPatchSide; ++y) column[y] = halves[y][x];
      const Four results = results_of_points(column);
      zeros = plus(zeros, 0, (results[0] + results[1]) + (results[2] + results[3]));
      HOTGRAPH_UNROLLED for (int y = 0; y < kPatchStep; ++y) {
        if (const int64_t pixel = pixels[y * kPatchStep + x]; pixel >= 0)
          pour<1>({results[y]}, outlet, pixel, channel, lanes);
      }
    }
  });
  return hn::AllFalse(kFloats, hn::IsNaN(zeros));
}

}  // namespace
}  // namespace hotgraph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hotgraph::cpu {

void transform_filters(const Filters& filters, int64_t point_row, Planes panels) {
  HOTGRAPH_WIDEST(transform_filters)(filters, point_row, panels);
}

void transform_patch(const std::array<const float*, kPoints>& pixels, int64_t first, int64_t channels, Planes rows) {
  HOTGRAPH_WIDEST(transform_patch)(pixels, first, channels, rows);
}

bool restore_patch(Planes rows, int64_t channels, const std::array<int64_t, kPatchStep * kPatchStep>& pixels,
                   const Outlet& outlet) {
  return HOTGRAPH_WIDEST(restore_patch)(rows, channels, pixels, outlet);
}

}  // namespace hotgraph::cpu
#endif

// Winograd's F(4x4, 3x3). A patch of 6 by 6 pixels and a filter each become 36 numbers, one for each "point". Their 36
// products give 4 by 4 results, for which a plain convolution takes 144.
#pragma once

#include <array>

#include "cpu/simd/outlet.h"

namespace hotgraph::cpu {

inline constexpr int64_t kPatchSide = 6;
inline constexpr int64_t kPatchStep = 4;
inline constexpr int64_t kPoints = kPatchSide * kPatchSide;

/// A matrix for each point.
struct Planes {
  float* data;
  int64_t stride;

  float* operator[](int64_t point) const { return data + point * stride; }
  Planes operator+(int64_t offset) const { return {data + offset, stride}; }
};

/// A part of filters that lie as [3, 3, channels, filters].
struct Filters {
  const float* first;
  int64_t tap_stride;
  int64_t channel_stride;
  int64_t channels;
  int64_t columns;
};

/// Gives a panel to each point in one row of the 6 by 6.
void transform_filters(const Filters& filters, int64_t point_row, Planes panels);

/// Gives each point a row, of the channels from `first` on.
void transform_patch(const std::array<const float*, kPoints>& pixels, int64_t first, int64_t channels, Planes rows);

/// Takes each point's row of sums to the patch's results. A negative pixel lies outside the image.
/// Returns whether all were finite: if not, a NaN or an infinity may have spread to its neighbours.
bool restore_patch(Planes rows, int64_t channels, const std::array<int64_t, kPatchStep * kPatchStep>& pixels,
                   const Outlet& outlet);

}  // namespace hotgraph::cpu

#pragma once

#include "base/dims.h"
#include "cpu/simd/tiles.h"

namespace hotgraph::cpu {

/// The first row and the number of rows of one of `blocks` nearly equal blocks of whole tiles.
inline std::pair<int64_t, int64_t> share_of_rows(int64_t rows, int64_t block, int64_t blocks) {
  const auto start = [&](int64_t at) { return std::min(rows, ceil_div(rows, kTileRows) * at / blocks * kTileRows); };
  return {start(block), start(block + 1) - start(block)};
}

/// The right-hand matrix of a product, cut into strips that are each read from end to end. It owns no memory.
class Panels {
 public:
  /// In floats.
  static int64_t size_of(int64_t depth, int64_t columns) { return depth * round_up(columns, lane_count()); }

  Panels(float* data, int64_t depth, int64_t columns);

  int64_t count() const { return ceil_div(columns_, width_); }
  float* strip(int64_t index) const { return data_ + index * width_ * depth_; }
  float* end() const { return data_ + size_of(depth_, columns_); }

  /// Zeros the lanes beyond the last column. Nothing uses their products, but denormal ones would be slow.
  void clear_margin() const;
  /// The elements may be misaligned.
  void set_row(int64_t row, const void* elements) const;
  void set_column(int64_t column, int64_t first_row, std::span<const float> elements) const;

  /// Calls `visit(panel)` for each part of a strip. A part stays in the L2 cache while many tiles meet it.
  template <class Visit>
  void for_each_part(int64_t index, const Visit& visit) const {
    for (int64_t first = 0; first < depth_; first += part_depth_) visit(part(index, first));
  }

  /// The whole product of a plain matrix, on this thread.
  void multiply(const float* matrix, int64_t rows, int64_t stride, const Outlet& outlet) const;

 private:
  int64_t columns_of(int64_t index) const { return std::min(width_, columns_ - index * width_); }
  int64_t stride_of(int64_t index) const { return index + 1 < count() ? width_ : last_stride_; }
  Panel part(int64_t index, int64_t first) const;

  float* data_;
  int64_t depth_;
  int64_t columns_;
  int64_t width_ = panel_width();
  int64_t last_stride_;
  int64_t part_depth_;
};

}  // namespace hotgraph::cpu

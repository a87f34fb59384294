#include "cpu/panels.h"

#include <cstring>

namespace hotgraph::cpu {
namespace {

constexpr int64_t kDeepestPart = 512;

}  // namespace

Panels::Panels(float* data, int64_t depth, int64_t columns)
    : data_(data),
      depth_(depth),
      columns_(columns),
      last_stride_(round_up(columns_of(count() - 1), lane_count())),
      part_depth_(ceil_div(depth, ceil_div(depth, kDeepestPart))) {}

void Panels::clear_margin() const {
  if (columns_of(count() - 1) < last_stride_) std::fill(strip(count() - 1), end(), 0.0F);
}

void Panels::set_row(int64_t row, const void* elements) const {
  for (int64_t index = 0, strips = count(); index < strips; ++index) {
    std::memcpy(strip(index) + row * (index + 1 < strips ? width_ : last_stride_),
                static_cast<const std::byte*>(elements) + index * width_ * sizeof(float),
                columns_of(index) * sizeof(float));
  }
}

void Panels::set_column(int64_t column, int64_t first_row, std::span<const float> elements) const {
  const int64_t stride = stride_of(column / width_);
  float* to = strip(column / width_) + first_row * stride + column % width_;
  for (int64_t row = 0; row < std::ssize(elements); ++row) to[row * stride] = elements[row];
}

void Panels::multiply(const float* matrix, int64_t rows, int64_t stride, const Outlet& outlet) const {
  for (int64_t index = 0; index < count(); ++index)
    for_each_part(index, [&](const Panel& panel) { cpu::multiply(matrix, rows, stride, panel, outlet); });
}

Panel Panels::part(int64_t index, int64_t first) const {
  const int64_t last = std::min(first + part_depth_, depth_);
  const int64_t stride = stride_of(index);
  float* next = strip(index) + last * stride;
  return {.weights = strip(index) + first * stride,
          .first = first,
          .last = last,
          .depth = depth_,
          .column = index * width_,
          .columns = columns_of(index),
          .ahead = {next, std::min(next + (last - first) * stride, end())}};
}

}  // namespace hotgraph::cpu

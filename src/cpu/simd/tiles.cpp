#include "cpu/simd/tiles.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/dims.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/tiles.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hotgraph::cpu::HWY_NAMESPACE {
namespace {

constexpr int kMostVectors = kLanes == 16 ? 4 : 2;

/// The tiles that meet a panel each fetch a part of what lies ahead into the L2 cache, a little with every step.
struct Lookahead {
  Lookahead(const Panel& panel, int64_t tiles)
      : next(reinterpret_cast<const char*>(panel.ahead.empty() ? panel.weights : panel.ahead.data())),
        step(std::min<int64_t>(64, ceil_div(panel.ahead.size_bytes(), tiles * (panel.last - panel.first)))) {}

  const char* next;
  int64_t step;
};

template <int Rows, int Vectors>
using Sums = std::array<Strip<Vectors>, Rows>;

template <int Rows, int Vectors>
HWY_INLINE void add_run(const Run& run, const Panel& panel, Lookahead& ahead, Sums<Rows, Vectors>& sums) {
  const int64_t begin = std::max(run.first, panel.first);
  const int64_t end = std::min(run.first + run.depth, panel.last);
  const float* weights = panel.weights + (begin - panel.first) * Vectors * kLanes;
  for (int64_t k = begin - run.first; k < end - run.first; ++k, weights += Vectors * kLanes) {
    __builtin_prefetch(ahead.next, 0, 2);
    ahead.next += ahead.step;
    Strip<Vectors> right;
    HOTGRAPH_UNROLLED for (int v = 0; v < Vectors; ++v) right[v] = load(weights + v * kLanes);
    HOTGRAPH_UNROLLED for (int row = 0; row < Rows; ++row) {
      const Vector left = all(run.rows[row][k]);
      HOTGRAPH_UNROLLED for (int v = 0; v < Vectors; ++v) sums[row][v] = hn::MulAdd(left, right[v], sums[row][v]);
    }
  }
}

template <int Vectors>
HWY_INLINE void prefetch(const float* strip) {
  HOTGRAPH_UNROLLED for (int64_t at = 0; at < Vectors * kLanes; at += 16) __builtin_prefetch(strip + at);
}

/// The processor cannot foresee these short pieces of rows that lie far apart.
template <int Rows, int Vectors>
HWY_INLINE void prefetch_outlet(const Tile& tile, const Outlet& outlet, int64_t column) {
  HOTGRAPH_UNROLLED for (int row = 0; row < Rows; ++row) {
    prefetch<Vectors>(outlet.results + tile.pixels[row] * outlet.stride + column);
    if (outlet.residual) prefetch<Vectors>(outlet.residual + tile.pixels[row] * outlet.residual_stride + column);
  }
}

template <int Rows, int Vectors>
void multiply_tile(const Tile& tile, const Panel& panel, const Outlet& given, Lookahead& lookahead) {
  prefetch_outlet<Rows, Vectors>(tile, given, panel.column);
  Sums<Rows, Vectors> sums;
  HOTGRAPH_UNROLLED for (int row = 0; row < Rows; ++row) {
    HOTGRAPH_UNROLLED for (int v = 0; v < Vectors; ++v) sums[row][v] = all(0);
  }
  Lookahead ahead = lookahead;
  for (const Run& run : tile.runs) add_run<Rows, Vectors>(run, panel, ahead, sums);
  lookahead = ahead;

  // Copies, as the compiler must assume that a store of vectors changes anything else.
  const Outlet outlet = given;
  const int64_t column = panel.column;
  const int64_t last_lanes = panel.columns - (Vectors - 1) * kLanes;
  HOTGRAPH_UNROLLED for (int row = 0; row < Rows; ++row) {
    pour(sums[row], outlet, tile.pixels[row], column, last_lanes);
  }
}

/// The first part of a deep product adds the bias and the residual, which may lie where its sums go. Each later one
/// adds the sums so far, and the last applies the limits.
Outlet outlet_for(const Panel& panel, const Outlet& whole) {
  Outlet part = whole;
  if (panel.first > 0)
    part = {whole.results, whole.stride, nullptr, whole.results, whole.stride, whole.lowest, whole.highest};
  if (panel.last < panel.depth) std::tie(part.lowest, part.highest) = std::pair(-kInfinity, kInfinity);
  return part;
}

template <int... Shape>
constexpr auto list_kernels(std::integer_sequence<int, Shape...> /*shapes*/) {
  return std::array{multiply_tile<Shape / kMostVectors + 1, Shape % kMostVectors + 1>...};
}

HWY_INLINE void dispatch(const Tile& tile, const Panel& panel, const Outlet& outlet, Lookahead& ahead) {
  static constexpr auto kKernels = list_kernels(std::make_integer_sequence<int, kTileRows * kMostVectors>());
  kKernels[(tile.rows - 1) * kMostVectors + (panel.columns - 1) / kLanes](tile, panel, outlet, ahead);
}

void multiply_tiles(std::span<const Tile> tiles, const Panel& panel, const Outlet& whole) {
  const Outlet outlet = outlet_for(panel, whole);
  Lookahead ahead(panel, std::ssize(tiles));
  for (const Tile& tile : tiles) dispatch(tile, panel, outlet, ahead);
}

void multiply_matrix(const float* matrix, int64_t rows, int64_t stride, const Panel& panel, const Outlet& whole) {
  const Outlet outlet = outlet_for(panel, whole);
  const int64_t tiles = ceil_div(rows, kTileRows);
  Lookahead ahead(panel, tiles);
  Run run{.depth = panel.depth};
  Tile tile{.runs = {&run, 1}};
  // Tiles are of nearly one size, since one with few rows waits for its weights.
  for (int64_t index = 0, first = 0; index < tiles; ++index, first += tile.rows) {
    tile.rows = rows / tiles + (index < rows % tiles ? 1 : 0);
    for (int64_t row = 0; row < tile.rows; ++row) {
      run.rows[row] = matrix + (first + row) * stride;
      tile.pixels[row] = first + row;
    }
    dispatch(tile, panel, outlet, ahead);
  }
}

}  // namespace
}  // namespace hotgraph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hotgraph::cpu {

void multiply(std::span<const Tile> tiles, const Panel& panel, const Outlet& outlet) {
  HOTGRAPH_WIDEST(multiply_tiles)(tiles, panel, outlet);
}

void multiply(const float* matrix, int64_t rows, int64_t stride, const Panel& panel, const Outlet& outlet) {
  HOTGRAPH_WIDEST(multiply_matrix)(matrix, rows, stride, panel, outlet);
}

}  // namespace hotgraph::cpu
#endif

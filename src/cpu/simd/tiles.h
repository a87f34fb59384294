// The inner loop of every float32 product: a few rows meet a panel of columns, with all their sums in registers.
#pragma once

#include <array>
#include <span>

#include "cpu/simd/outlet.h"
#include "cpu/simd/targets.h"

namespace hotgraph::cpu {

inline constexpr int64_t kTileRows = 6;

/// The columns of a full panel.
inline int64_t panel_width() { return has_avx512() ? 64 : 16; }

/// Rows [first, last) of a strip of the right-hand matrix. They follow each other, each filled up to whole vectors.
struct Panel {
  const float* weights;
  int64_t first;
  int64_t last;
  /// The depth of the whole product. Sums wait in the results' memory from one part of it to the next.
  int64_t depth;
  int64_t column;
  int64_t columns;
  /// What the next product needs from memory. It is fetched meanwhile.
  std::span<const float> ahead;
};

/// Elements [first, first + depth) of each of a tile's rows. What no run covers counts as zero.
struct Run {
  std::array<const float*, kTileRows> rows;
  int64_t first;
  int64_t depth;
};

struct Tile {
  std::span<const Run> runs;
  int64_t rows;
  /// Where the outlet puts each row's sums.
  std::array<int64_t, kTileRows> pixels;
};

void multiply(std::span<const Tile> tiles, const Panel& panel, const Outlet& outlet);

/// The same for the rows of a plain matrix, which are `stride` apart.
void multiply(const float* matrix, int64_t rows, int64_t stride, const Panel& panel, const Outlet& outlet);

}  // namespace hotgraph::cpu

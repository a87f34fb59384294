#include "cpu/winograd_blocking.h"

#include "base/parallel.h"
#include "cpu/panels.h"
#include "cpu/simd/transforms.h"

namespace hotgraph::cpu {
namespace {

/// An odd number of cache lines, so that the planes do not all compete for one set of the cache.
constexpr int64_t plane_size(int64_t floats) { return round_up(floats, 32) + 16; }

/// The taps that are not on the padding, summed over the results.
int64_t real_taps(const ir::WindowAxis& axis) {
  int64_t count = 0;
  for (int64_t tap = 0; tap < axis.taps; ++tap) {
    const int64_t shift = tap * axis.dilation - axis.before;
    count += std::max<int64_t>(0, std::min(axis.output, axis.input - shift) - std::max<int64_t>(0, -shift));
  }
  return count;
}

}  // namespace

Blocking::Blocking(const Layer& layer, int64_t patches) {
  constexpr int64_t kMostKeptWeights = 1 << 17;
  constexpr int64_t kWeightsInCache = 1 << 14;
  constexpr int64_t kSlab = 128;
  constexpr int64_t kSharedTiles = 32;

  const int64_t threads = thread_count();
  const int64_t tiles = ceil_div(patches, kTileRows);
  const int64_t weights = layer.channels * layer.filters;
  const bool has_more_patches = patches * (layer.channels + layer.filters) > weights;
  keeps_filters = tiles >= 2 * threads && has_more_patches && weights <= kMostKeptWeights;
  // A thread's own block should stay in its cache, unless it must repay fetching the filters from farther away.
  const int64_t own_tiles = weights <= kWeightsInCache ? 4 : 8;
  blocks = keeps_filters ? round_up(ceil_div(tiles, own_tiles), threads) : ceil_div(tiles, kSharedTiles);
  slab = keeps_filters ? layer.channels : kSlab;

  const int64_t items = kPatchSide * ceil_div(layer.filters, panel_width());
  const bool leaves_threads_idle = items < 4 * threads && items % threads != 0;
  strip = panel_width() / (!keeps_filters && leaves_threads_idle ? 2 : 1);

  const int64_t rows = ceil_div(tiles, blocks) * kTileRows;
  operand_plane = plane_size(rows * layer.channels);
  sum_plane = plane_size(rows * layer.filters);
  filter_plane = plane_size(Panels::size_of(slab, keeps_filters ? layer.filters : strip));
}

bool Blocking::pays(const Layer& layer, int64_t patches) {
  // As measured, in the time that a multiplication takes: for a filter's channel, and for a patch's.
  constexpr int64_t kFilterTransform = 700;
  constexpr int64_t kPatchTransform = 600;
  const int64_t each = kPoints + kPatchTransform / layer.channels + kPatchTransform / layer.filters;
  return kFilterTransform + patches * each < layer.images * real_taps(layer.down) * real_taps(layer.across);
}

int64_t Blocking::shared_size() const { return kPoints * (keeps_filters ? filter_plane : operand_plane + sum_plane); }

int64_t Blocking::own_size() const {
  return keeps_filters ? kPoints * (operand_plane + sum_plane) : kPatchSide * filter_plane;
}

}  // namespace hotgraph::cpu

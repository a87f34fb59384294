#include "cpu/direct.h"

#include "base/parallel.h"
#include "cpu/weights.h"

namespace hotgraph::cpu {
namespace {

/// A block's operands should stay in the L2 cache from strip to strip, and all threads should get as many items.
int64_t count_blocks(const Layer& layer, int64_t strips) {
  constexpr int64_t kBlockFloats = 1 << 16;
  constexpr int64_t kFewestTiles = 16;
  constexpr int64_t kMostTiles = 40;
  constexpr int64_t kItemsThatEvenOut = 12;
  const int64_t tiles = ceil_div(layer.pixels(), kTileRows);
  int64_t blocks = ceil_div(tiles, std::clamp(kBlockFloats / (kTileRows * layer.channels), kFewestTiles, kMostTiles));
  const int threads = thread_count();
  while (blocks < tiles / 2 && blocks * strips % threads != 0 && blocks * strips < kItemsThatEvenOut * threads)
    ++blocks;
  return blocks;
}

}  // namespace

Direct::Direct(const Layer& layer, const plan::Group& group, Frame& frame, Device& device)
    : layer_(layer),
      images_(frame.tensor_of(group.head().input(0)).aligned()),
      weights_(packed_weights(layer, group.head().input(1), device)),
      panels_(const_cast<float*>(floats_of(*weights_)), layer.taps() * layer.channels, layer.filters),
      tail_(group, frame),
      blocks_(count_blocks(layer, panels_.count())) {
  if (!layer.is_matrix_product) gatherer_.emplace(layer);
}

void Direct::operator()(float* results) const {
  const int64_t strips = panels_.count();
  // A few rows take as long as their weights do to arrive.
  const int64_t cost = weights_->size() / strips * std::max<int64_t>(8, layer_.pixels() / blocks_) / 16;
  parallel_for(blocks_ * strips, cost, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin / strips; block * strips < end; ++block) {
      const auto [first, rows] = share_of_rows(layer_.pixels(), block, blocks_);
      compute(results, first, rows, std::max<int64_t>(0, begin - block * strips),
              std::min(strips, end - block * strips));
    }
  });
}

void Direct::compute(float* results, int64_t first, int64_t rows, int64_t first_strip, int64_t end_strip) const {
  thread_local Gathered gathered;
  if (gatherer_) gatherer_->gather(floats_of(images_), first, first + rows, gathered);
  const Outlet outlet = tail_.outlet_to(results);
  for (int64_t strip = first_strip; strip < end_strip; ++strip) {
    panels_.for_each_part(strip, [&](const Panel& panel) {
      if (gatherer_) return multiply(gathered.tiles, panel, outlet);
      multiply(floats_of(images_) + first * layer_.channels, rows, layer_.channels, panel, outlet.from(first));
    });
  }
  const int64_t channel = first_strip * panel_width();
  const int64_t channels = std::min(layer_.filters, end_strip * panel_width()) - channel;
  if (!layer_.is_backward) return tail_.finish(outlet, first, rows, channel, channels);
  for (const Tile& tile : gathered.tiles) {
    for (const int64_t pixel : std::span(tile.pixels).first(tile.rows))
      tail_.finish(outlet, pixel, 1, channel, channels);
  }
}

Kernel direct_kernel(const Layer& layer, const plan::Group& group, Device& device) {
  const auto bind = [layer, &group, &device](Frame& frame) -> Launch {
    return std::bind_front(Direct(layer, group, frame, device), results_of(group, frame));
  };
  return {.bind = bind, .held_bytes = Direct::weight_bytes(layer), .residual = Tail::residual_of(group.nodes)};
}

}  // namespace hotgraph::cpu

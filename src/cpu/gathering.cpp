#include "cpu/gathering.h"

#include <numeric>

#include "base/dims.h"

namespace hotgraph::cpu {
namespace {

constexpr int64_t kPadding = -1;

int64_t source_of(const ir::WindowAxis& axis, bool is_backward, int64_t result, int64_t tap) {
  const int64_t shift = tap * axis.dilation - axis.before;
  if (is_backward && (result - shift) % axis.stride != 0) return kPadding;
  const int64_t source = is_backward ? (result - shift) / axis.stride : result * axis.stride + shift;
  return source >= 0 && source < (is_backward ? axis.output : axis.input) ? source : kPadding;
}

Dims sources_of(const ir::WindowAxis& axis, bool is_backward) {
  Dims sources;
  for (int64_t result = 0; result < (is_backward ? axis.input : axis.output); ++result) {
    for (int64_t tap = 0; tap < axis.taps; ++tap) sources.push_back(source_of(axis, is_backward, result, tap));
  }
  return sources;
}

}  // namespace

Gatherer::Gatherer(const Layer& layer)
    : layer_(layer),
      source_height_(layer.is_backward ? layer.down.output : layer.down.input),
      source_width_(layer.is_backward ? layer.across.output : layer.across.input),
      ys_(sources_of(layer.down, layer.is_backward)),
      xs_(sources_of(layer.across, layer.is_backward)),
      order_(layer.width()),
      zeros_(layer.across.taps * layer.channels) {
  std::iota(order_.begin(), order_.end(), 0);
  if (layer.is_backward) std::ranges::stable_sort(order_, {}, [&](int64_t x) { return x % layer.across.stride; });
}

void Gatherer::gather(const float* images, int64_t begin, int64_t end, Gathered& gathered) const {
  const int64_t count = ceil_div(end - begin, kTileRows);
  gathered.tiles.clear();
  gathered.runs.clear();
  gathered.runs.reserve(count * layer_.taps());
  int64_t image = begin / layer_.width() / layer_.height();
  int64_t y = begin / layer_.width() % layer_.height();
  int64_t step = begin % layer_.width();
  for (int64_t index = 0; index < count; ++index) {
    Tile tile{.rows = (end - begin) / count + (index < (end - begin) % count ? 1 : 0)};
    std::array<Place, kTileRows> places;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const int64_t x = order_[step];
      places[row] = {image * source_height_ * source_width_, &ys_[y * layer_.down.taps], &xs_[x * layer_.across.taps]};
      tile.pixels[row] = (image * layer_.height() + y) * layer_.width() + x;
      if (++step < layer_.width()) continue;
      step = 0;
      if (++y < layer_.height()) continue;
      y = 0;
      ++image;
    }
    const size_t first_run = gathered.runs.size();
    add_runs(images, std::span(places).first(tile.rows), gathered.runs);
    tile.runs = std::span(gathered.runs).subspan(first_run);
    gathered.tiles.push_back(tile);
  }
}

void Gatherer::add_runs(const float* images, std::span<const Place> places, std::vector<Run>& runs) const {
  const int64_t taps = layer_.across.taps;
  // Taps that lie side by side make one run, which matters if there are few channels. Only the ends can be padding.
  int64_t inner_begin = 0;
  int64_t inner_end = layer_.is_backward || layer_.across.dilation > 1 ? 0 : taps;
  for (const Place& place : places) {
    while (inner_begin < inner_end && place.xs[inner_begin] == kPadding) ++inner_begin;
    while (inner_begin < inner_end && place.xs[inner_end - 1] == kPadding) --inner_end;
  }
  for (int64_t y = 0; y < layer_.down.taps; ++y) {
    for (int64_t x = 0, length = 0; x < taps; x += length) {
      length = x == inner_begin ? std::max<int64_t>(1, inner_end - x) : 1;
      Run& run = runs.emplace_back();
      run.first = (y * taps + x) * layer_.channels;
      run.depth = length * layer_.channels;
      bool is_needed = false;
      for (size_t row = 0; row < places.size(); ++row) {
        const auto& [first_pixel, ys, xs] = places[row];
        const bool is_inside = ys[y] != kPadding && xs[x] != kPadding;
        run.rows[row] =
            is_inside ? images + (first_pixel + ys[y] * source_width_ + xs[x]) * layer_.channels : zeros_.data();
        is_needed |= is_inside;
      }
      if (!is_needed) runs.pop_back();
    }
  }
}

}  // namespace hotgraph::cpu

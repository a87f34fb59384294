// A layer and the depthwise convolution or pooling after it, a few rows at a time. What lies between them is the
// largest tensor of a mobile network, and so it never leaves a thread's cache.
#include <cstring>
#include <numeric>

#include "base/parallel.h"
#include "cpu/direct.h"
#include "cpu/slider.h"

namespace hotgraph::cpu {
namespace {

constexpr int64_t kCachedFloats = 1 << 16;

/// The rows of its operand that rows [begin, end) of a window's results read.
std::pair<int64_t, int64_t> rows_read(const ir::WindowAxis& down, int64_t begin, int64_t end) {
  const auto inside = [&](int64_t row) { return std::clamp<int64_t>(row - down.before, 0, down.input); };
  return {inside(begin * down.stride), inside((end - 1) * down.stride + down.reach())};
}

/// How many rows of the second layer's results are made at a time, and the floats that they read.
struct Band {
  explicit Band(const Layer& second)
      : row_size(second.across.input * second.channels),
        rows(std::max<int64_t>(1, (kCachedFloats / row_size - second.down.reach()) / second.down.stride + 1)),
        size(((rows - 1) * second.down.stride + second.down.reach()) * row_size) {}

  int64_t row_size;
  int64_t rows;
  int64_t size;
};

class Pair {
 public:
  Pair(const Layer& first, const Layer& second, std::span<const plan::Group> groups, Frame& frame, Device& device)
      : layer_(second),
        band_(second),
        direct_(first, groups[0], frame, device),
        slider_(second, groups[1], frame, device),
        scratch_(reinterpret_cast<float*>(frame.scratchpad())) {}

  void operator()() const {
    // Where two parts of an image meet, both compute the rows that they share.
    const int64_t parts = thread_count() / std::gcd(thread_count(), layer_.images);
    parallel_for(layer_.images * parts, kCachedFloats, [&](int64_t begin, int64_t end) {
      for (int64_t item = begin; item < end; ++item) {
        const int64_t part = item % parts;
        compute(item / parts, layer_.height() * part / parts, layer_.height() * (part + 1) / parts);
      }
    });
  }

 private:
  void compute(int64_t image, int64_t begin, int64_t end) const {
    float* band = scratch_ + thread_index() * band_.size;
    const int64_t image_top = image * layer_.down.input;
    std::pair<int64_t, int64_t> held = {0, 0};
    for (int64_t row = begin; row < end; row += band_.rows) {
      const int64_t next = std::min(row + band_.rows, end);
      const auto [top, bottom] = rows_read(layer_.down, row, next);
      const int64_t kept = std::max<int64_t>(0, held.second - top);
      if (kept > 0)
        std::memmove(band, band + (top - held.first) * band_.row_size, kept * band_.row_size * sizeof(float));
      held = {top, bottom};

      float* whole = band - (image_top + top) * band_.row_size;
      const int64_t pixels = (bottom - top - kept) * layer_.across.input;
      if (pixels > 0) direct_.compute(whole, (image_top + top + kept) * layer_.across.input, pixels);
      slider_.compute(whole, image * layer_.height() + row, image * layer_.height() + next);
    }
  }

  Layer layer_;
  Band band_;
  Direct direct_;
  Slider slider_;
  float* scratch_;
};

}  // namespace

bool fits_pair_kernel(std::span<const plan::Group, 2> groups) {
  constexpr int64_t kFewestRows = 8;
  const ir::Value* between = groups[0].nodes.back()->output();
  if (!between->has_one_use() || between->users()[0] != &groups[1].head()) return false;
  const std::optional<Layer> first = layer_of(groups[0].head());
  const std::optional<Layer> second = layer_of(groups[1].head());
  if (!first || !second || first->is_depthwise || first->is_backward || !second->is_depthwise) return false;
  return !suits_winograd(*first, groups[0]) && Direct::weight_bytes(*first) <= kCachedFloats * sizeof(float) &&
         Band(*second).size <= 2 * kCachedFloats && element_count(between->dims()) > kCachedFloats * thread_count() &&
         second->images * second->height() >= kFewestRows * thread_count();
}

Kernel pair_kernel(std::span<const plan::Group, 2> groups, Device& device) {
  const Layer first = *layer_of(groups[0].head());
  const Layer second = *layer_of(groups[1].head());
  return {.bind = [=, &device](Frame& frame) -> Launch { return Pair(first, second, groups, frame, device); },
          .scratchpad_bytes = thread_count() * Band(second).size * sizeof(float),
          .held_bytes = Direct::weight_bytes(first) + Slider::weight_bytes(groups[1]),
          .tactic = "bands"};
}

}  // namespace hotgraph::cpu

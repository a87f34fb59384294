#include "cpu/slider.h"

#include "base/parallel.h"
#include "cpu/weights.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cpu {
namespace {

Sliding::Kind kind_of(const ir::Node& node) {
  const auto* pool = node.as<ir::Pool>();
  if (!pool) return Sliding::Kind::weighted_sum;
  return pool->pooling == ir::Pooling::max ? Sliding::Kind::maximum : Sliding::Kind::average;
}

}  // namespace

size_t Slider::weight_bytes(const plan::Group& group) {
  return group.head().as<ir::Pool>() ? 0 : plain_weight_bytes(group.head().input(1));
}

Slider::Slider(const Layer& layer, const plan::Group& group, Frame& frame, Device& device)
    : weights_(group.head().as<ir::Pool>() ? nullptr : plain_weights(group.head().input(1), device)),
      sliding_{kind_of(group.head()), layer.down, layer.across, layer.channels,
               weights_ ? floats_of(*weights_) : nullptr},
      tail_(group, frame),
      outlet_(tail_.outlet_to(results_of(group, frame))) {}

void Slider::compute(const float* images, int64_t begin, int64_t end) const {
  const int64_t width = sliding_.across.output;
  for (int64_t row = begin; row < end; ++row) {
    slide(sliding_, images, row, outlet_);
    tail_.finish(outlet_, row * width, width, 0, sliding_.channels);
  }
}

Kernel sliding_kernel(const Layer& layer, const plan::Group& group, Device& device) {
  const auto bind = [layer, &group, &device](Frame& frame) -> Launch {
    return [layer, slider = Slider(layer, group, frame, device),
            images = frame.tensor_of(group.head().input(0)).aligned()] {
      parallel_for(layer.images * layer.height(), layer.width() * layer.channels * layer.taps() / 2,
                   [&](int64_t begin, int64_t end) { slider.compute(floats_of(images), begin, end); });
    };
  };
  return {.bind = bind, .held_bytes = Slider::weight_bytes(group)};
}

}  // namespace hotgraph::cpu

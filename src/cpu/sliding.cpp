#include "cpu/simd/sliding.h"

#include "base/parallel.h"
#include "cpu/tail.h"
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

Kernel sliding_kernel(const Layer& layer, const plan::Group& group, Device& device) {
  const ir::Value* filter = layer.is_depthwise ? group.head().input(1) : nullptr;
  const auto bind = [layer, filter, &group, &device](Frame& frame) -> Launch {
    return [layer, kind = kind_of(group.head()), images = frame.tensor_of(group.head().input(0)).aligned(),
            weights = filter ? plain_weights(filter, device) : nullptr, tail = Tail(group, frame)] {
      const Sliding sliding{kind,           layer.down,        layer.across,
                            layer.channels, floats_of(images), weights ? floats_of(*weights) : nullptr};
      const int64_t cost = layer.width() * layer.channels * layer.taps() / 2;
      parallel_for(layer.images * layer.height(), cost, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          slide(sliding, row, tail.outlet());
          tail.finish(row * layer.width(), layer.width(), 0, layer.channels);
        }
      });
    };
  };
  return {.bind = bind, .held_bytes = filter ? plain_weight_bytes(filter) : 0};
}

}  // namespace hotgraph::cpu

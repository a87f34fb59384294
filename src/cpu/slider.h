#pragma once

#include "cpu/layer.h"
#include "cpu/simd/sliding.h"
#include "cpu/tail.h"

namespace hotgraph::cpu {

/// A depthwise convolution or a pooling, and the formulas after it.
class Slider {
 public:
  static size_t weight_bytes(const plan::Group& group);

  Slider(const Layer& layer, const plan::Group& group, Frame& frame, Device& device);

  /// Rows [begin, end) of the results, on this thread. They are numbered across the batch.
  void compute(const float* images, int64_t begin, int64_t end) const;

 private:
  std::shared_ptr<const Tensor> weights_;
  Sliding sliding_;
  Tail tail_;
  Outlet outlet_;
};

}  // namespace hotgraph::cpu

#pragma once

#include "cpu/gathering.h"
#include "cpu/panels.h"
#include "cpu/tail.h"

namespace hotgraph::cpu {

/// A layer as one matrix product, in which a block of rows meets one strip of packed weights at a time.
class Direct {
 public:
  static size_t weight_bytes(const Layer& layer) {
    return Panels::size_of(layer.taps() * layer.channels, layer.filters) * sizeof(float);
  }

  Direct(const Layer& layer, const plan::Group& group, Frame& frame, Device& device);

  /// All of it, on all threads.
  void operator()(float* results) const;
  /// Some rows, on this thread. `results` is where the layer's first pixel would be.
  void compute(float* results, int64_t first, int64_t rows) const { compute(results, first, rows, 0, panels_.count()); }

 private:
  void compute(float* results, int64_t first, int64_t rows, int64_t first_strip, int64_t end_strip) const;

  Layer layer_;
  Tensor images_;
  std::shared_ptr<const Tensor> weights_;
  Panels panels_;
  Tail tail_;
  int64_t blocks_;
  std::optional<Gatherer> gatherer_;
};

}  // namespace hotgraph::cpu

#pragma once

#include "hotgraph/tensor.h"

namespace hotgraph::builder {

/// Enough of a probe's value to measure its error by.
struct Trace {
  Trace() = default;
  explicit Trace(const Tensor& value);

  Dims shape = {kUnknown};
  /// All of a small tensor, or an even spread over a large one.
  std::vector<float> values;
  /// How many of all its elements are NaN or infinite.
  int64_t not_finite = 0;
};

/// A trace of each probe, for each sample.
using Reading = std::vector<std::vector<Trace>>;

struct Deviation {
  double error = 0;
  size_t probe = 0;
};

/// The relative L2 error over all samples. It is infinite if a shape differs, or if `found` has more that is not
/// finite.
double error_at(size_t probe, const Reading& found, const Reading& expected);
/// The same, at the probe where it is largest.
Deviation deviation(const Reading& found, const Reading& expected);

}  // namespace hotgraph::builder

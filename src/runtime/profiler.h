#pragma once

#include <functional>

#include "hotgraph/profile.h"

namespace hotgraph::runtime {

/// Collects the steps of one call, whichever plans and regions it goes through.
class Profiler {
 public:
  /// Times a stage's steps for about this long.
  using Measure = std::function<std::vector<StepProfile>(double seconds)>;

  /// It shares `seconds` among the `kernels` that the call launches.
  Profiler(double seconds, size_t kernels) : seconds_per_kernel_(seconds / std::max<double>(kernels, 1)) {}

  /// Counts a run of a stage. Only its first one is measured.
  void add(const void* stage, size_t kernels, const Measure& measure);

  std::vector<StepProfile> steps(const Rates& attainable) const;

 private:
  struct Stage {
    const void* identity;
    std::vector<StepProfile> steps;
    size_t runs = 1;
  };

  double seconds_per_kernel_;
  std::vector<Stage> stages_;
};

}  // namespace hotgraph::runtime

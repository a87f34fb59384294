#pragma once

#include <unordered_map>

#include "plan/backend.h"

namespace hotgraph::runtime {

/// Collects the steps of one call, whichever plans and regions it goes through.
class Profiler {
 public:
  /// It shares `seconds` among the `kernels` that the call launches.
  Profiler(double seconds, size_t kernels) : seconds_per_kernel_(seconds / std::max<double>(kernels, 1)) {}

  /// Counts the run that `execution` has just made. Only a program's first one is measured, as its shapes are fixed.
  void add_run(const plan::Program& program, plan::Execution& execution);
  /// Adds the times of one run of a stage whose shapes may vary.
  void add_run(const void* stage, std::vector<StepProfile> steps);

  std::vector<StepProfile> steps(const Rates& attainable) const;

 private:
  struct Stage {
    std::vector<StepProfile> steps;
    size_t runs = 1;  ///< What the steps' figures must be multiplied by.
  };

  double seconds_per_kernel_;
  std::vector<Stage> stages_;
  std::unordered_map<const void*, size_t> places_;  ///< In `stages_`.
  size_t buffer_bytes_ = 0;
};

}  // namespace hotgraph::runtime

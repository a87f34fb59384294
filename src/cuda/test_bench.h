#pragma once

#include "cuda/program.h"

namespace hotgraph::cuda {

/// Runs kernels on memory of its own, to time them.
class TestBench {
 public:
  TestBench(Gpu& gpu, const Library& library, const Weights& weights, size_t tensor_bytes, size_t workspace_bytes);

  /// The least time of `kernels` run `repeats` times in a row, as they would run in a program.
  double time_ms(std::span<const Kernel> kernels, int repeats, bool overlap) const;
  /// Which of several ways to do the same work, of about `estimated_us`, is quickest.
  size_t fastest(std::span<const std::vector<Kernel>> ways, double estimated_us) const;

 private:
  Target target_;
  const Library& library_;
  Allocation memory_;
  /// On the GPU, since made-up data overflows all the time, and each write to the host would be timed.
  Allocation alarm_;
  std::vector<CUdeviceptr> addresses_;
  Stream stream_;
};

}  // namespace hotgraph::cuda

#pragma once

#include "cuda/program.h"

namespace hotgraph::cuda {

/// Runs kernels on memory of its own, to time them.
class TestBench {
 public:
  TestBench(Gpu& gpu, Library& library, const Weights& weights, size_t tensor_bytes, size_t workspace_bytes);

  Recording prepare(std::span<const Kernel> kernels, bool overlap, int repeats = 1) const;
  /// The least milliseconds of each of several ways to do the same work, of about `estimated_us`, by itself.
  std::vector<double> time_each(std::span<const std::vector<Kernel>> ways, double estimated_us) const;
  /// Whether it is clearly quicker. They take turns, so that both meet the same clocks.
  bool beats(const Recording& challenger, const Recording& holder) const;

 private:
  Target target_;
  Library& library_;
  Allocation memory_;
  /// On the GPU, since made-up data overflows all the time, and each write to the host would be timed.
  Allocation alarm_;
  std::vector<CUdeviceptr> addresses_;
  Stream stream_;
};

}  // namespace hotgraph::cuda

#pragma once

#include "cuda/stream.h"
#include "plan/backend.h"

namespace hotgraph::cuda {

using Weights = std::vector<std::shared_ptr<const Allocation>>;

/// The allocations that Buffers name. `own` holds the tensors and then the workspace.
std::vector<CUdeviceptr> addresses_of(const Allocation& own, size_t tensor_bytes, CUdeviceptr alarm,
                                      const Weights& weights);

/// A blueprint with its tactics chosen, its kernels loaded and its weights on the GPU.
struct Program final : plan::Program {
  Program(Gpu& gpu, Library& library) : gpu(gpu), library(library) {}

  std::unique_ptr<plan::Execution> instantiate() const override;
  size_t kernel_count() const override { return kernels.size(); }
  size_t buffer_bytes() const override { return tensor_bytes + workspace_bytes; }
  std::span<const StepProfile> outline() const override { return steps; }

  Gpu& gpu;
  Library& library;
  Weights weights;
  std::vector<Kernel> kernels;
  /// Each takes its number of `kernels`, in turn.
  std::vector<StepProfile> steps;
  /// Whether a kernel may start before the previous one ends.
  bool overlap = false;
  size_t tensor_bytes = 0;
  size_t workspace_bytes = 0;
  std::vector<Buffer> inputs;
  std::vector<Buffer> outputs;
  std::vector<Dims> output_shapes;
};

}  // namespace hotgraph::cuda

#pragma once

#include "cpu/kernel.h"
#include "hotgraph/options.h"
#include "hotgraph/profile.h"

namespace hotgraph::cpu {

/// The kernels of a graph with static shapes, in the order in which they run. The graph must outlive it.
class Sequence {
 public:
  Sequence(const ir::Graph& graph, Device& device, const Progress& progress = {});

  /// A sequence with memory to run in.
  class Bound {
   public:
    /// The `placed` values lie in the tensors given for them, and all others in memory of its own.
    explicit Bound(const Sequence& sequence, Frame::Places placed = {});

    void operator()() const;
    /// For a sequence that counts as part of one step.
    void run_untimed() const;

    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;

   private:
    std::span<const StepProfile> steps_;
    Frame frame_;
    std::vector<Launch> launches_;
  };

  size_t kernel_count() const { return kernels_.size(); }
  std::span<const StepProfile> steps() const { return steps_; }
  size_t buffer_bytes() const { return memory_.arena_bytes() + scratchpad_bytes_; }
  /// What binding it takes besides: packed weights, and the memory of its regions.
  size_t held_bytes() const;
  bool uses_openmp() const { return std::ranges::any_of(kernels_, &Kernel::uses_openmp); }

 private:
  const ir::Graph* graph_;
  Device* device_;
  std::vector<plan::Group> groups_;
  /// The groups that each kernel computes, and one group that reads and writes what they do.
  std::vector<std::span<const plan::Group>> runs_;
  std::vector<plan::Group> merged_;
  std::vector<Kernel> kernels_;
  plan::MemoryPlan memory_;
  std::vector<StepProfile> steps_;
  size_t scratchpad_bytes_ = 0;
};

}  // namespace hotgraph::cpu

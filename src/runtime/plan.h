#pragma once

#include "runtime/pipeline.h"

namespace hotgraph::runtime {

/// A graph made ready for one set of input shapes. Threads share it.
/// On an accelerator it runs with bounds for the sizes that depend on data, and without them only if they fail.
class Plan {
 public:
  /// `graph` has been specialized. The plan must not outlive `backend`.
  Plan(const ir::Graph& graph, plan::Backend& backend, const plan::CompileOptions& options);

  /// The results own their elements.
  Tensors run(std::span<const Tensor> inputs, Tally* tally = nullptr);

  /// Runs once. Each call of the result computes again with the data in place, and returns the milliseconds taken.
  std::function<double()> compute_timer(std::span<const Tensor> inputs);

  /// The back end's buffers that it holds.
  size_t bytes() const;
  /// Its kernels, buffers and slow paths, as long as the bounds hold.
  Outline outline();

 private:
  /// Nothing if the bounds do not hold for these inputs.
  std::optional<Tensors> run_bounded(std::span<const Tensor> inputs, Tally* tally);
  /// Made when first needed.
  Pipeline& general();

  plan::Backend& backend_;
  std::unique_ptr<Pipeline> bounded_;
  std::map<size_t, int> padded_;  ///< The rank of each output that `bounded_` pads.
  ir::Graph original_;            ///< Empty unless there is `bounded_`.
  mutable std::mutex mutex_;
  std::unique_ptr<Pipeline> general_;
};

}  // namespace hotgraph::runtime

#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "runtime/step.h"

namespace hotgraph::runtime {

/// A graph's stages, made ready to run. Threads share it; each call borrows buffers from its pool.
class Pipeline {
 public:
  /// Given the other outputs, the shapes to give the starts of those that are padded, or of none of them.
  using Measure = std::function<std::map<size_t, Dims>(const Tensors& outputs)>;

  /// `padded` outputs are flat. The pipeline must not outlive `backend`.
  Pipeline(const ir::Graph& graph, plan::Backend& backend, const plan::CompileOptions& options,
           const std::set<size_t>& padded = {});

  Tensors run(std::span<const Tensor> inputs, Tally* tally, const Measure& measure = {});
  /// Whether an output is sure to share its elements with no input and no weight.
  bool owns(size_t output) const { return origins_[stages_.outputs[output]].has_value(); }

  /// Runs once. Each call of the result computes again with the data in place, and returns the milliseconds taken.
  std::function<double()> compute_timer(std::span<const Tensor> inputs);

  /// The back end's buffers that it holds.
  size_t bytes() const;
  /// Adds its kernels, buffers and slow paths.
  void add_to(Outline& outline) const;

 private:
  /// Has a program or a step.
  struct Worker {
    std::unique_ptr<plan::Program> program;
    std::unique_ptr<Step> step;
    std::set<size_t> deferred;  ///< The program's results that wait on the device to be measured.
  };
  struct Origin {
    size_t stage;
    size_t result;
  };
  /// What one call needs for itself: an execution for each stage that has a program.
  using Context = std::vector<std::unique_ptr<plan::Execution>>;

  void defer_if_worthwhile(size_t output);
  Context make_context();
  Context take_context();
  /// It goes back to the pool with its last owner.
  std::shared_ptr<Context> borrow_context();
  /// Returns every slot.
  Tensors run_stages(const Context& context, std::span<const Tensor> inputs, Tally* tally) const;
  void cut(const Context& context, Tensors& outputs, const std::map<size_t, Dims>& shapes, Tally* tally) const;

  plan::Backend& backend_;
  plan::Stages stages_;
  std::set<size_t> host_slots_;  ///< Those that a step reads, or that are returned.
  std::vector<Worker> workers_;
  std::vector<std::optional<Origin>> origins_;  ///< For each slot that a program fills.
  std::mutex mutex_;
  std::condition_variable one_returned_;
  std::vector<Context> idle_;
  std::atomic<size_t> contexts_ = 1;
};

}  // namespace hotgraph::runtime

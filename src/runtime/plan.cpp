#include "runtime/plan.h"

#include "base/dims.h"
#include "hotgraph/error.h"
#include "passes/bounds/bounds.h"

namespace hotgraph::runtime {
namespace {

/// What the host made may be a view of a weight or of the caller's input.
Tensors owned(const Pipeline& pipeline, Tensors outputs) {
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!pipeline.owns(index)) outputs[index] = outputs[index].clone();
  }
  return outputs;
}

}  // namespace

Plan::Plan(const ir::Graph& graph, plan::Backend& backend, const plan::CompileOptions& options) : backend_(backend) {
  const std::optional<passes::Bounded> bounded = backend.is_accelerator() ? passes::bound(graph) : std::nullopt;
  // A call that has had an effect cannot start again.
  if (!bounded || std::ranges::any_of(bounded->graph.nodes(), &ir::Node::has_effects)) {
    general_ = std::make_unique<Pipeline>(graph, backend, options);
    return;
  }
  padded_ = bounded->padded;
  original_ = graph.clone();
  std::set<size_t> outputs;
  for (const auto& [output, rank] : padded_) outputs.insert(output);
  bounded_ = std::make_unique<Pipeline>(bounded->graph, backend, options, outputs);
}

Tensors Plan::run(std::span<const Tensor> inputs, Tally* tally) {
  if (std::optional<Tensors> outputs = run_bounded(inputs, tally)) return *std::move(outputs);
  Pipeline& pipeline = general();
  return owned(pipeline, pipeline.run(inputs, tally));
}

std::function<double()> Plan::compute_timer(std::span<const Tensor> inputs) {
  return (run_bounded(inputs, nullptr) ? *bounded_ : general()).compute_timer(inputs);
}

size_t Plan::bytes() const {
  const std::scoped_lock lock(mutex_);
  return (bounded_ ? bounded_->bytes() : 0) + (general_ ? general_->bytes() : 0);
}

Outline Plan::outline() {
  Outline outline;
  (bounded_ ? *bounded_ : general()).add_to(outline);
  return outline;
}

std::optional<Tensors> Plan::run_bounded(std::span<const Tensor> inputs, Tally* tally) {
  if (!bounded_) return std::nullopt;
  bool is_valid = false;
  const auto measure = [&](const Tensors& outputs) {
    const Dims sizes = to_ints(outputs.back());
    is_valid = sizes.front() != 0;
    std::map<size_t, Dims> shapes;
    for (auto next = sizes.begin() + 1; const auto& [output, rank] : padded_) {
      if (is_valid) shapes[output] = Dims(next, next + rank);
      next += rank;
    }
    return shapes;
  };
  try {
    Tensors outputs = bounded_->run(inputs, tally, measure);
    outputs.pop_back();
    return is_valid ? std::optional(owned(*bounded_, std::move(outputs))) : std::nullopt;
  } catch (const Error&) {
    // It may speak of padded shapes, or come of an assumption that had failed. If it is real, it comes again.
    return std::nullopt;
  }
}

Pipeline& Plan::general() {
  const std::scoped_lock lock(mutex_);
  if (!general_) general_ = std::make_unique<Pipeline>(original_, backend_, plan::CompileOptions{});
  return *general_;
}

}  // namespace hotgraph::runtime

#include "runtime/pipeline.h"

#include "base/stopwatch.h"
#include "runtime/slow_paths.h"

namespace hotgraph::runtime {
namespace {

/// To fetch this much takes about as long as a second wait does.
constexpr size_t kLeastDeferredBytes = size_t{1} << 17;

Tensors gather(const Tensors& slots, const plan::Slots& wanted) {
  Tensors tensors;
  tensors.reserve(wanted.size());
  for (const size_t slot : wanted) tensors.push_back(slots[slot]);
  return tensors;
}

}  // namespace

Pipeline::Pipeline(const ir::Graph& graph, plan::Backend& backend, const plan::CompileOptions& options,
                   const std::set<size_t>& padded)
    : backend_(backend),
      stages_(plan::partition(graph, [&](const ir::Node& node) { return backend.supports(node); })),
      host_slots_(stages_.outputs.begin(), stages_.outputs.end()),
      origins_(stages_.slot_count) {
  for (const plan::Stage& stage : stages_.stages) {
    if (stage.place != plan::Place::backend) {
      host_slots_.insert(stage.inputs.begin(), stage.inputs.end());
      workers_.push_back({.step = make_step(stage, backend, options)});
      continue;
    }
    for (size_t result = 0; result < stage.outputs.size(); ++result)
      origins_[stage.outputs[result]] = {workers_.size(), result};
    workers_.push_back({.program = backend.compile(stage.graph, options)});
  }
  for (const size_t output : padded) defer_if_worthwhile(output);
  idle_.push_back(make_context());
}

Tensors Pipeline::run(std::span<const Tensor> inputs, Tally* tally, const Measure& measure) {
  const std::shared_ptr<Context> context = borrow_context();
  Tensors outputs = gather(run_stages(*context, inputs, tally), stages_.outputs);
  if (measure) cut(*context, outputs, measure(outputs), tally);
  return outputs;
}

std::function<double()> Pipeline::compute_timer(std::span<const Tensor> inputs) {
  const std::shared_ptr<Context> context = borrow_context();
  return [this, context, slots = run_stages(*context, inputs, nullptr)] {
    double milliseconds = 0;
    for (size_t index = 0; index < workers_.size(); ++index) {
      const Tensors operands = gather(slots, stages_.stages[index].inputs);
      const std::unique_ptr<Step>& step = workers_[index].step;
      milliseconds +=
          step ? milliseconds_of([&] { step->run(operands, nullptr); }) : (*context)[index]->time_compute(operands);
    }
    return milliseconds;
  };
}

size_t Pipeline::bytes() const {
  size_t total = 0;
  for (const Worker& worker : workers_)
    total += worker.step ? worker.step->bytes() : worker.program->buffer_bytes() * contexts_;
  return total;
}

void Pipeline::add_to(Outline& outline) const {
  for (const auto& [program, step, deferred] : workers_) {
    if (step) {
      step->add_to(outline);
      continue;
    }
    outline.kernels += program->kernel_count();
    outline.buffer_bytes += program->buffer_bytes();
    for (const StepProfile& each : program->outline()) add_if_slow(outline, each);
  }
}

void Pipeline::defer_if_worthwhile(size_t output) {
  const size_t slot = stages_.outputs[output];
  const auto reads_it = [&](const plan::Stage& stage) { return std::ranges::count(stage.inputs, slot) > 0; };
  if (!origins_[slot] || std::ranges::count(stages_.outputs, slot) > 1 || std::ranges::any_of(stages_.stages, reads_it))
    return;
  const auto [stage, result] = *origins_[slot];
  const ir::Value* value = stages_.stages[stage].graph.outputs()[result];
  if (element_count(value->dims()) * size_of(value->dtype()) >= kLeastDeferredBytes)
    workers_[stage].deferred.insert(result);
}

Pipeline::Context Pipeline::make_context() {
  Context context;
  for (const Worker& worker : workers_) context.push_back(worker.program ? worker.program->instantiate() : nullptr);
  return context;
}

std::shared_ptr<Pipeline::Context> Pipeline::borrow_context() {
  const auto give_back = [this, exceptions = std::uncaught_exceptions()](Context* borrowed) {
    const std::unique_ptr<Context> context(borrowed);
    const std::scoped_lock lock(mutex_);
    // A call that throws does not give its context back, as it may have left work in flight.
    if (std::uncaught_exceptions() == exceptions) {
      idle_.push_back(std::move(*context));
    } else {
      context->clear();
      --contexts_;
    }
    one_returned_.notify_all();
  };
  return {new Context(take_context()), give_back};
}

Pipeline::Context Pipeline::take_context() {
  std::unique_lock lock(mutex_);
  while (idle_.empty()) {
    try {
      idle_.push_back(make_context());
      ++contexts_;
    } catch (const plan::OutOfMemory&) {
      // With no room for more buffers, calls take turns.
      if (contexts_ == 0) throw;
      one_returned_.wait(lock);
    }
  }
  Context context = std::move(idle_.back());
  idle_.pop_back();
  return context;
}

Tensors Pipeline::run_stages(const Context& context, std::span<const Tensor> inputs, Tally* tally) const {
  Tensors slots(stages_.slot_count);
  for (size_t slot = 0; const Tensor& x : inputs) {
    slots[slot] = x.dtype() == DType::list ? x : (host_slots_.contains(slot) ? backend_.on_host(x) : x).aligned();
    ++slot;
  }
  for (size_t index = 0; index < workers_.size(); ++index) {
    const plan::Stage& stage = stages_.stages[index];
    const auto& [program, step, deferred] = workers_[index];
    const Tensors operands = gather(slots, stage.inputs);
    Tensors results = step ? step->run(operands, tally) : context[index]->run_deferring(operands, deferred);
    if (program && context[index]->has_overflowed()) throw Overflow();
    for (size_t result = 0; result < results.size(); ++result)
      slots[stage.outputs[result]] = std::move(results[result]);
    if (program && tally) {
      tally->kernels += program->kernel_count();
      ++tally->waits;
      if (tally->profiler) tally->profiler->add_run(*program, *context[index]);
    }
  }
  return slots;
}

void Pipeline::cut(const Context& context, Tensors& outputs, const std::map<size_t, Dims>& shapes, Tally* tally) const {
  std::map<size_t, std::map<size_t, Tensor>> wanted;
  for (const auto& [index, shape] : shapes) {
    Tensor& output = outputs[index];
    const std::optional<Origin>& origin = origins_[stages_.outputs[index]];
    if (origin && workers_[origin->stage].deferred.contains(origin->result)) {
      output = Tensor(stages_.stages[origin->stage].graph.outputs()[origin->result]->dtype(), shape);
      if (output.size() > 0) wanted[origin->stage][origin->result] = output;
    } else {
      output = Tensor::view(output.dtype(), shape, output.data()).clone();
    }
  }
  for (auto& [stage, results] : wanted) {
    if (context[stage]->fetch(results) && tally) ++tally->waits;
  }
}

}  // namespace hotgraph::runtime

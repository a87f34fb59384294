#include "cpu/program.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "base/trace.h"
#include "host/copy.h"
#include "host/evaluate.h"
#include "ir/ops/linear.h"
#include "plan/buffer_map.h"
#include "plan/description.h"

namespace hotgraph::cpu {
namespace {

bool may_fuse(Nodes nodes, const ir::Node& node, const ir::Value* /*link*/) {
  if (fits_pointwise_kernel(*nodes.front())) return fits_pointwise_kernel(node);
  std::vector longer(nodes.begin(), nodes.end());
  longer.push_back(&node);
  return fits_linear_kernel(longer) || fits_normalize_kernel(longer);
}

Kernel host_kernel(const ir::Node& node) {
  return {[&node](Frame& frame) -> Launch {
    return [&node, operands = frame.tensors_of(node.inputs()), results = frame.tensors_of(node.outputs())]() mutable {
      host::evaluate_into(node, operands, results);
    };
  }};
}

/// The host's kernels are quick enough for all but these.
std::string_view slow_reason(const ir::Node& node) {
  if (ir::is_linear(node.op())) return "oneDNN has no kernel for these types and shapes";
  return node.regions().empty() ? "" : "loops and branches with little work are interpreted, op by op";
}

Kernel kernel_for(const plan::Group& group, Device& device) {
  if (auto kernel = linear_kernel(group, device)) return *kernel;
  if (auto kernel = pointwise_kernel(group)) return *kernel;
  if (auto kernel = normalize_kernel(group)) return *kernel;
  if (auto kernel = attention_kernel(group.head())) return *kernel;
  if (auto kernel = pooling_kernel(group.head())) return *kernel;
  if (auto kernel = softmax_kernel(group.head())) return *kernel;
  Kernel kernel = host_kernel(group.head());
  kernel.slow_reason = slow_reason(group.head());
  return kernel;
}

StepProfile describe(const plan::Group& group) {
  StepProfile step = plan::describe({&group, 1});
  if (step.arithmetic != Precision::int8) step.arithmetic = Precision::fp32;
  step.kernels = 1;
  return step;
}

void copy(const Tensor& from, Tensor& to) { host::copy_view(from, ir::View::of(to.shape()), to); }

class Execution final : public plan::Execution {
 public:
  Execution(const ir::Graph& graph, std::span<const StepProfile> steps, std::span<const Kernel> kernels, Frame frame,
            int threads)
      : steps_(steps),
        frame_(std::move(frame)),
        inputs_(frame_.tensors_of(graph.inputs())),
        outputs_(frame_.tensors_of(graph.outputs())),
        threads_(threads) {
    for (const Kernel& kernel : kernels) launches_.push_back(kernel.bind(frame_));
  }

  std::vector<Tensor> run_deferring(std::span<const Tensor> inputs, const std::set<size_t>& deferred) override {
    const ThreadLimit limit(threads_);
    require(inputs.size() == inputs_.size(), "expected {} inputs, found {}", inputs_.size(), inputs.size());
    for (size_t index = 0; index < inputs.size(); ++index) {
      if (inputs[index].dtype() != inputs_[index].dtype() || inputs[index].shape() != inputs_[index].shape()) {
        fail("input {} must be {}, found {}", index, ir::type_of(inputs_[index]), ir::type_of(inputs[index]));
      }
      copy(inputs[index], inputs_[index]);
    }
    compute();
    std::vector<Tensor> results(outputs_.size());
    for (size_t index = 0; index < results.size(); ++index) {
      if (deferred.contains(index)) continue;
      results[index] = Tensor(outputs_[index].dtype(), outputs_[index].shape());
      copy(outputs_[index], results[index]);
    }
    return results;
  }

  bool fetch(std::map<size_t, Tensor>& results) override {
    const ThreadLimit limit(threads_);
    for (auto& [index, result] : results) copy(outputs_[index], result);
    return false;
  }

  double time_compute(std::span<const Tensor> /*inputs*/) override {
    const ThreadLimit limit(threads_);
    return milliseconds_of([&] { compute(); });
  }

  std::vector<StepProfile> profile(double seconds) override {
    const ThreadLimit limit(threads_);
    std::vector<std::vector<double>> samples(launches_.size());
    repeat_for(seconds, [&] {
      for (size_t index = 0; index < launches_.size(); ++index)
        samples[index].push_back(milliseconds_of(launches_[index]));
    });
    std::vector steps(steps_.begin(), steps_.end());
    for (size_t index = 0; index < steps.size(); ++index) steps[index].us = 1000 * typical(samples[index]);
    return steps;
  }

 private:
  void compute() {
    for (size_t index = 0; index < launches_.size(); ++index) {
      const TraceRange range(steps_[index].name.c_str());
      launches_[index]();
    }
  }

  std::span<const StepProfile> steps_;
  Frame frame_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<Launch> launches_;
  int threads_;
};

class Program final : public plan::Program {
 public:
  Program(ir::Graph graph, Device& device, const Progress& progress)
      : graph_(std::move(graph)),
        device_(&device),
        groups_(plan::schedule(graph_, may_fuse)),
        memory_(graph_, groups_, Frame::arena_element_size) {
    std::vector<std::span<const plan::Group>> step_groups;
    for (const plan::Group& group : groups_) {
      kernels_.push_back(in_context([&] { return group.head().label(); }, [&] { return kernel_for(group, device); }));
      steps_.emplace_back(describe(group)).slow_reason = kernels_.back().slow_reason;
      step_groups.emplace_back(&group, 1);
      scratchpad_bytes_ = std::max(scratchpad_bytes_, kernels_.back().scratchpad_bytes);
      if (progress) progress("compiling kernels", std::ssize(kernels_), std::ssize(groups_));
    }
    plan::map_buffers(graph_, step_groups, steps_, [&](const ir::Value* result) { return memory_.offset_of(result); });
  }

  std::unique_ptr<plan::Execution> instantiate() const override {
    const ThreadLimit limit(device_->threads);
    return std::make_unique<Execution>(graph_, steps_, kernels_,
                                       Frame(memory_, groups_, scratchpad_bytes_, device_->ledger), device_->threads);
  }

  size_t kernel_count() const override { return kernels_.size(); }
  size_t buffer_bytes() const override { return memory_.arena_bytes() + scratchpad_bytes_; }
  std::span<const StepProfile> outline() const override { return steps_; }

  /// With one execution, if no other program holds its weights.
  size_t total_bytes() const {
    size_t total = buffer_bytes();
    for (const ir::Value* input : graph_.inputs()) total += element_count(input->dims()) * size_of(input->dtype());
    for (const Kernel& kernel : kernels_) total += kernel.weight_bytes;
    return total;
  }

 private:
  ir::Graph graph_;
  Device* device_;
  std::vector<plan::Group> groups_;
  plan::MemoryPlan memory_;
  std::vector<Kernel> kernels_;
  std::vector<StepProfile> steps_;
  size_t scratchpad_bytes_ = 0;
};

}  // namespace

std::unique_ptr<plan::Program> compile_program(ir::Graph graph, Device& device, const plan::Budget& budget,
                                               const Progress& progress) {
  // oneDNN divides a primitive's work among threads when it makes the primitive.
  const ThreadLimit limit(device.threads);
  auto program = std::make_unique<Program>(std::move(graph), device, progress);
  budget.expect_to_fit(program->total_bytes());
  return program;
}

}  // namespace hotgraph::cpu

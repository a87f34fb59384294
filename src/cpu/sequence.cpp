#include "cpu/sequence.h"

#include "base/error.h"
#include "base/trace.h"
#include "cpu/timekeeper.h"
#include "host/evaluate.h"
#include "ir/ops/linear.h"
#include "plan/buffer_map.h"

namespace hotgraph::cpu {
namespace {

using Groups = std::span<const plan::Group>;

bool may_fuse(Nodes nodes, const ir::Node& node, const ir::Value* /*link*/) {
  if (fits_pointwise_kernel(*nodes.front())) return fits_pointwise_kernel(node);
  std::vector longer(nodes.begin(), nodes.end());
  longer.push_back(&node);
  if (fits_layer_kernel(nodes.first(1))) return fits_layer_kernel(longer);
  return fits_linear_kernel(longer) || fits_band_kernel(longer) || fits_normalize_kernel(longer);
}

/// The host's kernels are quick enough for all but these.
std::string_view slow_reason(const ir::Node& node) {
  if (ir::is_linear(node.op())) return "there is no fast kernel for these types and shapes";
  return node.regions().empty() ? "" : "this loop or branch is interpreted, op by op";
}

Kernel host_kernel(const ir::Node& node) {
  const auto bind = [&node](Frame& frame) -> Launch {
    return [&node, operands = frame.tensors_of(node.inputs()), results = frame.tensors_of(node.outputs())]() mutable {
      host::evaluate_into(node, operands, results);
    };
  };
  return {.bind = bind, .slow_reason = slow_reason(node)};
}

Kernel kernel_for(const plan::Group& group, Device& device) {
  if (auto kernel = layer_kernel(group, device)) return *kernel;
  if (auto kernel = linear_kernel(group, device)) return *kernel;
  if (auto kernel = band_kernel(group, device)) return *kernel;
  if (auto kernel = pointwise_kernel(group)) return *kernel;
  if (auto kernel = normalize_kernel(group)) return *kernel;
  if (auto kernel = attention_kernel(group.head())) return *kernel;
  if (auto kernel = pooling_kernel(group.head())) return *kernel;
  if (auto kernel = softmax_kernel(group.head())) return *kernel;
  if (auto kernel = control_kernel(group.head(), device)) return *kernel;
  return host_kernel(group.head());
}

std::vector<Groups> cut_into_runs(std::span<const plan::Group> groups) {
  std::vector<Groups> runs;
  for (; !groups.empty(); groups = groups.subspan(runs.back().size()))
    runs.push_back(groups.first(groups.size() > 1 && fits_pair_kernel(groups.first<2>()) ? 2 : 1));
  return runs;
}

std::vector<plan::Group> merge(std::span<const Groups> runs) {
  std::vector<plan::Group> merged;
  for (const Groups run : runs) {
    plan::Group& whole = merged.emplace_back(run.back());
    if (run.size() > 1) whole.inputs.insert(whole.inputs.end(), run[0].inputs.begin(), run[0].inputs.end());
  }
  return merged;
}

std::vector<Kernel> kernels_for(std::span<const Groups> runs, Device& device, const Progress& progress) {
  std::vector<Kernel> kernels;
  for (const Groups run : runs) {
    const auto make = [&] { return run.size() > 1 ? pair_kernel(run.first<2>(), device) : kernel_for(run[0], device); };
    kernels.push_back(in_context([&] { return run[0].head().label(); }, make));
    if (progress) progress("compiling kernels", std::ssize(kernels), std::ssize(runs));
  }
  return kernels;
}

StepProfile describe(Groups run, const Kernel& kernel) {
  StepProfile step = plan::describe(run);
  if (step.arithmetic != Precision::int8) step.arithmetic = Precision::fp32;
  step.kernels = 1;
  step.tactic = kernel.tactic;
  step.slow_reason = kernel.slow_reason;
  return step;
}

}  // namespace

Sequence::Sequence(const ir::Graph& graph, Device& device, const Progress& progress)
    : graph_(&graph),
      device_(&device),
      groups_(plan::schedule(graph, may_fuse)),
      runs_(cut_into_runs(groups_)),
      merged_(merge(runs_)),
      kernels_(kernels_for(runs_, device, progress)),
      memory_(graph, merged_, Frame::arena_element_size,
              [&](size_t step, const ir::Value* residual) { return kernels_[step].residual == residual; }) {
  std::vector<Groups> wholes;
  for (size_t step = 0; step < runs_.size(); ++step) {
    wholes.emplace_back(&merged_[step], 1);
    steps_.push_back(describe(runs_[step], kernels_[step]));
    scratchpad_bytes_ = std::max(scratchpad_bytes_, kernels_[step].scratchpad_bytes);
  }
  plan::map_buffers(graph, wholes, steps_, [&](const ir::Value* result) { return memory_.offset_of(result); });
}

size_t Sequence::held_bytes() const {
  size_t total = 0;
  for (const Kernel& kernel : kernels_) total += kernel.held_bytes;
  return total;
}

Sequence::Bound::Bound(const Sequence& sequence, Frame::Places placed)
    : steps_(sequence.steps_),
      frame_(sequence.memory_, sequence.merged_, sequence.scratchpad_bytes_, sequence.device_->ledger,
             std::move(placed)) {
  inputs = frame_.tensors_of(sequence.graph_->inputs());
  outputs = frame_.tensors_of(sequence.graph_->outputs());
  for (const Kernel& kernel : sequence.kernels_) launches_.push_back(kernel.bind(frame_));
}

void Sequence::Bound::operator()() const {
  Timekeeper* timekeeper = Timekeeper::current();
  for (size_t index = 0; index < launches_.size(); ++index) {
    const TraceRange range(steps_[index].name.c_str());
    timekeeper ? timekeeper->time(steps_[index], launches_[index]) : launches_[index]();
  }
}

void Sequence::Bound::run_untimed() const {
  for (const Launch& launch : launches_) launch();
}

}  // namespace hotgraph::cpu

#include "cuda/codegen/blueprint.h"

#include <limits>

#include "cuda/codegen/concats.h"
#include "cuda/codegen/fusions.h"
#include "cuda/codegen/lowerings.h"
#include "ir/known_values.h"
#include "ir/ops/control.h"
#include "ir/ops/detection.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/indexing.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/reductions.h"
#include "ir/ops/sampling.h"
#include "ir/ops/sources.h"
#include "ir/ops/transformer.h"

namespace hotgraph::cuda {
namespace {

// A kernel's parameters must fit in 4 KiB.
constexpr size_t kMostConcatParts = 192;
constexpr size_t kMostCarriedValues = 128;
constexpr size_t kMostOperands = 20;

using Lowering = Step (*)(const Job&);

bool is_constant_from(const ir::Node& node, size_t first, size_t end) {
  return std::all_of(node.inputs().begin() + first, node.inputs().begin() + end, ir::constant_of);
}

bool is_short_view(const ir::Node& node) {
  return is_constant_from(node, 1, node.inputs().size()) &&
         std::ranges::all_of(node.outputs(), [&](const ir::Value* output) {
           return node.op().view(node, output->index()).coalesced().dims.size() <= kMaxRank;
         });
}

bool runs_on_device(const ir::Node& node, const Target& target) {
  const auto is_static = [](const ir::Value* value) { return value->shape().is_static(); };
  return target.has_conditional_graphs && node.outputs().size() <= kMostCarriedValues &&
         std::ranges::all_of(node.regions(), [&](const ir::Graph& region) {
           return std::ranges::all_of(region.inputs(), is_static) &&
                  std::ranges::all_of(region.nodes(), [&](const ir::Node& inner) {
                    return std::ranges::all_of(inner.outputs(), is_static) && has_kernel(inner, target);
                  });
         });
}

Lowering lowering_for(const ir::Node& node, const Target& target) {
  if (ir::is_pointwise(node.op())) return lower_pointwise;
  if (ir::is_linear(node.op())) return lower_linear;
  if (node.op().is_view() && is_short_view(node)) return lower_view;
  if (node.as<ir::Concat>() && node.inputs().size() <= kMostConcatParts) return lower_concat;
  if (node.as<ir::Pad>() && is_constant_from(node, 1, 2)) return lower_pad;
  if (node.as<ir::Gather>()) return lower_gather;
  if (node.as<ir::Pool>()) return lower_pool;
  if (node.as<ir::Resize>()) return lower_resize;
  if (node.as<ir::Reduce>() && is_constant_from(node, 1, 2)) return lower_reduce;
  if (node.as<ir::ArgReduce>()) return lower_arg_reduce;
  if (node.as<ir::Histogram>()) return lower_histogram;
  if (node.as<ir::Softmax>()) return lower_softmax;
  if (node.as<ir::Scan>()) return lower_scan;
  if (node.as<ir::Normalize>()) return lower_normalize;
  if (node.as<ir::Attention>() && has_attention_kernel(node, target)) return lower_attention;
  if (node.as<ir::GatherNd>()) return lower_gather_nd;
  if (node.as<ir::Scatter>()) return lower_scatter;
  if (node.as<ir::TopK>()) return lower_top_k;
  if (node.as<ir::NonMaxSuppression>()) return lower_non_max_suppression;
  if (node.as<ir::CropAndResize>()) return lower_crop_and_resize;
  if (node.as<ir::If>() && runs_on_device(node, target)) return lower_if;
  if (node.as<ir::While>() && runs_on_device(node, target)) return lower_while;
  return nullptr;
}

bool fits_on_device(const ir::Value* value) {
  return (value->dtype() == DType::boolean || ir::contains(ir::Domain::real, value->dtype())) &&
         value->shape().rank() <= kMaxRank && element_count(value->dims()) <= std::numeric_limits<int>::max();
}

bool may_fuse(std::span<const ir::Node* const> nodes, const ir::Node& node, const ir::Value* /*link*/) {
  const auto is_loaded = [&](const ir::Value* input) {
    const bool is_scalar = ir::constant_of(input) && element_count(input->dims()) == 1;
    return !is_scalar && std::ranges::count(nodes, input->producer()) == 0;
  };
  size_t operands = std::ranges::count_if(node.inputs(), is_loaded);
  for (const ir::Node* member : nodes) operands += std::ranges::count_if(member->inputs(), is_loaded);
  return nodes[0]->regions().empty() && operands <= kMostOperands;
}

}  // namespace

std::vector<const Step*> Blueprint::steps_and_fusions() const {
  std::vector<const Step*> all;
  for (const Step& step : steps) all.push_back(&step);
  for (const Fusion& fusion : fusions) all.push_back(&fusion.step);
  return all;
}

Step only(std::vector<Kernel> kernels, size_t workspace_bytes) {
  return {
      .tactics = {{.workspace_bytes = workspace_bytes, .write = [kernels = std::move(kernels)] { return kernels; }}}};
}

bool has_kernel(const ir::Node& node, const Target& target) {
  return (node.as<ir::Constant>() || lowering_for(node, target)) &&
         std::ranges::all_of(node.inputs(), fits_on_device) && std::ranges::all_of(node.outputs(), fits_on_device);
}

std::vector<Buffer> add_steps(const ir::Graph& graph, std::span<const Buffer> inputs, const Target& target,
                              Blueprint& blueprint) {
  const auto is_empty = [](const ir::Value* value) { return element_count(value->dims()) == 0; };
  const std::vector<Bundle> bundles = bundle(concatenate_in_place(plan::schedule(graph, may_fuse)), target);
  std::vector<plan::Group> stages;
  for (const Bundle& bundle : bundles) stages.push_back(merged(bundle.groups));
  Placement placement(graph, stages, inputs, blueprint);
  const auto complete = [](Step step, std::vector<plan::Group> groups) {
    step.groups = std::move(groups);
    std::ranges::stable_sort(step.tactics, {}, &Tactic::estimated_us);
    return step;
  };
  for (const auto& [groups, lower_fused] : bundles) {
    const size_t first = blueprint.steps.size();
    for (const plan::Group& group : groups) {
      if (std::ranges::all_of(group.outputs, is_empty)) continue;
      Step step = lowering_for(group.head(), target)({group, placement, target, blueprint});
      blueprint.steps.push_back(complete(std::move(step), {group}));
      blueprint.has_control_flow |= !group.head().regions().empty();
    }
    Step fused = lower_fused && blueprint.offers_fusions ? lower_fused({groups, placement, target, blueprint}) : Step();
    if (!fused.tactics.empty())
      blueprint.fusions.push_back({first, blueprint.steps.size() - first, complete(std::move(fused), groups)});
  }
  std::vector<Buffer> outputs;
  for (const ir::Value* output : graph.outputs()) outputs.push_back(placement.buffer(output));
  return outputs;
}

Blueprint draft(const ir::Graph& graph, const Target& target, bool offers_fusions) {
  Blueprint blueprint{.offers_fusions = offers_fusions};
  for (const ir::Value* input : graph.inputs()) blueprint.inputs.push_back(reserve(blueprint, input->type()));
  blueprint.outputs = add_steps(graph, blueprint.inputs, target, blueprint);
  return blueprint;
}

}  // namespace hotgraph::cuda

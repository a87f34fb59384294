#include "plan/description.h"

#include "base/dims.h"
#include "ir/known_values.h"
#include "ir/ops/detection.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/indexing.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/sampling.h"
#include "ir/ops/sources.h"
#include "ir/ops/transformer.h"
#include "passes/precision/layers.h"
#include "plan/memory.h"

namespace hotgraph::plan {
namespace {

void add_once(std::vector<std::string>& names, std::string_view name) {
  if (std::ranges::count(names, name) == 0) names.emplace_back(name);
}

void add_products(const ir::Node& node, std::vector<std::string>& names) {
  if ((ir::is_linear(node.op()) || node.as<ir::Attention>()) && !node.origins.empty())
    add_once(names, node.origins.front());
  for (const ir::Graph& region : node.regions()) {
    for (const ir::Node& inner : region.nodes()) add_products(inner, names);
  }
}

/// At most how many elements of `value` a group reads. Those that pick from a tensor need not read all of it.
int64_t elements_read(const Group& group, const ir::Value* value) {
  const ir::Node& head = group.head();
  const bool picks =
      head.op().is_view() || head.as<ir::Gather>() || head.as<ir::GatherNd>() || head.as<ir::CropAndResize>();
  const int64_t count = element_count(value->dims());
  if (!picks || std::ranges::count(head.inputs(), value) == 0) return count;
  int64_t picked = 0;
  for (const ir::Value* output : head.outputs()) picked += element_count(output->dims());
  return std::min(count, picked);
}

Precision arithmetic_of(const ir::Node& layer) {
  const DType dtype = layer.input(0)->dtype();
  if (size_of(dtype) == 1) return Precision::int8;
  if (size_of(dtype) == 2) return dtype == DType::float16 ? Precision::fp16 : Precision::bf16;
  return layer.precision == Precision::int8 ? Precision::fp16 : layer.precision;
}

}  // namespace

StepProfile name_step(std::span<const ir::Node* const> nodes) {
  StepProfile step;
  for (const ir::Node* node : nodes) {
    if (node->as<ir::Constant>()) continue;
    const auto* elementwise = node->as<ir::Elementwise>();
    step.ops.emplace_back(elementwise ? name_of(elementwise->formula) : node->op().name());
    for (const std::string& origin : node->origins) add_once(step.layers, origin);
    add_products(*node, step.products);
  }
  if (!step.ops.empty()) step.name = step.layers.empty() ? step.ops.front() : step.layers.front();
  return step;
}

StepProfile describe(std::span<const Group> groups, StoredType stored_type) {
  std::vector<const ir::Node*> nodes;
  for (const Group& group : groups) nodes.insert(nodes.end(), group.nodes.begin(), group.nodes.end());
  StepProfile step = name_step(nodes);
  const auto is_inside = [&](const ir::Node* node) { return std::ranges::count(nodes, node) > 0; };
  const auto count_bytes = [&](const ir::Value* value, int64_t elements) -> TensorSpec {
    const ir::Value* root = storage_of(value).root;
    const DType dtype = stored_type && root->producer() && !ir::constant_of(root) ? stored_type(root) : root->dtype();
    step.bytes += static_cast<double>(elements * size_of(dtype));
    return {{}, dtype, value->shape()};
  };
  for (const Group& group : groups) {
    const ir::Node& head = group.head();
    // A region's steps speak for themselves.
    if (!head.regions().empty()) continue;
    if (ir::is_linear(head.op()) || head.as<ir::Attention>()) {
      step.flops += 2 * passes::multiply_adds(head);
      step.arithmetic = arithmetic_of(head);
    }
    for (const ir::Value* input : group.inputs) {
      if (is_inside(storage_of(input).root->producer())) continue;
      const TensorSpec spec = count_bytes(input, elements_read(group, input));
      if (!ir::constant_of(input) || input->shape().rank() > 1) step.inputs.push_back(spec);
    }
    for (const ir::Value* output : group.outputs) {
      if (!output->is_output() && std::ranges::all_of(output->users(), is_inside)) continue;
      // A group may write only its own part of a concatenation.
      const ir::Value* written = is_inside(output->producer()) ? output : head.output();
      step.outputs.push_back(count_bytes(output, element_count(written->dims())));
    }
  }
  return step;
}

void multiply(StepProfile& step, size_t runs) {
  step.runs *= runs;
  step.kernels *= runs;
  for (double* figure : {&step.us, &step.flops, &step.bytes}) *figure *= static_cast<double>(runs);
}

}  // namespace hotgraph::plan

#include "builder/costs.h"

#include <numeric>

#include "ir/ops/sources.h"
#include "passes/precision/layers.h"

namespace hotgraph::builder {
namespace {

std::vector<double> shares(const ir::Graph& graph, const auto& measure) {
  std::vector<double> amounts;
  for (const ir::Node* layer : passes::layers_of(graph)) amounts.push_back(measure(*layer));
  const double total = std::max(std::reduce(amounts.begin(), amounts.end()), 1.0);
  for (double& amount : amounts) amount /= total;
  return amounts;
}

}  // namespace

std::vector<double> work_of(const ir::Graph& graph, std::span<const Sample> samples) {
  if (samples.empty()) return shares(graph, passes::multiply_adds);
  ir::Graph sized = graph.clone();
  for (size_t input = 0; input < graph.inputs().size(); ++input)
    sized.set_input_shape(input, samples[0][input].shape());
  sized.infer_types();
  return shares(sized, passes::multiply_adds);
}

std::vector<double> sizes_of(const ir::Graph& graph) { return shares(graph, passes::weight_count); }

std::vector<double> costs_of(const ir::Graph& graph, std::span<const Sample> samples) {
  std::vector<double> costs = work_of(graph, samples);
  // Even a small layer costs something, since its operands are then wider.
  const double overhead = 0.25 / static_cast<double>(costs.size());
  for (size_t layer = 0; const double share : sizes_of(graph)) costs[layer++] += share / 4 + overhead;
  return costs;
}

double constant_bytes(const ir::Graph& graph) {
  double bytes = 0;
  for (const ir::Node& node : graph.nodes()) {
    if (const auto* constant = node.as<ir::Constant>()) bytes += static_cast<double>(constant->value.byte_size());
    for (const ir::Graph& region : node.regions()) bytes += constant_bytes(region);
  }
  return bytes;
}

}  // namespace hotgraph::builder

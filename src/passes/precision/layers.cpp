#include "passes/precision/layers.h"

#include <algorithm>

#include <fmt/format.h>

#include "ir/known_values.h"
#include "ir/ops/linear.h"
#include "ir/ops/transformer.h"

namespace hotgraph::passes {
namespace {

double known_size(const Shape& shape) {
  double size = 1;
  for (const int64_t extent : shape.has_rank() ? shape.dims() : Dims()) size *= extent == kUnknown ? 1 : extent;
  return size;
}

double known_extent(const ir::Value* value, int axis) {
  return value->shape().has_rank() ? std::max<double>(value->shape()[axis], 1) : 1;
}

}  // namespace

bool is_layer(const ir::Node& node) {
  return (is_linear(node.op()) || node.as<ir::Attention>()) && node.output()->dtype() == DType::float32;
}

bool holds_layer(const ir::Node& node) {
  return is_layer(node) || std::ranges::any_of(node.regions(), [](const ir::Graph& region) {
           return std::ranges::any_of(region.nodes(), holds_layer);
         });
}

std::vector<const ir::Node*> layers_of(const ir::Graph& graph) {
  std::vector<const ir::Node*> layers;
  for (const ir::Node& node : graph.nodes()) {
    if (is_layer(node)) layers.push_back(&node);
    for (const ir::Graph& region : node.regions()) std::ranges::copy(layers_of(region), std::back_inserter(layers));
  }
  return layers;
}

int64_t weight_count(const ir::Node& layer) {
  const Tensor* weights = ir::constant_of(layer.input(1));
  return weights ? weights->size() : 0;
}

double multiply_adds(const ir::Node& layer) {
  const double results = known_size(layer.output()->shape());
  const ir::Value* second = layer.input(1);
  if (layer.as<ir::Attention>()) return 2 * results * known_extent(second, 1);
  if (const auto* op = layer.as<ir::MatMul>()) return results * known_extent(second, op->transpose_b ? -1 : -2);
  const double depth = known_size(second->shape()) / known_extent(second, -1);
  return depth * (layer.as<ir::Conv>() ? results : known_size(layer.input(0)->shape()));
}

std::string UniqueNames::take(const ir::Node& node) {
  const std::string name = node.origins.empty() ? std::string(node.op().name()) : node.origins.front();
  const int uses = ++uses_[name];
  return uses == 1 ? name : fmt::format("{}#{}", name, uses);
}

}  // namespace hotgraph::passes

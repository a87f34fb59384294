#include "cpu/layer.h"

#include "cpu/tail.h"
#include "ir/ops/linear.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cpu {
namespace {

Layer matrix_product(int64_t rows, int64_t depth, int64_t columns) {
  return {.across = {.input = rows, .output = rows}, .channels = depth, .filters = columns, .is_matrix_product = true};
}

/// `image` is what the window slides over: the operand, or the result of a backward layer.
std::optional<Layer> windowed(const ir::Node& node, const ir::Window& window, const Dims& image, const Dims& taps) {
  if (window.rank() < 1 || window.rank() > 2) return std::nullopt;
  const std::vector<ir::WindowAxis> axes = window.resolve(image, taps);
  return Layer{.images = image[0],
               .down = axes.size() == 2 ? axes.front() : ir::WindowAxis{},
               .across = axes.back(),
               .channels = node.input(0)->dims().back(),
               .filters = node.output()->dims().back(),
               .is_depthwise = node.as<ir::Pool>() != nullptr};
}

std::optional<Layer> convolution(const ir::Node& node) {
  const auto* backward = node.as<ir::ConvTranspose>();
  const Dims& image = backward ? node.output()->dims() : node.input(0)->dims();
  const Dims& weights = node.input(1)->dims();
  std::optional<Layer> layer =
      windowed(node, backward ? backward->window : node.as<ir::Conv>()->window, image, weights);
  if (!layer) return std::nullopt;
  if (const int64_t groups = image.back() / weights.end()[-2]; groups > 1) {
    layer->is_depthwise = groups == layer->channels && groups == layer->filters;
    return layer->is_depthwise && !backward ? layer : std::nullopt;
  }
  layer->is_backward = backward != nullptr;
  if (layer->down.is_pointwise() && layer->across.is_pointwise())
    layer = matrix_product(layer->pixels(), layer->channels, layer->filters);
  layer->has_transposed_weights = backward != nullptr;
  return layer;
}

}  // namespace

std::optional<Layer> layer_of(const ir::Node& node) {
  if (!node.as<ir::Pool>() && !ir::is_linear(node.op())) return std::nullopt;
  if (!is_filled_float32(node.input(0)) || !is_filled_float32(node.output())) return std::nullopt;
  if (const auto* pool = node.as<ir::Pool>()) return windowed(node, pool->window, node.input(0)->dims(), pool->taps);
  if (!constant_elements(node.input(1))) return std::nullopt;
  const auto* product = node.as<ir::MatMul>();
  if (!product) return convolution(node);

  const int64_t depth = node.input(0)->dims().back();
  const int64_t columns = node.output()->dims().back();
  if (product->transpose_a || element_count(node.input(1)->dims()) != depth * columns) return std::nullopt;
  Layer layer = matrix_product(element_count(node.output()->dims()) / columns, depth, columns);
  layer.has_transposed_weights = product->transpose_b;
  return layer;
}

bool fits_layer_kernel(Nodes nodes) { return layer_of(*nodes.front()) && Tail::fits(nodes); }

std::optional<Kernel> layer_kernel(const plan::Group& group, Device& device) {
  const std::optional<Layer> layer = layer_of(group.head());
  if (!layer) return std::nullopt;
  if (layer->is_depthwise) return sliding_kernel(*layer, group, device);
  if (suits_winograd(*layer, group)) return winograd_kernel(*layer, group, device);
  return direct_kernel(*layer, group, device);
}

}  // namespace hotgraph::cpu

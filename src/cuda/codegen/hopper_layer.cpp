#include "cuda/codegen/hopper_layer.h"

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/mma_operands.h"
#include "ir/known_values.h"
#include "ir/ops/linear.h"

namespace hotgraph::cuda {

bool HopperLayer::reads_one_pixel() const { return std::ranges::all_of(axes, &ir::WindowAxis::reads_one_input); }

bool HopperLayer::is_pointwise() const { return std::ranges::all_of(axes, &ir::WindowAxis::is_pointwise); }

std::optional<HopperLayer> hopper_layer(const ir::Node& node, const Target& target) {
  if (!target.is_hopper() || !ir::is_linear(node.op())) return std::nullopt;
  const Dims& image = node.input(0)->dims();
  const Tensor* weights = ir::constant_of(node.input(1));
  const std::optional<DType> dtype = tensor_core_dtype(node);
  if (!dtype || !weights || element_count(image) == 0 || element_count(node.output()->dims()) == 0) return std::nullopt;

  const int64_t filters = node.output()->dims().back();
  if (const auto* matmul = node.as<ir::MatMul>()) {
    if (matmul->transpose_a || weights->size() != image.back() * filters) return std::nullopt;
    const int64_t rows = element_count(image) / image.back();
    return HopperLayer{{ir::WindowAxis{}, {.input = rows, .output = rows}},
                       1,
                       image.back(),
                       filters,
                       *dtype,
                       weights,
                       matmul->transpose_b};
  }
  const auto* conv = node.as<ir::Conv>();
  if (!conv || conv->window.rank() > 2 || weights->shape().end()[-2] != image.back()) return std::nullopt;
  const auto axes = conv->window.resolve(image, weights->shape());
  return HopperLayer{
      {axes.size() == 2 ? axes[0] : ir::WindowAxis{}, axes.back()}, image[0], image.back(), filters, *dtype, weights};
}

TensorMapSpec PackedWeights::map(int row_bytes, int filters) const {
  const auto depth = static_cast<int64_t>(row_bytes / size_of(buffer.dtype));
  return {buffer, {shape[1], shape[0]}, {shape[1]}, {depth, filters}};
}

PackedWeights pack_weights(const HopperLayer& layer, const WeightOrder& order, Placement& placement) {
  const Folding folding{.channels = static_cast<int>(layer.channels),
                        .fold_down = order.fold_down,
                        .fold_across = order.fold_across,
                        .pitch = order.pitch};
  const WeightPacking packing{.taps_down = static_cast<int>(layer.axes[0].taps),
                              .taps_across = static_cast<int>(layer.axes[1].taps),
                              .filters = static_cast<int>(layer.filters),
                              .channel_stride = layer.transposed_weights ? 1 : static_cast<int>(layer.filters),
                              .filter_stride = layer.transposed_weights ? static_cast<int>(layer.channels) : 1,
                              .span = order.span,
                              .packed_taps_across = order.taps_across,
                              .run = order.run};
  const Tensor& source = *layer.weights;
  const DType dtype = is_float(layer.dtype) ? layer.dtype : DType::int8;
  const Dims shape = {round_up(layer.filters, kColumnGroup), order.depth};
  const auto packer = [=, source_dtype = source.dtype()] {
    KernelWriter writer;
    const std::array arguments = {writer.input({Buffer::kWorkspace, 0, source_dtype}), writer.value("Folding", folding),
                                  writer.value("WeightPacking", packing)};
    return map_kernel(std::move(writer), Epilogue({Buffer::kTensors, 0, dtype}, shape), kHopperChunk, "hopper_pack.cuh",
                      fmt::format("read_packed_weights<{}>({}, at)", size_of(dtype), fmt::join(arguments, ", ")));
  };
  const std::string layout =
      fmt::format("hopper {} {} {} {}x{} {} {} {}", dtype, source.shape(), layer.transposed_weights, order.fold_down,
                  order.fold_across, order.pitch, order.run, shape);
  return {placement.add_weight({source, layout, element_count(shape) * size_of(dtype), packer}, dtype), shape};
}

}  // namespace hotgraph::cuda

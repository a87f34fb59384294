#include "cuda/codegen/mma_operands.h"

#include <utility>

#include "base/dims.h"
#include "cuda/codegen/mma_factor.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/linear.h"
#include "plan/storage.h"

namespace hotgraph::cuda {
namespace {

/// The operands, before their factors have a place.
struct Layer {
  MmaOperands operands;
  FactorRows left;
  FactorRows right;
};

Layer matmul_layer(const Job& job, DType dtype) {
  const auto [transpose_a, transpose_b] = *job.head().as<ir::MatMul>();
  const Dims& result = job.result_dims();
  const auto rows_of = [&](size_t operand, bool depth_is_innermost) -> FactorRows {
    const Dims& dims = job.operand_dims(operand);
    const int64_t outer = dims.end()[-2];
    const int64_t inner = dims.back();
    const int64_t matrices = element_count(dims) / (outer * inner);
    if (depth_is_innermost) return {{{matrices * outer}, {inner}}, inner};
    return {{{matrices, inner}, {outer * inner, 1}}, outer, inner};
  };
  Layer layer{{.columns = result.back()}, rows_of(0, !transpose_a), rows_of(1, transpose_b)};
  int64_t rows = result.end()[-2];
  const auto batches_of = [&](size_t operand, int64_t lines) {
    const Dims batches(job.operand_dims(operand).begin(), job.operand_dims(operand).end() - 2);
    ir::View view{{result.begin(), result.end() - 2}, broadcast_strides(batches, static_cast<int>(result.size()) - 2)};
    for (int64_t& stride : view.strides) stride *= lines * layer.left.pieces(dtype);
    return view.coalesced();
  };
  // With one right factor for all, the batches are just more rows.
  if (layer.right.count() == result.back()) {
    rows = layer.left.count();
  } else {
    layer.operands.left_batches = batches_of(0, rows);
    layer.operands.right_batches = batches_of(1, result.back());
  }
  layer.operands.axes = {{}, {.input = rows, .output = rows}};
  return layer;
}

/// Groups that would leave most of a tile empty are merged, with zeros between their weights.
int64_t groups_to_merge(int64_t groups, int64_t columns) {
  int64_t merged = std::max<int64_t>(kNarrowestTile / columns, 1);
  while (groups % merged != 0) --merged;
  return merged;
}

/// With few channels, as in a first layer, each tap would be mostly padding. Neighbouring taps along the last axis are
/// one run of memory, so the run that starts at each stride is written out as a pixel: a piece then holds several taps.
Layer with_taps_joined(Layer layer, DType dtype) {
  ir::WindowAxis& axis = layer.operands.axes.back();
  const int64_t channels = layer.left.length;
  const int64_t strides = std::max<int64_t>(piece_elements(dtype) / (axis.stride * channels), 1);
  const int64_t span = std::min(strides * axis.stride, axis.taps) * channels;
  const int64_t taps = ceil_div(axis.taps * channels, span);
  const int64_t pixels = axis.output + (taps - 1) * strides;

  const int64_t line = axis.input * channels;
  layer.left = {.lines = {{layer.left.count() / axis.input, pixels}, {line, 0}},
                .length = line,
                .span = span,
                .before = axis.before * channels,
                .step = axis.stride * channels,
                .cycle = pixels};
  const int64_t filters = layer.operands.columns;
  layer.right = {
      .lines = {{filters, layer.right.count() / filters / axis.taps, taps}, {1, axis.taps * channels * filters, 0}},
      .length = axis.taps * channels,
      .stride = filters,
      .span = span,
      .step = span,
      .cycle = taps};
  axis = {.input = pixels, .taps = taps, .dilation = strides, .output = axis.output};
  return layer;
}

Layer with_least_padding(const Layer& layer, DType dtype) {
  const auto depth = [&](const Layer& way) { return way.left.pieces(dtype) * way.operands.axes.back().taps; };
  if (layer.operands.axes.back().dilation > 1) return layer;
  const Layer joined = with_taps_joined(layer, dtype);
  return depth(joined) * 5 <= depth(layer) * 4 ? joined : layer;
}

Layer conv_layer(const Job& job, DType dtype) {
  const auto* transposed = job.head().as<ir::ConvTranspose>();
  const ir::Window& window = transposed ? transposed->window : job.head().as<ir::Conv>()->window;
  const Dims& image = job.operand_dims(0);
  const Dims& weights = job.operand_dims(1);
  const Dims& forward_input = transposed ? job.result_dims() : image;
  const int64_t filters = weights.back();
  const int64_t tap_weights = weights.end()[-2] * filters;
  const int64_t taps = element_count(weights) / tap_weights;
  const int64_t groups = forward_input.back() / weights.end()[-2];
  const int64_t channels = image.back() / groups;
  const int64_t columns = job.result_dims().back() / groups;
  const int64_t merged = groups_to_merge(groups, columns);

  const ir::View weight_rows = transposed ? ir::View{{groups, columns, taps}, {channels, filters, tap_weights}}
                                          : ir::View{{filters, taps}, {1, tap_weights}};
  Layer layer{{.axes = window.resolve(forward_input, weights),
               .is_transposed = transposed != nullptr,
               .images = image[0],
               .groups = groups / merged,
               .columns = columns * merged},
              {{{element_count(image) / (channels * merged)}, {channels * merged}}, channels * merged},
              {.lines = weight_rows,
               .length = channels,
               .stride = transposed ? 1 : filters,
               .span = channels * merged,
               .step = merged > 1 ? -channels : 0,
               .run = columns * taps,
               .cycle = merged}};
  if (window.rank() == 1) layer.operands.axes.emplace(layer.operands.axes.begin());
  return transposed || groups > 1 ? layer : with_least_padding(layer, dtype);
}

int64_t product_of(std::span<const ir::WindowAxis> axes, int64_t ir::WindowAxis::* extent) {
  int64_t product = 1;
  for (const ir::WindowAxis& axis : axes) product *= axis.*extent;
  return product;
}

}  // namespace

int64_t MmaOperands::phases() const { return is_transposed ? product_of(axes, &ir::WindowAxis::stride) : 1; }

std::vector<ir::WindowAxis> MmaOperands::phase_axes() const {
  if (!is_transposed) return axes;
  std::vector<ir::WindowAxis> phase;
  for (const ir::WindowAxis& axis : axes) {
    phase.push_back({.input = axis.output,
                     .taps = ceil_div(axis.taps, axis.stride),
                     .dilation = -axis.dilation,
                     .output = ceil_div(axis.input, axis.stride)});
  }
  return phase;
}

int64_t MmaOperands::rows() const { return images * product_of(phase_axes(), &ir::WindowAxis::output); }

int64_t MmaOperands::depth_pieces() const { return tap_pieces * product_of(phase_axes(), &ir::WindowAxis::taps); }

int64_t MmaOperands::column_pieces() const { return tap_pieces * product_of(axes, &ir::WindowAxis::taps); }

std::optional<DType> tensor_core_dtype(const ir::Node& layer) {
  const DType dtype = layer.input(0)->dtype();
  if (dtype == DType::float16 || dtype == DType::bfloat16) return dtype;
  if (ir::is_eight_bit(dtype) && layer.output()->dtype() == DType::int32) return dtype;
  if (dtype != DType::float32 || layer.precision == Precision::fp32) return std::nullopt;
  return plan::storage_dtype(layer.precision);
}

std::optional<MmaOperands> mma_operands(const Job& job, DType dtype) {
  if (element_count(job.operand_dims(0)) == 0 || element_count(job.operand_dims(1)) == 0) return std::nullopt;
  auto [operands, left, right] = job.head().as<ir::MatMul>() ? matmul_layer(job, dtype) : conv_layer(job, dtype);
  const auto has_phases = [](const ir::WindowAxis& axis) { return axis.stride == 1 || axis.dilation == 1; };
  if (!left.fits(dtype) || !right.fits(dtype) ||
      (operands.is_transposed && !std::ranges::all_of(operands.axes, has_phases))) {
    return std::nullopt;
  }
  operands.tap_pieces = left.pieces(dtype);
  operands.left = place_factor(job, 0, left, dtype, operands);
  operands.right = place_factor(job, 1, right, is_float(dtype) ? dtype : DType::int8, operands);
  return std::move(operands);
}

}  // namespace hotgraph::cuda

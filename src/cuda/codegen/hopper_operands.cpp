#include "cuda/codegen/hopper_operands.h"

#include <limits>

#include "base/dims.h"
#include "base/error.h"

namespace hotgraph::cuda {
namespace {

constexpr int kShortStageBytes = 64;
constexpr int kLongStageBytes = 128;
/// The copy engine takes only strides that are multiples of this.
constexpr int kAlignmentBytes = 16;
constexpr int kMostFoldedChannels = 31;

int64_t pitch_for(const HopperLayer& layer, int64_t elements) {
  return round_up(elements, std::max(kHopperChunk, kAlignmentBytes / layer.element_bytes()));
}

int stage_depth_for(const HopperLayer& layer, int64_t span) {
  // Short stages cost more for each element, so they must save much of the padding.
  const int64_t bytes = span * layer.element_bytes();
  const bool is_short = round_up(bytes, kShortStageBytes) * 5 <= round_up(bytes, kLongStageBytes) * 4;
  return (is_short ? kShortStageBytes : kLongStageBytes) / layer.element_bytes();
}

int64_t last_corner(const ir::WindowAxis& axis) {
  return (axis.output - 1) * axis.stride - axis.before - (axis.input - 1);
}

bool suits_copy_engine(const ir::WindowAxis& axis) {
  return axis.stride <= 8 && axis.reach() <= 256 && axis.before <= 128 && last_corner(axis) >= -128 &&
         last_corner(axis) < 128;
}

HopperOperands read_in_place(const HopperLayer& layer) {
  const int64_t pitch = pitch_for(layer, layer.channels);
  return {layer.axes,
          layer.images,
          pitch,
          pitch,
          pitch * layer.axes[1].input,
          layer.filters,
          stage_depth_for(layer, pitch)};
}

/// With few channels, as in a first layer, a stage would be mostly zeros. Folding each stride's pixels into one leaves
/// a stride of 1; a whole row of taps is then one run of memory, which overlaps the next window's.
HopperOperands read_folded(const HopperLayer& layer) {
  const auto& [down, across] = layer.axes;
  const int64_t pitch = pitch_for(layer, down.stride * across.stride * layer.channels);
  const int64_t taps_down = ceil_div(down.taps, down.stride);
  const int64_t taps_across = ceil_div(across.taps, across.stride);
  return {{ir::WindowAxis{.input = down.output + taps_down - 1, .taps = taps_down, .output = down.output},
           {.input = across.output, .output = across.output}},
          layer.images,
          taps_across * pitch,
          pitch,
          (across.output + taps_across - 1) * pitch,
          layer.filters,
          stage_depth_for(layer, taps_across * pitch)};
}

bool is_worth_folding(const HopperLayer& layer) {
  const auto depth = [](const HopperOperands& operands) { return operands.depth_blocks() * operands.stage_depth; };
  return layer.axes[0].dilation == 1 && layer.axes[1].dilation == 1 && layer.channels <= kMostFoldedChannels &&
         depth(read_folded(layer)) * 3 <= depth(read_in_place(layer)) * 2;
}

Folding folding_of(const HopperLayer& layer, const HopperOperands& operands, bool is_folded) {
  const auto& [down, across] = layer.axes;
  return {.height = static_cast<int>(down.input),
          .width = static_cast<int>(across.input),
          .channels = static_cast<int>(layer.channels),
          .fold_down = is_folded ? static_cast<int>(down.stride) : 1,
          .fold_across = is_folded ? static_cast<int>(across.stride) : 1,
          .top = static_cast<int>(down.before),
          .left = static_cast<int>(across.before),
          .pitch = operands.pitch,
          .packed_height = operands.axes[0].input,
          .packed_width = operands.row_pitch / operands.pitch};
}

Kernel repack_kernel(const Buffer& source, const Folding& folding, bool is_folded, const Epilogue& result) {
  KernelWriter writer;
  const std::array arguments = {writer.input(source), writer.value("Folding", folding)};
  const std::string reader =
      is_folded ? fmt::format("read_folded_pixel<{}, {}, {}>", folding.fold_down, folding.fold_across, folding.channels)
                : fmt::format("read_widened_pixel<{}>", widest_access(source, {folding.channels}));
  return map_kernel(std::move(writer), result, kHopperChunk, "hopper_pack.cuh",
                    fmt::format("{}({}, at)", reader, fmt::join(arguments, ", ")));
}

WeightOrder weight_order(const HopperOperands& operands, const Folding& folding, bool is_folded) {
  const int64_t span = operands.tap_blocks() * operands.stage_depth;
  return {.fold_down = folding.fold_down,
          .fold_across = folding.fold_across,
          .pitch = is_folded ? operands.pitch : span,
          .span = span,
          .taps_across = operands.axes[1].taps,
          .depth = operands.depth_blocks() * operands.stage_depth};
}

}  // namespace

int64_t HopperOperands::tap_blocks() const { return ceil_div(span, stage_depth); }

bool HopperOperands::is_matrix() const {
  return row_pitch == pitch * axes[1].input && std::ranges::all_of(axes, &ir::WindowAxis::is_pointwise);
}

TensorMapSpec HopperOperands::image_map(int box_rows) const {
  if (is_matrix()) return {image, {span, rows()}, {pitch}, {stage_depth, box_rows}};
  TensorMapSpec::Windows windows;
  for (const ir::WindowAxis& axis : {axes[1], axes[0]}) {
    windows.first_corner.push_back(static_cast<int>(-axis.before));
    windows.last_corner.push_back(static_cast<int>(last_corner(axis)));
    windows.steps.push_back(static_cast<int>(axis.stride));
  }
  TensorMapSpec map = pixels_map(box_rows, 1);
  map.windows = windows;
  return map;
}

TensorMapSpec HopperOperands::pixels_map(int width, int height) const {
  return {image,
          {span, axes[1].input, axes[0].input, images},
          {pitch, row_pitch, row_pitch * axes[0].input},
          {stage_depth, width, height, 1}};
}

std::vector<Kernel> HopperOperands::after_repacking(Kernel kernel) const {
  std::vector<Kernel> kernels;
  if (repack) kernels.push_back(*repack);
  kernels.push_back(std::move(kernel));
  return kernels;
}

std::string HopperOperands::summary() const {
  const auto& [down, across] = axes;
  return fmt::format("{} {}x{}x{}x{}->{} window {}x{}/{}x{}*{}x{}", image.dtype, images, down.output, across.output,
                     span, filters, down.taps, across.taps, down.stride, across.stride, down.dilation, across.dilation);
}

std::optional<HopperOperands> hopper_operands(const Job& job) {
  const std::optional<HopperLayer> layer = hopper_layer(job.head(), job.target);
  if (!layer) return std::nullopt;

  const bool is_folded = is_worth_folding(*layer);
  HopperOperands operands = is_folded ? read_folded(*layer) : read_in_place(*layer);
  const Dims image_shape = {operands.images * operands.axes[0].input * operands.row_pitch / operands.pitch,
                            operands.pitch};
  if (!std::ranges::all_of(operands.axes, suits_copy_engine) ||
      std::max(element_count(image_shape), round_up(operands.filters, kColumnGroup) * operands.depth_blocks() *
                                               operands.stage_depth) > std::numeric_limits<int>::max()) {
    return std::nullopt;
  }

  const Folding folding = folding_of(*layer, operands, is_folded);
  const DType dtype = layer->dtype;
  operands.weights = pack_weights(*layer, weight_order(operands, folding, is_folded), job.placement);
  operands.image = job.operand(0);
  if (is_folded || operands.image.dtype != dtype || operands.pitch != layer->channels ||
      operands.image.offset % kAlignmentBytes != 0) {
    operands.image = {Buffer::kWorkspace, 0, dtype, dtype == DType::float16 && dtype != job.head().input(0)->dtype()};
    operands.repack = repack_kernel(job.operand(0), folding, is_folded, Epilogue(operands.image, image_shape));
    operands.workspace_bytes = element_count(image_shape) * size_of(dtype);
  }
  return operands;
}

}  // namespace hotgraph::cuda

#include "ir/subsampling.h"

#include <algorithm>

#include "base/dims.h"
#include "ir/known_values.h"
#include "ir/ops/linear.h"
#include "ir/ops/sampling.h"
#include "ir/ops/views.h"

namespace hotgraph::ir {
namespace {

std::optional<Dims> steps_of_window(const Window& window, const Dims& image, const Dims& taps) {
  const bool has_one_tap = std::ranges::all_of(window.resolve(image, taps), &WindowAxis::reads_one_input);
  return has_one_tap ? std::optional(window.strides) : std::nullopt;
}

std::optional<Dims> steps_of_slice(const Node& slice) {
  const Dims& image = slice.input(0)->dims();
  if (!std::all_of(slice.inputs().begin() + 1, slice.inputs().end(), constant_of)) return std::nullopt;
  const View view = slice.op().view(slice, 0);
  if (view.offset != 0 || view.dims.size() != image.size()) return std::nullopt;
  const Dims strides = row_major_strides(image);
  Dims steps;
  for (size_t axis = 1; axis + 1 < image.size(); ++axis) {
    const int64_t step = view.strides[axis] / strides[axis];
    if (step < 1 || view.dims[axis] != ceil_div(image[axis], step)) return std::nullopt;
    steps.push_back(step);
  }
  return steps;
}

}  // namespace

std::optional<Dims> subsampling_of(const Node& node, const Value* image) {
  const auto is_static = [](const Value* value) { return value->shape().is_static(); };
  if (node.input(0) != image || std::ranges::count(node.inputs(), image) > 1 ||
      !std::ranges::all_of(node.inputs(), is_static) || element_count(image->dims()) == 0) {
    return std::nullopt;
  }
  std::optional<Dims> steps;
  if (const auto* conv = node.as<Conv>()) steps = steps_of_window(conv->window, image->dims(), node.input(1)->dims());
  if (const auto* pool = node.as<Pool>()) steps = steps_of_window(pool->window, image->dims(), pool->taps);
  if (const auto* slice = node.as<Slice>(); slice && slice->new_axis == 0 && slice->index == 0)
    steps = steps_of_slice(node);
  return steps && element_count(*steps) > 1 ? steps : std::nullopt;
}

std::optional<Dims> subsampling_by_all(std::span<const Node* const> readers, const Value* image) {
  if (readers.empty() || image->is_output()) return std::nullopt;
  const std::optional<Dims> steps = subsampling_of(*readers[0], image);
  const auto agrees = [&](const Node* reader) { return subsampling_of(*reader, image) == steps; };
  return steps && std::ranges::all_of(readers, agrees) ? steps : std::nullopt;
}

}  // namespace hotgraph::ir

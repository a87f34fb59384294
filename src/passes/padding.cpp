#include "base/dims.h"
#include "ir/ops/linear.h"
#include "ir/ops/sampling.h"
#include "passes/chain.h"
#include "passes/matching.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

using Amounts = ir::Pad::Amounts;

int64_t least(const Amounts& amounts) {
  return std::min(std::ranges::min(amounts.before), std::ranges::min(amounts.after));
}
int64_t most(const Amounts& amounts) {
  return std::max(std::ranges::max(amounts.before), std::ranges::max(amounts.after));
}

/// The window with the amounts added to its padding, unless they touch the batch or the channels or take away more
/// than there is. `missing_axis` is an axis of the Conv that the amounts do not list.
std::optional<ir::Window> padded(ir::Window window, const Amounts& amounts, std::optional<int> missing_axis) {
  const auto add = [&](Dims& padding, const Dims& listed) {
    const Dims more = with_axis(listed, missing_axis, 0);
    for (size_t axis = 0; axis < padding.size(); ++axis) padding[axis] += more[axis + 1];
    return more.front() == 0 && more.back() == 0 && std::ranges::all_of(padding, [](int64_t n) { return n >= 0; });
  };
  if (!add(window.before, amounts.before) || !add(window.after, amounts.after)) return std::nullopt;
  return window;
}

bool crops_only_unstrided_axes(const ir::Window& cropped, const ir::Window& window) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    const bool is_cropped = cropped.before[axis] != window.before[axis] || cropped.after[axis] != window.after[axis];
    if (is_cropped && window.strides[axis] != 1) return false;
  }
  return true;
}

bool cannot_be_negative(const ir::Value* value) {
  return value->dtype() == DType::uint8 ||
         (value->producer() && is_formula(value->producer()->op(), ir::Formula::relu));
}

}  // namespace

Replacement fold_pad_into_pool(Rewriter& rewriter, const ir::Node& node) {
  const auto* pool = node.as<ir::Pool>();
  if (!pool || pool->pooling != ir::Pooling::max || pool->window.same || element_count(pool->window.dilations) > 1)
    return {};
  const ir::Node* pad = node.input(0)->producer();
  const auto amounts = pad_amounts(pad);
  if (!amounts || !pads_with_zeros(*pad) || least(*amounts) < 0 || !cannot_be_negative(pad->input(0))) return {};
  const ir::Value* image = pad->input(0);
  const auto window = padded(pool->window, *amounts, std::nullopt);
  if (!window || !image->shape().is_static() || element_count(image->dims()) == 0) return {};
  // A window of nothing but padding would lose its zero.
  const auto reaches_image = [](const ir::WindowAxis& axis) { return std::max(axis.before, axis.after) < axis.taps; };
  if (!std::ranges::all_of(window->resolve(image->dims(), pool->taps), reaches_image)) return {};

  rewriter.absorb(*pad);
  return rewriter.add(ir::Pool{pool->pooling, pool->taps, *window}, {pad->input(0)});
}

Replacement fold_pad_into_conv(Rewriter& rewriter, const ir::Node& node) {
  if (!node.as<ir::Conv>()) return {};
  const ConvInput input(node);
  const ir::Node* pad = input.value->producer();
  const auto amounts = pad_amounts(pad);
  if (!amounts || !pads_with_zeros(*pad) || least(*amounts) < 0) return {};
  auto window = explicit_window(node);
  if (window) window = padded(*window, *amounts, input.added_axis);
  if (!window) return {};

  rewriter.absorb(*pad);
  return rewriter.add(ir::Conv{*window}, {input.expand(rewriter, pad->input(0)), node.input(1)});
}

Replacement fold_crop_into_conv(Rewriter& rewriter, const ir::Node& node) {
  const auto amounts = pad_amounts(&node);
  const auto chain = amounts ? ConvChain::ending_at(node.input(0)) : std::nullopt;
  if (!chain || most(*amounts) > 0) return {};
  const auto window = padded(chain->window, *amounts, chain->squeezed_axis);
  if (!window || !crops_only_unstrided_axes(*window, chain->window)) return {};

  return chain->rebuild(rewriter, *window, chain->conv->input(0));
}

}  // namespace hotgraph::passes

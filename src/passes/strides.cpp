// The first ResNets halve an image with 1 by 1 layers, which skip three quarters of what the block before has computed.
#include "base/dims.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/linear.h"
#include "ir/ops/views.h"
#include "ir/subsampling.h"
#include "passes/chain.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

bool is_same_for_all_pixels(const ir::Value* x, const ir::Value* image) {
  const Dims strides = broadcast_strides(x->dims(), image->shape().rank());
  return std::all_of(strides.begin() + 1, strides.end() - 1, [](int64_t stride) { return stride == 0; });
}

bool treats_pixels_alike(const ir::Node& node) {
  return ir::is_pointwise(node.op()) && std::ranges::all_of(node.inputs(), [&](const ir::Value* x) {
           return x->dims() == node.output()->dims() || is_same_for_all_pixels(x, node.output());
         });
}

/// Whether a convolution would have less to do, if only some of the image's pixels were computed.
bool is_worth_thinning(const ir::Value* image) {
  const ir::Node* node = image->producer();
  if (!node) return false;
  if (node->as<ir::Conv>()) return explicit_window(*node).has_value();
  return treats_pixels_alike(*node) && std::ranges::any_of(node->inputs(), [&](const ir::Value* x) {
           return x->has_one_use() && x->dims() == image->dims() && is_worth_thinning(x);
         });
}

bool is_one_to_one(const ir::Node& conv, const ir::Window& window) {
  return std::ranges::all_of(window.resolve(conv.input(0)->dims(), conv.input(1)->dims()),
                             &ir::WindowAxis::is_pointwise);
}

/// Makes every few pixels of images.
struct Thinner {
  Rewriter& rewriter;
  const Dims& steps;

  /// It must be worth thinning.
  ir::Value* compute(const ir::Value* image) const {
    const ir::Node& node = *image->producer();
    ir::Values operands = node.inputs();
    if (!node.as<ir::Conv>()) {
      for (ir::Value*& x : operands) {
        if (!is_same_for_all_pixels(x, image)) x = may_compute(x) ? compute(x) : select(x);
      }
      return rewriter.rebuild(node, node.op(), operands);
    }
    ir::Window window = explicit_window(node).value();
    if (is_one_to_one(node, window) && may_compute(operands[0])) {
      operands[0] = compute(operands[0]);
    } else {
      std::ranges::transform(window.strides, steps, window.strides.begin(), std::multiplies());
    }
    return rewriter.rebuild(node, ir::Conv{window}, operands);
  }

  static bool may_compute(const ir::Value* image) { return image->has_one_use() && is_worth_thinning(image); }

  ir::Value* select(ir::Value* image) const {
    const ir::Node* node = image->producer();
    // Bytes are fewer to move than the floats that are made of them.
    if (node && node->as<ir::Cast>()) return rewriter.rebuild(*node, node->op(), {select(node->input(0))});
    Dims all_steps(image->dims().size(), 1);
    std::ranges::copy(steps, all_steps.begin() + 1);
    const ir::Values operands = {image, rewriter.ints(Dims(all_steps.size())), rewriter.ints(image->dims()),
                                 rewriter.ints(all_steps)};
    ir::Value* slice = rewriter.add(ir::Slice{}, operands);
    slice->producer()->precision = node ? node->precision : Precision::fp32;
    return slice;
  }
};

}  // namespace

Replacement raise_stride(Rewriter& rewriter, const ir::Node& node) {
  if (!node.as<ir::Conv>()) return {};
  const ir::Value* image = node.input(0);
  const std::optional<Dims> steps = ir::subsampling_by_all(image->users(), image);
  const auto is_conv = [](const ir::Node* reader) { return reader->as<ir::Conv>() != nullptr; };
  if (!steps || !std::ranges::all_of(image->users(), is_conv) || !is_worth_thinning(image)) return {};

  // Each reader makes its own copy, and those are merged later.
  ir::Value* thinned = Thinner{rewriter, *steps}.compute(image);
  return rewriter.rebuild(node, ir::Conv{ir::Window::dense(std::ssize(*steps))}, {thinned, node.input(1)});
}

}  // namespace hotgraph::passes

// A detector crops each box from one level of a pyramid, joins the crops and puts them back in order. These rules move
// the joining and the ordering to the boxes, which are thousands of times smaller.
#include "ir/known_values.h"
#include "ir/ops/detection.h"
#include "ir/ops/movement.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

using ir::Formula;

const ir::Node* unshared_crop(const ir::Value* value) {
  const ir::Node* crop = value->has_one_use() ? ir::produced_by<ir::CropAndResize>(value) : nullptr;
  return crop && std::ranges::all_of(crop->inputs(), [](const ir::Value* x) { return x->shape().is_static(); })
             ? crop
             : nullptr;
}

bool are_alike(const ir::Node& a, const ir::Node& b) {
  const ir::CropAndResize& op = *a.as<ir::CropAndResize>();
  const ir::CropAndResize& other = *b.as<ir::CropAndResize>();
  return op.interpolation == other.interpolation && op.fill == other.fill && a.precision == b.precision;
}

}  // namespace

Replacement merge_crops(Rewriter& rewriter, const ir::Node& node) {
  // Each level has its own code in a kernel.
  constexpr size_t kMostLevels = 8;
  const auto* concat = node.as<ir::Concat>();
  if (!concat || concat->axis != 0 || node.inputs().size() > kMostLevels) return {};
  for (const ir::Value* part : node.inputs()) {
    const ir::Node* crop = unshared_crop(part);
    if (!crop || crop->inputs().size() > ir::CropAndResize::kMoreImages ||
        !are_alike(*crop, *node.input(0)->producer()))
      return {};
  }

  rewriter.precision = Precision::fp32;
  const auto number = [&](int64_t value) { return rewriter.constant(Tensor::scalar(value)); };
  ir::Values images;
  ir::Values boxes;
  ir::Values indices;
  for (int64_t first = 0; const ir::Value* part : node.inputs()) {
    const ir::Node& crop = *part->producer();
    images.push_back(crop.input(0));
    boxes.push_back(crop.input(1));
    // An index that was out of range must not come to name another level's image.
    const int64_t count = crop.input(0)->dims()[0];
    ir::Value* index = rewriter.cast(crop.input(2), DType::int64);
    ir::Value* is_valid = rewriter.apply(Formula::logical_and, {rewriter.apply(Formula::less, {number(-1), index}),
                                                                rewriter.apply(Formula::less, {index, number(count)})});
    indices.push_back(
        rewriter.apply(Formula::select, {is_valid, rewriter.apply(Formula::add, {index, number(first)}), number(-1)}));
    first += count;
  }
  const ir::Node& model = *node.input(0)->producer();
  ir::Values operands = {images[0], rewriter.add(*concat, boxes), rewriter.add(*concat, indices), model.input(3)};
  operands.insert(operands.end(), images.begin() + 1, images.end());
  return rewriter.rebuild(model, model.op(), operands);
}

Replacement gather_before_cropping(Rewriter& rewriter, const ir::Node& node) {
  const auto* gather = node.as<ir::Gather>();
  const ir::Node* crop =
      gather && gather->axis == 0 && gather->batch_axes == 0 ? unshared_crop(node.input(0)) : nullptr;
  if (!crop || !node.output()->shape().is_static() || node.input(1)->shape().rank() != 1) return {};

  rewriter.precision = Precision::fp32;
  ir::Values operands = crop->inputs();
  operands[1] = rewriter.add(*gather, {operands[1], node.input(1)});
  // Counted from one, so that an index out of range, which gathers a zero on a GPU, names no image.
  ir::Value* one = rewriter.scalar(DType::int64, 1);
  ir::Value* from_one = rewriter.apply(Formula::add, {rewriter.cast(operands[2], DType::int64), one});
  operands[2] = rewriter.apply(Formula::sub, {rewriter.add(*gather, {from_one, node.input(1)}), one});
  return rewriter.rebuild(*crop, crop->op(), operands);
}

}  // namespace hotgraph::passes

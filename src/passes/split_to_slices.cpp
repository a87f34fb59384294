#include "base/dims.h"
#include "ir/known_values.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/views.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

bool has_pointwise_reader(const ir::Value* part) {
  return std::ranges::any_of(part->users(), [](const ir::Node* user) { return is_pointwise(user->op()); });
}

}  // namespace

Replacement split_to_slices(Rewriter& rewriter, const ir::Node& node) {
  const auto* split = node.as<ir::Split>();
  const auto is_static = [](const ir::Value* value) { return value->shape().is_static(); };
  if (!split || !is_static(node.input(0)) || !std::ranges::all_of(node.outputs(), is_static) ||
      std::ranges::none_of(node.outputs(), has_pointwise_reader)) {
    return {};
  }
  const int axis = normalize_axis(split->axis, node.input(0)->shape().rank());
  Dims begin(node.input(0)->dims().size());
  Dims end = node.input(0)->dims();
  ir::Values slices;
  for (const ir::Value* part : node.outputs()) {
    end[axis] = begin[axis] + part->dims()[axis];
    slices.push_back(rewriter.add(
        ir::Slice{}, {node.input(0), rewriter.ints(begin), rewriter.ints(end), rewriter.ints(Dims(end.size(), 1))}));
    begin[axis] = end[axis];
  }
  return slices;
}

}  // namespace hotgraph::passes

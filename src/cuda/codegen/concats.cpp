#include "cuda/codegen/concats.h"

#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/dims.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cuda {
namespace {

bool only_joins_channels(const plan::Group& group) {
  const auto* concat = group.head().as<ir::Concat>();
  if (!concat || group.outputs != group.head().outputs() || group.nodes.size() > 1) return false;
  const int rank = group.head().output()->shape().rank();
  return normalize_axis(concat->axis, rank) == rank - 1;
}

/// A view is left out: to copy it into place is no quicker than the concatenation.
bool can_write_part(const plan::Group& group) {
  const ir::Node& head = group.head();
  return element_count(head.output()->dims()) > 0 &&
         (ir::is_pointwise(head.op()) || ir::is_linear(head.op()) || head.as<ir::Pool>() || head.as<ir::Resize>() ||
          head.as<ir::Concat>());
}

}  // namespace

std::vector<plan::Group> concatenate_in_place(std::vector<plan::Group> groups) {
  std::unordered_map<const ir::Value*, plan::Group*> makers;
  for (plan::Group& group : groups) {
    if (group.head().outputs().size() != 1 || !can_write_part(group)) continue;
    for (const ir::Value* output : group.outputs) makers[output] = &group;
  }

  std::unordered_set<const ir::Node*> dropped;
  // Of two nested concatenations the outer one goes, and the inner one then has more to do than to concatenate.
  for (const plan::Group& group : groups | std::views::reverse) {
    const ir::Node& concat = group.head();
    const auto has_maker = [&](const ir::Value* part) { return makers.contains(part); };
    if (!only_joins_channels(group) || !std::ranges::all_of(concat.inputs(), has_maker)) continue;
    dropped.insert(&concat);
    for (const ir::Value* part : concat.inputs()) {
      plan::Group& maker = *makers.at(part);
      const auto needs_no_copy = [&](const ir::Node* user) {
        return dropped.contains(user) || std::ranges::count(maker.nodes, user) > 0;
      };
      if (!part->is_output() && std::ranges::all_of(part->users(), needs_no_copy)) std::erase(maker.outputs, part);
      if (std::ranges::count(maker.outputs, concat.output()) == 0) maker.outputs.push_back(concat.output());
    }
  }
  std::erase_if(groups, [&](const plan::Group& group) { return dropped.contains(&group.head()); });
  return groups;
}

}  // namespace hotgraph::cuda

#include "cuda/codegen/concats.h"

#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/dims.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/sampling.h"
#include "plan/memory.h"

namespace hotgraph::cuda {
namespace {

bool only_concatenates(const plan::Group& group) {
  // One kernel might have to store them all, and each takes some of its parameters.
  constexpr size_t kMostParts = 16;
  return group.head().as<ir::Concat>() && group.head().inputs().size() <= kMostParts && group.nodes.size() == 1 &&
         group.outputs == group.head().outputs();
}

/// Whether its kernel leaves all storing to the epilogue.
bool can_write_part(const plan::Group& group) {
  const ir::Node& head = group.head();
  return head.outputs().size() == 1 && element_count(head.output()->dims()) > 0 &&
         (ir::is_pointwise(head.op()) || ir::is_linear(head.op()) || head.op().is_view() || head.as<ir::Gather>() ||
          head.as<ir::Pool>() || head.as<ir::Resize>() || head.as<ir::Concat>());
}

/// Whether any node but the `excused` ones reads the value's memory.
template <class Excused>
bool is_read(const ir::Value* value, const Excused& excused) {
  return value->is_output() || std::ranges::any_of(value->users(), [&](const ir::Node* user) {
           if (!plan::is_alias(*user)) return !excused(user);
           return std::ranges::any_of(user->outputs(), [&](const ir::Value* alias) { return is_read(alias, excused); });
         });
}

}  // namespace

int64_t run_of(const ir::Node& concat, const ir::Value* value) {
  const AxisSplit split = split_at(value->dims(), concat.as<ir::Concat>()->axis);
  return split.extent * split.inner;
}

std::vector<plan::Group> concatenate_in_place(std::vector<plan::Group> groups) {
  std::unordered_map<const ir::Value*, plan::Group*> makers;
  for (plan::Group& group : groups) {
    if (!can_write_part(group)) continue;
    for (const ir::Value* output : group.outputs) makers[output] = &group;
  }

  std::unordered_set<const ir::Node*> dropped;
  // Of two nested concatenations the outer one goes, and the inner one then has more to do than to concatenate.
  for (const plan::Group& group : groups | std::views::reverse) {
    const ir::Node& concat = group.head();
    // It may have been reshaped since, but a row that its maker stores must stay in one piece.
    const auto can_be_written = [&](const ir::Value* part) {
      const ir::Value* made = plan::storage_of(part).root;
      return makers.contains(made) && element_count(made->dims()) == element_count(part->dims()) &&
             (made->dims().empty() || run_of(concat, part) % made->dims().back() == 0);
    };
    if (!only_concatenates(group) || !std::ranges::all_of(concat.inputs(), can_be_written)) continue;
    dropped.insert(&concat);
    for (const ir::Value* part : concat.inputs()) {
      const ir::Value* made = plan::storage_of(part).root;
      plan::Group& maker = *makers.at(made);
      const auto needs_no_copy = [&](const ir::Node* user) {
        return dropped.contains(user) || std::ranges::count(maker.nodes, user) > 0;
      };
      if (!is_read(made, needs_no_copy)) std::erase(maker.outputs, made);
      if (std::ranges::count(maker.outputs, concat.output()) == 0) maker.outputs.push_back(concat.output());
    }
  }
  std::erase_if(groups, [&](const plan::Group& group) { return dropped.contains(&group.head()); });
  return groups;
}

}  // namespace hotgraph::cuda

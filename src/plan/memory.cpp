#include "plan/memory.h"

#include <unordered_set>

#include "base/dims.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/linear.h"
#include "plan/occupancy.h"

namespace hotgraph::plan {
namespace {

constexpr int64_t kAlignment = 256;

struct Buffer {
  /// One after another.
  std::vector<const ir::Value*> roots;
  size_t bytes;
  size_t first_step;
  size_t last_step;
};

/// Whether the group starts with a layer and reads `root` in one place only, from where pointwise nodes take each
/// element to the same one of `result`.
bool is_residual_of(const ir::Value* root, const ir::Value* result, const Group& group) {
  size_t reads = 0;
  std::unordered_set<const ir::Value*> reached = {root};
  for (const ir::Node* node : group.nodes) {
    reads += std::ranges::count(node->inputs(), root, [](const ir::Value* x) { return storage_of(x).root; });
    const bool keeps_places = ir::is_pointwise(node->op()) && node->output()->dims() == root->dims();
    if (keeps_places && std::ranges::any_of(node->inputs(), [&](const ir::Value* x) { return reached.contains(x); }))
      reached.insert(node->output());
  }
  return ir::is_linear(group.head().op()) && reads == 1 && reached.contains(result);
}

std::vector<Buffer> lifetimes(const ir::Graph& graph, std::span<const Group> groups,
                              const MemoryPlan::ElementSize& element_size,
                              const MemoryPlan::MayOverwrite& may_overwrite) {
  std::unordered_map<const ir::Value*, size_t> last_steps;
  for (size_t step = 0; step < groups.size(); ++step) {
    for (const ir::Value* input : groups[step].inputs) last_steps[storage_of(input).root] = step;
    for (const ir::Value* output : groups[step].outputs) last_steps[output] = step;
  }
  for (const ir::Value* output : graph.outputs()) last_steps[storage_of(output).root] = groups.size();

  std::vector<Buffer> buffers;
  std::unordered_map<const ir::Value*, size_t> index_of;
  for (size_t step = 0; step < groups.size(); ++step) {
    const Group& group = groups[step];
    for (const ir::Value* output : group.outputs) {
      // Several groups may each write a part of it.
      if (index_of.contains(output)) continue;
      const auto residual = std::ranges::find_if(group.inputs, [&](const ir::Value* x) {
        return may_overwrite(step, x) && index_of.contains(x) && buffers[index_of[x]].roots.back() == x &&
               last_steps[x] == step && element_size(x) == element_size(output) && is_residual_of(x, output, group);
      });
      const size_t index = residual == group.inputs.end() ? buffers.size() : index_of[*residual];
      if (index == buffers.size())
        buffers.push_back(
            {.bytes = static_cast<size_t>(round_up(element_count(output->dims()) * element_size(output), kAlignment)),
             .first_step = step});
      index_of[output] = index;
      buffers[index].roots.push_back(output);
      buffers[index].last_step = last_steps[output];
    }
  }
  return buffers;
}

}  // namespace

Storage storage_of(const ir::Value* value) {
  int64_t offset = 0;
  while (value->producer() && is_alias(*value->producer())) {
    const ir::Node& alias = *value->producer();
    offset += alias.op().view(alias, value->index()).coalesced().offset;
    value = alias.input(0);
  }
  return {value, offset};
}

MemoryPlan::MemoryPlan(const ir::Graph& graph, std::span<const Group> groups, const ElementSize& element_size,
                       const MayOverwrite& may_overwrite) {
  std::vector<Buffer> buffers = lifetimes(graph, groups, element_size, may_overwrite);
  // Large buffers go first, so that small ones fill the gaps between them.
  std::ranges::stable_sort(buffers, std::greater(), &Buffer::bytes);
  Occupancy occupancy(groups.size() + 1);
  for (const Buffer& buffer : buffers) {
    const size_t offset = occupancy.place(buffer.bytes, buffer.first_step, buffer.last_step);
    for (const ir::Value* root : buffer.roots) offsets_[root] = offset;
    arena_bytes_ = std::max(arena_bytes_, offset + buffer.bytes);
  }
}

}  // namespace hotgraph::plan

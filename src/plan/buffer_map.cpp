#include "plan/buffer_map.h"

#include <unordered_map>

#include "base/dims.h"
#include "plan/memory.h"

namespace hotgraph::plan {

void map_buffers(const ir::Graph& graph, std::span<const std::span<const Group>> groups, std::span<StepProfile> steps,
                 const std::function<size_t(const ir::Value* result)>& offset_of, StoredType stored_type) {
  struct Place {
    size_t step;
    size_t buffer;
  };
  std::unordered_map<const ir::Value*, Place> places;
  const auto keep_until = [&](const ir::Value* value, size_t last_step) {
    const auto found = places.find(storage_of(value).root);
    if (found == places.end()) return false;
    const auto [step, buffer] = found->second;
    steps[step].buffers[buffer].steps = last_step - step + 1;
    return true;
  };
  for (size_t step = 0; step < steps.size(); ++step) {
    for (const Group& group : groups[step]) {
      for (const ir::Value* input : group.inputs) keep_until(input, step);
      for (const ir::Value* output : group.outputs) {
        // Several steps may each write a part of it. Strings own their memory.
        if (keep_until(output, step) || output->dtype() == DType::string) continue;
        const size_t bytes =
            element_count(output->dims()) * size_of(stored_type ? stored_type(output) : output->dtype());
        places[output] = {step, steps[step].buffers.size()};
        steps[step].buffers.push_back({offset_of(output), bytes});
      }
    }
  }
  for (const ir::Value* output : graph.outputs()) keep_until(output, steps.size() - 1);
}

}  // namespace hotgraph::plan

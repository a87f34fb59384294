#pragma once

#include "plan/description.h"

namespace hotgraph::plan {

/// Notes in a program's steps where their results lie, and for how long they are needed.
/// `groups` has those of each step. The graph's results are needed to the end.
void map_buffers(const ir::Graph& graph, std::span<const std::span<const Group>> groups, std::span<StepProfile> steps,
                 const std::function<size_t(const ir::Value* result)>& offset_of, StoredType stored_type = nullptr);

}  // namespace hotgraph::plan

#pragma once

#include "plan/schedule.h"

namespace hotgraph::cuda {

/// Drops the groups that only concatenate, where kernels' epilogues make all the parts. Each of those groups
/// has the whole among its outputs instead, and keeps its part there only if something else reads it.
std::vector<plan::Group> concatenate_in_place(std::vector<plan::Group> groups);

/// The elements of a part, or of the whole, for each position along the axes before the concatenated one.
int64_t run_of(const ir::Node& concat, const ir::Value* value);

}  // namespace hotgraph::cuda

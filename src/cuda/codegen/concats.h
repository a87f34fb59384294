#pragma once

#include "plan/schedule.h"

namespace hotgraph::cuda {

/// Drops the groups that only concatenate channels, where kernels' epilogues make all the parts. Each of those groups
/// has the whole among its outputs instead, and keeps its part there only if something else reads it.
std::vector<plan::Group> concatenate_in_place(std::vector<plan::Group> groups);

}  // namespace hotgraph::cuda

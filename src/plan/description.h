#pragma once

#include "hotgraph/profile.h"
#include "plan/schedule.h"

namespace hotgraph::plan {

/// The type that a back end keeps a kernel's result in.
using StoredType = DType (*)(const ir::Value* result);

/// The names, the shapes and the work of one run of groups that make one step.
StepProfile describe(std::span<const Group> groups, StoredType stored_type = nullptr);

/// The names of nodes, and of their ops.
StepProfile name_step(std::span<const ir::Node* const> nodes);

/// Turns the figures of one run into those of so many.
void multiply(StepProfile& step, size_t runs);

}  // namespace hotgraph::plan

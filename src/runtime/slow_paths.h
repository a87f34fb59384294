#pragma once

#include "hotgraph/profile.h"
#include "ir/graph.h"

namespace hotgraph::runtime {

/// Counts a step among the outline's slow paths, if it has a reason to be there.
void add_if_slow(Outline& outline, const StepProfile& step);

/// The same for a node that no program runs. Constants do not count.
void add_slow_node(Outline& outline, const ir::Node& node, std::string_view reason);

}  // namespace hotgraph::runtime

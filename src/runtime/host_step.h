#pragma once

#include "runtime/step.h"

namespace hotgraph::runtime {

/// A step that the evaluator runs, node by node. It must not outlive the graph.
std::unique_ptr<Step> make_host_step(const ir::Graph& graph);

}  // namespace hotgraph::runtime

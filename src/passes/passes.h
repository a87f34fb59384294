#pragma once

#include <span>

#include "ir/graph.h"

namespace hotgraph::passes {

/// Every rewrite that holds for any input shape. The graph is verified after each pass.
void optimize(ir::Graph& graph);

/// A copy of the graph for inputs of exactly these shapes, rewritten again with what they make known. It shares the
/// original's weights and makes no new ones. Throws, naming the node, if the graph cannot take these shapes.
/// Short loops are unrolled, but a GPU `keeps_recurrences`, as it runs each as one kernel.
ir::Graph specialize(const ir::Graph& graph, std::span<const Dims> input_shapes, bool keeps_recurrences = false);

/// Marks the nodes that may run in `precision`, and stores their weights in it.
void lower_precision(ir::Graph& graph, Precision precision);

/// Makes the graph compute and store its floats in float32 again. Weights stay rounded, and integers stay integers.
void widen_half_precision(ir::Graph& graph);

/// Makes INT8 layers multiply their integers as floats, for a device that has no exact integer products.
void widen_integer_layers(ir::Graph& graph);

}  // namespace hotgraph::passes

#include "passes/bounds/bounds.h"

#include "base/dims.h"
#include "hotgraph/error.h"
#include "passes/bounds/rules.h"
#include "passes/passes.h"
#include "passes/pruning.h"

namespace hotgraph::passes {
namespace {

/// A vector that starts with the elements of x, which has padding. Whole rows move, if any must.
ir::Value* flattened(bounds::Scope& scope, const bounds::Padded& x) {
  auto row = x.extents.end();
  while (std::prev(row)->is_constant()) --row;
  const bounds::Sizes matrix = {scope.product({x.extents.begin(), row}), scope.product({row, x.extents.end()})};
  ir::Value* rows = bounds::reshaped(scope, x, matrix).data;
  return scope.reshape(rows, {element_count(rows->dims())});
}

Bounded convert(const ir::Graph& graph) {
  Bounded bounded;
  bounds::Scope scope(bounded.graph);
  bounds::Results inputs;
  std::vector<Dims> shapes;
  for (const ir::Value* input : graph.inputs()) {
    inputs.push_back(bounds::whole(bounded.graph.add_input(input->type())));
    shapes.push_back(input->dims());
  }

  ir::Values outputs;
  bounds::Sizes sizes;
  for (bounds::Padded& output : scope.convert(graph, inputs)) {
    if (output.has_padding()) {
      bounded.padded[outputs.size()] = output.rank();
      sizes.insert(sizes.end(), output.extents.begin(), output.extents.end());
      output.data = flattened(scope, output);
    }
    outputs.push_back(output.data);
  }
  sizes.insert(sizes.begin(), scope.validity());
  outputs.push_back(scope.vector_of(sizes));
  bounded.graph.set_outputs(outputs);
  prune(bounded.graph);
  bounded.graph = specialize(bounded.graph, shapes);
  return bounded;
}

}  // namespace

std::optional<Bounded> bound(const ir::Graph& graph) {
  if (std::ranges::all_of(graph.nodes(), bounds::is_fixed)) return std::nullopt;
  try {
    return convert(graph);
  } catch (const Error&) {
    // The bounds show shapes that cannot fit. The original reports that, if a run ever gets there.
    return std::nullopt;
  }
}

}  // namespace hotgraph::passes

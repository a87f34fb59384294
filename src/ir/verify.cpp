#include "ir/verify.h"

#include <memory_resource>
#include <unordered_map>

#include "base/error.h"

namespace hotgraph::ir {
namespace {

using ReadCounts = std::pmr::unordered_map<const Value*, size_t>;

void verify_node(const Node& node, ReadCounts& reads) {
  for (const Value* input : node.inputs()) {
    const auto defined = reads.find(input);
    require(defined != reads.end(), "reads a value that is not defined before it");
    ++defined->second;
  }
  for (const Graph& region : node.regions()) verify(region);

  const Types types = node.op().infer(node);
  require(types.size() == node.outputs().size(), "has {} results, expected {}", node.outputs().size(), types.size());
  for (const Value* output : node.outputs()) {
    const Type& expected = types[output->index()];
    require(output->dtype() == expected.dtype && output->shape().is_compatible_with(expected.shape),
            "result {} is {}, expected {}", output->index(), output->type(), expected);
    reads[output] = 0;
  }
}

}  // namespace

void verify(const Graph& graph) {
  // This runs after every pass. Entries that were scattered over the heap would slow all that allocates later.
  std::pmr::monotonic_buffer_resource memory;
  ReadCounts reads(graph.nodes().size(), &memory);
  for (const Value* input : graph.inputs()) reads[input] = 0;
  for (const Node& node : graph.nodes()) {
    in_context([&] { return node.label(); }, [&] { verify_node(node, reads); });
  }
  for (const Value* output : graph.outputs()) {
    require(reads.contains(output), "the graph returns a value that it does not define");
  }
  for (const auto& [value, count] : reads) {
    require(value->users().size() == count, "a value lists {} readers but has {}", value->users().size(), count);
  }
}

}  // namespace hotgraph::ir

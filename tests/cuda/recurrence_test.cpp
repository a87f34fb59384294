#include <gtest/gtest.h>

#include "cuda/networks.h"

namespace hotgraph::cuda {
namespace {

TEST(Recurrence, IsOneStepWhoseBlocksAllFitAtOnce) {
  for (const cases::OpCase& op_case : cases::op_cases()) {
    if (!op_case.name.starts_with("recurrent")) continue;
    const ir::Graph graph = op_case.make().graph;
    for (const Target& target : {kHopper, kTuring}) {
      const Blueprint blueprint = draft(graph, target);
      ASSERT_EQ(blueprint.steps.size() == 1, !op_case.name.ends_with("rows_that_mix")) << op_case.name;
      for (const Tactic& tactic : blueprint.steps[0].tactics) {
        const Grid grid = tactic.write().back().grid;
        EXPECT_LE(grid.blocks, target.multiprocessors) << op_case.name;
        EXPECT_LE(grid.shared_bytes, target.shared_bytes) << op_case.name;
      }
    }
  }
}

}  // namespace
}  // namespace hotgraph::cuda

#include <gtest/gtest.h>

#include "ir/sketch.h"
#include "plan/memory.h"
#include "plan/weight_cache.h"

namespace hotgraph::plan {
namespace {

using ir::Value;

bool always(std::span<const ir::Node* const> /*nodes*/, const ir::Node& /*node*/, const Value* /*link*/) {
  return true;
}

size_t four_bytes(const Value* /*root*/) { return 4; }

struct Schedule : testing::Test, ir::Sketch {
  Dims group_sizes(const ir::Values& outputs, const FusionRule& rule = always) {
    drawn.set_outputs(outputs);
    groups = schedule(drawn, rule);
    Dims sizes;
    for (const Group& group : groups) sizes.push_back(std::ssize(group.nodes));
    return sizes;
  }

  std::vector<Group> groups;
};

TEST_F(Schedule, AResidualJoinsTheLaterLayer) {
  Value* x = input({2, 4});
  Value* shortcut = matmul(x, weights({4, 4}));
  Value* sum = plus(shortcut, matmul(x, weights({4, 4})));
  Value* y = relu(sum);
  ASSERT_EQ(group_sizes({sum, y}), (Dims{1, 3}));
  EXPECT_EQ(groups[1].inputs.back(), shortcut);
  EXPECT_EQ(groups[1].outputs, (ir::Values{sum, y}));
  EXPECT_EQ(group_sizes({y}, [](auto&&...) { return false; }), (Dims{1, 1, 1, 1}));
}

TEST_F(Schedule, ANodeThatGrowsOrReadsThroughAnAliasStartsAGroup) {
  Value* grown = plus(relu(input({4})), input({4, 4}));
  EXPECT_EQ(group_sizes({plus(grown, reshape(grown, {4, 4}))}), (Dims{1, 1, 1}));
}

TEST_F(Schedule, AliasesNeedNoKernel) {
  Value* x = relu(input({4, 3}));
  Value* part = slice(reshape(slice(x, {1}, {4}), {9}), {2}, {5});
  EXPECT_EQ(group_sizes({part, transpose(x, {1, 0})}), (Dims{1, 1}));
  EXPECT_EQ(storage_of(part).root, x);
  EXPECT_EQ(storage_of(part).offset, 5);
}

TEST_F(Schedule, AChainNeedsTwoBuffers) {
  Value* x = input({8, 8});
  for (int layer = 0; layer < 10; ++layer) x = matmul(x, weights({8, 8}));
  group_sizes({x});
  EXPECT_EQ(MemoryPlan(drawn, groups, four_bytes).arena_bytes(), 2 * 256);
}

TEST_F(Schedule, ALayerMayOverwriteOnlyAResidualThatIsNotNeededAgain) {
  const auto layer = [&](Value* x) { return matmul(x, weights({8, 8})); };
  Value* first = layer(input({8, 8}));
  Value* second = plus(first, layer(layer(first)));
  Value* third = plus(second, layer(second));
  Value* fourth = plus(third, layer(layer(third)));
  group_sizes({third, fourth});
  const MemoryPlan plan(drawn, groups, four_bytes, true);
  EXPECT_EQ(plan.offset_of(second), plan.offset_of(first));
  EXPECT_NE(plan.offset_of(third), plan.offset_of(second)) << "the layer itself reads it";
  EXPECT_NE(plan.offset_of(fourth), plan.offset_of(third)) << "the graph returns it";
}

ir::Graph random_graph(int seed) {
  ir::Sketch sketch;
  sketch.random.seed(seed);
  ir::Values values = {sketch.input({64})};
  const auto any = [&] { return values[sketch.random() % values.size()]; };
  for (int step = 0; step < 30; ++step) {
    Value* x = any();
    const int64_t size = x->dims()[0];
    const auto kind = sketch.random() % 4;
    if (kind == 0) values.push_back(sketch.relu(x));
    if (kind == 1) values.push_back(sketch.slice(x, {size / 2}, {size}));
    if (kind == 2) values.push_back(sketch.add(ir::Concat{}, {x, any()}));
    if (kind == 3) values.push_back(sketch.plus(x, sketch.slice(any(), {0}, {1})));
  }
  return sketch.returning({any(), any(), values.back()});
}

/// Acts a plan out, noting which value last wrote each element of the arena.
TEST(MemoryPlan, NoResultIsOverwrittenWhileItIsNeeded) {
  for (int seed = 0; seed < 100; ++seed) {
    const ir::Graph graph = random_graph(seed);
    const std::vector<Group> groups = schedule(graph, always);
    const MemoryPlan plan(graph, groups, four_bytes);
    std::vector<const Value*> arena(plan.arena_bytes() / 4);
    const auto place_of = [&](const Value* root) {
      return std::span(arena).subspan(plan.offset_of(root) / 4, root->dims()[0]);
    };
    const auto is_intact = [&](const Value* value) {
      const Value* root = storage_of(value).root;
      return !root->producer() || ir::constant_of(root) || std::ranges::count(place_of(root), root) == root->dims()[0];
    };
    for (const Group& group : groups) {
      for (const Value* output : group.outputs) {
        ASSERT_EQ(plan.offset_of(output) % 256, 0);
        ASSERT_LE(plan.offset_of(output) + 4 * output->dims()[0], plan.arena_bytes());
        std::ranges::fill(place_of(output), output);
      }
      ASSERT_TRUE(std::ranges::all_of(group.inputs, is_intact)) << "seed " << seed;
    }
    ASSERT_TRUE(std::ranges::all_of(graph.outputs(), is_intact)) << "seed " << seed;
  }
}

TEST(WeightCache, PacksOnceWhileAProgramHoldsTheResult) {
  WeightCache<int> cache;
  int packs = 0;
  const auto pack = [&] { return ++packs; };
  const Tensor weights = Tensor::zeros(DType::float32, {2, 3});
  auto held = cache.get(weights, "rows", pack);
  EXPECT_EQ(cache.get(Tensor(weights), "rows", pack), held);
  EXPECT_EQ(*cache.get(weights, "tiles", pack), 2);
  EXPECT_EQ(*cache.get(weights.clone(), "rows", pack), 3);
  EXPECT_EQ(*cache.get(weights.reshaped({3, 2}), "rows", pack), 4);
  held.reset();
  EXPECT_EQ(*cache.get(weights, "rows", pack), 5);
}

}  // namespace
}  // namespace hotgraph::plan

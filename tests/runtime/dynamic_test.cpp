// Sizes that depend on data, from the engine's side.
#include "cpu/backend.h"
#include "ir/ops/checks.h"
#include "ir/ops/control.h"
#include "ir/ops/indexing.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/sources.h"
#include "ir/ops/views.h"
#include "runtime/support.h"

namespace hotgraph::runtime {
namespace {

using ir::Formula;

ir::Value* positives(ir::Builder& b, ir::Value* x) {
  ir::Value* places = b.add(ir::Where{}, {b.apply(Formula::less, {b.scalar(DType::float32, 0), x})});
  return b.add(ir::GatherNd{}, {x, places});
}

/// A vector's sum, as a product of matrices.
ir::Value* heavy_sum(ir::Builder& b, ir::Value* x) {
  ir::Value* ones = b.add(ir::Broadcast{}, {b.scalar(DType::float32, 1), b.add(ir::ShapeOf{}, {x})});
  return b.reshape(b.add(ir::MatMul{.transpose_b = true}, {b.reshape(x, {1, -1}), b.reshape(ones, {1, -1})}), {1});
}

/// Appends the sum of x to it until its last element is 100 or more.
ir::Value* growing_loop(ir::Builder& b, ir::Value* x) {
  std::vector<ir::Graph> regions(2);
  ir::Builder condition(regions[0]);
  ir::Value* last = condition.add(ir::Slice{.index = 1}, {regions[0].add_input(x->type()), condition.ints({-1}),
                                                          condition.ints({0}), condition.ints({1})});
  regions[0].set_outputs({condition.apply(Formula::less, {last, condition.scalar(DType::float32, 100)})});
  ir::Builder body(regions[1]);
  ir::Value* state = regions[1].add_input(x->type());
  regions[1].set_outputs({body.add(ir::Concat{0}, {state, heavy_sum(body, state)})});
  return b.add_node(ir::While{}, {x}, std::move(regions)).output();
}

class DynamicTest : public testing::Test {
 protected:
  Engine make(const Body& body, const RuntimeOptions& options = {}) {
    auto owned = std::make_unique<FakeBackend>();
    backend = owned.get();
    return Engine(std::make_shared<Core>(model_of(body), std::move(owned), options));
  }
  static Tensor run(const Engine& engine, const std::vector<float>& x) {
    return engine.run({{"x", floats(x)}}).at("y");
  }
  static Timing time(const Engine& engine, const std::vector<float>& x) {
    return engine.time({{"x", floats(x)}}, {}, 0);
  }

  FakeBackend* backend = nullptr;
};

TEST_F(DynamicTest, OneProgramServesEveryCount) {
  const Engine engine = make(positives);
  EXPECT_EQ(run(engine, {1, -2, 3}), floats({1, 3}));
  EXPECT_EQ(run(engine, {-1, -2, -3}), floats({}));
  const Timing timing = time(engine, {1, 2, 3});
  EXPECT_TRUE(timing.host_ops.empty());
  EXPECT_EQ(timing.host_syncs, 1);
  EXPECT_EQ(backend->compiled, 1);
}

TEST_F(DynamicTest, ALargeOutputIsFetchedOnceItsSizeIsKnown) {
  const Engine engine = make(positives);
  std::vector<float> x(100000);
  EXPECT_EQ(time(engine, x).host_syncs, 1);
  x[70000] = 5;
  EXPECT_EQ(run(engine, x), floats({5}));
  EXPECT_EQ(time(engine, x).host_syncs, 2);
}

TEST_F(DynamicTest, TheGeneralPlanAnswersWhenAnAssumptionFails) {
  const Engine engine = make([](ir::Builder& b, ir::Value* x) { return b.apply(Formula::add, {x, positives(b, x)}); });
  EXPECT_EQ(run(engine, {1, 2, 3}), floats({2, 4, 6}));
  EXPECT_EQ(backend->compiled, 1);
  EXPECT_EQ(run(engine, {-1, 2, -3}), floats({1, 4, -1}));
  EXPECT_ERROR(run(engine, {-1, 2, 3}), "shapes [3] and [2] do not broadcast");
}

TEST_F(DynamicTest, AnAssertIsCheckedOnTheDevice) {
  const Engine engine = make([](ir::Builder& b, ir::Value* x) {
    b.add_node(ir::Assert{}, {b.reshape(b.apply(Formula::less, {x, b.scalar(DType::float32, 5)}), {}), x});
    return b.apply(Formula::neg, {x});
  });
  EXPECT_EQ(run(engine, {1}), floats({-1}));
  EXPECT_TRUE(time(engine, {1}).host_ops.empty());
  EXPECT_ERROR(run(engine, {77}), "77");
}

TEST_F(DynamicTest, HeavyWorkInALoopGetsAProgramForEachSize) {
  const Engine engine = make(growing_loop);
  EXPECT_EQ(run(engine, {10, 20}), floats({10, 20, 30, 60, 120}));
  const int compiled = backend->compiled;
  EXPECT_GE(compiled, 3);
  EXPECT_GE(time(engine, {10, 20}).host_syncs, 3);
  EXPECT_EQ(backend->compiled, compiled);
}

TEST_F(DynamicTest, TheCpuRunsHeavyWorkOnceItsShapeIsKnown) {
  const auto body = [](ir::Builder& b, ir::Value* x) { return heavy_sum(b, positives(b, x)); };
  const Engine engine(std::make_shared<Core>(model_of(body), cpu::make_backend(1), RuntimeOptions{}));
  EXPECT_EQ(run(engine, {1, -2, 3}), floats({4}));
  EXPECT_EQ(run(engine, {-1, -2, -3}), floats({0}));
}

TEST_F(DynamicTest, AProfileFollowsACallThroughItsStages) {
  const Engine engine(std::make_shared<Core>(model_of(growing_loop), cpu::make_backend(1), RuntimeOptions{}));
  std::vector<double> products;
  size_t most_host_runs = 0;
  for (const StepProfile& step : engine.profile({{"x", floats({10, 20})}}, {}, 0).steps) {
    if (step.flops > 0) products.push_back(step.flops);
    if (step.tactic == "host") most_host_runs = std::max(most_host_runs, step.runs);
  }
  EXPECT_EQ(products, (std::vector<double>{4, 6, 8}));
  EXPECT_EQ(most_host_runs, 4) << "the condition is tested once more than the body runs";
}

TEST_F(DynamicTest, AnOutlineSaysWhyWorkIsOutsideTheDevicesPrograms) {
  const auto reasons_of = [&](const Body& body) {
    std::map<std::string, std::string> reasons;
    for (const SlowPath& path : make(body).outline({{"x", {2}}}).slow_paths) {
      for (const std::string& op : path.ops) reasons[op] = path.reason;
    }
    return reasons;
  };
  EXPECT_TRUE(reasons_of(heavy_sum).empty());
  const auto absolute = [](ir::Builder& b, ir::Value* x) { return b.apply(Formula::abs, {x}); };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no kernel", reasons_of(absolute)["abs"]);
  auto of_loop = reasons_of(growing_loop);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "waits for the GPU", of_loop["while"]);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "compiles for each new one", of_loop["matmul"]);
}

TEST_F(DynamicTest, MemoryStaysLevelOverManyShapes) {
  const auto body = [](ir::Builder& b, ir::Value* x) { return b.apply(Formula::mul, {x, x}); };
  const RuntimeOptions options{.max_plans = 1000, .max_plan_bytes = 100000};
  const Engine engine(std::make_shared<Core>(model_of(body), cpu::make_backend(1), options));
  for (size_t size = 4000; size < 5000; ++size) run(engine, std::vector<float>(size));
  // Each plan also holds a copy of its input, and the newest is made before the oldest goes.
  EXPECT_LT(time(engine, {1}).peak_device_bytes, 3 * options.max_plan_bytes);
}

}  // namespace
}  // namespace hotgraph::runtime

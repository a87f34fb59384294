#include <latch>
#include <thread>

#include "builder/share_weights.h"
#include "ir/known_values.h"
#include "runtime/support.h"

namespace hotgraph::runtime {
namespace {

ir::Value* square(ir::Builder& builder, ir::Value* x) { return builder.apply(ir::Formula::mul, {x, x}); }

class EngineTest : public testing::Test {
 protected:
  Engine make(const Body& body, size_t max_plans = 16) {
    auto owned = std::make_unique<FakeBackend>();
    backend = owned.get();
    return Engine(std::make_shared<Core>(model_of(body), std::move(owned), RuntimeOptions{.max_plans = max_plans}));
  }

  static void run_at(const Engine& engine, std::initializer_list<int64_t> sizes) {
    for (const int64_t size : sizes) engine.run({{"x", Tensor::zeros(DType::float32, {size})}});
  }

  FakeBackend* backend = nullptr;
};

TEST_F(EngineTest, TakesEverySpellingOfAnInput) {
  const Engine engine = make(square);
  for (const char* name : {"x", "x:0", ""}) EXPECT_EQ(engine.run({{name, floats({2, -3})}}).at("y"), floats({4, 9}));
  EXPECT_EQ(backend->compiled, 1);
  EXPECT_EQ(backend->instantiated, 1);
}

TEST_F(EngineTest, SubmittedCallsOutliveTheEngine) {
  std::vector<std::future<NamedTensors>> calls;
  {
    const Engine engine = make(square);
    for (int call = 0; call < 50; ++call) {
      Tensor x = engine.pinned_tensor(DType::float32, {1});
      x.mutable_values<float>()[0] = call;
      calls.push_back(engine.submit({{"x", x}}));
    }
    EXPECT_THROW(engine.submit({{"unknown", floats({1})}}).get(), InputError);
  }
  for (int call = 0; call < 50; ++call) EXPECT_EQ(calls[call].get().at("y"), floats({1.0F * call * call}));
}

TEST_F(EngineTest, ACallThatOverflowsRunsAgainInFloat32) {
  const Engine engine = make([](ir::Builder& builder, ir::Value* x) {
    builder.precision = Precision::fp16;
    return square(builder, x);
  });
  EXPECT_EQ(engine.run({{"x", floats({200})}}).at("y"), floats({40000}));
  EXPECT_EQ(backend->compiled, 1);
  for (int call = 0; call < 2; ++call) EXPECT_EQ(engine.run({{"x", floats({300})}}).at("y"), floats({90000}));
  EXPECT_EQ(backend->compiled, 2);
}

TEST_F(EngineTest, ThreadsTakeTurnsIfOnlyOneHasRoom) {
  const Tensor x = floats(std::vector<float>(100000, 3));
  const RuntimeOptions options{.device = {Device::Kind::cpu}, .threads = 1, .memory_limit = 3 * x.byte_size()};
  const Engine engine = make_engine(options, [](const auto& /*backend*/) { return EngineFile{model_of(square)}; });
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 4; ++caller) {
    callers.emplace_back([&] {
      for (int call = 0; call < 50; ++call) EXPECT_EQ(engine.run({{"x", x}}).at("y").values<float>().back(), 9);
    });
  }
}

TEST_F(EngineTest, SaysWhatWouldBeRight) {
  const Engine engine = make(square);
  const Tensor x = floats({1});
  EXPECT_ERROR(engine.run({}), "input 'x' is missing; the model takes 'x' float32[?]");
  EXPECT_ERROR(engine.run({{"z", x}}), "no input 'z'; the model takes 'x' float32[?]");
  EXPECT_ERROR(engine.run({{"x", x}, {"x:0", x}}), "given twice");
  EXPECT_ERROR(engine.run({{"x", Tensor::of<double>({1}, {1})}}), "is float64, but the model takes float32");
  EXPECT_ERROR(engine.run({{"x", x.reshaped({1, 1})}}), "has shape [1, 1], but the model takes [?]");
  EXPECT_ERROR(engine.run({{"x", x}}, "other"), "no signature 'other'; it has: serving_default");
  EXPECT_THROW(engine.run({}), InputError);
}

TEST_F(EngineTest, DropsTheLeastRecentlyUsedPlan) {
  const Engine engine = make(square, 2);
  run_at(engine, {1, 2, 1, 3, 1});
  EXPECT_EQ(backend->compiled, 3);
  run_at(engine, {2});
  EXPECT_EQ(backend->compiled, 4);
}

TEST_F(EngineTest, AShapeThatFailsIsNamedAndCostsNoPlan) {
  const Engine engine = make([](auto& builder, auto* x) { return square(builder, builder.reshape(x, {2, -1})); }, 1);
  run_at(engine, {4});
  EXPECT_ERROR(run_at(engine, {3}), "cannot take the inputs 'x' float32[3]");
  EXPECT_THROW(run_at(engine, {3}), InputError);
  run_at(engine, {4});
  EXPECT_EQ(backend->compiled, 1);
}

TEST_F(EngineTest, OnlyAWarmUpTunesAndItSwapsNoPlan) {
  const Engine engine = make(square);
  run_at(engine, {2});
  engine.warm_up({{"x", {2}}});
  EXPECT_EQ(backend->tuned, 0);
  engine.warm_up({{"x", {3}}});
  run_at(engine, {3});
  EXPECT_EQ(backend->tuned, 1);
  EXPECT_EQ(backend->compiled, 2);
}

TEST_F(EngineTest, RacingThreadsCompileOnceAndGetTheirOwnAnswers) {
  constexpr int kThreads = 8;
  const Engine engine = make(square);
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, value = static_cast<float>(thread)] {
      start.arrive_and_wait();
      for (size_t call = 0; call < 60; ++call) {
        const size_t size = 1 + call % 3;
        EXPECT_EQ(engine.run({{"x", floats(std::vector(size, value))}}).at("y"),
                  floats(std::vector(size, value * value)));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(backend->compiled, 3);
  EXPECT_LE(backend->instantiated, 3 * kThreads);
}

TEST_F(EngineTest, ResultsShareNothingWithInputsOrWeights) {
  const Tensor x = floats({1, 2});
  const Tensor weight = floats({3});
  const Tensor same = make([](auto&, auto* input) { return input; }).run({{"x", x}}).at("y");
  const Tensor constant = make([&](auto& builder, auto*) { return builder.constant(weight); }).run({{"x", x}}).at("y");
  EXPECT_EQ(same, x);
  EXPECT_NE(same.data(), x.data());
  EXPECT_EQ(constant, weight);
  EXPECT_NE(constant.data(), weight.data());
}

TEST_F(EngineTest, CountsWhatRunsOnTheHost) {
  const Engine engine = make([](ir::Builder& builder, ir::Value* x) {
    ir::Value* shifted = builder.apply(ir::Formula::add, {x, builder.scalar(DType::float32, -5)});
    return builder.apply(ir::Formula::add, {builder.apply(ir::Formula::abs, {shifted}), x});
  });
  EXPECT_EQ(engine.run({{"x", floats({1, 7})}}).at("y"), floats({5, 9}));
  const Timing timing = engine.time({{"x", floats({1, 7})}}, {}, 0);
  EXPECT_EQ(timing.host_ops, std::vector<std::string>{"elementwise"});
  EXPECT_EQ(timing.host_syncs, 2);
  EXPECT_EQ(timing.kernels, 2);
  EXPECT_GE(timing.compute_ms.at(0), 2);
}

TEST_F(EngineTest, ASavedEngineKeepsItsTuningAndRunsOnAnotherDevice) {
  const ScratchFile file;
  const Engine engine = make(square);
  engine.warm_up({});
  engine.save(file.path);
  EXPECT_EQ(read_engine_file(file.path).tuning, (plan::Tuning{{"tuned", "1"}}));
  EXPECT_EQ(load(file.path, {.device = Device::named("cpu")}).run({{"x", floats({3})}}).at("y"), floats({9}));

  EXPECT_ERROR(compile(file.path, {.precision = Precision::fp16}), "built in fp32");
}

TEST(Shapes, AreCompletedFromTheSignature) {
  const Signature signature{"s", {{"a", DType::float32, {kUnknown, kUnknown}}, {"b", DType::int32, {kUnknown, 3}}}};
  EXPECT_EQ(complete_shapes(signature, {{"a:0", {2, 5}}}), (NamedShapes{{"a", {2, 5}}, {"b", {1, 3}}}));
  EXPECT_EQ(complete_shapes(signature, {{"a", {2, 5}}}, 8), (NamedShapes{{"a", {8, 5}}, {"b", {8, 3}}}));
  EXPECT_ERROR(complete_shapes(signature, {}), "'a' is [?, ?], so its shape must be given");
  EXPECT_ERROR(complete_shapes({"s", {{"a", DType::float32, {1, 3}}}}, {}, 8), "batch size cannot be 8");
}

TEST(RandomInputs, AreSeededAndNotZeros) {
  const Signature signature{"s", {{"a", DType::float16, {64}}, {"b", DType::int64, {64}}, {"c", DType::int32, {1}}}};
  const NamedTensors inputs = random_inputs(signature, {});
  EXPECT_EQ(inputs, random_inputs(signature, {}));
  EXPECT_NE(inputs, random_inputs(signature, {}, 1));
  for (const auto& [name, tensor] : inputs) EXPECT_NE(tensor, Tensor::zeros(tensor.dtype(), tensor.shape())) << name;
}

TEST(WeightPool, SharesOnlyEqualConstants) {
  builder::WeightPool pool;
  const auto pooled = [&](const Tensor& weight) {
    Contents contents = model_of([&](auto& builder, auto*) { return builder.constant(weight); });
    pool.share(contents.signatures[0].graph);
    return *ir::constant_of(contents.signatures[0].graph.outputs()[0]);
  };
  const Tensor first = pooled(floats({1, 2}));
  EXPECT_EQ(pooled(floats({1, 2})).data(), first.data());
  EXPECT_EQ(pooled(floats({1, 3})), floats({1, 3}));
  EXPECT_EQ(pooled(floats({1, 2}).reshaped({2, 1})).shape(), (Dims{2, 1}));
}

}  // namespace
}  // namespace hotgraph::runtime

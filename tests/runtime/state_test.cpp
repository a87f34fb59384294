#include "ir/ops/state.h"

#include <thread>

#include "ir/ops/movement.h"
#include "runtime/support.h"

namespace hotgraph::runtime {
namespace {

const ir::Variable kUp{"up", {DType::float32, {1}}};
const ir::Variable kDown{"down", {DType::float32, {1}}};

ir::Value* both(ir::Builder& builder, ir::Value* /*x*/) {
  return builder.add(ir::Concat{0}, {builder.add(ir::ReadVariable{kUp}, {}), builder.add(ir::ReadVariable{kDown}, {})});
}

/// With x at one, it keeps up + down at zero.
ir::Value* move_both(ir::Builder& builder, ir::Value* x) {
  ir::Value* up =
      builder.apply(ir::Formula::add, {builder.add(ir::ReadVariable{kUp}, {}), builder.scalar(x->dtype(), 1)});
  builder.add_node(ir::WriteVariable{kUp}, {up});
  ir::Value* down = builder.apply(ir::Formula::sub, {builder.add(ir::ReadVariable{kDown}, {}), x});
  builder.add_node(ir::WriteVariable{kDown}, {down});
  return up;
}

class StateTest : public testing::Test {
 protected:
  static Engine make(const Body& writer) {
    Contents contents = model_of(writer);
    contents.signatures.push_back(std::move(model_of(both).signatures[0]));
    contents.signatures.back().name = "look";
    contents.variables = {{"up", floats({0})}, {"down", floats({0})}};
    return make_engine({.device = {Device::Kind::cpu}, .threads = 1},
                       [&](const auto& /*backend*/) { return EngineFile{std::move(contents)}; });
  }

  Tensor look(const Engine& at) const { return at.run(one, "look").at("y"); }

  const NamedTensors one = {{"x", floats({1})}};
  Engine engine = make(move_both);
};

TEST_F(StateTest, CallsOnManyThreadsSeeEachOtherWhole) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int call = 0; call < 200; ++call) {
        engine.run(one);
        const Tensor seen = look(engine);
        EXPECT_EQ(seen.values<float>()[0], -seen.values<float>()[1]);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(look(engine), floats({800, -800}));
}

TEST_F(StateTest, SubmittedCallsKeepTheirOrder) {
  for (int call = 0; call < 100; ++call) engine.submit(one);
  EXPECT_EQ(engine.submit(one, "look").get().at("y"), floats({100, -100}));
}

TEST_F(StateTest, ProfilingChangesNothing) {
  engine.profile(one, {}, 0);
  EXPECT_EQ(look(engine), floats({0, 0}));
}

TEST_F(StateTest, AFailedCallChangesNothing) {
  const Engine failing = make([](ir::Builder& builder, ir::Value* x) {
    ir::Value* up = builder.cast(builder.reshape(move_both(builder, x), {}), DType::int32);
    return builder.add(ir::CountUp{2}, {up});
  });
  failing.run(one);
  EXPECT_ERROR(failing.run(one), "limit of 2");
  EXPECT_EQ(look(failing), floats({1, -1}));
}

TEST_F(StateTest, TimingChangesNothing) {
  engine.time(one, {}, 0);
  EXPECT_EQ(look(engine), floats({0, 0}));
}

TEST_F(StateTest, KeepsNoHoldOnTheCallersMemory) {
  const Engine keeping = make([](ir::Builder& builder, ir::Value* x) {
    builder.add_node(ir::WriteVariable{kUp}, {x});
    return x;
  });
  Tensor x = floats({7});
  keeping.run({{"x", x}});
  x.mutable_values<float>()[0] = 8;
  EXPECT_EQ(look(keeping), floats({7, 0}));
}

TEST_F(StateTest, AFileKeepsThePresentValues) {
  const ScratchFile file;
  engine.run(one);
  engine.save(file.path);
  const Engine loaded = load(file.path, {.device = {Device::Kind::cpu}});
  loaded.run(one);
  EXPECT_EQ(look(loaded), floats({2, -2}));
  EXPECT_EQ(look(engine), floats({1, -1}));
}

}  // namespace
}  // namespace hotgraph::runtime

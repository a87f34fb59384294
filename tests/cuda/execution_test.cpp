// What an execution does around its kernels: copies and profiling. All but the first test need a GPU.
#include <gtest/gtest.h>

#include "cuda/backend.h"
#include "cuda/mailbox.h"
#include "cuda/networks.h"
#include "cuda/profiler.h"
#include "ir/builder.h"
#include "ir/ops/control.h"

namespace hotgraph::cuda {
namespace {

using ir::Formula;

ir::Graph negation(int64_t length) {
  ir::Graph graph;
  graph.set_outputs({ir::Builder(graph).apply(Formula::neg, {graph.add_input({DType::int32, {length}})})});
  return graph;
}

/// Doubles a number until it is 1000 or more.
ir::Graph doubling_loop() {
  const ir::Type type{DType::int32, Dims{}};
  std::vector<ir::Graph> regions(2);
  ir::Builder condition(regions[0]);
  condition.origins = {"test"};
  regions[0].set_outputs(
      {condition.apply(Formula::less, {regions[0].add_input(type), condition.scalar(type.dtype, 1000)})});
  ir::Builder body(regions[1]);
  body.origins = {"double"};
  regions[1].set_outputs({body.apply(Formula::mul, {regions[1].add_input(type), body.scalar(type.dtype, 2)})});
  ir::Graph graph;
  graph.set_outputs({ir::Builder(graph).add_node(ir::While{}, {graph.add_input(type)}, std::move(regions)).output()});
  return graph;
}

Tensor counting(Tensor tensor, int step) {
  std::ranges::generate(tensor.mutable_values<int32_t>(), [step, next = 0]() mutable { return next += step; });
  return tensor;
}

TEST(Nvrtc, CompilesTheProfilersStamp) {
  for (const Target& target : {kHopper, kTuring})
    EXPECT_TRUE(Compiler(target.architecture, target.architecture, 13, DiskCache::of_user())
                    .compile(stamp_kernel(1, 0).source)
                    .starts_with("\177ELF"));
}

class Execution : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_available()) GTEST_SKIP() << "there is no GPU";
    backend = make_backend(0);
  }

  std::unique_ptr<plan::Backend> backend;
};

TEST_F(Execution, KnowsPinnedMemory) {
  const Tensor pinned = backend->pinned_tensor(DType::uint8, {1000});
  const Gpu gpu(0, backend->budget());
  backend.reset();
  const Gpu::Scope scope(gpu);
  EXPECT_EQ(memory_of(pinned), Memory::pinned);
  EXPECT_EQ(memory_of(Tensor::view(DType::uint8, {10}, pinned.data() + 990)), Memory::pinned);
  EXPECT_EQ(memory_of(Tensor::view(DType::uint8, {1 << 30}, pinned.data())), Memory::ordinary);
  EXPECT_EQ(memory_of(pinned.clone()), Memory::ordinary);
}

TEST_F(Execution, CopiesEverySizeFromEitherMemory) {
  constexpr int64_t kSlot = Mailbox::kSlotBytes / sizeof(int32_t);
  for (const int64_t length : Dims{0, 1, kSlot, kSlot + 1, 3'000'001}) {
    const ir::Graph graph = negation(length);
    const auto program = backend->compile(graph, {});
    const auto execution = program->instantiate();
    const Tensor ordinary(DType::int32, {length});
    for (int step = 1; const Tensor& memory : {ordinary, backend->pinned_tensor(DType::int32, {length})}) {
      const Tensor result = execution->run(std::array{counting(memory, ++step)})[0];
      EXPECT_TRUE(result == counting(ordinary, -step)) << length;
    }
  }
}

TEST_F(Execution, FetchesAShortStartOfAResultWithoutWaiting) {
  const ir::Graph graph = negation(100000);
  const auto program = backend->compile(graph, {});
  const auto execution = program->instantiate();
  execution->run_deferring(std::array{counting({DType::int32, {100000}}, 1)}, {0});
  for (const int64_t length : {10, 90000}) {
    std::map<size_t, Tensor> results = {{0, Tensor(DType::int32, {length})}};
    EXPECT_EQ(execution->fetch(results), length > 10);
    EXPECT_TRUE(results[0] == counting({DType::int32, {length}}, -1));
  }
}

TEST_F(Execution, ProfilesEachTurnOfALoop) {
  const ir::Graph graph = doubling_loop();
  const auto program = backend->compile(graph, {});
  const auto execution = program->instantiate();
  for (const auto& [start, turns] : {std::pair{1, 10}, {1000, 0}}) {
    execution->run(std::array{Tensor::scalar(start)});
    std::map<std::string, size_t> runs;
    for (const StepProfile& step : execution->profile(0)) runs[step.name] += step.runs;
    EXPECT_EQ(runs["double"], turns);
    EXPECT_EQ(runs["test"], turns + 1);
  }
}

}  // namespace
}  // namespace hotgraph::cuda

// The portable matrix kernel, and running as an older GPU.
#include <cstdlib>

#include <gtest/gtest.h>

#include "cuda/backend.h"
#include "cuda/every_tactic.h"
#include "cuda/gpu.h"
#include "cuda/networks.h"

namespace hotgraph::cuda {
namespace {

bool uses_tensor_cores(const cases::Example& example, const Target& target) {
  return std::ranges::any_of(draft(example.graph, target).steps.front().tactics, [](const Tactic& tactic) {
    return std::ranges::any_of(
        tactic.write(), [](const Kernel& kernel) { return kernel.source.find("TensorCores") != std::string::npos; });
  });
}

TEST(Mma, UsesTheTensorCoresThatAGpuHas) {
  for (const Target& target : kOtherGpus) {
    SCOPED_TRACE(target.architecture);
    EXPECT_EQ(uses_tensor_cores(example_named("conv_strided", Precision::fp16), target), target.architecture >= 75);
    EXPECT_EQ(uses_tensor_cores(example_named("integer_conv_strided_int8"), target), target.architecture >= 75);
    EXPECT_EQ(uses_tensor_cores(example_named("conv_strided", Precision::bf16), target), target.architecture >= 80);
    EXPECT_EQ(uses_tensor_cores(example_named("conv_strided", Precision::tf32), target), target.architecture >= 80);
    EXPECT_FALSE(uses_tensor_cores(example_named("conv_strided"), target));
  }
}

constexpr std::array kUnusualLayers = {"conv_transpose_strided", "conv_grouped", "conv_3d",
                                       "matmul_nn_batches_2_1_and_3"};

TEST(Mma, TakesWhatHoppersOwnKernelRefuses) {
  for (const char* name : kUnusualLayers)
    EXPECT_TRUE(uses_tensor_cores(example_named(name, Precision::fp16), kHopper)) << name;
}

TEST(Mma, EveryTacticFitsInSharedMemory) {
  for (const Target& target : kOtherGpus) {
    for (const Precision precision : {Precision::fp16, Precision::fp32}) {
      const ir::Graph graph = example_named("conv_3x3_from_304_to_256", precision).graph;
      const Blueprint blueprint = draft(graph, target);
      for (const Tactic& tactic : blueprint.steps.front().tactics) {
        for (const Kernel& kernel : tactic.write())
          EXPECT_LE(kernel.grid.shared_bytes, target.shared_bytes) << target.architecture << ' ' << tactic.name;
      }
    }
  }
}

TEST(Target, PosesOnlyAsAKnownOlderGpu) {
  const Target older = kHopper.posing_as("86");
  EXPECT_EQ(older.shared_bytes, 99 << 10);
  EXPECT_EQ(older.multiprocessors, kHopper.multiprocessors);
  EXPECT_FALSE(older.can_overlap());
  EXPECT_EQ(kTuring.posing_as("70").shared_bytes, kTuring.shared_bytes);
  EXPECT_THROW(kTuring.posing_as("86"), Error);
  EXPECT_THROW(kHopper.posing_as("sm_86"), Error);
}

/// The parameter is an architecture to pose as, or 0 for none.
class MmaTactics : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (!is_available()) GTEST_SKIP() << "there is no GPU";
    if (GetParam() == 0) return;
    if (std::getenv(kArchitectureVariable) || Gpu(0, make_backend(0)->budget()).architecture() <= GetParam())
      GTEST_SKIP() << "the GPU is no newer, or already poses as another";
    is_posing_ = setenv(kArchitectureVariable, std::to_string(GetParam()).c_str(), 1) == 0;
  }
  void TearDown() override {
    if (is_posing_) unsetenv(kArchitectureVariable);
  }

 private:
  bool is_posing_ = false;
};

TEST_P(MmaTactics, AreRightInFp16) {
  expect_every_tactic_to_be_right(example_named("conv_3x3_from_304_to_256", Precision::fp16), Precision::fp16);
}

TEST_P(MmaTactics, AreRightInFp32) {
  expect_every_tactic_to_be_right(example_named("conv_3x3_from_304_to_256"), Precision::fp32);
}

TEST_P(MmaTactics, GiveExactIntegers) {
  expect_every_tactic_to_be_right(example_named("integer_conv_from_304_uint8"), Precision::fp32);
}

TEST_P(MmaTactics, AreRightForUnusualLayers) {
  for (const char* name : kUnusualLayers) {
    SCOPED_TRACE(name);
    expect_every_tactic_to_be_right(example_named(name, Precision::fp16), Precision::fp16);
  }
}

INSTANTIATE_TEST_SUITE_P(, MmaTactics, testing::Values(0, 61, 75, 86), testing::PrintToStringParamName());

}  // namespace
}  // namespace hotgraph::cuda

// Compiles generated kernels with NVRTC, which needs no GPU. tests/backends runs them where there is one.
#include <set>

#include <gtest/gtest.h>

#include "cuda/compiler.h"
#include "cuda/networks.h"
#include "passes/passes.h"

namespace hotgraph::cuda {
namespace {

constexpr int kCudaVersion = 13;

class Sources {
 public:
  explicit Sources(const Target& target) : target_(target) {}

  void add(const ir::Graph& graph, size_t tactics_per_step) {
    const Blueprint blueprint = draft(graph, target_);
    for (const Weight& weight : blueprint.weights) {
      if (weight.packer) sources_.insert(weight.packer().source);
    }
    for (const Step& step : blueprint.steps) {
      ASSERT_FALSE(step.tactics.empty()) << step.problem;
      for (const Tactic& tactic : std::span(step.tactics).first(std::min(tactics_per_step, step.tactics.size()))) {
        for (const Kernel& kernel : tactic.write()) sources_.insert(kernel.source);
      }
    }
  }

  void expect_to_compile() const {
    ASSERT_FALSE(sources_.empty());
    const Compiler compiler(target_.architecture, target_.architecture, kCudaVersion, DiskCache::of_user());
    for (const std::string& code : compiler.compile_all(std::vector(sources_.begin(), sources_.end()), {})) {
      EXPECT_TRUE(code.starts_with("\177ELF"));
    }
  }

 private:
  Target target_;
  std::set<std::string> sources_;
};

bool runs_whole(const ir::Graph& graph, const Target& target) {
  return std::ranges::all_of(graph.nodes(), [&](const ir::Node& node) { return has_kernel(node, target); });
}

TEST(Nvrtc, CompilesEveryTacticOfANetwork) {
  Sources sources(kHopper);
  for (const Precision precision : {Precision::int8, Precision::fp16, Precision::fp32})
    sources.add(residual_network(100, precision).graph, SIZE_MAX);
  for (const Precision precision : {Precision::bf16, Precision::tf32})
    sources.add(residual_network(100, precision).graph, 1);
  sources.expect_to_compile();
}

TEST(Nvrtc, CompilesEveryOpCase) {
  Sources sources(kHopper);
  for (const cases::OpCase& op_case : cases::op_cases()) {
    ir::Graph graph = op_case.make().graph;
    if (!runs_whole(graph, kHopper)) continue;
    sources.add(graph, 1);
    passes::lower_precision(graph, Precision::fp16);
    sources.add(graph, 1);
  }
  sources.expect_to_compile();
}

class OtherGpus : public testing::TestWithParam<Target> {};

TEST_P(OtherGpus, CompileANetwork) {
  Sources sources(GetParam());
  for (const Precision precision :
       {Precision::int8, Precision::fp16, Precision::bf16, Precision::tf32, Precision::fp32})
    sources.add(residual_network(1, precision).graph, 1);
  sources.expect_to_compile();
}

TEST_P(OtherGpus, CompileEveryTacticOfALayer) {
  Sources sources(GetParam());
  for (const Precision precision : {Precision::fp16, Precision::fp32})
    sources.add(example_named("conv_3x3_from_304_to_256", precision).graph, SIZE_MAX);
  sources.add(example_named("integer_conv_from_304_uint8").graph, SIZE_MAX);
  sources.expect_to_compile();
}

TEST_P(OtherGpus, CompileEveryKindOfKernel) {
  Sources sources(GetParam());
  std::set<std::string_view> heads;
  for (const cases::OpCase& op_case : cases::op_cases()) {
    ir::Graph graph = op_case.make().graph;
    if (!runs_whole(graph, GetParam())) continue;
    bool is_new = false;
    for (const ir::Node& node : graph.nodes()) is_new |= heads.insert(node.op().name()).second;
    passes::lower_precision(graph, Precision::fp16);
    if (is_new) sources.add(graph, 1);
  }
  sources.expect_to_compile();
}

INSTANTIATE_TEST_SUITE_P(Nvrtc, OtherGpus, testing::ValuesIn(kOtherGpus),
                         [](const auto& test) { return "sm_" + std::to_string(test.param.architecture); });

}  // namespace
}  // namespace hotgraph::cuda

#include "cuda/codegen/blueprint.h"

#include <set>

#include <gtest/gtest.h>

#include "cuda/device/geometry.h"
#include "cuda/networks.h"
#include "plan/buffer_map.h"
#include "plan/storage.h"

namespace hotgraph::cuda {
namespace {

std::set<std::string> staple_sources(const Blueprint& blueprint) {
  std::set<std::string> sources;
  for (const Step& step : blueprint.steps) {
    for (const Tactic& tactic : step.tactics) {
      if (!tactic.is_staple && step.tactics.size() > 1) continue;
      for (const Kernel& kernel : tactic.write()) sources.insert(kernel.source);
    }
  }
  return sources;
}

TEST(Blueprint, FusesBiasResidualAndActivationIntoTheConvolution) {
  const ir::Graph graph = residual_network(2, Precision::fp16).graph;
  // Four convolutions, two poolings, the classifier and the softmax.
  EXPECT_EQ(draft(graph, kHopper).steps.size(), 8);
}

TEST(Blueprint, Fp16HalvesTheActivationsAndKeepsTheEdges) {
  const ir::Graph wide = residual_network(8, Precision::fp32).graph;
  const ir::Graph narrow = residual_network(8, Precision::fp16).graph;
  const Blueprint blueprint = draft(narrow, kHopper);
  const size_t input_bytes = element_count(wide.inputs()[0]->dims()) * sizeof(float);
  EXPECT_NEAR(2 * (blueprint.tensor_bytes - input_bytes), draft(wide, kHopper).tensor_bytes - input_bytes, 1024);
  EXPECT_EQ(blueprint.inputs[0].dtype, DType::float32);
  EXPECT_EQ(blueprint.outputs[0].dtype, DType::float32);
}

TEST(Blueprint, Int8KeepsTheActivationsInBytesThroughPoolingAndResiduals) {
  const ir::Graph wide = residual_network(8, Precision::fp32).graph;
  const ir::Graph narrow = residual_network(8, Precision::int8).graph;
  const Blueprint blueprint = draft(narrow, kHopper);
  const size_t input_bytes = element_count(wide.inputs()[0]->dims()) * sizeof(float);
  EXPECT_NEAR(4 * (blueprint.tensor_bytes - input_bytes), draft(wide, kHopper).tensor_bytes - input_bytes, 4096);
  // One more quantizes the image.
  EXPECT_EQ(blueprint.steps.size(), 9);
}

TEST(Blueprint, AProfileShowsResultsApartWhileTheyAreNeeded) {
  for (const cases::OpCase& each : cases::op_cases()) {
    const ir::Graph graph = example_named(each.name, Precision::fp16).graph;
    if (!std::ranges::all_of(graph.nodes(), [](const ir::Node& node) { return has_kernel(node, kHopper); })) continue;
    const Blueprint blueprint = draft(graph, kHopper);
    std::vector<std::span<const plan::Group>> groups;
    for (const Step& step : blueprint.steps) groups.emplace_back(step.groups);
    std::vector<StepProfile> steps(groups.size());
    plan::map_buffers(
        graph, groups, steps, [&](const ir::Value* x) { return blueprint.offsets.at(x); }, plan::stored_dtype);

    std::vector<std::pair<size_t, ResultBuffer>> earlier;
    for (size_t step = 0; step < steps.size(); ++step) {
      for (const ResultBuffer& buffer : steps[step].buffers) {
        EXPECT_LE(buffer.offset + buffer.bytes, blueprint.tensor_bytes) << each.name;
        for (const auto& [last_step, other] : earlier) {
          // A result may take the place of a residual in that one's last step.
          const bool meets = std::max(buffer.offset, other.offset) <
                             std::min(buffer.offset + buffer.bytes, other.offset + other.bytes);
          EXPECT_FALSE(meets && last_step > step) << each.name;
        }
        earlier.emplace_back(step + buffer.steps - 1, buffer);
      }
    }
  }
}

TEST(Blueprint, OnlyFp16OnHopperUsesItsTensorCores) {
  const auto uses_them = [](Precision precision, const Target& target) {
    const ir::Graph graph = residual_network(1, precision).graph;
    return std::ranges::any_of(staple_sources(draft(graph, target)),
                               [](const std::string& source) { return source.find("wgmma") != std::string::npos; });
  };
  EXPECT_TRUE(uses_them(Precision::fp16, kHopper));
  EXPECT_FALSE(uses_them(Precision::fp32, kHopper));
  EXPECT_FALSE(uses_them(Precision::fp16, kTuring));
}

TEST(Blueprint, AnotherBatchNeedsNoNewKernels) {
  for (const Precision precision : {Precision::fp16, Precision::fp32}) {
    const auto staples = [&](int batch) {
      const ir::Graph graph = residual_network(batch, precision).graph;
      return staple_sources(draft(graph, kHopper));
    };
    for (const int batch : {2, 3, 37, 128}) EXPECT_TRUE(staples(batch) == staples(1)) << batch;
  }
}

TEST(Blueprint, EveryTacticFitsTheGpu) {
  const ir::Graph graph = residual_network(5, Precision::fp16).graph;
  for (const Step& step : draft(graph, kHopper).steps) {
    for (const Tactic& tactic : step.tactics) {
      for (const Kernel& kernel : tactic.write()) {
        EXPECT_LE(kernel.grid.shared_bytes, kHopper.shared_bytes) << step.problem << ' ' << tactic.name;
        EXPECT_LE(kernel.parameter_bytes, 4096);
      }
    }
  }
}

TEST(Divisor, MatchesDivision) {
  constexpr int kLargest = std::numeric_limits<int>::max();
  for (const int divisor : {1, 2, 3, 7, 56, 641, 12544, 65537, kLargest / 2 + 2, kLargest}) {
    for (const int number : {0, 1, divisor - 1, divisor, 1000003, kLargest - 1, kLargest}) {
      int quotient = number;
      EXPECT_EQ(Divisor(divisor).peel(quotient), number % divisor);
      EXPECT_EQ(quotient, number / divisor);
    }
  }
}

}  // namespace
}  // namespace hotgraph::cuda

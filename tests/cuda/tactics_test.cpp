// Whichever tactic the tuner picks must be right, so each one is forced in turn. These tests need a GPU.
#include <gtest/gtest.h>

#include "backends/cases/compare.h"
#include "cuda/backend.h"
#include "cuda/gpu.h"
#include "cuda/library.h"
#include "cuda/networks.h"
#include "host/evaluate.h"
#include "passes/passes.h"

namespace hotgraph::cuda {
namespace {

/// The tuner's winners, with that of each of `steps` replaced by its tactic number `turn`. No other fusion runs.
plan::Tuning forced(plan::Tuning tuning, const Blueprint& blueprint, std::span<const Step* const> steps, size_t turn) {
  for (auto& [key, winner] : tuning) {
    for (const Fusion& fusion : blueprint.fusions) {
      if (key.ends_with(fusion.step.problem)) winner = "apart";
    }
    for (const Step* step : steps) {
      if (!step->problem.empty() && key.ends_with(step->problem))
        winner = step->tactics[turn % step->tactics.size()].name;
    }
  }
  return tuning;
}

/// On all cores, and not one turn at a time.
void compile_every_tactic(const Blueprint& blueprint, const Gpu& gpu) {
  std::vector<Kernel> kernels;
  for (const Step* step : blueprint.steps_and_fusions()) {
    for (const Tactic& tactic : step->tactics) std::ranges::move(tactic.write(), std::back_inserter(kernels));
  }
  const Gpu::Scope scope(gpu);
  Library(gpu, DiskCache::of_user()).load(kernels, {});
}

void check_every_tactic(const cases::Example& example, Precision precision) {
  const auto& [graph, inputs] = example;
  const std::vector<Tensor> expected = host::evaluate(graph, inputs);
  const auto backend = make_backend(0);
  const Gpu gpu(0, backend->budget());
  const Blueprint blueprint = draft(graph, gpu.target());
  compile_every_tactic(blueprint, gpu);
  const auto tuned = backend->compile(graph, {.tune = true});
  cases::expect_close(tuned->instantiate()->run(inputs), expected, precision);

  std::vector<std::vector<Tensor>> checked;
  const std::vector<const Step*> all = blueprint.steps_and_fusions();
  for (const std::span steps :
       {std::span(all).first(blueprint.steps.size()), std::span(all).last(blueprint.fusions.size())}) {
    size_t turns = 0;
    for (const Step* step : steps) turns = std::max(turns, step->tactics.size());
    for (size_t turn = 0; turn < turns; ++turn) {
      std::string names;
      for (const Step* step : steps) names += step->tactics[turn % step->tactics.size()].name + "; ";
      SCOPED_TRACE(names);
      backend->adopt(forced(backend->tuning(), blueprint, steps, turn));
      const auto program = backend->compile(graph, {});
      const auto execution = program->instantiate();
      const std::vector<Tensor> first = execution->run(inputs);
      // Most tactics give the same bits, and to compare those is far quicker.
      if (std::ranges::count(checked, first) == 0)
        cases::expect_close(checked.emplace_back(first), expected, precision);
      EXPECT_TRUE(execution->run(inputs) == first) << "a second run gave other bits";
    }
  }
}

class Tactics : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_available()) GTEST_SKIP() << "there is no GPU";
  }
};

TEST_F(Tactics, AreRightWhenTheDepthIsSplit) {
  for (const Precision precision : {Precision::fp16, Precision::fp32, Precision::tf32}) {
    check_every_tactic(residual_network(3, precision), precision);
  }
}

TEST_F(Tactics, AreRightWhenABlockComputesManyTiles) {
  check_every_tactic(residual_network(211, Precision::fp16), Precision::fp16);
}

TEST_F(Tactics, SayWhenFloat16Overflows) {
  auto [graph, inputs] = residual_network(1, Precision::fp16);
  const auto backend = make_backend(0);
  const auto program = backend->compile(graph, {});
  const auto execution = program->instantiate();
  // The second overflows only after the first layer, and the third on its way in.
  for (const float pixel : {1.0F, 6e4F, 1e5F, 1.0F}) {
    std::ranges::fill(inputs[0].mutable_values<float>(), pixel);
    execution->run(inputs);
    EXPECT_EQ(execution->has_overflowed(), pixel > 1) << pixel;
  }
}

TEST_F(Tactics, AreRightBetweenTheLayers) {
  for (const cases::OpCase& op_case : cases::op_cases()) {
    for (const std::string_view name :
         {"attention_float16", "conv_depthwise_dilated", "conv_depthwise_strided", "normalize_2_37_768",
          "pool_overlapping", "recurrent_gru", "recurrent_lstm_4_67", "reduce_1_65_65_21", "squeeze_3_14_14_144"}) {
      if (!op_case.name.starts_with(name)) continue;
      SCOPED_TRACE(op_case.name);
      check_every_tactic(op_case.make(), Precision::fp32);
    }
  }
}

TEST_F(Tactics, GiveExactIntegers) {
  for (const cases::OpCase& op_case : cases::op_cases()) {
    if (op_case.name.starts_with("integer_conv_from_304") || op_case.name.starts_with("quantized_conv")) {
      check_every_tactic(op_case.make(), Precision::fp32);
    }
  }
}

class RunTactics : public Tactics, public testing::WithParamInterface<cases::OpCase> {};

TEST_P(RunTactics, AreRightFusedOrApart) {
  cases::Example example = GetParam().make();
  const Precision precision = GetParam().name.starts_with("integer") ? Precision::fp32 : Precision::fp16;
  passes::lower_precision(example.graph, precision);
  check_every_tactic(example, precision);
}

INSTANTIATE_TEST_SUITE_P(, RunTactics, testing::ValuesIn(cases::run_cases()),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace hotgraph::cuda

// Whichever tactic the tuner picks must be right, so each one is forced in turn. These tests need a GPU.
#include <gtest/gtest.h>

#include "cuda/backend.h"
#include "cuda/every_tactic.h"
#include "cuda/networks.h"
#include "passes/passes.h"

namespace hotgraph::cuda {
namespace {

class Tactics : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_available()) GTEST_SKIP() << "there is no GPU";
  }
};

TEST_F(Tactics, AreRightWhenTheDepthIsSplit) {
  for (const Precision precision : {Precision::fp16, Precision::fp32, Precision::tf32}) {
    expect_every_tactic_to_be_right(residual_network(3, precision), precision);
  }
}

TEST_F(Tactics, AreRightWhenABlockComputesManyTiles) {
  expect_every_tactic_to_be_right(residual_network(211, Precision::fp16), Precision::fp16);
}

TEST_F(Tactics, GiveTheSameBitsTenThousandTimes) {
  for (const Precision precision : {Precision::fp16, Precision::int8}) {
    const auto [graph, inputs] = residual_network(9, precision);
    const auto backend = make_backend(0);
    const auto program = backend->compile(graph, {.tune = true});
    const auto execution = program->instantiate();
    const std::vector<Tensor> first = execution->run(inputs);
    for (int replay = 0; replay < 10000; ++replay) ASSERT_TRUE(execution->run(inputs) == first) << replay;
  }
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
          "pool_overlapping", "recurrent_gru", "recurrent_lstm_4_67", "reduce_1_65_65_21", "squeeze_3_14_14_144",
          "squeeze_in_bytes"}) {
      if (!op_case.name.starts_with(name)) continue;
      SCOPED_TRACE(op_case.name);
      expect_every_tactic_to_be_right(op_case.make(), Precision::fp32);
    }
  }
}

TEST_F(Tactics, GiveExactIntegers) {
  for (const cases::OpCase& op_case : cases::op_cases()) {
    if (op_case.name.starts_with("integer_conv_from_304") || op_case.name.starts_with("quantized_conv")) {
      expect_every_tactic_to_be_right(op_case.make(), Precision::fp32);
    }
  }
}

class RunTactics : public Tactics, public testing::WithParamInterface<cases::OpCase> {};

TEST_P(RunTactics, AreRightFusedOrApart) {
  cases::Example example = GetParam().make();
  const Precision precision = GetParam().name.starts_with("integer") ? Precision::fp32 : Precision::fp16;
  passes::lower_precision(example.graph, precision);
  expect_every_tactic_to_be_right(example, precision);
}

INSTANTIATE_TEST_SUITE_P(, RunTactics, testing::ValuesIn(cases::run_cases()),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace hotgraph::cuda

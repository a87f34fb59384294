// The CPU's own kernels, at the sizes where each of their ways of working begins.
#include <gtest/gtest.h>

#include "backends/cases/compare.h"
#include "backends/cases/draft.h"
#include "cpu/backend.h"
#include "host/evaluate.h"
#include "ir/ops/linear.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cases {
namespace {

using enum ir::Formula;
using Tactics = std::vector<std::string>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

ir::Window same(int64_t stride = 1, int64_t dilation = 1) {
  return {{stride, stride}, {dilation, dilation}, {0, 0}, {0, 0}, true};
}

ir::Value* convolve(Draft& d, ir::Value* x, int64_t taps, int64_t filters, const ir::Window& window = same()) {
  const int64_t channels = x->dims().back();
  return d.add(ir::Conv{window}, {x, d.weights({taps, taps, channels, filters}, taps * taps * channels)});
}

Example example_of(const std::function<ir::Values(Draft&)>& build) {
  Table table;
  table.add("example", build);
  return table.cases[0].make();
}

/// Checks the answers on several numbers of threads, and returns each step's tactic.
Tactics check(const Example& example) {
  const std::vector<Tensor> expected = host::evaluate(example.graph, example.inputs);
  Tactics tactics;
  for (const int threads : {1, 7, 2}) {
    const auto backend = cpu::make_backend(threads);
    const auto program = backend->compile(example.graph, {});
    const auto execution = program->instantiate();
    for (int call = 0; call < 2; ++call) expect_close(execution->run(example.inputs), expected);
    tactics.clear();
    for (const StepProfile& step : execution->profile(0)) tactics.push_back(step.tactic);
  }
  return tactics;
}

TEST(CpuKernels, WinogradTakesAnyImageAndPadding) {
  struct Shape {
    Dims image;
    int64_t filters;
    ir::Window window = same();
  };
  for (const Shape& shape : std::vector<Shape>{{{2, 27, 30, 35}, 45},
                                               {{1, 14, 14, 200}, 211},
                                               {{1, 58, 57, 390}, 340},
                                               {{1, 29, 31, 48}, 64, same(1, 2)},
                                               {{3, 18, 22, 64}, 48, ir::Window::dense(2)},
                                               {{2, 20, 20, 64}, 64, {{1, 1}, {1, 1}, {0, 3}, {2, 1}}}}) {
    SCOPED_TRACE(fmt::format("{}", shape.image));
    const Example example = example_of([&](Draft& d) -> ir::Values {
      ir::Value* y = convolve(d, d.input(shape.image), 3, shape.filters, shape.window);
      y = d.apply(add, {d.apply(add, {y, d.weights({shape.filters})}), d.input(y->dims())});
      return {d.apply(leaky_relu, {y, d.number(0.75)})};
    });
    EXPECT_EQ(check(example), Tactics{"winograd"});
  }
}

TEST(CpuKernels, WinogradKeepsNanAndInfinityInTheirPlaces) {
  for (const float special : {kInfinity, -kInfinity, std::numeric_limits<float>::quiet_NaN()}) {
    Example example = example_of(
        [](Draft& d) -> ir::Values { return {d.apply(relu, {convolve(d, d.input({1, 24, 24, 64}), 3, 64)})}; });
    example.inputs[0].mutable_values<float>()[(5 * 24 + 6) * 64 + 7] = special;
    EXPECT_EQ(check(example), Tactics{"winograd"});
  }
}

TEST(CpuKernels, AThresholdSeesExactZeros) {
  Example example = example_of([](Draft& d) -> ir::Values {
    return {d.apply(less, {d.number(0), d.apply(abs, {convolve(d, d.input({1, 24, 24, 64}), 3, 64)})})};
  });
  std::ranges::fill(example.inputs[0].mutable_values<float>().subspan(100), 0);
  EXPECT_EQ(std::ranges::count(check(example), "winograd"), 0);
}

TEST(CpuKernels, EveryFusedReluKeepsNanAndClearsMinusInfinity) {
  check(example_of([](Draft& d) {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    ir::Value* x = d.given(Tensor::of<float>({1, 2, 2, 2}, {nan, 1, -kInfinity, 1, kInfinity, 1, -1, 1}));
    ir::Values sums = {convolve(d, x, 1, 32), d.add(ir::Conv{same()}, {x, d.weights({1, 1, 1, 2})}),
                       d.add(ir::Conv{same()}, {x, d.weights({1, 1, 1, 32})}),
                       d.add(ir::MatMul{}, {x, d.input({2, 32}, DType::float32, {1, 2})}),
                       d.add(ir::Pool{ir::Pooling::max, {1, 2}, same()}, {x})};
    for (ir::Value*& sum : sums) sum = d.apply(relu, {sum});
    return sums;
  }));
}

TEST(CpuKernels, LimitsApplyInTheModelsOrder) {
  check(example_of([](Draft& d) -> ir::Values {
    const auto limited = [&](ir::Formula first, double a, ir::Formula second, double b) {
      return d.apply(second, {d.apply(first, {convolve(d, d.input({1, 5, 5, 8}), 1, 21), d.number(a)}), d.number(b)});
    };
    return {limited(minimum, -1, maximum, 1), limited(maximum, 1, minimum, -1), limited(maximum, 0, add, -1),
            limited(add, 1, add, 2), limited(maximum, std::numeric_limits<double>::quiet_NaN(), minimum, 1)};
  }));
}

TEST(CpuKernels, ADeepLayerOverwritesItsResidual) {
  const Example example = example_of([](Draft& d) -> ir::Values {
    ir::Value* x = d.input({1, 16, 16, 1100});
    ir::Value* residual = convolve(d, x, 1, 80);
    return {d.apply(relu, {d.apply(add, {d.apply(add, {convolve(d, x, 1, 80), d.weights({80})}), residual})})};
  });
  check(example);
  EXPECT_EQ(cpu::make_backend(2)->compile(example.graph, {})->buffer_bytes(), sizeof(float) * 16 * 16 * 80);
}

TEST(CpuKernels, ALayerAndTheWindowAfterItRunInBands) {
  const std::vector<ir::Window> windows = {same(), same(2), same(1, 2), same(7), {{1, 1}, {1, 1}, {6, 0}, {9, 1}}};
  for (const ir::Window& window : windows) {
    const Example example = example_of([&](Draft& d) -> ir::Values {
      ir::Value* x = d.input({3, 61, 47, 8});
      ir::Value* wide = convolve(d, x, 1, 90);
      wide = d.apply(swish, {d.apply(add, {wide, d.input(wide->dims())})});
      ir::Value* filtered = d.apply(relu, {d.add(ir::Conv{window}, {wide, d.weights({5, 3, 1, 90}, 15)})});
      return {filtered, d.add(ir::Pool{ir::Pooling::max, {3, 3}, window}, {convolve(d, x, 2, 70)})};
    });
    EXPECT_EQ(check(example), Tactics(2, "bands"));
  }
}

TEST(CpuKernels, AnIntegerLayerWithTwoReadersRunsInBands) {
  if (cpu::make_backend(1)->arithmetic_for(Precision::int8) != Precision::int8) GTEST_SKIP() << "there is no VNNI";
  const Example example = example_of([](Draft& d) -> ir::Values {
    ir::Value* x = d.given(d.bytes({1, 33, 31, 32}, DType::uint8));
    ir::Value* sums = d.add(ir::Conv{same()}, {x, d.constant(d.bytes({1, 1, 32, 520}, DType::int8))});
    ir::Value* y = d.apply(mul, {d.cast(sums, DType::float32), d.number(1.0 / 512)});
    y = d.apply(add, {y, d.cast(d.given(d.bytes(y->dims(), DType::int8)), DType::float32)});
    return {d.add(ir::Quantize{DType::int8}, {y}), d.add(ir::Quantize{DType::uint8}, {d.apply(add, {y, y})})};
  });
  EXPECT_EQ(check(example), Tactics{"bands"});
}

TEST(CpuKernels, AProfileCountsTheStepsOfALoop) {
  const Example example = std::ranges::find(op_cases(), "control_nested", &OpCase::name)->make();
  const auto backend = cpu::make_backend(2);
  const auto program = backend->compile(example.graph, {});
  const auto execution = program->instantiate();
  execution->run(example.inputs);
  const std::vector<StepProfile> steps = execution->profile(0);
  const auto product = std::ranges::find(steps, "matmul", &StepProfile::name);
  ASSERT_NE(product, steps.end());
  // The inner loop turns twice, and then once.
  EXPECT_EQ(product->runs, 3);
  EXPECT_EQ(product->flops, 3 * 2 * 5 * 64 * 64);
}

}  // namespace
}  // namespace hotgraph::cases

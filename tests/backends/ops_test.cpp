// Every case of the table, on every back end that this machine has, against the host's kernels.
#include <gtest/gtest.h>

#include "backends/cases/compare.h"
#include "backends/cases/op_cases.h"
#include "cpu/backend.h"
#include "cuda/backend.h"
#include "host/evaluate.h"
#include "passes/passes.h"

namespace hotgraph::cases {

void PrintTo(const OpCase& op_case, std::ostream* stream) { *stream << op_case.name; }

namespace {

std::vector<OpCase> layer_cases() {
  std::vector<OpCase> cases = op_cases();
  std::erase_if(cases, [](const OpCase& c) {
    return !c.name.starts_with("conv") && !c.name.starts_with("matmul") && !c.name.starts_with("network");
  });
  return cases;
}

void check(plan::Backend& backend, const OpCase& op_case, Precision precision) {
  const Example example = op_case.make();
  ir::Graph graph = example.graph.clone();
  passes::lower_precision(graph, precision);
  for (const ir::Node& node : graph.nodes()) {
    if (!backend.supports(node)) GTEST_SKIP() << backend.description() << " leaves " << node.label() << " to the host";
  }
  const std::vector<Tensor> expected = host::evaluate(example.graph, example.inputs);
  const auto program = backend.compile(graph, {.simulate_rounding = !backend.is_accelerator()});
  const auto execution = program->instantiate();
  const std::vector<Tensor> first = execution->run(example.inputs);
  expect_close(first, expected, precision);
  // The second run starts from the buffers that the first left behind.
  EXPECT_TRUE(execution->run(example.inputs) == first) << "a second run gave other bits";
}

plan::Backend& cpu_backend() {
  // An odd number of threads shares work out unevenly.
  static const auto kBackend = cpu::make_backend(3);
  return *kBackend;
}

class CpuOps : public testing::TestWithParam<OpCase> {};

TEST_P(CpuOps, Fp32) { check(cpu_backend(), GetParam(), Precision::fp32); }
TEST_P(CpuOps, Fp16) { check(cpu_backend(), GetParam(), Precision::fp16); }

INSTANTIATE_TEST_SUITE_P(, CpuOps, testing::ValuesIn(op_cases()), testing::PrintToStringParamName());

class CpuLayers : public testing::TestWithParam<OpCase> {};
TEST_P(CpuLayers, Bf16) { check(cpu_backend(), GetParam(), Precision::bf16); }
TEST_P(CpuLayers, Tf32) { check(cpu_backend(), GetParam(), Precision::tf32); }
INSTANTIATE_TEST_SUITE_P(, CpuLayers, testing::ValuesIn(layer_cases()), testing::PrintToStringParamName());

plan::Backend& cuda_backend() {
  static const auto kBackend = cuda::make_backend(0);
  return *kBackend;
}

class CudaOps : public testing::TestWithParam<OpCase> {};

TEST_P(CudaOps, Fp32) { check(cuda_backend(), GetParam(), Precision::fp32); }
TEST_P(CudaOps, Fp16) { check(cuda_backend(), GetParam(), Precision::fp16); }

INSTANTIATE_TEST_SUITE_P(, CudaOps, testing::ValuesIn(cuda::is_available() ? op_cases() : std::vector<OpCase>()),
                         testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(CudaOps);

class CudaLayers : public testing::TestWithParam<OpCase> {};
TEST_P(CudaLayers, Bf16) { check(cuda_backend(), GetParam(), Precision::bf16); }
TEST_P(CudaLayers, Tf32) { check(cuda_backend(), GetParam(), Precision::tf32); }
INSTANTIATE_TEST_SUITE_P(, CudaLayers, testing::ValuesIn(cuda::is_available() ? layer_cases() : std::vector<OpCase>()),
                         testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(CudaLayers);

}  // namespace
}  // namespace hotgraph::cases

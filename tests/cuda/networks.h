#pragma once

#include "backends/cases/op_cases.h"
#include "base/error.h"
#include "cuda/codegen/blueprint.h"
#include "passes/passes.h"

namespace hotgraph::cuda {

inline constexpr Target kHopper{.architecture = 90, .multiprocessors = 132, .shared_bytes = 227 << 10};
inline constexpr Target kTuring{.architecture = 75, .multiprocessors = 40, .shared_bytes = 64 << 10};
/// A GTX 1080 Ti, a V100, a T4, an A100, an A10, an L4 and an RTX 5090.
inline constexpr Target kOtherGpus[] = {{61, 28, 48 << 10},   {70, 80, 96 << 10}, kTuring,
                                        {80, 108, 163 << 10}, {86, 72, 99 << 10}, {89, 58, 99 << 10},
                                        {120, 170, 99 << 10}};

/// A stem, one bottleneck block and a classifier.
cases::Example residual_network(int64_t batch, Precision precision);

/// One of the op cases.
inline cases::Example example_named(std::string_view name, Precision precision = Precision::fp32) {
  const auto found = std::ranges::find(cases::op_cases(), name, &cases::OpCase::name);
  require(found != cases::op_cases().end(), "there is no case called {}", name);
  cases::Example example = found->make();
  passes::lower_precision(example.graph, precision);
  return example;
}

}  // namespace hotgraph::cuda

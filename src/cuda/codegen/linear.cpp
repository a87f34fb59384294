#include "cuda/codegen/mma_gemm.h"
#include "ir/known_values.h"

namespace hotgraph::cuda {

Step lower_linear(const Job& job) {
  if (auto step = lower_depthwise_conv(job)) return *std::move(step);
  if (auto step = lower_hopper_gemm(job)) return *std::move(step);
  auto step = lower_mma_gemm(job);
  if (!step) return lower_plain_gemm(job);
  // A small product of two activations may be done sooner than they can be rearranged.
  if (!ir::constant_of(job.head().input(0)) && !ir::constant_of(job.head().input(1)))
    std::ranges::move(lower_plain_gemm(job).tactics, std::back_inserter(step->tactics));
  return *std::move(step);
}

}  // namespace hotgraph::cuda

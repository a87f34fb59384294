#include "cuda/codegen/lowerings.h"
#include "cuda/codegen/mma_gemm.h"

namespace hotgraph::cuda {

Step lower_linear(const Job& job) {
  if (auto step = lower_depthwise_conv(job)) return *std::move(step);
  if (auto step = lower_hopper_gemm(job)) return *std::move(step);
  if (auto step = lower_mma_gemm(job)) return *std::move(step);
  return lower_plain_gemm(job);
}

}  // namespace hotgraph::cuda

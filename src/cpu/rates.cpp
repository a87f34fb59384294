#include "cpu/rates.h"

#include <cstring>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "cpu/panels.h"
#include "cpu/primitive.h"

namespace hotgraph::cpu {
namespace {

constexpr int64_t kSide = 1024;
constexpr double kProductFlops = 2.0 * kSide * kSide * kSide;

double best_rate(double amount, const std::function<void()>& work) {
  double least_ms = std::numeric_limits<double>::infinity();
  repeat_for(0.05, [&] { least_ms = std::min(least_ms, milliseconds_of(work)); });
  return 1000 * amount / least_ms;
}

double float_rate() {
  constexpr int64_t kBlock = 8 * kTileRows;
  constexpr int64_t kDepth = 256;
  const int64_t blocks = 64 * thread_count();
  Tensor zeros = Tensor::zeros(DType::float32, {kDepth, kDepth});
  Tensor sums(DType::float32, {thread_count(), kBlock, kDepth});
  float* matrix = zeros.mutable_values<float>().data();
  const Panels panels(matrix, kDepth, kDepth);
  return best_rate(2.0 * blocks * kBlock * kDepth * kDepth, [&] {
    parallel_for(blocks, kBlock * kDepth, [&](int64_t begin, int64_t end) {
      float* own = &sums.mutable_values<float>()[thread_index() * kBlock * kDepth];
      for (int64_t block = begin; block < end; ++block) panels.multiply(matrix, kBlock, kDepth, {own, kDepth});
    });
  });
}

double integer_rate() {
  const std::vector<uint8_t> x(kSide * kSide, 1);
  const std::vector<int8_t> weights(x.size(), 1);
  std::vector<int32_t> sums(x.size());
  const int32_t offset = 0;
  return best_rate(kProductFlops, [&] {
    check(dnnl_gemm_u8s8s32('N', 'N', 'F', kSide, kSide, kSide, 1, x.data(), kSide, 0, weights.data(), kSide, 0, 0,
                            sums.data(), kSide, &offset));
  });
}

double copy_rate() {
  constexpr int64_t kBytes = 128 << 20;
  Tensor memory = Tensor::zeros(DType::uint8, {kBytes});
  return best_rate(kBytes, [&] {
    parallel_for(kBytes / 2, 1, [&](int64_t begin, int64_t end) {
      std::memcpy(memory.mutable_data() + kBytes / 2 + begin, memory.data() + begin, end - begin);
    });
  });
}

}  // namespace

Rates measure_rates() {
  Rates rates{{{Precision::fp32, float_rate()}}, copy_rate()};
  if (has_exact_integer_products()) rates.flops_per_s[Precision::int8] = integer_rate();
  return rates;
}

}  // namespace hotgraph::cpu

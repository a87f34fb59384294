#include "cuda/test_bench.h"

#include <limits>

namespace hotgraph::cuda {

TestBench::TestBench(Gpu& gpu, const Library& library, const Weights& weights, size_t tensor_bytes,
                     size_t workspace_bytes)
    : target_(gpu.target()),
      library_(library),
      memory_(gpu, tensor_bytes + workspace_bytes),
      alarm_(gpu, sizeof(int)),
      addresses_(addresses_of(memory_, tensor_bytes, alarm_.address(), weights)),
      stream_(gpu) {
  // As any float, these bytes are an ordinary number. Zeros would run faster than real data.
  constexpr unsigned char kPattern = 0x35;
  driver().fill_bytes(memory_.address(), kPattern, memory_.bytes(), stream_.get());
}

double TestBench::time_ms(std::span<const Kernel> kernels, int repeats, bool overlap) const {
  constexpr int kTrials = 3;
  std::vector<Launch> launches;
  for (const Kernel& kernel : kernels) launches.emplace_back(kernel, library_, target_, addresses_);
  for (size_t index = 0; launches.size() < repeats * kernels.size(); ++index)
    launches.push_back(Launch(launches[index]));
  const Recording recording = record(launches, overlap);
  stream_.replay(recording);
  double least = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < kTrials; ++trial) least = std::min(least, stream_.time(recording));
  return least / repeats;
}

size_t TestBench::fastest(std::span<const std::vector<Kernel>> ways, double estimated_us) const {
  // Short kernels are repeated until the cost of starting a graph no longer hides their differences.
  constexpr double kTrialUs = 150;
  const int repeats = std::clamp(static_cast<int>(kTrialUs / estimated_us), 2, 24);
  std::vector<double> times;
  for (const std::vector<Kernel>& kernels : ways) times.push_back(time_ms(kernels, repeats, target_.can_overlap()));
  return std::ranges::min_element(times) - times.begin();
}

}  // namespace hotgraph::cuda

#include "cuda/test_bench.h"

#include "base/stopwatch.h"

namespace hotgraph::cuda {

TestBench::TestBench(Gpu& gpu, Library& library, const Weights& weights, size_t tensor_bytes, size_t workspace_bytes)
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

Recording TestBench::prepare(std::span<const Kernel> kernels, bool overlap, int repeats) const {
  // A step may have been handed a winner that was none of its own candidates.
  library_.load(kernels, {});
  std::vector<Launch> launches;
  for (const Kernel& kernel : kernels) launches.emplace_back(kernel, library_, target_, addresses_);
  for (size_t index = 0; launches.size() < repeats * kernels.size(); ++index)
    launches.push_back(Launch(launches[index]));
  Recording recording = record(launches, overlap);
  stream_.replay(recording);
  return recording;
}

std::vector<double> TestBench::time_each(std::span<const std::vector<Kernel>> ways, double estimated_us) const {
  // Short kernels are repeated until the cost of starting a graph no longer hides their differences.
  constexpr double kTrialUs = 150;
  const int repeats = std::clamp(static_cast<int>(kTrialUs / estimated_us), 2, 24);
  std::vector<double> times;
  for (const std::vector<Kernel>& kernels : ways) {
    const Recording recording = prepare(kernels, target_.can_overlap(), repeats);
    times.push_back(std::min({stream_.time(recording), stream_.time(recording), stream_.time(recording)}) / repeats);
  }
  return times;
}

bool TestBench::beats(const Recording& challenger, const Recording& holder) const {
  constexpr double kLeastGain = 0.0007;
  constexpr double kMatchMs = 8;
  constexpr size_t kFewestTurns = 4;
  std::vector<double> gains;
  for (const Stopwatch elapsed; gains.size() < kFewestTurns || elapsed.milliseconds() < kMatchMs;) {
    const double before = stream_.time(holder);
    const double own = stream_.time(challenger) + stream_.time(challenger);
    gains.push_back(1 - own / (before + stream_.time(holder)));
  }
  return typical(gains) > kLeastGain;
}

}  // namespace hotgraph::cuda

#pragma once

#include <algorithm>
#include <chrono>
#include <numeric>
#include <vector>

namespace hotgraph {

class Stopwatch {
 public:
  double milliseconds() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

template <class Work>
double milliseconds_of(const Work& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.milliseconds();
}

/// Calls `work` a few times, and then until it has taken this long.
template <class Work>
void repeat_for(double seconds, const Work& work) {
  constexpr int kFewestCalls = 3;
  const Stopwatch elapsed;
  for (int calls = 0; calls < kFewestCalls || elapsed.milliseconds() < 1000 * seconds; ++calls) work();
}

/// The mean of the middle half. Like a median it ignores outliers, but it is finer than the clock that took them.
inline double typical(std::vector<double> samples) {
  std::ranges::sort(samples);
  const size_t quarter = (samples.size() + 1) / 4;
  return std::reduce(samples.begin() + quarter, samples.end() - quarter) / (samples.size() - 2 * quarter);
}

}  // namespace hotgraph

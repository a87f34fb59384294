// Times calls from host memory to host memory: pinned or ordinary, one by one or as a stream. See README.md.
#include <algorithm>
#include <chrono>
#include <deque>

#include <fmt/format.h>

#include "hotgraph/engine.h"

namespace hotgraph {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kDuration(300);
constexpr size_t kCallsInFlight = 3;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double call_ms(const Engine& engine, const NamedTensors& inputs) {
  std::vector<double> times;
  for (const auto end = Clock::now() + kDuration; Clock::now() < end;) {
    const auto start = Clock::now();
    engine.run(inputs);
    times.push_back(milliseconds_since(start));
  }
  return median(times);
}

/// The mean time from one result to the next.
double stream_ms(const Engine& engine, const NamedTensors& inputs) {
  std::deque<std::future<NamedTensors>> calls;
  const auto start = Clock::now();
  int count = 0;
  for (; Clock::now() < start + kDuration; ++count) {
    calls.push_back(engine.submit(inputs));
    if (calls.size() < kCallsInFlight) continue;
    calls.front().get();
    calls.pop_front();
  }
  for (auto& call : calls) call.get();
  return milliseconds_since(start) / count;
}

void time_batch(const Engine& engine, int64_t batch) {
  const NamedTensors ordinary = random_inputs(engine.signature(), complete_shapes(engine.signature(), {}, batch));
  NamedTensors pinned;
  size_t bytes = 0;
  for (const auto& [name, tensor] : ordinary) {
    pinned[name] = engine.pinned_tensor(tensor.dtype(), tensor.shape());
    std::copy_n(tensor.data(), tensor.byte_size(), pinned[name].mutable_data());
    bytes += tensor.byte_size();
  }
  const double compute_ms = median(engine.time(ordinary, {}, 0.5).compute_ms);
  stream_ms(engine, ordinary);  // Gives each call in flight its buffers.
  for (const auto& [memory, inputs] : {std::pair{"pinned", pinned}, {"ordinary", ordinary}}) {
    const double added_ms = call_ms(engine, inputs) - compute_ms;
    const double streamed_ms = stream_ms(engine, inputs);
    fmt::println("| {} | {} | {:.3f} | {:.3f} | {:.1f} | {:.3f} | {:.0f}% |", batch, memory, compute_ms, added_ms,
                 static_cast<double>(bytes) / added_ms / 1e6, streamed_ms, 100 * compute_ms / streamed_ms);
  }
}

}  // namespace
}  // namespace hotgraph

int main(int argc, char** argv) {
  if (argc < 3) {
    fmt::println(stderr, "usage: transfers ENGINE BATCH...");
    return 2;
  }
  const hotgraph::Engine engine = hotgraph::load(argv[1]);
  fmt::println("| Batch | Memory | Compute, ms | A call adds, ms | GB/s | In a stream, ms | Of the compute rate |");
  fmt::println("|--:|---|--:|--:|--:|--:|--:|");
  for (const char* batch : std::span(argv, argc).subspan(2)) hotgraph::time_batch(engine, std::stoi(batch));
}

#include "cuda/profiler.h"

#include "base/stopwatch.h"
#include "cuda/codegen/writer.h"
#include "plan/description.h"

namespace hotgraph::cuda {
namespace {

/// When a step ended.
struct Stamp {
  static constexpr int kStart = -1;

  int64_t step;
  int64_t nanoseconds;
};

/// The GPU is busy with `lead_in` while the host launches `recording`, so the host's time does not count.
double time_after(const Recording& lead_in, const Recording& recording, const Stream& stream) {
  stream.replay(lead_in);
  return stream.time(recording);
}

/// A program with a stamp before its first step and after each.
class StampedRecording {
 public:
  StampedRecording(const Program& program, std::span<const Launch> launches, int capacity)
      : log_(DType::int64, {1 + 2 * int64_t{capacity}}),
        device_log_(program.gpu, log_.byte_size()),
        recording_(record(with_stamps(program, launches, capacity), program.overlap)) {}

  /// Returns the milliseconds that the GPU took.
  double replay(const Stream& stream, const Recording& lead_in) {
    driver().fill_bytes(device_log_.address(), 0, sizeof(int64_t), stream.get());
    const double milliseconds = time_after(lead_in, recording_, stream);
    stream.download(device_log_.address(), log_);
    stream.wait();
    return milliseconds;
  }

  /// Of the last replay, including those that did not fit.
  int count() const { return static_cast<int>(log_.values<int64_t>()[0]); }

  std::vector<Stamp> stamps() const {
    const std::span words = log_.values<int64_t>().subspan(1);
    std::vector<Stamp> stamps;
    for (size_t entry = 0; entry < std::min<size_t>(count(), words.size() / 2); ++entry)
      stamps.push_back({words[2 * entry], words[2 * entry + 1]});
    // Stamps take their places while they wait, and so not always in turn.
    std::ranges::stable_sort(stamps, {}, &Stamp::nanoseconds);
    return stamps;
  }

 private:
  std::vector<Launch> with_stamps(const Program& program, std::span<const Launch> launches, int capacity) const {
    std::vector<Launch> all;
    const auto add_stamp = [&](int step) {
      const Kernel kernel = stamp_kernel(capacity, step);
      program.library.load({&kernel, 1}, {});
      all.emplace_back(kernel, program.library, program.gpu.target(), std::array{device_log_.address()});
    };
    add_stamp(Stamp::kStart);
    for (int index = 0; const StepProfile& step : program.steps) {
      std::ranges::copy(launches.first(step.kernels), std::back_inserter(all));
      launches = launches.subspan(step.kernels);
      add_stamp(index++);
    }
    return all;
  }

  Tensor log_;
  Allocation device_log_;
  Recording recording_;
};

/// What a multiprocessor's tensor cores do in one cycle with 16-bit operands, or 0 if it has none.
int half_flops_per_cycle(int architecture) {
  if (architecture < 70) return 0;
  if (architecture == 80) return 2048;
  if (architecture == 90) return 4096;
  return architecture / 10 == 10 ? 8192 : 1024;
}

}  // namespace

Kernel stamp_kernel(int capacity, int step) {
  KernelWriter writer;
  const std::string log = writer.output({Buffer::kTensors, 0, DType::int64});
  const std::string room = writer.value("int", capacity);
  const std::string call = "stamp(" + log + ", " + room + ", " + writer.value("int", step) + ")";
  return std::move(writer).finish("stamp.cuh", call, {.blocks = 1, .threads = 1});
}

std::vector<StepProfile> profile_steps(const Program& program, std::span<const Launch> launches, const Stream& stream,
                                       double seconds) {
  std::vector<StepProfile> steps = program.steps;
  const Recording plain = record(launches, program.overlap);
  std::optional<StampedRecording> stamped(std::in_place, program, launches, steps.size() + 1);
  stamped->replay(stream, plain);
  // Only a run tells how often the loops go round.
  if (const int count = stamped->count(); count > std::ssize(steps) + 1) stamped.emplace(program, launches, count);

  std::vector<std::vector<double>> samples(steps.size());
  std::vector<size_t> runs;
  std::vector<double> added_ms;
  repeat_for(seconds, [&] {
    const double plain_ms = time_after(plain, plain, stream);
    added_ms.push_back(stamped->replay(stream, plain) - plain_ms);
    const std::vector<Stamp> stamps = stamped->stamps();
    runs.assign(steps.size(), 0);
    for (std::vector<double>& step : samples) step.push_back(0);
    for (size_t index = 1; index < stamps.size(); ++index) {
      const auto [step, nanoseconds] = stamps[index];
      if (step == Stamp::kStart) continue;
      samples[step].back() += static_cast<double>(nanoseconds - stamps[index - 1].nanoseconds) / 1000;
      ++runs[step];
    }
  });

  const double stamp_us = 1000 * typical(added_ms) / stamped->count();
  for (size_t index = 0; index < steps.size(); ++index) {
    plan::multiply(steps[index], runs[index]);
    steps[index].us = std::max(typical(samples[index]) - stamp_us * static_cast<double>(runs[index]), 0.0);
  }
  return steps;
}

Rates attainable_rates(const Gpu& gpu) {
  // Under load a card falls short of its highest clock, and its memory of the width of the bus.
  constexpr double kOfArithmetic = 0.75;
  constexpr double kOfBandwidth = 0.9;
  CUdevice device = 0;
  driver().device(&device, gpu.ordinal());
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver().device_attribute(&value, which, device);
    return static_cast<double>(value);
  };
  const int architecture = gpu.target().architecture;
  const double cycles = kOfArithmetic * 1000 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) * gpu.target().multiprocessors;
  const double single = cycles * (architecture >= 70 && architecture <= 80 ? 128 : 256);
  const double half = std::max(cycles * half_flops_per_cycle(architecture), single);
  const double transfers = 2000 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  return {{{Precision::fp32, single},
           {Precision::tf32, architecture >= 80 ? half / 2 : single},
           {Precision::fp16, half},
           {Precision::bf16, architecture >= 80 ? half : single},
           {Precision::int8, architecture >= 75 ? 2 * half : 4 * single}},
          kOfBandwidth * transfers * attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8};
}

}  // namespace hotgraph::cuda

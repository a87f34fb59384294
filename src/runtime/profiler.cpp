#include "runtime/profiler.h"

#include "plan/description.h"

namespace hotgraph::runtime {
namespace {

double floor_us(const StepProfile& step, const Rates& rates) {
  const auto flops_per_s = rates.flops_per_s.find(step.arithmetic);
  return 1e6 * std::max(flops_per_s == rates.flops_per_s.end() ? 0 : step.flops / flops_per_s->second,
                        rates.bytes_per_s == 0 ? 0 : step.bytes / rates.bytes_per_s);
}

}  // namespace

void Profiler::add(const void* stage, size_t kernels, const Measure& measure) {
  if (const auto known = std::ranges::find(stages_, stage, &Stage::identity); known != stages_.end()) {
    ++known->runs;
  } else {
    stages_.push_back({stage, measure(seconds_per_kernel_ * static_cast<double>(kernels))});
  }
}

std::vector<StepProfile> Profiler::steps(const Rates& attainable) const {
  std::vector<StepProfile> all;
  for (const Stage& stage : stages_) {
    for (StepProfile step : stage.steps) {
      plan::multiply(step, stage.runs);
      step.floor_us = floor_us(step, attainable);
      all.push_back(std::move(step));
    }
  }
  return all;
}

}  // namespace hotgraph::runtime

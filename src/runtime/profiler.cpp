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

void Profiler::add_run(const plan::Program& program, plan::Execution& execution) {
  const auto [place, is_new] = places_.try_emplace(&program, stages_.size());
  if (!is_new) {
    ++stages_[place->second].runs;
    return;
  }
  stages_.push_back({execution.profile(seconds_per_kernel_ * static_cast<double>(program.kernel_count()))});
  // Programs share no buffers, so each one's are shown after those of the one before.
  for (StepProfile& step : stages_.back().steps) {
    for (ResultBuffer& buffer : step.buffers) buffer.offset += buffer_bytes_;
  }
  buffer_bytes_ += program.buffer_bytes();
}

void Profiler::add_run(const void* stage, std::vector<StepProfile> steps) {
  const auto [place, is_new] = places_.try_emplace(stage, stages_.size());
  if (is_new) return stages_.push_back({std::move(steps)});
  for (size_t index = 0; StepProfile& sum : stages_[place->second].steps) {
    ++sum.runs;
    sum.us += steps[index++].us;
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

#include "cpu/timekeeper.h"

#include "base/stopwatch.h"
#include "plan/description.h"

namespace hotgraph::cpu {
namespace {

thread_local Timekeeper* timekeeper = nullptr;

}  // namespace

Timekeeper::Timekeeper() { timekeeper = this; }
Timekeeper::~Timekeeper() { timekeeper = nullptr; }

Timekeeper* Timekeeper::current() { return timekeeper; }

void Timekeeper::begin_call() { ++calls_; }

void Timekeeper::time(const StepProfile& step, const Launch& launch) {
  const size_t place = places_.try_emplace(&step, records_.size()).first->second;
  if (place == records_.size()) records_.push_back({&step});
  const double before_ms = total_ms_;
  const double ms = milliseconds_of(launch);
  Record& record = records_[place];
  record.ms.resize(calls_);
  record.ms.back() += ms - (total_ms_ - before_ms);
  ++record.runs;
  total_ms_ = before_ms + ms;
}

std::vector<StepProfile> Timekeeper::steps() const {
  std::vector<StepProfile> steps;
  for (const Record& record : records_) {
    StepProfile& step = steps.emplace_back(*record.step);
    plan::multiply(step, record.runs / calls_);
    step.us = 1000 * typical(record.ms);
  }
  return steps;
}

}  // namespace hotgraph::cpu

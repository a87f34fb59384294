#include "plan/occupancy.h"

#include <algorithm>
#include <bit>

namespace hotgraph::plan {
namespace {

void add_run(std::map<size_t, size_t>& runs, size_t start, size_t end) {
  auto run = runs.upper_bound(start);
  run = run != runs.begin() && std::prev(run)->second >= start ? std::prev(run) : runs.emplace_hint(run, start, end);
  run->second = std::max(run->second, end);
  for (auto next = std::next(run); next != runs.end() && next->first <= run->second; next = runs.erase(next))
    run->second = std::max(run->second, next->second);
}

/// The end of the last run that these bytes meet, or their own start.
size_t skip_runs(const std::map<size_t, size_t>& runs, size_t start, size_t bytes) {
  const auto beyond = runs.lower_bound(start + bytes);
  return beyond == runs.begin() ? start : std::max(start, std::prev(beyond)->second);
}

}  // namespace

Occupancy::Occupancy(size_t steps) : length_(std::bit_ceil(steps)), periods_(2 * length_) {}

template <class Visit>
void Occupancy::for_each_period(size_t first, size_t last, const Visit& visit, size_t index, size_t start,
                                size_t length) {
  if (last < start || start + length <= first) return;
  const bool is_within = first <= start && start + length - 1 <= last;
  visit(periods_[index], is_within);
  if (is_within) return;
  for_each_period(first, last, visit, 2 * index, start, length / 2);
  for_each_period(first, last, visit, 2 * index + 1, start + length / 2, length / 2);
}

size_t Occupancy::place(size_t bytes, size_t first, size_t last) {
  if (bytes == 0) return 0;
  const auto for_each = [&](const auto& visit) { for_each_period(first, last, visit, 1, 0, length_); };
  size_t offset = 0;
  for (size_t tried = 1; tried != offset;) {
    tried = offset;
    for_each([&](const Period& period, bool is_within) {
      offset = skip_runs(is_within ? period.at_some_step : period.throughout, offset, bytes);
    });
  }
  for_each([&](Period& period, bool is_within) {
    add_run(period.at_some_step, offset, offset + bytes);
    if (is_within) add_run(period.throughout, offset, offset + bytes);
  });
  return offset;
}

}  // namespace hotgraph::plan

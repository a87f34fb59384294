// A profile as a table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports.h"
#include "scope.h"
#include "table.h"

namespace hotgraph::cli {
namespace {

/// The columns before these hold numbers.
constexpr size_t kFirstTextColumn = 6;

Row heading(const Row& texts) {
  Row row = {"us", "share", "floor", "TFLOP/s", "GB/s", "kernels"};
  row.insert(row.end(), texts.begin(), texts.end());
  return row;
}

Row row_of(const StepProfile& step, double total_us, const Row& texts) {
  const auto ratio = [](double amount, double whole, int decimals) {
    return amount > 0 && whole > 0 ? fmt::format("{:.{}f}", amount / whole, decimals) : "-";
  };
  Row row = {fmt::format("{:.1f}", step.us),      fmt::format("{:.1f}%", total_us > 0 ? 100 * step.us / total_us : 0),
             ratio(step.floor_us, 1, 1),          ratio(step.flops, 1e6 * step.us, step.flops < 1e7 * step.us ? 2 : 0),
             ratio(step.bytes, 1e3 * step.us, 0), std::to_string(step.kernels)};
  row.insert(row.end(), texts.begin(), texts.end());
  return row;
}

std::string tensors_text(const std::vector<TensorSpec>& tensors) {
  constexpr size_t kMostTensors = 4;
  Row words;
  for (const TensorSpec& tensor : std::span(tensors).first(std::min(tensors.size(), kMostTensors)))
    words.push_back(fmt::format("{}[{}]", name_of(tensor.dtype), fmt::join(tensor.shape.dims(), ",")));
  return fmt::format("{}{}", fmt::join(words, " "), tensors.size() > kMostTensors ? " ..." : "");
}

std::string ops_text(const Row& ops) {
  constexpr size_t kMostOps = 5;
  const size_t shown = std::min(ops.size(), kMostOps);
  return fmt::format("{}{}", fmt::join(std::span(ops).first(shown), " "),
                     shown < ops.size() ? fmt::format(" +{}", ops.size() - shown) : "");
}

std::string kind_of(const StepProfile& step) {
  if (step.tactic == "host") return step.tactic;
  return step.ops.empty() ? step.name : step.ops.front();
}

void add(StepProfile& sum, const StepProfile& step) {
  sum.kernels += step.kernels;
  for (const auto figure : {&StepProfile::us, &StepProfile::floor_us, &StepProfile::flops, &StepProfile::bytes})
    sum.*figure += step.*figure;
}

}  // namespace

void print_steps(const Profile& profile) {
  StepProfile total;
  std::map<std::string, StepProfile> sums;
  for (const StepProfile& step : profile.steps) {
    add(total, step);
    add(sums[kind_of(step)], step);
  }

  const std::string scope = common_scope(names_of(profile.steps));
  std::vector<Row> rows = {heading({"layer", "ops", "tactic", "tensors"})};
  for (const StepProfile& step : profile.steps) {
    if (step.runs == 0) continue;
    const std::string tensors =
        step.outputs.empty() ? "" : tensors_text(step.inputs) + " -> " + tensors_text(step.outputs);
    const std::string name = without_scope(step.name, scope);
    rows.push_back(row_of(step, total.us, {name, ops_text(step.ops), step.tactic, tensors}));
  }
  print_table(rows, kFirstTextColumn);

  std::vector<std::pair<std::string, StepProfile>> kinds(sums.begin(), sums.end());
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second.us; });
  kinds.emplace_back("total", total);
  rows = {heading({"first op"})};
  for (const auto& [kind, sum] : kinds) rows.push_back(row_of(sum, total.us, {kind}));
  print_table(rows, kFirstTextColumn);
}

}  // namespace hotgraph::cli

// Several precisions and batch sizes in one table.
#include <set>

#include "rows.h"
#include "table.h"

namespace hotgraph::cli {
namespace {

std::string error_text(const Setup& setup) {
  if (setup.precision == Precision::fp32) return "0";
  return setup.accuracy.error ? fmt::format("{:.2g}", *setup.accuracy.error) : "-";
}

/// What a reader must know to judge a precision's rows.
void print_remarks(const Setup& setup) {
  if (setup.precision == Precision::fp32) return;
  const Accuracy& accuracy = setup.accuracy;
  std::vector<std::string> remarks;
  if (setup.arithmetic != setup.precision)
    remarks.push_back(fmt::format("computed in {}, as the device lacks it", to_string(setup.arithmetic)));
  if (!accuracy.work.empty()) remarks.push_back(work_text(accuracy));
  remarks.push_back(fmt::format("error {} {}", accuracy.error ? "measured" : "not measured:", accuracy.method));
  row(to_string(setup.precision), "{}", fmt::join(remarks, "; "));
}

}  // namespace

void print_text(const BenchComparison& report) {
  const BenchReport& first = report.rows.front().bench;
  row("device", "{}", first.setup.device);
  std::set<Precision> precisions;
  std::set<int64_t> batches;
  for (const BenchComparison::Row& each : report.rows) {
    if (precisions.insert(each.bench.setup.precision).second) print_remarks(each.bench.setup);
    batches.insert(each.bench.batch);
  }

  std::vector<Row> rows = {{"batch", "precision", "compute ms", "end to end ms", "p99 ms", "items/s",
                            fmt::format("vs batch {}", first.batch), "vs " + to_string(first.setup.precision),
                            "error"}};
  for (const auto& [bench, speedup, batch_speedup] : report.rows) {
    const auto ms = [](double value) { return fmt::format("{:.3f}", value); };
    rows.push_back({std::to_string(bench.batch), to_string(bench.setup.precision), ms(bench.compute.median),
                    ms(bench.end_to_end.median), ms(bench.end_to_end.p99), fmt::format("{:.1f}", bench.items_per_s),
                    fmt::format("{:.2f}x", batch_speedup), fmt::format("{:.2f}x", speedup), error_text(bench.setup)});
  }
  // With one precision or one batch size, that column would compare each row with itself.
  constexpr size_t kBatchSpeedupColumn = 6;
  for (Row& cells : rows) {
    if (precisions.size() == 1) cells.erase(cells.begin() + kBatchSpeedupColumn + 1);
    if (batches.size() == 1) cells.erase(cells.begin() + kBatchSpeedupColumn);
  }
  print_table(rows, rows.front().size());
}

}  // namespace hotgraph::cli

// What a build made, in about a dozen lines.
#include <set>

#include "rows.h"
#include "scope.h"

namespace hotgraph::cli {
namespace {

std::string specs_text(const std::vector<TensorSpec>& specs) {
  std::vector<std::string> words(specs.size());
  std::ranges::transform(specs, words.begin(), spec_text);
  return list_text(words);
}

void print_interface(const BuildReport& report) {
  const Signature& first = report.signatures.front();
  const std::vector<std::string> others = names_of(std::span(report.signatures).subspan(1));
  row("signature", "{}{}", first.name, others.empty() ? "" : fmt::format(" (also {})", list_text(others)));
  row("  inputs", "{}", specs_text(first.inputs));
  row("  outputs", "{}", specs_text(first.outputs));
  print_reasons("left out", report.left_out);
}

void print_graph(const BuildReport& report, std::span<const BuildReport::Tuned> plans) {
  std::vector<std::string> counts;
  if (report.size.model_nodes) counts.push_back(count_text(*report.size.model_nodes, "node") + " in");
  counts.push_back(count_text(report.size.ops, "op") + " after rewriting");
  if (!plans.empty()) counts.push_back(count_text(plans.front().outline.kernels, "kernel") + " out");
  row("graph", "{}", fmt::join(counts, ", "));
  for (const auto& [signature, shapes, outline] : plans) {
    row("tuned", "for {}: {}, {} of buffers", shapes_text(shapes), count_text(outline.kernels, "kernel"),
        size_text(outline.buffer_bytes));
  }
  std::map<std::string, std::vector<std::string>> untuned;
  for (const auto& [signature, reason] : report.not_tuned) untuned[reason].push_back(signature);
  for (const auto& [reason, signatures] : untuned) row("not tuned", "{}: {}", list_text(signatures), reason);
}

/// Plans for other shapes are mostly slow for the same reasons, so each reason is given once.
void print_slow_paths(std::span<const BuildReport::Tuned> plans) {
  std::set<std::string> reasons;
  for (const BuildReport::Tuned& plan : plans) {
    for (const SlowPath& path : plan.outline.slow_paths) {
      if (reasons.insert(path.reason).second) print_slow_path(path);
    }
  }
  if (reasons.empty()) row("slow path", "{}", plans.empty() ? "not known without a --shape" : "none");
}

}  // namespace

void print_text(const BuildReport& report) {
  const Setup& setup = report.setup;
  std::vector<BuildReport::Tuned> plans = report.tuned;
  std::erase_if(plans, [&](const auto& plan) { return plan.signature != report.signatures.front().name; });

  row("built", "in {} on {}, in {:.2f} s", precision_text(setup), setup.device, report.build_s);
  print_interface(report);
  print_graph(report, plans);
  if (setup.precision == Precision::fp32) row("work", "all in the model's own types, so there is no error to measure");
  print_accuracy(setup.accuracy, setup.precision, kListedLayers);
  if (!plans.empty())
    row("memory", "{} on the device, for weights and buffers", size_text(plans.back().outline.device_bytes));
  print_slow_paths(plans);
  row("saved", "{} ({})", report.path, size_text(report.bytes));
  if (!report.calibration.empty()) row("saved", "{} (the calibration)", report.calibration);
}

}  // namespace hotgraph::cli

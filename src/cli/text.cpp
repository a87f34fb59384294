#include "rows.h"

namespace hotgraph::cli {
namespace {

void print_specs(std::string_view label, const std::vector<TensorSpec>& specs) {
  for (const TensorSpec& spec : specs) row(label, "{}", spec_text(spec));
}

void print_signatures(const std::vector<Signature>& signatures, const Reasons& left_out) {
  for (const Signature& signature : signatures) {
    row("signature", "{}", signature.name);
    print_specs("  input", signature.inputs);
    print_specs("  output", signature.outputs);
  }
  print_reasons("left out", left_out);
}

void print_latency(std::string_view label, const Latency& latency) {
  row(label, "{:.3f} ms median, {:.3f} ms p90, {:.3f} ms p99, over {} calls", latency.median, latency.p90, latency.p99,
      latency.samples);
}

std::string percent(double share) { return fmt::format("{:.2f}%", 100 * share); }

bool may_take_images(const Signature& signature) {
  return std::ranges::any_of(signature.inputs, [](const TensorSpec& input) {
    return input.dtype == DType::string || !input.shape.has_rank() || input.shape.rank() > 2;
  });
}

void print_score(std::string_view label, const Evaluation& evaluation, std::optional<double> Scores::* member) {
  const std::optional<double>& score = evaluation.scores.*member;
  if (!score) return;
  const std::optional<double> reference = evaluation.comparison ? evaluation.comparison->scores.*member : std::nullopt;
  row(label, "{}{}", percent(*score), reference ? fmt::format(" (FP32 {})", percent(*reference)) : "");
}

}  // namespace

void print_text(const Inspection& report) {
  row("format", "{}", report.format);
  if (report.precision) row("precision", "{}", to_string(*report.precision));
  if (report.precision && report.accuracy) print_accuracy(*report.accuracy, *report.precision, kListedLayers);
  for (const auto& tags : report.tag_sets) row("tags", "{}", fmt::join(tags, ","));
  print_signatures(report.signatures, report.left_out);
  for (const Inspection::OpCount& op : report.ops)
    row(&op == report.ops.data() ? "ops" : "", "{:>5}  {}", op.count, op.op);
  for (const Inspection::OpCount& op : report.ops) {
    if (!op.supported) row("unsupported", "{}, such as '{}'", op.op, op.example_node);
  }
}

void print_text(const RunReport& report) {
  row("ran", "in {} on {}", precision_text(report.setup), report.setup.device);
  print_accuracy(report.setup.accuracy, report.setup.precision, 0);
  print_specs("  output", report.outputs);
  row("saved", "{}", report.path);
}

void print_text(const BenchReport& report) {
  const Timing& timing = report.timing;
  print_setup(report.setup);
  row("inputs", "{}", shapes_text(report.shapes));
  row("load", "{:.2f} s", report.load_s);
  print_latency("compute", report.compute);
  print_latency("end to end", report.end_to_end);
  row("throughput", "{:.1f} items/s", report.items_per_s);
  row("peak memory", "{}", size_text(timing.peak_device_bytes));
  row("kernels", "{}", timing.kernels);
  row("host ops", "{}", timing.host_ops.empty() ? "none" : fmt::to_string(fmt::join(timing.host_ops, ", ")));
  row("host syncs", "{}", timing.host_syncs);
}

void print_text(const ProfileReport& report) {
  const Profile& profile = report.profile;
  print_setup(report.setup);
  row("inputs", "{}", shapes_text(report.shapes));
  row("compute", "{:.3f} ms", profile.compute_ms);
  std::vector<std::string> rates;
  for (const auto& [precision, rate] : profile.attainable.flops_per_s)
    rates.push_back(fmt::format("{:.4g} in {}", rate / 1e12, to_string(precision)));
  if (!rates.empty())
    row("attainable", "{:.0f} GB/s; TFLOP/s: {}", profile.attainable.bytes_per_s / 1e9, fmt::join(rates, ", "));
  for (const SlowPath& path : report.outline.slow_paths) print_slow_path(path);
  print_steps(profile);
}

void print_text(const EvalReport& report) {
  const Evaluation& evaluation = report.evaluation;
  print_setup(report.setup);
  row("samples", "{}, in batches of {}, in {:.2f} s", evaluation.samples, evaluation.batch, evaluation.total_s);
  if (!evaluation.output.empty()) row("output", "{}", evaluation.output);
  if (const int64_t offset = evaluation.scores.label_offset) row("label offset", "{:+}", offset);
  print_score("top-1", evaluation, &Scores::top1);
  print_score("top-5", evaluation, &Scores::top5);
  print_score("mean IoU", evaluation, &Scores::mean_iou);
  print_score("pixels right", evaluation, &Scores::pixel_accuracy);
  if (const auto& comparison = evaluation.comparison) {
    if (comparison->agreement) row("agreement", "{} with FP32", percent(*comparison->agreement));
    for (const auto& [name, error] : comparison->errors) row("difference", "{:.3g} from FP32, in {}", error, name);
  }
  row("throughput", "{:.1f} {}/s", evaluation.items_per_s,
      may_take_images(evaluation.engine.signature()) ? "images" : "samples");
  print_latency("latency", report.latency);
  if (const auto& verdict = evaluation.verdict) row(verdict->passed ? "pass" : "fail", "{}", verdict->reason);
}

}  // namespace hotgraph::cli

#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports.h"
#include "terminal.h"

namespace hotgraph::cli {
namespace {

constexpr size_t kListedLayers = 12;

/// A label and its text. Every name from a model passes through here.
template <class... Args>
void row(std::string_view label, fmt::format_string<Args...> text, Args&&... args) {
  fmt::println("{:<13}{}", label, printable(fmt::format(text, std::forward<Args>(args)...)));
}

void print_specs(std::string_view label, const std::vector<TensorSpec>& specs) {
  for (const TensorSpec& spec : specs) row(label, "{}  {}{}", spec.name, name_of(spec.dtype), spec.shape.to_string());
}

void print_reasons(std::string_view label, const Reasons& reasons) {
  for (const auto& [signature, reason] : reasons) {
    row(label, "{}", signature);
    for (const auto line : std::views::split(reason, '\n')) row("", "{}", std::string_view(line.begin(), line.end()));
  }
}

void print_signatures(const std::vector<Signature>& signatures, const Reasons& left_out) {
  for (const Signature& signature : signatures) {
    row("signature", "{}", signature.name);
    print_specs("  input", signature.inputs);
    print_specs("  output", signature.outputs);
  }
  print_reasons("left out", left_out);
}

std::string shapes_text(const NamedShapes& shapes) {
  std::vector<std::string> words;
  for (const auto& [name, shape] : shapes) words.push_back(fmt::format("{} {}", name, shape));
  return words.empty() ? "no inputs" : fmt::to_string(fmt::join(words, ", "));
}

std::string size_text(size_t bytes) {
  const double kilobytes = static_cast<double>(bytes) / 1000;
  return kilobytes < 1000 ? fmt::format("{:.1f} kB", kilobytes) : fmt::format("{:.1f} MB", kilobytes / 1000);
}

void print_latency(std::string_view label, const Latency& latency) {
  row(label, "{:.3f} ms median, {:.3f} ms p90, {:.3f} ms p99, over {} calls", latency.median, latency.p90, latency.p99,
      latency.samples);
}

std::string precision_text(const Setup& setup) {
  if (setup.arithmetic == setup.precision) return to_string(setup.precision);
  return fmt::format("{} (computed in {}, as the device lacks it)", to_string(setup.precision),
                     to_string(setup.arithmetic));
}

std::string percent(double share) { return fmt::format("{:.2f}%", 100 * share); }

/// It names the first `most_layers` of those that were raised.
void print_accuracy(const Accuracy& accuracy, Precision precision, size_t most_layers) {
  if (precision == Precision::fp32) return;
  const std::string bound =
      accuracy.max_error == kAnyError ? "no bound" : fmt::format("bound {:g}", accuracy.max_error);
  if (accuracy.error) {
    row("error", "{:.3g} against FP32 ({}), {}", *accuracy.error, bound, accuracy.method);
  } else if (!accuracy.method.empty()) {
    row("error", "not measured: {}", accuracy.method);
  }
  std::vector<std::string> shares;
  for (const auto& [each, share] : std::views::reverse(accuracy.work)) {
    shares.push_back(fmt::format("{:.1f}% in {}", 100 * share, to_string(each)));
  }
  if (!shares.empty()) row("work", "{}", fmt::join(shares, ", "));

  const size_t raised = accuracy.raised.size();
  if (raised > 0) row("raised", "{} {}, to meet the bound", raised, raised == 1 ? "layer" : "layers");
  if (accuracy.is_compact) row("", "the large ones keep their 8-bit weights");
  for (const auto& layer : std::views::take(accuracy.raised, most_layers))
    row("", "{}  {}", to_string(layer.precision), layer.name);
  if (most_layers > 0 && raised > most_layers) row("", "and {} more, which --json lists", raised - most_layers);
}

void print_setup(const Setup& setup) {
  row("device", "{}", setup.device);
  row("precision", "{}", precision_text(setup));
  print_accuracy(setup.accuracy, setup.precision, 0);
}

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

void print_text(const BuildReport& report) {
  print_signatures(report.signatures, report.left_out);
  for (const auto& [signature, shapes] : report.tuned) row("tuned", "{} for {}", signature, shapes_text(shapes));
  print_reasons("not tuned", report.not_tuned);
  row("built", "in {} on {}, in {:.2f} s", precision_text(report.setup), report.setup.device, report.build_s);
  print_accuracy(report.setup.accuracy, report.setup.precision, kListedLayers);
  row("saved", "{} ({})", report.path, size_text(report.bytes));
  if (!report.calibration.empty()) row("saved", "{} (the calibration)", report.calibration);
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

#include "rows.h"

#include <ranges>

#include "scope.h"

namespace hotgraph::cli {
namespace {

/// Several to a line, which starts with their precision.
void print_raised(std::span<const Accuracy::Layer> layers) {
  constexpr size_t kLineWidth = 100;
  const std::string scope = common_scope(names_of(layers));
  std::vector<std::pair<Precision, std::string>> lines;
  for (const auto& [full_name, precision, is_spared] : layers) {
    const std::string name = without_scope(full_name, scope);
    if (!lines.empty() && lines.back().first == precision && lines.back().second.size() + name.size() < kLineWidth) {
      lines.back().second += ", " + name;
    } else {
      lines.emplace_back(precision, name);
    }
  }
  for (const auto& [precision, names] : lines) row("", "{}  {}", to_string(precision), names);
}

}  // namespace

std::string count_text(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_text(const std::vector<std::string>& words) {
  constexpr size_t kMostWords = 4;
  if (words.empty()) return "none";
  if (words.size() <= kMostWords) return fmt::to_string(fmt::join(words, ", "));
  return fmt::format("{} and {} more", fmt::join(std::span(words).first(kMostWords - 1), ", "),
                     words.size() - kMostWords + 1);
}

std::string spec_text(const TensorSpec& spec) {
  return fmt::format("{}  {}{}", spec.name, name_of(spec.dtype), spec.shape.to_string());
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

std::string precision_text(const Setup& setup) {
  if (setup.arithmetic == setup.precision) return to_string(setup.precision);
  return fmt::format("{} (computed in {}, as the device lacks it)", to_string(setup.precision),
                     to_string(setup.arithmetic));
}

std::string work_text(const Accuracy& accuracy) {
  std::vector<std::string> shares;
  for (const auto& [precision, share] : std::views::reverse(accuracy.work))
    shares.push_back(fmt::format("{:.1f}% in {}", 100 * share, to_string(precision)));
  return fmt::to_string(fmt::join(shares, ", "));
}

void print_reasons(std::string_view label, const Reasons& reasons) {
  for (const auto& [signature, reason] : reasons) {
    row(label, "{}", signature);
    for (const auto line : std::views::split(reason, '\n')) row("", "{}", std::string_view(line.begin(), line.end()));
  }
}

void print_accuracy(const Accuracy& accuracy, Precision precision, size_t most_layers) {
  if (precision == Precision::fp32) return;
  const std::string bound =
      accuracy.max_error == kAnyError ? "no bound" : fmt::format("bound {:g}", accuracy.max_error);
  if (accuracy.error) {
    row("error", "{:.3g} against FP32 ({}), {}", *accuracy.error, bound, accuracy.method);
  } else if (!accuracy.method.empty()) {
    row("error", "not measured: {}", accuracy.method);
  }
  if (!accuracy.work.empty()) row("work", "{}", work_text(accuracy));

  const size_t raised = accuracy.raised.size();
  if (raised > 0) row("raised", "{}, to meet the bound", count_text(raised, "layer"));
  if (accuracy.is_compact) row("", "large ones keep their 8-bit weights");
  print_raised(std::span(accuracy.raised).first(std::min(raised, most_layers)));
  if (most_layers > 0 && raised > most_layers) row("", "and {} more, which --json lists", raised - most_layers);
}

void print_setup(const Setup& setup) {
  row("device", "{}", setup.device);
  row("precision", "{}", precision_text(setup));
  print_accuracy(setup.accuracy, setup.precision, 0);
}

void print_slow_path(const SlowPath& path) {
  if (path.steps == 0) return row("slow path", "{}", path.reason);
  row("slow path", "{}: {} ({}), such as '{}'", path.reason, count_text(path.steps, "op"), list_text(path.ops),
      path.example);
}

}  // namespace hotgraph::cli

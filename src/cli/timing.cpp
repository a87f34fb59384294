// The commands that time a model: bench and profile.
#include <fmt/format.h>

#include "common.h"
#include "outputs.h"

namespace hotgraph::cli {
namespace {

NamedShapes shapes_of(const NamedTensors& tensors) {
  NamedShapes shapes;
  for (const auto& [name, tensor] : tensors) shapes[name] = tensor.shape();
  return shapes;
}

std::vector<NamedShapes> shapes_to_time(const Signature& signature, const NamedTensors& given,
                                        const Arguments& arguments) {
  if (arguments.inputs.empty()) return requested_shapes(signature, arguments);
  return {complete_shapes(signature, shapes_of(given))};
}

NamedTensors inputs_to_time(const Signature& signature, const NamedShapes& shapes, const NamedTensors& given,
                            const Arguments& arguments) {
  return arguments.inputs.empty() ? random_inputs(signature, shapes) : given;
}

/// The first extent of the first input that leaves it open, or else of the first input that has one.
int64_t batch_of(const Signature& signature, const NamedShapes& shapes) {
  std::optional<int64_t> fixed;
  for (const TensorSpec& input : signature.inputs) {
    const Dims& shape = shapes.at(input.name);
    if (shape.empty()) continue;
    if (!input.shape.has_rank() || input.shape[0] == kUnknown) return shape[0];
    if (!fixed) fixed = shape[0];
  }
  return fixed.value_or(1);
}

/// One engine, at each batch size.
std::vector<BenchReport> bench(const NamedTensors& given, const Arguments& arguments) {
  const auto start = Clock::now();
  const Engine engine = compile_for(given, arguments);
  const double compile_s = seconds_since(start);
  const Signature& signature = engine.signature();
  std::vector<BenchReport> reports;
  for (const NamedShapes& shapes : shapes_to_time(signature, given, arguments)) {
    BenchReport report{setup_of(engine), signature.name, shapes, batch_of(signature, shapes)};
    const auto tuning = Clock::now();
    engine.warm_up(shapes);
    report.load_s = compile_s + seconds_since(tuning);
    report.timing = engine.time(inputs_to_time(signature, shapes, given, arguments), {}, arguments.seconds);
    report.compute = summarize(report.timing.compute_ms);
    report.end_to_end = summarize(report.timing.end_to_end_ms);
    report.items_per_s = 1000 * static_cast<double>(report.batch) / report.end_to_end.median;
    reports.push_back(std::move(report));
  }
  return reports;
}

/// One of several precisions gets only the options that it has a use for. The narrowest gets all, and so refuses any
/// that none could use.
Arguments in_precision(Arguments arguments, Precision precision) {
  arguments.options.precision = precision;
  if (precision == std::ranges::max(arguments.precisions)) return arguments;
  arguments.options.accuracy.calibration.clear();
  if (precision == Precision::fp32) arguments.calibration_data.clear();
  return arguments;
}

/// For each precision in the order given, its report at each batch size.
std::vector<std::vector<BenchReport>> bench_precisions(const Arguments& arguments) {
  const NamedTensors given = read_inputs(arguments);
  if (arguments.precisions.empty()) return {bench(given, arguments)};
  // The narrowest goes first, as it is the likeliest to be refused.
  std::map<Precision, std::vector<BenchReport>, std::greater<>> measured;
  for (const Precision precision : arguments.precisions) measured[precision];
  for (auto& [precision, reports] : measured) reports = bench(given, in_precision(arguments, precision));
  std::vector<std::vector<BenchReport>> ordered;
  for (const Precision precision : arguments.precisions) ordered.push_back(measured.at(precision));
  return ordered;
}

/// A report may be passed on, so it leaves out the folders.
std::string short_name(const std::filesystem::path& model) {
  return weakly_canonical(absolute(model)).filename().string();
}

}  // namespace

void bench_command(const Arguments& arguments) {
  const std::vector<std::vector<BenchReport>> grid = bench_precisions(arguments);
  BenchComparison comparison;
  for (size_t batch = 0; batch < grid.front().size(); ++batch) {
    for (const std::vector<BenchReport>& reports : grid) {
      const double rate = reports[batch].items_per_s;
      comparison.rows.push_back(
          {reports[batch], rate / grid.front()[batch].items_per_s, rate / reports.front().items_per_s});
    }
  }
  comparison.rows.size() == 1 ? show(comparison.rows.front().bench, arguments) : show(comparison, arguments);
}

void profile_command(const Arguments& arguments) {
  check_profile_outputs(arguments);
  const NamedTensors given = read_inputs(arguments);
  const Engine engine = compile_for(given, arguments);
  const Signature& signature = engine.signature();
  ProfileReport report{short_name(arguments.model), setup_of(engine), signature.name,
                       shapes_to_time(signature, given, arguments).front(), engine.graph_size()};
  const NamedTensors inputs = inputs_to_time(signature, report.shapes, given, arguments);
  if (!arguments.report.empty()) {
    const std::filesystem::path& reference = arguments.eval.reference;
    report.layers = engine.measure_layers(inputs, reference.empty() ? arguments.model : reference, arguments.options);
  }
  report.profile = engine.profile(inputs, {}, arguments.seconds);
  report.outline = engine.outline(report.shapes);

  Texts files;
  if (!arguments.output.empty()) files[arguments.output] = timeline_of(report);
  if (!arguments.report.empty()) files[arguments.report] = page_of(report);
  write_texts(files);
  show(report, arguments);
}

}  // namespace hotgraph::cli

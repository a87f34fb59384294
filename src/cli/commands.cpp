#include "commands.h"

#include <chrono>
#include <cmath>

#include <fmt/format.h>

#include "hotgraph/npz.h"
#include "outputs.h"
#include "reports.h"
#include "terminal.h"

namespace hotgraph::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

template <class Report>
void show(const Report& report, const Arguments& arguments) {
  end_progress();
  arguments.json ? print_json(report) : print_text(report);
}

DataOptions data_options(const Arguments& arguments) {
  DataOptions data = arguments.eval.data;
  if (!arguments.shapes.empty()) data.shapes = arguments.shapes.front();
  data.threads = arguments.runtime.threads;
  return data;
}

ModelOptions model_options(const Arguments& arguments) {
  ModelOptions options = arguments.options;
  if (arguments.calibration_data.empty()) return options;
  DataOptions data = data_options(arguments);
  data.path = arguments.calibration_data;
  data.limit = arguments.calibration_limit;
  options.accuracy.samples = read_samples(data);
  return options;
}

Engine compile_for(const NamedTensors& inputs, const Arguments& arguments) {
  ModelOptions options = model_options(arguments);
  if (!inputs.empty()) options.accuracy.example = inputs;
  for (const auto& [name, tensor] : inputs) {
    if (!name.empty()) options.available_inputs.push_back(name);
  }
  return compile(arguments.model, options, arguments.runtime);
}

Setup setup_of(const Engine& engine) {
  return {engine.device(), engine.precision(), engine.arithmetic(), engine.accuracy()};
}

NamedTensors read_inputs(const Arguments& arguments) {
  return arguments.inputs.empty() ? NamedTensors{} : read_npz(arguments.inputs);
}

/// Each set of --shape at each --batch.
std::vector<NamedShapes> requested_shapes(const Signature& signature, const Arguments& arguments) {
  std::vector<NamedShapes> sets;
  for (const NamedShapes& given : arguments.shapes.empty() ? std::vector<NamedShapes>(1) : arguments.shapes) {
    if (arguments.batches.empty()) sets.push_back(complete_shapes(signature, given));
    for (const int64_t batch : arguments.batches) sets.push_back(complete_shapes(signature, given, batch));
  }
  return sets;
}

/// Shapes that the user asked for must work. Those that are only a guess need not.
void tune(const Engine& engine, const Signature& signature, const Arguments& arguments, BuildReport& report) {
  const bool is_default = &signature == &engine.signature();
  const bool asked = is_default && !(arguments.shapes.empty() && arguments.batches.empty());
  try {
    for (const NamedShapes& shapes : requested_shapes(signature, asked ? arguments : Arguments{})) {
      engine.warm_up(shapes, signature.name);
      report.tuned.push_back({signature.name, shapes});
    }
  } catch (const InputError& error) {
    if (asked) throw;
    report.not_tuned[signature.name] = error.what();
  }
}

NamedShapes shapes_of(const NamedTensors& tensors) {
  NamedShapes shapes;
  for (const auto& [name, tensor] : tensors) shapes[name] = tensor.shape();
  return shapes;
}

NamedShapes shapes_to_time(const Signature& signature, const NamedTensors& inputs, const Arguments& arguments) {
  return arguments.inputs.empty() ? requested_shapes(signature, arguments).front()
                                  : complete_shapes(signature, shapes_of(inputs));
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

std::optional<int64_t> requested_batch(const Arguments& arguments) {
  if (!arguments.batches.empty()) return arguments.batches.front();
  if (arguments.shapes.empty()) return std::nullopt;
  const Dims& shape = arguments.shapes.front().begin()->second;
  return shape.empty() ? std::nullopt : std::optional(shape[0]);
}

Latency summarize(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto percentile = [&](double share) {
    return samples[static_cast<size_t>(std::ceil(share * static_cast<double>(samples.size()))) - 1];
  };
  return {percentile(0.5), percentile(0.9), percentile(0.99), samples.size()};
}

}  // namespace

void inspect_command(const Arguments& arguments) {
  if (arguments.graph) {
    fmt::print("{}", printable_lines(graph_text(arguments.model, arguments.options)));
  } else {
    show(inspect(arguments.model, arguments.options), arguments);
  }
}

void run_command(const Arguments& arguments) {
  check_outputs(arguments);
  const NamedTensors inputs = read_inputs(arguments);
  const Engine engine = compile_for(inputs, arguments);
  const NamedTensors outputs = engine.run(inputs);
  write_npz(arguments.output, outputs);

  RunReport report{arguments.output.string(), setup_of(engine)};
  for (const auto& [name, tensor] : outputs) report.outputs.push_back({name, tensor.dtype(), tensor.shape()});
  show(report, arguments);
}

void build_command(const Arguments& arguments) {
  const auto start = Clock::now();
  check_outputs(arguments);
  ModelOptions options = model_options(arguments);
  options.every_signature = true;
  const Engine engine = compile(arguments.model, options, arguments.runtime);

  BuildReport report{arguments.output.string(), setup_of(engine), engine.signatures(), engine.left_out()};
  for (const Signature& signature : engine.signatures()) tune(engine, signature, arguments, report);
  save_outputs(engine, arguments);
  report.calibration = arguments.saved_calibration.string();
  report.bytes = file_size(arguments.output);
  report.build_s = seconds_since(start);
  show(report, arguments);
}

void bench_command(const Arguments& arguments) {
  NamedTensors inputs = read_inputs(arguments);
  const auto start = Clock::now();
  const Engine engine = compile_for(inputs, arguments);
  const Signature& signature = engine.signature();
  BenchReport report{setup_of(engine), signature.name};
  report.shapes = shapes_to_time(signature, inputs, arguments);
  engine.warm_up(report.shapes);
  report.load_s = seconds_since(start);

  if (arguments.inputs.empty()) inputs = random_inputs(signature, report.shapes);
  report.timing = engine.time(inputs, {}, arguments.seconds);
  report.compute = summarize(report.timing.compute_ms);
  report.end_to_end = summarize(report.timing.end_to_end_ms);
  report.batch = batch_of(signature, report.shapes);
  report.items_per_s = 1000 * static_cast<double>(report.batch) / report.end_to_end.median;
  show(report, arguments);
}

void profile_command(const Arguments& arguments) {
  if (!arguments.output.empty()) check_outputs(arguments);
  NamedTensors inputs = read_inputs(arguments);
  const Engine engine = compile_for(inputs, arguments);
  const Signature& signature = engine.signature();
  ProfileReport report{setup_of(engine), signature.name, shapes_to_time(signature, inputs, arguments)};
  if (arguments.inputs.empty()) inputs = random_inputs(signature, report.shapes);
  report.profile = engine.profile(inputs, {}, arguments.seconds);
  if (!arguments.output.empty()) write_timeline(arguments.output, report);
  show(report, arguments);
}

void eval_command(const Arguments& arguments) {
  EvalOptions options = arguments.eval;
  options.data = data_options(arguments);
  options.data.batch = requested_batch(arguments);
  options.ignores_labels = options.labels == "none";
  if (options.ignores_labels) options.labels.clear();
  const Evaluation evaluation = evaluate(arguments.model, options, model_options(arguments), arguments.runtime);
  show(EvalReport{setup_of(evaluation.engine), evaluation, summarize(evaluation.latency_ms)}, arguments);
  if (evaluation.verdict && !evaluation.verdict->passed) throw Error(evaluation.verdict->reason);
}

}  // namespace hotgraph::cli

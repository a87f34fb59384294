#include "commands.h"

#include <fmt/format.h>

#include "common.h"
#include "hotgraph/npz.h"
#include "outputs.h"

namespace hotgraph::cli {
namespace {

/// Shapes that the user asked for must work. Those that are only a guess need not.
void tune(const Engine& engine, const Signature& signature, const Arguments& arguments, BuildReport& report) {
  const bool is_default = &signature == &engine.signature();
  const bool asked = is_default && !(arguments.shapes.empty() && arguments.batches.empty());
  try {
    for (const NamedShapes& shapes : requested_shapes(signature, asked ? arguments : Arguments{})) {
      report.tuned.push_back({signature.name, shapes, engine.outline(shapes, signature.name)});
    }
  } catch (const InputError& error) {
    if (asked) throw;
    report.not_tuned[signature.name] = error.what();
  }
}

std::optional<int64_t> requested_batch(const Arguments& arguments) {
  if (!arguments.batches.empty()) return arguments.batches.front();
  if (arguments.shapes.empty()) return std::nullopt;
  const Dims& shape = arguments.shapes.front().begin()->second;
  return shape.empty() ? std::nullopt : std::optional(shape[0]);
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

  BuildReport report{arguments.output.string(), setup_of(engine), engine.signatures(), engine.left_out(),
                     engine.graph_size()};
  for (const Signature& signature : engine.signatures()) tune(engine, signature, arguments, report);
  save_outputs(engine, arguments);
  report.calibration = arguments.saved_calibration.string();
  report.bytes = file_size(arguments.output);
  report.build_s = seconds_since(start);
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

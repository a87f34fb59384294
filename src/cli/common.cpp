#include "common.h"

#include <cmath>

#include "hotgraph/npz.h"

namespace hotgraph::cli {

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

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

std::vector<NamedShapes> requested_shapes(const Signature& signature, const Arguments& arguments) {
  std::vector<NamedShapes> sets;
  for (const NamedShapes& given : arguments.shapes.empty() ? std::vector<NamedShapes>(1) : arguments.shapes) {
    if (arguments.batches.empty()) sets.push_back(complete_shapes(signature, given));
    for (const int64_t batch : arguments.batches) sets.push_back(complete_shapes(signature, given, batch));
  }
  return sets;
}

Latency summarize(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto percentile = [&](double share) {
    return samples[static_cast<size_t>(std::ceil(share * static_cast<double>(samples.size()))) - 1];
  };
  return {percentile(0.5), percentile(0.9), percentile(0.99), samples.size()};
}

}  // namespace hotgraph::cli

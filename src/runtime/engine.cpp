#include "hotgraph/engine.h"

#include "base/error.h"
#include "base/file.h"
#include "base/stopwatch.h"
#include "base/trace.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/sources.h"
#include "passes/row_independence.h"
#include "runtime/calibration_file.h"
#include "runtime/core.h"
#include "runtime/engine_file.h"
#include "runtime/inputs.h"
#include "runtime/slices.h"

namespace hotgraph {
namespace {

size_t index_of(const runtime::Core& core, std::string_view signature) {
  return runtime::index_of_signature(core.contents().signatures, signature);
}

NamedTensors execute(runtime::Core& core, const NamedTensors& inputs, std::string_view name, bool is_for_real,
                     runtime::Tally* tally = nullptr) {
  const size_t index = index_of(core, name);
  const Signature& signature = core.signatures()[index];
  const TraceRange range(signature.name.c_str());
  std::vector<Tensor> results = core.run(index, runtime::ordered_inputs(signature, inputs), is_for_real, tally);
  NamedTensors outputs;
  for (size_t output = 0; output < results.size(); ++output) {
    outputs.emplace(signature.outputs[output].name, std::move(results[output]));
  }
  return outputs;
}

std::vector<Dims> ordered_shapes(const Signature& signature, const NamedShapes& shapes) {
  const NamedShapes complete = complete_shapes(signature, shapes);
  std::vector<Dims> ordered;
  for (const TensorSpec& input : signature.inputs) ordered.push_back(complete.at(input.name));
  return ordered;
}

size_t count_ops(const ir::Graph& graph) {
  size_t count = 0;
  for (const ir::Node& node : graph.nodes()) {
    if (!node.as<ir::Constant>()) ++count;
    for (const ir::Graph& region : node.regions()) count += count_ops(region);
  }
  return count;
}

/// What `measure` returns, over about this long.
std::vector<double> sample(double seconds, const std::function<double()>& measure) {
  std::vector<double> samples;
  repeat_for(seconds, [&] { samples.push_back(measure()); });
  return samples;
}

}  // namespace

const std::vector<Signature>& Engine::signatures() const { return core_->signatures(); }

const Signature& Engine::signature(std::string_view name) const { return signatures()[index_of(*core_, name)]; }

const std::map<std::string, std::string>& Engine::left_out() const { return core_->contents().left_out; }

Precision Engine::precision() const { return core_->contents().precision; }

Precision Engine::arithmetic() const { return core_->backend().arithmetic_for(precision()); }

const Accuracy& Engine::accuracy(std::string_view signature) const {
  static const Accuracy kOfFp32;
  const auto found = core_->contents().accuracies.find(this->signature(signature).name);
  return found == core_->contents().accuracies.end() ? kOfFp32 : found->second;
}

GraphSize Engine::graph_size() const {
  return {core_->contents().model_nodes, count_ops(core_->contents().signatures.front().graph)};
}

std::string Engine::device() const { return core_->backend().description(); }

bool Engine::has_state() const { return !core_->contents().variables.empty(); }

bool Engine::has_independent_rows(std::string_view signature) const {
  return passes::has_independent_rows(core_->contents().signatures[index_of(*core_, signature)].graph);
}

bool Engine::is_elementwise(std::string_view signature) const {
  const ir::Graph& graph = core_->contents().signatures[index_of(*core_, signature)].graph;
  const auto suits = [](const ir::Node& node) {
    return ir::is_pointwise(node.op()) || (node.as<ir::Constant>() && node.output()->dims().empty());
  };
  const auto is_whole = [&](const ir::Value* output) { return output->shape() == graph.inputs()[0]->shape(); };
  return graph.inputs().size() == 1 && std::ranges::all_of(graph.nodes(), suits) &&
         std::ranges::all_of(graph.outputs(), is_whole);
}

NamedTensors Engine::run(const NamedTensors& inputs, std::string_view signature) const {
  return execute(*core_, inputs, signature, true);
}

std::future<NamedTensors> Engine::submit(NamedTensors inputs, std::string_view signature) const {
  return core_->queue().add(
      runtime::CallQueue::Call([&core = *core_, inputs = std::move(inputs), name = std::string(signature)] {
        return execute(core, inputs, name, true);
      }));
}

Tensor Engine::pinned_tensor(DType dtype, Dims shape) const {
  if (dtype == DType::string) return {dtype, std::move(shape)};
  return core_->backend().pinned_tensor(dtype, std::move(shape));
}

void Engine::warm_up(const NamedShapes& shapes, std::string_view signature) const {
  core_->warm_up(index_of(*core_, signature), ordered_shapes(this->signature(signature), shapes));
}

Outline Engine::outline(const NamedShapes& shapes, std::string_view signature) const {
  Outline outline = core_->outline(index_of(*core_, signature), ordered_shapes(this->signature(signature), shapes));
  for (const auto& [precision, share] : accuracy(signature).work) {
    const Precision wider = core_->backend().arithmetic_for(precision);
    if (wider == precision) continue;
    outline.slow_paths.push_back({fmt::format("the device lacks {}, so {:.1f}% of the work is computed in {}",
                                              to_string(precision), 100 * share, to_string(wider))});
  }
  return outline;
}

Timing Engine::time(const NamedTensors& inputs, std::string_view signature, double seconds) const {
  const size_t index = index_of(*core_, signature);
  const std::vector<Tensor> ordered = runtime::ordered_inputs(signatures()[index], inputs);
  core_->warm_up(index, runtime::shapes_of(ordered));
  const auto time_call = [&] { return milliseconds_of([&] { execute(*core_, inputs, signature, false); }); };
  // The first calls fault pages in and raise the device's clocks.
  sample(0.2 * seconds, time_call);

  Timing timing;
  timing.end_to_end_ms = sample(0.4 * seconds, time_call);
  core_->time(index, ordered, [&](const auto& timer) { timing.compute_ms = sample(0.4 * seconds, timer); });
  runtime::Tally tally;
  execute(*core_, inputs, signature, false, &tally);
  timing.kernels = tally.kernels;
  timing.peak_device_bytes = core_->backend().budget().peak();
  if (core_->backend().is_accelerator()) {
    timing.host_ops = {tally.host_ops.begin(), tally.host_ops.end()};
    timing.host_syncs = tally.waits;
  }
  return timing;
}

Profile Engine::profile(const NamedTensors& inputs, std::string_view signature, double seconds) const {
  const size_t index = index_of(*core_, signature);
  Profile profile{.attainable = core_->backend().attainable_rates()};
  core_->time(index, runtime::ordered_inputs(signatures()[index], inputs),
              [&](const auto& timer) { profile.compute_ms = typical(sample(0.25 * seconds, timer)); });
  runtime::Tally tally;
  execute(*core_, inputs, signature, false, &tally);
  runtime::Profiler profiler(0.75 * seconds, tally.kernels);
  tally.profiler = &profiler;
  execute(*core_, inputs, signature, false, &tally);
  profile.steps = profiler.steps(profile.attainable);
  return profile;
}

void Engine::save(const std::filesystem::path& path) const {
  runtime::write_engine_file(path, core_->contents(), core_->backend().tuning(), core_->store().values());
}

void Engine::save_calibration(const std::filesystem::path& path) const {
  require(core_->contents().calibration.has_value(),
          "the engine was not calibrated, so there is no calibration to save");
  runtime::write_calibration_file(path, *core_->contents().calibration);
}

Engine load(const std::filesystem::path& path, const RuntimeOptions& runtime) {
  return runtime::make_engine(runtime, [&](const auto& /*backend*/) { return runtime::read_engine_file(path); });
}

void check_writable(const std::filesystem::path& path) {
  require(path.has_filename(), "cannot write '{}': it is not the name of a file", path.string());
  const AtomicFile discarded(path);
}

}  // namespace hotgraph

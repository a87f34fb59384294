#include "serve/replicas.h"

#include <latch>

#include "serve/batch.h"

namespace hotgraph::serve {
namespace {

/// One copies in, one computes and one copies out.
constexpr int kGpuContexts = 3;
/// Few models keep more threads than these busy.
constexpr int kThreadsPerContext = 8;
/// Beside such a call, making its buffers takes no time, so larger batches are not worth rehearsing.
constexpr std::chrono::milliseconds kSlowCall{250};

std::vector<Device> devices_for(const ServeOptions& options) {
  std::vector<Device> devices;
  for (const Device& device : options.devices.empty() ? std::vector<Device>(1) : options.devices) {
    const bool is_automatic = device.kind == Device::Kind::automatic;
    const int gpus = is_automatic ? gpu_count() : 0;
    for (int ordinal = 0; ordinal < gpus; ++ordinal) devices.push_back({Device::Kind::cuda, ordinal});
    if (gpus == 0) devices.push_back(is_automatic ? Device{Device::Kind::cpu} : device);
  }
  return devices;
}

Replica load_on(Device device, const std::filesystem::path& model, const ServeOptions& options) {
  RuntimeOptions runtime = options.runtime;
  runtime.device = device;
  runtime.max_plans += options.max_batch;
  int contexts = options.contexts > 0 ? options.contexts : kGpuContexts;
  if (device.kind == Device::Kind::cpu) {
    const int threads = runtime.threads > 0 ? runtime.threads : default_threads();
    if (options.contexts == 0) contexts = std::max(1, threads / kThreadsPerContext);
    runtime.threads = std::max(1, threads / contexts);
  }
  ModelOptions selection = options.model;
  selection.every_signature = selection.allows_no_default = true;
  return {compile(model, selection, runtime), contexts, device.kind == Device::Kind::cpu && runtime.threads > 1};
}

/// A plan makes buffers for a context only when that many calls meet, so this makes them meet.
void rehearse(const Replica& replica, const Signature& signature, const NamedShapes& shapes) {
  if (std::ranges::count(signature.inputs, DType::string, &TensorSpec::dtype) > 0) return;
  const NamedTensors inputs = random_inputs(signature, shapes);
  std::latch ready(replica.contexts);
  const auto call = [&] {
    ready.arrive_and_wait();
    replica.engine.run(inputs, signature.name);
  };
  std::vector<std::future<void>> calls;
  for (int context = 0; context < replica.contexts; ++context) calls.push_back(std::async(std::launch::async, call));
  for (auto& each : calls) {
    try {
      each.get();
    } catch (const DeviceError&) {
      throw;
    } catch (const Error&) {
      return;  // A sound model may refuse inputs that were made up.
    }
  }
}

void warm_up(const Replica& replica, const Signature& signature, const NamedShapes& given, int64_t max_batch,
             const std::stop_token& stop) {
  const Engine& engine = replica.engine;
  std::vector<NamedShapes> sets = {complete_shapes(signature, given)};
  // Batches have these sizes where they can: see JobQueue.
  for (int64_t rows = 1; engine.has_independent_rows(signature.name) && rows < 2 * max_batch; rows *= 2) {
    NamedShapes shapes = sets.front();
    for (const TensorSpec& input : signature.inputs) {
      if (has_rows(input)) shapes[input.name][0] = std::min(rows, max_batch);
    }
    if (shapes != sets.front()) sets.push_back(shapes);
  }
  bool rehearses = !engine.has_state();
  for (const NamedShapes& shapes : sets) {
    if (stop.stop_requested()) return;
    engine.warm_up(shapes, signature.name);
    const auto start = std::chrono::steady_clock::now();
    if (rehearses) rehearse(replica, signature, shapes);
    rehearses &= std::chrono::steady_clock::now() - start < kSlowCall;
  }
}

void warm_up(const Replica& replica, const ServeOptions& options, const std::stop_token& stop) {
  for (const Signature& signature : replica.engine.signatures()) {
    // Shapes that the user asked for must work. Those that are only a guess need not.
    const bool is_asked = &signature == &replica.engine.signature() && !options.shapes.empty();
    try {
      for (const NamedShapes& given : is_asked ? options.shapes : std::vector<NamedShapes>(1)) {
        warm_up(replica, signature, given, options.max_batch, stop);
      }
    } catch (const InputError&) {
      if (is_asked) throw;
    }
  }
}

}  // namespace

std::vector<Replica> load_replicas(const std::filesystem::path& model, const ServeOptions& options,
                                   const std::stop_token& stop) {
  std::vector<Replica> replicas;
  for (const Device& device : devices_for(options)) {
    const Replica& replica = replicas.emplace_back(load_on(device, model, options));
    warm_up(replica, options, stop);
    if (replica.engine.has_state() || stop.stop_requested()) break;
  }
  return replicas;
}

}  // namespace hotgraph::serve

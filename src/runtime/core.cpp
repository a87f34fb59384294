#include "runtime/core.h"

#include <utility>

#include "base/dims.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/trace.h"
#include "host/widen.h"
#include "ir/ops/state.h"
#include "passes/passes.h"
#include "passes/row_independence.h"
#include "plan/storage.h"
#include "runtime/device.h"
#include "runtime/inputs.h"
#include "runtime/slices.h"

namespace hotgraph::runtime {

namespace {

/// One copies in, one computes and one copies out.
constexpr size_t kOverlappingCalls = 3;

std::string explain(const plan::OutOfMemory& shortage, const plan::Backend& backend, int64_t rows) {
  constexpr int64_t kMebibyte = 1 << 20;
  return fmt::format("out of memory on {}: at least {} MiB are needed, and only {:.4g} MiB are free or allowed{}",
                     backend.description(), ceil_div(shortage.needed, kMebibyte), 1.0 * shortage.available / kMebibyte,
                     rows > 1 ? "; this model's batches cannot be split, so try a smaller one" : "");
}

}  // namespace

Core::Core(Contents contents, std::shared_ptr<plan::Backend> backend, const RuntimeOptions& options)
    : contents_(std::move(contents)),
      store_(contents_.variables),
      backend_(std::move(backend)),
      threads_(threads_for(options)),
      simulates_rounding_(options.simulate_rounding),
      plans_(options.max_plans, options.max_plan_bytes),
      queue_(backend_->is_accelerator() && contents_.variables.empty() ? kOverlappingCalls : 1) {
  require(options.max_plans > 0, "max_plans must be at least 1");
  for (const ir::Signature& signature : contents_.signatures) {
    signatures_.push_back(describe(signature));
    assigns_variables_.push_back(ir::writes_variables(signature.graph));
  }
  progress_ = [this, report = options.progress](std::string_view task, int64_t done, int64_t total) {
    const std::scoped_lock lock(progress_mutex_);
    if (report) report(task, done, total);
  };
}

Tensors Core::run(size_t signature, std::span<const Tensor> inputs, bool is_for_real, Tally* tally) {
  Tensors outputs;
  // Simulated rounding raises no flag as a GPU's kernels do, so its overflow shows only in the results.
  bool may_overflow = is_for_real && simulates_rounding_ && plan::storage_dtype(contents_.precision) == DType::float16;
  attempt({signature, shapes_of(inputs)}, false, tally, [&](Plan& plan, std::optional<int64_t> rows) {
    host::Transaction transaction(store_, is_for_real && assigns_variables_[signature]);
    const auto run_plan = [&](std::span<const Tensor> part) { return plan.run(part, tally); };
    outputs = rows ? run_in_slices(graph_of(signature), inputs, *rows, run_plan) : run_plan(inputs);
    if (std::exchange(may_overflow, false) && !std::ranges::all_of(outputs, host::is_finite)) throw Overflow();
    transaction.commit();
  });
  return outputs;
}

void Core::warm_up(size_t signature, std::vector<Dims> shapes) {
  attempt({signature, std::move(shapes)}, true, nullptr, [](Plan& /*plan*/, std::optional<int64_t> /*rows*/) {});
}

Outline Core::outline(size_t signature, const std::vector<Dims>& shapes) {
  Outline outline;
  attempt({signature, shapes}, true, nullptr, [&](Plan& plan, std::optional<int64_t> rows) {
    outline = plan.outline();
    if (rows) outline.slow_paths.push_back({fmt::format("the batch runs in slices of {}, to fit in memory", *rows)});
  });
  outline.device_bytes = backend_->budget().held();
  return outline;
}

void Core::time(size_t signature, std::span<const Tensor> inputs,
                const std::function<void(const std::function<double()>&)>& use) {
  const ir::Graph& graph = graph_of(signature);
  attempt({signature, shapes_of(inputs)}, true, nullptr, [&](Plan& plan, std::optional<int64_t> rows) {
    const host::Transaction discarded(store_, false);
    if (!rows) return use(plan.compute_timer(inputs));
    const int64_t slices = ceil_div(batch_size(graph, shapes_of(inputs)), *rows);
    use([&, timer = plan.compute_timer(slice_batch(graph, inputs, 0, *rows))] { return timer() * slices; });
  });
}

void Core::attempt(PlanCache::Key key, bool tune, Tally* tally, const Work& work) {
  const ThreadLimit limit(threads_);
  try {
    attempt_within_memory(key, tune, work);
  } catch (const Overflow&) {
    if (tally) tally->has_overflowed = true;
    key.is_widened = true;
    attempt_within_memory(key, false, work);
  }
}

void Core::attempt_within_memory(const PlanCache::Key& key, bool tune, const Work& work) {
  const ir::Graph& graph = graph_of(key.signature);
  const auto key_for = [&](int64_t rows) {
    return PlanCache::Key{key.signature, with_batch_size(graph, key.shapes, rows), key.is_widened};
  };
  const int64_t batch = batch_size(graph, key.shapes);
  int64_t rows = batch;
  if (const std::scoped_lock lock(slicing_mutex_); !most_rows_.empty() && most_rows_.contains(key_for(0))) {
    rows = std::min(rows, most_rows_[key_for(0)]);
  }
  for (bool has_made_room = false;; has_made_room = true) {
    try {
      return rows < batch ? work(*plan_for(key_for(rows), tune), rows) : work(*plan_for(key, tune), std::nullopt);
    } catch (const plan::OutOfMemory& shortage) {
      plans_.clear();
      if (!has_made_room) continue;
      if (rows <= 1 || !passes::has_independent_rows(graph)) throw MemoryError(explain(shortage, *backend_, rows));
      const std::scoped_lock lock(slicing_mutex_);
      most_rows_[key_for(0)] = rows = ceil_div(rows, 2);
    }
  }
}

std::shared_ptr<Plan> Core::plan_for(const PlanCache::Key& key, bool tune) {
  return plans_.get(key, [&] {
    const TraceRange range("make a plan");
    ir::Graph graph = specialize(key);
    if (key.is_widened) passes::widen_half_precision(graph);
    return std::make_shared<Plan>(graph, *backend_, plan::CompileOptions{tune, progress_, simulates_rounding_});
  });
}

ir::Graph Core::specialize(const PlanCache::Key& key) const {
  try {
    return passes::specialize(graph_of(key.signature), key.shapes, backend_->is_accelerator());
  } catch (const Error& error) {
    std::vector<TensorSpec> given = signatures_[key.signature].inputs;
    for (size_t index = 0; index < given.size(); ++index) given[index].shape = key.shapes[index];
    throw InputError(fmt::format("the model cannot take the inputs {}: {}", to_text(given), error.what()));
  }
}

Engine make_engine(const RuntimeOptions& options,
                   const std::function<EngineFile(const std::shared_ptr<plan::Backend>&)>& open) {
  const ThreadLimit limit(threads_for(options));
  std::shared_ptr<plan::Backend> backend = make_backend(options);
  EngineFile file = open(backend);
  backend->budget().forget_peak();
  backend->adopt(file.tuning);
  return Engine(std::make_shared<Core>(std::move(file.contents), std::move(backend), options));
}

}  // namespace hotgraph::runtime

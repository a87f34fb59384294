#pragma once

#include <mutex>

#include "host/store.h"
#include "hotgraph/engine.h"
#include "runtime/call_queue.h"
#include "runtime/engine_file.h"
#include "runtime/plan_cache.h"

namespace hotgraph::runtime {

/// Thrown when not even one row of a batch fits on the device.
class MemoryError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// What the copies of an Engine share.
class Core {
 public:
  Core(Contents contents, std::shared_ptr<plan::Backend> backend, const RuntimeOptions& options);

  const Contents& contents() const { return contents_; }
  const std::vector<Signature>& signatures() const { return signatures_; }
  host::Store& store() { return store_; }
  CallQueue& queue() { return queue_; }
  plan::Backend& backend() const { return *backend_; }
  /// For other work on the CPU, with this engine's threads and progress.
  RuntimeOptions host_options() const {
    return {.device = {Device::Kind::cpu}, .threads = threads_, .progress = progress_};
  }

  /// What a call assigns lasts only if it succeeds, and `is_for_real`. `tally` may be null.
  Tensors run(size_t signature, std::span<const Tensor> inputs, bool is_for_real, Tally* tally = nullptr);

  /// Tunes, unless these shapes have a plan: one in use is never swapped, as its results would change.
  void warm_up(size_t signature, std::vector<Dims> shapes);

  /// Tunes too.
  Outline outline(size_t signature, const std::vector<Dims>& shapes);

  /// Passes `use` a function that computes on these inputs where they lie, and returns the milliseconds taken.
  void time(size_t signature, std::span<const Tensor> inputs,
            const std::function<void(const std::function<double()>&)>& use);

 private:
  /// Given a plan, and the rows that it takes if those are only a slice of the batch.
  using Work = std::function<void(Plan&, std::optional<int64_t> rows)>;

  /// Does the work, and does it again in float32 if float16 overflows.
  void attempt(PlanCache::Key key, bool tune, Tally* tally, const Work& work);
  /// If memory runs out, drops the other plans, and then halves the batch until it fits.
  void attempt_within_memory(const PlanCache::Key& key, bool tune, const Work& work);
  std::shared_ptr<Plan> plan_for(const PlanCache::Key& key, bool tune);
  ir::Graph specialize(const PlanCache::Key& key) const;
  const ir::Graph& graph_of(size_t signature) const { return contents_.signatures[signature].graph; }

  Contents contents_;
  std::vector<Signature> signatures_;
  std::vector<bool> assigns_variables_;
  host::Store store_;
  std::shared_ptr<plan::Backend> backend_;
  int threads_;
  bool simulates_rounding_;
  std::mutex progress_mutex_;
  Progress progress_;
  std::mutex slicing_mutex_;
  std::map<PlanCache::Key, int64_t> most_rows_;  ///< Where a batch has not fitted, by the key of one with no rows.
  PlanCache plans_;                              ///< Plans must go before their back end,
  CallQueue queue_;                              ///< and calls before their plans.
};

/// Calls `open` once the device is known to be there, as opening can take long.
Engine make_engine(const RuntimeOptions& options,
                   const std::function<EngineFile(const std::shared_ptr<plan::Backend>&)>& open);

}  // namespace hotgraph::runtime

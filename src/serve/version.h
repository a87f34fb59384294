#pragma once

#include <set>
#include <thread>

#include "serve/batch.h"
#include "serve/job_queue.h"
#include "serve/metrics.h"
#include "serve/replicas.h"

namespace hotgraph::serve {

/// One version of a model, ready for requests: its engines, its queue and a thread for each context.
/// Its destructor finishes the jobs that it took, so a job must not keep it alive.
class Version {
 public:
  Version(std::string model, int64_t number, std::vector<Replica> replicas, const ServeOptions& options,
          Metrics& metrics);

  const std::string& model() const { return model_; }
  int64_t number() const { return number_; }
  const std::vector<Signature>& signatures() const { return engine().signatures(); }
  /// The empty name stands for the only one, or else for "serving_default". Throws a Refusal if there is none.
  const Signature& signature(const std::string& name) const;
  /// Where it runs and what it batches, for the log.
  std::string description() const;

  /// The job may be finished before this returns. If it throws a Refusal, the job is never finished.
  void submit(Job job);

 private:
  const Engine& engine() const { return replicas_.front().engine; }
  /// Runs the job on this thread, if its like was quick and the model has nothing else to do.
  bool run_if_idle(Job& job);
  void work(const std::stop_token& closing, const Engine& engine);
  void run(std::span<Job> jobs, const Engine& engine, Joiner& joiner);

  std::string model_;
  int64_t number_;
  std::vector<Replica> replicas_;
  std::set<std::string> batched_;  ///< The signatures whose jobs may be joined.
  Metrics& metrics_;
  std::atomic<int> calls_ = 0;          ///< In progress.
  std::atomic<size_t> quick_kind_ = 0;  ///< Of the last lone job, if it was quick.
  JobQueue queue_;
  std::vector<std::jthread> contexts_;
};

}  // namespace hotgraph::serve

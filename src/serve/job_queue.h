#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <stop_token>

#include "serve/job.h"

namespace hotgraph::serve {

/// Jobs that wait for a context. None waits for company: a batch is what has piled up while the contexts were busy.
class JobQueue {
 public:
  JobQueue(size_t max_length, int64_t max_batch) : max_length_(max_length), max_batch_(max_batch) {}

  /// If the queue is full, it returns the oldest job, which its client has abandoned, or else throws a Refusal.
  std::optional<Job> add(Job job);

  /// The oldest job, and others that can join it. It is empty only if no job is left and `closing` is set.
  std::vector<Job> take(const std::stop_token& closing);

 private:
  using Place = std::list<Job>::iterator;

  std::vector<Place> next_batch();

  size_t max_length_;
  int64_t max_batch_;
  std::mutex mutex_;
  std::condition_variable_any one_added_;
  std::list<Job> jobs_;
};

}  // namespace hotgraph::serve

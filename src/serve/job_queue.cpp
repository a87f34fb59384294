#include "serve/job_queue.h"

#include <bit>

#include "serve/batch.h"
#include "serve/refusal.h"

namespace hotgraph::serve {

std::optional<Job> JobQueue::add(Job job) {
  std::optional<Job> displaced;
  {
    const std::scoped_lock lock(mutex_);
    if (jobs_.size() >= max_length_) {
      if (jobs_.empty() || !jobs_.front().is_abandoned())
        refuse(Code::unavailable, "the server is overloaded: {} requests are waiting for this model", jobs_.size());
      displaced = std::move(jobs_.front());
      jobs_.pop_front();
    }
    jobs_.push_back(std::move(job));
  }
  one_added_.notify_one();
  return displaced;
}

std::vector<Job> JobQueue::take(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  std::vector<Job> batch;
  if (!one_added_.wait(lock, closing, [&] { return !jobs_.empty(); })) return batch;
  for (const Place place : next_batch()) {
    batch.push_back(std::move(*place));
    jobs_.erase(place);
  }
  return batch;
}

std::vector<JobQueue::Place> JobQueue::next_batch() {
  std::vector<Place> batch;
  int64_t rows = 0;
  size_t warm_length = 0;
  for (auto job = jobs_.begin(); job != jobs_.end() && rows < max_batch_; ++job) {
    if (!batch.empty() && (rows + job->rows > max_batch_ || !can_join(jobs_.front(), *job))) continue;
    batch.push_back(job);
    rows += job->rows;
    if (rows == 0) break;
    if (rows == max_batch_ || std::has_single_bit<uint64_t>(rows)) warm_length = batch.size();
  }
  // These sizes have tuned plans. The jobs that are left over go first in the next batch.
  if (2 * warm_length > batch.size()) batch.resize(warm_length);
  return batch;
}

}  // namespace hotgraph::serve

#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <optional>
#include <thread>

#include "hotgraph/tensor.h"

namespace hotgraph::runtime {

/// Starts calls in the order in which they came, on threads of its own. Its destructor waits for them all.
class CallQueue {
 public:
  using Call = std::packaged_task<NamedTensors()>;

  /// The threads start with the first call.
  explicit CallQueue(size_t thread_count) : thread_count_(thread_count) {}

  std::future<NamedTensors> add(Call call);

 private:
  /// Nothing if there are none left and the queue is closing.
  std::optional<Call> take(const std::stop_token& closing);

  size_t thread_count_;
  std::mutex mutex_;
  std::condition_variable_any one_added_;
  std::deque<Call> calls_;
  std::vector<std::jthread> threads_;
};

}  // namespace hotgraph::runtime

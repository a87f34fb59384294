#include "runtime/call_queue.h"

namespace hotgraph::runtime {

std::future<NamedTensors> CallQueue::add(Call call) {
  const std::scoped_lock lock(mutex_);
  while (threads_.size() < thread_count_) {
    threads_.emplace_back([this](const std::stop_token& closing) {
      while (std::optional<Call> next = take(closing)) (*next)();
    });
  }
  one_added_.notify_one();
  return calls_.emplace_back(std::move(call)).get_future();
}

std::optional<CallQueue::Call> CallQueue::take(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  if (!one_added_.wait(lock, closing, [&] { return !calls_.empty(); })) return std::nullopt;
  Call call = std::move(calls_.front());
  calls_.pop_front();
  return call;
}

}  // namespace hotgraph::runtime

#pragma once

#include <cstdint>
#include <functional>

namespace hotgraph {

namespace detail {
void run_on_threads(int64_t count, const std::function<void(int64_t, int64_t)>& body);
}

/// Calls `body(begin, end)` on ranges that cover [0, count), on several threads if the work repays waking them.
/// `cost` is about how many elements each item touches. If a call throws, so does this.
/// Within another's threads, it stays on the one that it is called on.
template <class Body>
void parallel_for(int64_t count, int64_t cost, const Body& body) {
  constexpr double kWorthThreads = 1 << 15;
  if (count > 1 && static_cast<double>(count) * static_cast<double>(cost) >= kWorthThreads) {
    detail::run_on_threads(count, std::cref(body));
  } else if (count > 0) {
    body(int64_t{0}, count);
  }
}

/// How many threads parallel work that starts on this thread will use.
int thread_count();

/// Which of them this is, in the body of a parallel_for. It is 0 elsewhere.
int thread_index();

/// Sets thread_count() on this thread, for as long as it lives.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  int previous_ = thread_count();
};

/// While it lives, parallel_for on this thread uses OpenMP's threads. That is for work between calls to a library that
/// uses them too, since they go on spinning after each and would crowd out ours.
class OpenMpScope {
 public:
  OpenMpScope();
  OpenMpScope(const OpenMpScope&) = delete;
  OpenMpScope& operator=(const OpenMpScope&) = delete;
  ~OpenMpScope();
};

}  // namespace hotgraph

#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>
#include <vector>

#include <omp.h>

#include "base/parallel_crew.h"

namespace hotgraph {
namespace {

constexpr int kOutside = -1;
thread_local int index_in_loop = kOutside;
thread_local int openmp_scopes = 0;

/// Each thread starts on its own share, whose data it probably has in its cache, and then helps with the others'.
/// So the loop ends even if only one thread comes.
class Loop {
 public:
  Loop(int64_t count, int threads, const std::function<void(int64_t, int64_t)>& body)
      : body_(body), shares_(threads), step_(std::max<int64_t>(1, count / (kStepsInAShare * threads))) {
    for (int thread = 0; thread < threads; ++thread) {
      shares_[thread].next.store(count * thread / threads, std::memory_order_relaxed);
      shares_[thread].end = count * (thread + 1) / threads;
    }
  }

  void join(int thread) {
    index_in_loop = thread;
    try {
      for (size_t offset = 0; offset < shares_.size(); ++offset) work_on(shares_[(thread + offset) % shares_.size()]);
    } catch (...) {
      if (!has_failed_.exchange(true)) error_ = std::current_exception();
    }
    index_in_loop = kOutside;
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static constexpr int64_t kStepsInAShare = 16;

  struct alignas(64) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  void work_on(Share& share) const {
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      const int64_t begin = share.next.fetch_add(step_, std::memory_order_relaxed);
      if (begin < share.end) body_(begin, std::min(begin + step_, share.end));
    }
  }

  const std::function<void(int64_t, int64_t)>& body_;
  std::vector<Share> shares_;
  int64_t step_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr error_;
};

}  // namespace

void detail::run_on_threads(int64_t count, const std::function<void(int64_t, int64_t)>& body) {
  if (index_in_loop != kOutside || thread_count() == 1) return body(0, count);
  Loop loop(count, thread_count(), body);
  if (openmp_scopes > 0) {
    // Always the whole team: OpenMP ends the threads that a smaller one leaves idle, and must then start new ones.
#pragma omp parallel
    loop.join(omp_get_thread_num());
  } else {
    offer_to_crew(thread_count(), [&](int thread) { loop.join(thread); });
  }
  loop.rethrow();
}

int thread_count() { return omp_get_max_threads(); }

int thread_index() { return std::max(index_in_loop, 0); }

ThreadLimit::ThreadLimit(int threads) { omp_set_num_threads(threads); }
ThreadLimit::~ThreadLimit() { omp_set_num_threads(previous_); }

OpenMpScope::OpenMpScope() { ++openmp_scopes; }
OpenMpScope::~OpenMpScope() { --openmp_scopes; }

}  // namespace hotgraph

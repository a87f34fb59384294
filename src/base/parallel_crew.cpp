#include "base/parallel_crew.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include <immintrin.h>
#include <sched.h>

namespace hotgraph {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Watches for a moment, as layers follow each other more closely than a sleeper wakes. Returns whether it came true.
template <class Condition>
bool spin_until(const Condition& condition) {
  constexpr auto kKeepsItsCore = 100us;
  constexpr auto kStaysAwake = 1ms;
  const Clock::time_point start = Clock::now();
  while (!condition()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > kStaysAwake) return false;
    waited < kKeepsItsCore ? _mm_pause() : std::this_thread::yield();
  }
  return true;
}

/// If no CPU is idle, a helper is woken on that of the thread it is to help, and may stay there for seconds.
void step_aside_from(int cpu, int threads) {
  cpu_set_t allowed;
  if (cpu < 0 || sched_getcpu() != cpu || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
  if (CPU_COUNT(&allowed) < threads) return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  sched_setaffinity(0, sizeof(others), &others);
  sched_setaffinity(0, sizeof(allowed), &allowed);
}

/// What a thread shares with its helpers.
struct Board {
  alignas(64) std::atomic<uint32_t> offers = 0;
  std::atomic<int> threads = 0;
  std::atomic<int> callers_cpu = -1;
  std::atomic<const std::function<void(int)>*> work = nullptr;
  std::atomic<bool> is_closed = false;
  /// The helpers that may be reading `work`.
  alignas(64) std::atomic<int> busy = 0;

  void announce() {
    ++offers;
    offers.notify_all();
  }

  void help(int thread) {
    for (uint32_t seen = offers; !is_closed; seen = offers) {
      step_aside_from(callers_cpu, threads);
      ++busy;
      if (const auto* offered = work.load(); offered && thread < threads) (*offered)(thread);
      if (--busy == 0) busy.notify_one();
      if (thread >= threads || !spin_until([&] { return offers != seen; })) offers.wait(seen);
    }
  }
};

class Crew {
 public:
  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    board_->is_closed = true;
    board_->announce();
  }

  void offer(int threads, const std::function<void(int)>& work) {
    // Helpers are never joined, because the child of a fork has none.
    for (; size_ < threads; ++size_) std::thread(&Board::help, board_, size_).detach();
    board_->threads = threads;
    board_->callers_cpu = sched_getcpu();
    board_->work = &work;
    board_->announce();
    work(0);
    board_->work = nullptr;
    if (spin_until([&] { return board_->busy == 0; })) return;
    while (const int busy = board_->busy) board_->busy.wait(busy);
  }

 private:
  std::shared_ptr<Board> board_ = std::make_shared<Board>();
  int size_ = 1;
};

}  // namespace

void offer_to_crew(int threads, const std::function<void(int)>& work) {
  thread_local Crew crew;
  crew.offer(threads, work);
}

}  // namespace hotgraph

#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace hotgraph {

/// Threads that help with large copies, for any number of callers at once. Unlike with parallel_for(), callers share
/// one team, and none waits for a helper to wake: it copies whatever parts have not been taken.
class Copiers {
 public:
  /// Who reads the copy next. A device reads twice as fast what is in no CPU's cache.
  enum class Reader { cpu, device };

  Copiers() = default;
  Copiers(const Copiers&) = delete;
  Copiers& operator=(const Copiers&) = delete;
  ~Copiers();

  /// The first copy starts the helpers, who with the caller are at most thread_count(). For a device, `to` must be
  /// aligned to 32 bytes.
  void copy(std::span<const std::byte> from, std::byte* to, Reader reader);

 private:
  struct Job;

  void help();
  /// With no job, it ends the helpers.
  void post(std::shared_ptr<Job> job);

  std::atomic<std::shared_ptr<Job>> latest_;
  std::atomic<unsigned> posts_ = 0;
  std::once_flag started_;
  std::vector<std::jthread> helpers_;
};

}  // namespace hotgraph

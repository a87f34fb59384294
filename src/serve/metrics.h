#pragma once

#include <chrono>
#include <memory>

#include "serve/refusal.h"

namespace hotgraph::serve {

using Clock = std::chrono::steady_clock;

/// What Prometheus reads. Any thread may add to it. Each `model` is a configured name or empty, and never a client's
/// word, so that clients cannot make series without end.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void count_request(const std::string& model, const std::string& protocol, Code code, Clock::time_point start);
  /// One call of an engine, which served this many requests.
  void count_batch(const std::string& model, size_t requests, Clock::duration taken);
  void change_queue_length(const std::string& model, int64_t by);
  void count_load(const std::string& model, bool succeeded);

  std::string text(size_t pending_bytes) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace hotgraph::serve

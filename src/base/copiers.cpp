#include "base/copiers.h"

#include <cstring>

#include <immintrin.h>

#include "base/parallel.h"
#include "base/stopwatch.h"

namespace hotgraph {
namespace {

/// More are no faster.
constexpr int kMostThreads = 8;
constexpr size_t kPartBytes = 64 << 10;
/// How long a helper stays awake, which is longer than the gaps in a stream of copies.
constexpr double kAlertMs = 0.2;

/// `to` must be aligned for a vector.
void copy_past_cache(std::byte* to, const std::byte* from, size_t bytes) {
  const size_t vectors = bytes / sizeof(__m256i);
  for (size_t index = 0; index < vectors; ++index) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to) + index,
                        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from) + index));
  }
  const size_t done = vectors * sizeof(__m256i);
  std::memcpy(to + done, from + done, bytes - done);
  _mm_sfence();
}

}  // namespace

struct Copiers::Job {
  std::span<const std::byte> from;
  std::byte* to;
  Reader reader;
  std::atomic<size_t> taken = 0;
  std::atomic<size_t> copied = 0;

  void work() {
    for (size_t start = 0; (start = taken.fetch_add(kPartBytes)) < from.size();) {
      const size_t bytes = std::min(kPartBytes, from.size() - start);
      if (reader == Reader::device) {
        copy_past_cache(to + start, &from[start], bytes);
      } else {
        std::memcpy(to + start, &from[start], bytes);
      }
      copied += bytes;
    }
  }
};

Copiers::~Copiers() { post(nullptr); }

void Copiers::copy(std::span<const std::byte> from, std::byte* to, Reader reader) {
  const auto job = std::make_shared<Job>(from, to, reader);
  post(job);
  std::call_once(started_, [this] {
    while (std::ssize(helpers_) + 1 < std::min(thread_count(), kMostThreads)) helpers_.emplace_back([this] { help(); });
  });
  job->work();
  while (job->copied < from.size()) std::this_thread::yield();
}

void Copiers::post(std::shared_ptr<Job> job) {
  latest_ = std::move(job);
  ++posts_;
  posts_.notify_all();
}

void Copiers::help() {
  for (;;) {
    const unsigned seen = posts_;
    const std::shared_ptr<Job> job = latest_;
    if (!job) return;
    job->work();
    for (const Stopwatch idle; posts_ == seen && idle.milliseconds() < kAlertMs;) _mm_pause();
    posts_.wait(seen);
  }
}

}  // namespace hotgraph

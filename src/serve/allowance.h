#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace hotgraph::serve {

/// The most axes that a request's tensor may have.
inline constexpr size_t kMaxRank = 32;

/// The memory that all requests in progress share. It keeps the server's size level, however many more arrive.
class Allowance {
 public:
  explicit Allowance(size_t bytes) : limit_(bytes) {}

  size_t held() const { return held_; }

 private:
  friend class Claim;

  size_t limit_;
  std::atomic<size_t> held_ = 0;
};

/// One request's share, which goes back with it.
class Claim {
 public:
  explicit Claim(Allowance& allowance) : allowance_(allowance) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { allowance_.held_ -= bytes_; }

  /// Call it before allocating. Throws a Refusal if there is no room.
  void grow(size_t bytes);
  /// For an answer, which is too late to refuse. While clients are slow to read theirs, new requests get less room.
  void add(size_t bytes) {
    allowance_.held_ += bytes;
    bytes_ += bytes;
  }

 private:
  Allowance& allowance_;
  size_t bytes_ = 0;
};

}  // namespace hotgraph::serve

#pragma once

#include "cuda/stream.h"

namespace hotgraph::cuda {

/// Pinned memory for the first bytes of each of a program's results. Copies to it are queued behind the kernels,
/// whereas the driver would wait for those first, and again for each copy, to fill ordinary memory.
class Mailbox {
 public:
  /// To copy this much takes about as long as a wait does.
  static constexpr size_t kSlotBytes = 128 << 10;

  explicit Mailbox(std::span<const size_t> result_bytes);

  /// The bytes have arrived only once the stream has been waited for.
  void request(size_t result, CUdeviceptr from, const Stream& stream);
  /// Fills a tensor of at most kSlotBytes.
  void deliver(size_t result, Tensor& to) const;

 private:
  std::vector<int64_t> starts_;  ///< Of each slot, and the end of the last.
  Tensor memory_;
};

}  // namespace hotgraph::cuda

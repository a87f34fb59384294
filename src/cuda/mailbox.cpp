#include "cuda/mailbox.h"

namespace hotgraph::cuda {

Mailbox::Mailbox(std::span<const size_t> result_bytes) : starts_{0} {
  for (const size_t bytes : result_bytes) starts_.push_back(starts_.back() + std::min(bytes, kSlotBytes));
  memory_ = make_pinned(DType::uint8, {starts_.back()});
}

void Mailbox::request(size_t result, CUdeviceptr from, const Stream& stream) {
  const size_t bytes = starts_[result + 1] - starts_[result];
  if (bytes > 0) driver().download(memory_.mutable_data() + starts_[result], from, bytes, stream.get());
}

void Mailbox::deliver(size_t result, Tensor& to) const {
  std::copy_n(memory_.data() + starts_[result], to.byte_size(), to.mutable_data());
}

}  // namespace hotgraph::cuda

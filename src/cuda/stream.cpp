#include "cuda/stream.h"

#include <bit>

namespace hotgraph::cuda {

void Stream::upload(const Tensor& from, CUdeviceptr to) const {
  const Memory memory = memory_of(from);
  if (memory == Memory::ordinary) return staging_.upload({from.data(), from.byte_size()}, to, get());
  if (memory == Memory::gpu) follow_default_stream();
  driver().copy(to, std::bit_cast<CUdeviceptr>(from.data()), from.byte_size(), get());
}

Tensor Stream::fetch(const Tensor& from) const {
  Tensor copy(from.dtype(), from.shape());
  follow_default_stream();
  download(std::bit_cast<CUdeviceptr>(from.data()), copy);
  wait();
  return copy;
}

void Stream::follow_default_stream() const {
  driver().record(produced_.get(), CU_STREAM_LEGACY);
  driver().queue_after(get(), produced_.get(), 0);
}

void Stream::download(CUdeviceptr from, Tensor& to) const {
  staging_.download(from, {to.mutable_data(), to.byte_size()}, get());
}

double Stream::time(const Recording& recording) const {
  driver().record(start_.get(), get());
  replay(recording);
  driver().record(end_.get(), get());
  wait();
  float ms = 0;
  driver().elapsed_ms(&ms, start_.get(), end_.get());
  return ms;
}

}  // namespace hotgraph::cuda

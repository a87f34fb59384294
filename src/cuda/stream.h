#pragma once

#include "cuda/pinned.h"
#include "cuda/recording.h"

namespace hotgraph::cuda {

/// A queue of work on a GPU, which must be current.
class Stream {
 public:
  explicit Stream(Gpu& gpu) : staging_(gpu.staging()) {}

  CUstream get() const { return stream_.get(); }
  void wait() const { driver().synchronize(get()); }
  /// Unless `from` is in ordinary memory, it is read in its turn, and must last until wait(). One on the GPU is read
  /// after all that the legacy default stream has queued.
  void upload(const Tensor& from, CUdeviceptr to) const;
  /// The elements have arrived only after wait().
  void download(CUdeviceptr from, Tensor& to) const;

  /// A copy in host memory of a tensor on the GPU.
  Tensor fetch(const Tensor& from) const;
  void replay(const Recording& recording) const { driver().replay(recording.get(), get()); }
  /// Replays and waits. Returns the milliseconds that the GPU took.
  double time(const Recording& recording) const;

 private:
  void follow_default_stream() const;

  Staging& staging_;
  StreamHandle stream_ = make_stream();
  EventHandle produced_ = make_event(CU_EVENT_DISABLE_TIMING);
  EventHandle start_ = make_event();
  EventHandle end_ = make_event();
};

}  // namespace hotgraph::cuda

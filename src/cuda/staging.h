#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/copiers.h"
#include "cuda/driver.h"

namespace hotgraph::cuda {

/// Copies between ordinary memory and a GPU through a ring of pinned buffers, so that the CPU's threads fill one while
/// the bus empties another. The driver's own way uses one thread. Threads may share it, each with the GPU current.
class Staging {
 public:
  Staging();
  ~Staging();

  /// `from` may change once this returns.
  void upload(std::span<const std::byte> from, CUdeviceptr to, CUstream stream);
  /// The bytes have arrived only once the stream has been waited for.
  void download(CUdeviceptr from, std::span<std::byte> to, CUstream stream);

 private:
  class Ring;

  std::unique_ptr<Ring> borrow();
  void give_back(std::unique_ptr<Ring> ring);

  Copiers copiers_;
  std::mutex upload_mutex_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Ring>> idle_;
};

}  // namespace hotgraph::cuda

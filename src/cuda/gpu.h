#pragma once

#include <bit>
#include <string>

#include "cuda/codegen/blueprint.h"
#include "cuda/staging.h"
#include "plan/budget.h"

namespace hotgraph::cuda {

/// Names an older architecture for GPUs to pose as.
inline constexpr const char* kArchitectureVariable = "HOTGRAPH_GPU_ARCHITECTURE";

/// One GPU, through the primary context that other libraries in the process share.
class Gpu {
 public:
  /// Throws an error that says why, if there is no such GPU.
  Gpu(int ordinal, plan::Budget& budget);

  /// Makes the GPU the calling thread's current one for as long as it lives.
  class Scope {
   public:
    explicit Scope(const Gpu& gpu) { driver().push_context(gpu.context_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { driver().pop_context.unchecked(nullptr); }
  };

  int ordinal() const { return ordinal_; }
  const std::string& name() const { return name_; }
  int architecture() const { return architecture_; }
  /// What kernels are written for: this GPU, or the older one that it poses as.
  const Target& target() const { return target_; }
  /// The major version of CUDA that the driver supports.
  int cuda_version() const { return cuda_version_; }
  /// The most that the back end may hold now: its limit, or less if the GPU has no more free.
  size_t capacity() const;
  Staging& staging() { return staging_; }

 private:
  friend class Allocation;

  int ordinal_;
  plan::Budget& budget_;
  std::string name_;
  int architecture_ = 0;
  Target target_{};
  int cuda_version_ = 0;
  CUcontext context_ = nullptr;
  Staging staging_;
};

/// What the driver takes of a GPU for an allocation of this size.
size_t footprint_of(size_t bytes);

/// Memory on a GPU, counted in its budget.
class Allocation {
 public:
  Allocation(Gpu& gpu, size_t bytes);
  Allocation(Allocation&& other) noexcept
      : gpu_(other.gpu_), address_(std::exchange(other.address_, 0)), bytes_(other.bytes_) {}
  Allocation& operator=(Allocation&&) = delete;
  ~Allocation();

  CUdeviceptr address() const { return address_; }
  size_t bytes() const { return bytes_; }

 private:
  Gpu* gpu_;
  CUdeviceptr address_ = 0;
  size_t bytes_;
};

/// A word of host memory that kernels can set, and that the host can read without a copy.
class Alarm {
 public:
  Alarm() { reset(); }

  CUdeviceptr address() const { return std::bit_cast<CUdeviceptr>(word_.get()); }
  bool is_set() const { return *static_cast<volatile int*>(word_.get()) != 0; }
  void reset() const { *static_cast<volatile int*>(word_.get()) = 0; }

 private:
  Handle<void*, &Driver::free_pinned> word_{
      [](void** pinned) { driver().allocate_pinned(pinned, sizeof(int), CU_MEMHOSTALLOC_DEVICEMAP); }};
};

}  // namespace hotgraph::cuda

#include "cuda/gpu.h"

#include <array>
#include <cstdlib>

#include "base/dims.h"
#include "base/error.h"

namespace hotgraph::cuda {

Gpu::Gpu(int ordinal, plan::Budget& budget) : ordinal_(ordinal), budget_(budget) {
  int count = 0;
  driver().initialize(0);
  driver().device_count(&count);
  require(ordinal >= 0 && ordinal < count, "there is no GPU {}: this machine has {}, numbered from 0", ordinal, count);

  CUdevice device = 0;
  driver().device(&device, ordinal);
  std::array<char, 256> name{};
  driver().device_name(name.data(), name.size(), device);
  name_ = name.data();
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver().device_attribute(&value, which, device);
    return value;
  };
  architecture_ = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  target_ = {architecture_, attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
             attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)};
  driver().version(&cuda_version_);
  target_.has_conditional_graphs = cuda_version_ >= 12040;
  cuda_version_ /= 1000;
  if (const char* older = std::getenv(kArchitectureVariable); older && *older) target_ = target_.posing_as(older);
  // Never released: the next engine would pay a tenth of a second to make it again.
  driver().retain_context(&context_, device);
}

size_t Gpu::capacity() const {
  const Scope scope(*this);
  size_t free = 0;
  size_t total = 0;
  driver().memory_info(&free, &total);
  return std::min(budget_.limit(), budget_.held() + free);
}

size_t footprint_of(size_t bytes) {
  // Small allocations share a page.
  constexpr int64_t kPage = 2 << 20;
  return round_up(std::max<int64_t>(bytes, 1), bytes > kPage / 2 ? kPage : 512);
}

Allocation::Allocation(Gpu& gpu, size_t bytes) : gpu_(&gpu), bytes_(bytes) {
  const Gpu::Scope scope(gpu);
  gpu.budget_.take(footprint_of(bytes));
  const CUresult result = driver().allocate.unchecked(&address_, std::max<size_t>(bytes, 1));
  if (result == CUDA_SUCCESS) return;
  const size_t needed = gpu.budget_.held();
  gpu.budget_.give_back(footprint_of(bytes));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw plan::OutOfMemory(needed, gpu.capacity());
  throw_driver_error("cuMemAlloc", result);
}

Allocation::~Allocation() {
  if (address_ == 0 || driver().push_context.unchecked(gpu_->context_) != CUDA_SUCCESS) return;
  driver().free.unchecked(address_);
  driver().pop_context.unchecked(nullptr);
  gpu_->budget_.give_back(footprint_of(bytes_));
}

}  // namespace hotgraph::cuda

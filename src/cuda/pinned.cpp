#include "cuda/pinned.h"

#include <array>
#include <bit>

#include "base/dims.h"

namespace hotgraph::cuda {

Memory memory_of(const Tensor& tensor) {
  if (tensor.size() == 0) return Memory::ordinary;
  const auto address = std::bit_cast<CUdeviceptr>(tensor.data());
  unsigned type = 0;
  CUdeviceptr start = 0;
  size_t bytes = 0;
  std::array wanted = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                       CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 3> places = {&type, &start, &bytes};
  driver().pointer_attributes(wanted.size(), wanted.data(), places.data(), address);
  if (type == CU_MEMORYTYPE_DEVICE) return Memory::gpu;
  return type == CU_MEMORYTYPE_HOST && address + tensor.byte_size() <= start + bytes ? Memory::pinned
                                                                                     : Memory::ordinary;
}

Tensor make_pinned(DType dtype, Dims shape) {
  CUcontext context = nullptr;
  driver().current_context(&context);
  void* memory = nullptr;
  driver().allocate_pinned(&memory, std::max<size_t>(element_count(shape) * size_of(dtype), 1),
                           CU_MEMHOSTALLOC_PORTABLE);
  const std::shared_ptr<void> owner(memory, [context](void* pinned) {
    if (driver().push_context.unchecked(context) != CUDA_SUCCESS) return;
    driver().free_pinned.unchecked(pinned);
    driver().pop_context.unchecked(nullptr);
  });
  return Tensor::view(dtype, std::move(shape), memory, owner);
}

}  // namespace hotgraph::cuda

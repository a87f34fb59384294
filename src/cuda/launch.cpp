#include "cuda/launch.h"

#include <array>
#include <bit>
#include <cstring>

namespace hotgraph::cuda {
namespace {

CUtensorMapDataType map_type(DType dtype) {
  // The copy engine rounds float32 to TF32 on the way, where the tensor cores would only cut it short.
  if (dtype == DType::float32) return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  return size_of(dtype) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT8;
}

CUtensorMap encode(const TensorMapSpec& spec, CUdeviceptr address) {
  const size_t element_bytes = size_of(spec.buffer.dtype);
  const std::vector<cuuint64_t> dims(spec.dims.begin(), spec.dims.end());
  const std::vector<cuuint32_t> box(spec.box.begin(), spec.box.end());
  std::vector<cuuint64_t> strides;
  for (const int64_t stride : spec.strides) strides.push_back(stride * element_bytes);
  const auto swizzle = box[0] * element_bytes == 128 ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_64B;
  void* const start = std::bit_cast<void*>(address);

  CUtensorMap map;
  std::array<cuuint32_t, 4> steps = {1, 1, 1, 1};
  if (spec.windows) {
    std::ranges::copy(spec.windows->steps, steps.begin() + 1);
    driver().encode_window_map(&map, map_type(spec.buffer.dtype), dims.size(), start, dims.data(), strides.data(),
                               spec.windows->first_corner.data(), spec.windows->last_corner.data(), box[0], box[1],
                               steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  } else {
    driver().encode_tiled_map(&map, map_type(spec.buffer.dtype), dims.size(), start, dims.data(), strides.data(),
                              box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                              CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  }
  // Drivers set a bit that makes the copy engine fault on tensors under 128 KiB.
  constexpr size_t kSmallTensorBytes = 128 << 10;
  if (strides.back() * dims.back() < kSmallTensorBytes) map.opaque[1] &= ~(uint64_t{1} << 21);
  return map;
}

}  // namespace

Launch::Launch(const Kernel& kernel, const Library& library, const Target& target,
               std::span<const CUdeviceptr> allocations)
    : function_(library.function(kernel)), grid_(kernel.grid), flow_(kernel.flow), parameters_(kernel.parameter_bytes) {
  const auto address_of = [&](const Buffer& buffer) { return allocations[buffer.allocation] + buffer.offset; };
  for (const auto& [offset, value] : kernel.arguments) {
    const auto put = [&](const auto& bits) { std::memcpy(&parameters_[offset], &bits, sizeof(bits)); };
    if (const auto* buffer = std::get_if<Buffer>(&value)) {
      put(address_of(*buffer));
    } else if (const auto* spec = std::get_if<TensorMapSpec>(&value)) {
      put(encode(*spec, address_of(spec->buffer)));
    } else {
      std::ranges::copy(std::get<std::vector<std::byte>>(value), &parameters_[offset]);
    }
  }
  if (grid_.persistent) {
    int resident = 0;
    driver().resident_blocks(&resident, function_, grid_.threads, grid_.shared_bytes);
    grid_.blocks = std::min<int64_t>(grid_.blocks, resident * target.multiprocessors);
  }
}

Launch Launch::steering(CUgraphConditionalHandle condition) const {
  Launch launch = *this;
  std::memcpy(launch.parameters_.data(), &condition, sizeof(condition));
  return launch;
}

void Launch::enqueue(CUstream stream, bool overlap) const {
  std::vector<CUlaunchAttribute> attributes;
  if (grid_.cooperative) {
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  } else if (overlap) {
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                          .value = {.programmaticStreamSerializationAllowed = 1}});
  }
  const auto splits = static_cast<unsigned>(grid_.splits);
  if (grid_.clustered)
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {1, splits, 1}}});
  const CUlaunchConfig config{.gridDimX = static_cast<unsigned>(grid_.blocks),
                              .gridDimY = splits,
                              .gridDimZ = static_cast<unsigned>(grid_.siblings),
                              .blockDimX = static_cast<unsigned>(grid_.threads),
                              .blockDimY = 1,
                              .blockDimZ = 1,
                              .sharedMemBytes = static_cast<unsigned>(grid_.shared_bytes),
                              .hStream = stream,
                              .attrs = attributes.data(),
                              .numAttrs = static_cast<unsigned>(attributes.size())};
  void* parameters = const_cast<std::byte*>(parameters_.data());
  driver().launch(&config, function_, &parameters, nullptr);
}

}  // namespace hotgraph::cuda

#include <ranges>

#include "base/dims.h"
#include "cuda/codegen/blueprint.h"
#include "cuda/device/hopper_geometry.h"

namespace hotgraph::cuda {
namespace {

/// More would push out of the cache what the running kernel needs.
constexpr int64_t kMostBytes = 8 << 20;

void point_at_weights(Kernel& kernel, const Kernel& next) {
  size_t offset = *kernel.lookahead;
  for (const Argument& argument : next.arguments) {
    const auto* map = std::get_if<TensorMapSpec>(&argument.value);
    if (!map || map->buffer.allocation < Buffer::kFirstWeight || offset == *kernel.lookahead + sizeof(Lookahead))
      continue;
    const auto size =
        static_cast<int>(std::min<int64_t>(element_count(map->dims) * size_of(map->buffer.dtype), kMostBytes));
    const std::span bytes = std::as_bytes(std::span(&size, 1));
    kernel.arguments.push_back({offset + offsetof(Lookahead::Run, start), map->buffer});
    kernel.arguments.push_back({offset + offsetof(Lookahead::Run, bytes), std::vector(bytes.begin(), bytes.end())});
    offset += sizeof(Lookahead::Run);
  }
}

}  // namespace

void foresee_weights(std::span<Kernel> kernels) {
  const Kernel* next = nullptr;
  for (Kernel& kernel : kernels | std::views::reverse) {
    if (!kernel.lookahead) continue;
    if (next) point_at_weights(kernel, *next);
    next = &kernel;
  }
}

}  // namespace hotgraph::cuda

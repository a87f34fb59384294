#include "base/error.h"
#include "cuda/codegen/patches.h"
#include "ir/ops/linear.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cuda {
namespace {

constexpr int64_t kMostUnrolledTaps = 25;

/// The template arguments of for_each_tap.
std::string unrolled_taps(std::span<const ir::WindowAxis> axes) {
  Dims taps;
  for (const ir::WindowAxis& axis : axes) taps.push_back(axis.taps);
  if (element_count(taps) > kMostUnrolledTaps) std::ranges::fill(taps, 0);
  return fmt::to_string(fmt::join(taps, ", "));
}

}  // namespace

Sliding to_sliding(std::span<const ir::WindowAxis> axes, int64_t channels) {
  Sliding sliding{.channels = static_cast<int>(channels)};
  require(!axes.empty() && axes.size() <= std::size(sliding.axes), "a GPU cannot slide over {} axes", axes.size());
  std::ranges::transform(axes, sliding.axes, [](const ir::WindowAxis& axis) {
    return SlidingAxis{static_cast<int>(axis.input),
                       static_cast<int>(axis.dilation),
                       static_cast<int>(axis.before),
                       axis.stride,
                       axis.taps,
                       axis.output};
  });
  return sliding;
}

Step lower_pool(const Job& job) {
  const Epilogue epilogue = job.epilogue();
  const ir::Pool& pool = *job.head().as<ir::Pool>();
  const auto axes = pool.window.resolve(job.operand_dims(0), pool.taps);
  if (auto step = lower_in_patches({job.operand(0), axes, pool.pooling, epilogue}, job.target)) return *std::move(step);
  const int width = widest_access(job.operand(0), {epilogue.access(), epilogue.columns()});

  KernelWriter writer;
  std::vector arguments = {writer.input(job.operand(0)), writer.value("Sliding", to_sliding(axes, epilogue.columns()))};
  if (pool.pooling == ir::Pooling::max)
    arguments.push_back(writer.scalar(extreme_value(job.head().output()->dtype(), false)));
  const std::string head = fmt::format("{}_pool<{}, {}>({}, at)", name_of(pool.pooling), width, unrolled_taps(axes),
                                       fmt::join(arguments, ", "));
  return only({map_kernel(std::move(writer), epilogue, width, "sliding.cuh", head)});
}

std::optional<Step> lower_depthwise_conv(const Job& job) {
  const auto* conv = job.head().as<ir::Conv>();
  const int64_t channels = job.operand_dims(0).back();
  if (!conv || job.operand_dims(1)[conv->window.rank()] != 1 || channels == 1) return std::nullopt;

  const Epilogue epilogue = job.epilogue();
  const auto axes = conv->window.resolve(job.operand_dims(0), job.operand_dims(1));
  const int64_t multiplier = epilogue.columns() / channels;
  if (multiplier == 1) {
    if (auto step = lower_in_patches({job.operand(0), axes, job.operand(1), epilogue}, job.target)) return step;
  }
  const int aligned = widest_access(job.operand(1), {widest_access(job.operand(0), {epilogue.access(), channels})});
  const int width = multiplier == 1 ? aligned : 1;

  KernelWriter writer;
  const std::array arguments = {writer.input(job.operand(0)), writer.input(job.operand(1)),
                                writer.value("Sliding", to_sliding(axes, channels)),
                                writer.value("Divisor", Divisor(multiplier))};
  const std::string head =
      fmt::format("depthwise_conv<{}, {}>({}, at)", width, unrolled_taps(axes), fmt::join(arguments, ", "));
  return only({map_kernel(std::move(writer), epilogue, width, "sliding.cuh", head)});
}

}  // namespace hotgraph::cuda

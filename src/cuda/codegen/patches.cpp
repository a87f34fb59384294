#include "cuda/codegen/patches.h"

#include "base/dims.h"
#include "base/error.h"

namespace hotgraph::cuda {
namespace {

constexpr int64_t kMostTaps = 49;
/// A thread that loads more elements runs out of registers.
constexpr int64_t kMostLoaded = 256;

/// The results of one thread.
struct Patch {
  int64_t down;
  int64_t across;
  int channels;
  bool is_staple = false;
};

constexpr std::array<Patch, 4> kPatches = {{{1, 1, 4, true}, {2, 2, 4, true}, {2, 2, 8}, {4, 4, 4}}};

bool is_max(const ChannelWindow& window) {
  const auto* pooling = std::get_if<ir::Pooling>(&window.work);
  return pooling && *pooling == ir::Pooling::max;
}

bool is_regular(const ir::WindowAxis& axis, bool repeats_edges) {
  if (!repeats_edges) return axis.stride == 1 || axis.dilation == 1;
  return axis.dilation == 1 && axis.before < axis.taps && (axis.output - 1) * axis.stride - axis.before < axis.input;
}

int64_t patches_along(const ir::WindowAxis& axis, int64_t results) {
  return ceil_div(axis.output, results * axis.dilation) * axis.dilation;
}

int64_t images_of(const ChannelWindow& window) {
  return window.epilogue.size() / (window.epilogue.columns() * window.axes[0].output * window.axes[1].output);
}

int64_t threads_for(const ChannelWindow& window, const Patch& patch) {
  return images_of(window) * patches_along(window.axes[0], patch.down) * patches_along(window.axes[1], patch.across) *
         (window.epilogue.columns() / patch.channels);
}

int64_t pixels_of(const ChannelWindow& window, const Patch& patch) {
  const auto along = [](const ir::WindowAxis& axis, int64_t results) {
    return (results - 1) * axis.stride + axis.taps;
  };
  return along(window.axes[0], patch.down) * along(window.axes[1], patch.across);
}

/// The patch, with no more channels than one access can move.
Patch fitted(const ChannelWindow& window, Patch patch) {
  const auto* weights = std::get_if<Buffer>(&window.work);
  // A pooling has no weights to hold, so only the number of its loads matters.
  if (!weights) patch.channels = 8;
  patch.channels = widest_access(window.source, {patch.channels, window.epilogue.access(), window.epilogue.columns(),
                                                 16 / static_cast<int64_t>(size_of(window.source.dtype))});
  if (weights) patch.channels = widest_access(*weights, {patch.channels});
  return patch;
}

double estimate_us(const ChannelWindow& window, const Patch& patch, const Target& target) {
  constexpr double kCyclesPerUs = 1750;
  constexpr double kLanesBusy = 80;
  constexpr double kCyclesPerLoneInstruction = 1.5;
  constexpr double kBytesPerUs = 2.5e6;
  const int64_t taps = window.axes[0].taps * window.axes[1].taps;
  const int64_t results = patch.down * patch.across * patch.channels;
  const int64_t instructions = 60 + (pixels_of(window, patch) + taps) * (patch.channels + 5) +
                               results * (taps + 4 + window.epilogue.instructions());
  const double cycles = 1.0 * instructions *
                        (kCyclesPerLoneInstruction + threads_for(window, patch) / kLanesBusy / target.multiprocessors);
  return 1.5 + cycles / kCyclesPerUs + 2.0 * window.epilogue.size() * window.epilogue.element_bytes() / kBytesPerUs;
}

Kernel patch_kernel(const ChannelWindow& window, const Patch& patch) {
  const ir::WindowAxis& down = window.axes[0];
  const ir::WindowAxis& across = window.axes[1];
  const int64_t channels = window.epilogue.columns();
  const Patches patches{.axes = {{patches_along(down, patch.down), down.dilation},
                                 {patches_along(across, patch.across), across.dilation}},
                        .chunks = channels / patch.channels,
                        .images = static_cast<int>(images_of(window))};

  KernelWriter writer;
  const std::string pixel = fmt::format("{}, {}", stored_type(window.source.dtype), patch.channels);
  std::string combiner = fmt::format("{}<{}>{{}}", is_max(window) ? "Largest" : "Average", pixel);
  if (const auto* weights = std::get_if<Buffer>(&window.work)) {
    combiner = fmt::format("Weighted<{}, {}>{{{}, {}}}", pixel, stored_type(weights->dtype), writer.input(*weights),
                           writer.value("unsigned", static_cast<unsigned>(channels)));
  }
  const std::array arguments = {
      writer.input(window.source), combiner, writer.value("Sliding", to_sliding(window.axes, channels)),
      writer.value("Patches", patches), window.epilogue.write(writer, patch.channels, patch.channels)};
  const std::string call =
      fmt::format("slide_patch<Span<{}, {}, {}>, Span<{}, {}, {}>>({})", patch.down, down.taps, down.stride,
                  patch.across, across.taps, across.stride, fmt::join(arguments, ", "));
  const Grid grid{.blocks = ceil_div(threads_for(window, patch), kPatchThreads), .threads = kPatchThreads};
  return std::move(writer).finish("patch.cuh", call, grid, 4);
}

/// A large maximum is the maximum down of the maxima across.
Step max_by_axis(const ChannelWindow& window) {
  const auto untouched = [](int64_t extent) { return ir::WindowAxis{.input = extent, .output = extent}; };
  const Dims shape = {images_of(window), window.axes[0].input, window.axes[1].output, window.epilogue.columns()};
  Workspace workspace;
  const Buffer maxima = workspace.take(window.source.dtype, element_count(shape));
  const ChannelWindow across{window.source, {untouched(shape[1]), window.axes[1]}, window.work, {maxima, shape}};
  const ChannelWindow down{maxima, {window.axes[0], untouched(shape[2])}, window.work, window.epilogue};
  return only({patch_kernel(across, fitted(across, {1, 2, 8})), patch_kernel(down, fitted(down, {2, 1, 8}))},
              workspace.bytes());
}

}  // namespace

std::optional<Step> lower_in_patches(const ChannelWindow& window, const Target& target) {
  const auto suits = [&](const ir::WindowAxis& axis) {
    return axis.input > 0 && axis.taps <= kMostTaps && is_regular(axis, is_max(window));
  };
  if (window.axes.size() != 2 || !std::ranges::all_of(window.axes, suits)) return std::nullopt;
  const ir::WindowAxis& down = window.axes[0];
  const ir::WindowAxis& across = window.axes[1];
  if (down.taps * across.taps > kMostTaps) return is_max(window) ? std::optional(max_by_axis(window)) : std::nullopt;

  const auto* pooling = std::get_if<ir::Pooling>(&window.work);
  Step step{.problem = fmt::format("{} {} {} window {}x{}/{}x{} {}", pooling ? name_of(*pooling) : "depthwise",
                                   window.source.dtype,
                                   Dims{images_of(window), down.output, across.output, window.epilogue.columns()},
                                   down.taps, across.taps, down.stride, across.stride, window.epilogue.summary())};
  const bool shares_nothing = pooling && down.taps <= down.stride && across.taps <= across.stride;
  for (const Patch& wanted : std::span(kPatches).first(shares_nothing ? 1 : kPatches.size())) {
    const Patch patch = fitted(window, wanted);
    const std::string name = fmt::format("patch {}x{}x{}", patch.down, patch.across, patch.channels);
    if ((!step.tactics.empty() && pixels_of(window, patch) * patch.channels > kMostLoaded) ||
        std::ranges::count(step.tactics, name, &Tactic::name) > 0)
      continue;
    step.tactics.push_back({name, name, patch.is_staple, estimate_us(window, patch, target), 0,
                            [=] { return std::vector{patch_kernel(window, patch)}; }});
  }
  if (step.tactics.size() == 1) step.problem.clear();
  return step;
}

}  // namespace hotgraph::cuda

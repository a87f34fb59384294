#include <cmath>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/fusions.h"
#include "ir/known_values.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/linear.h"
#include "ir/ops/reductions.h"

namespace hotgraph::cuda {
namespace {

/// Whether the group is just the mean of each channel of each image.
bool squeezes(const plan::Group& group) {
  const ir::Node& node = group.head();
  const auto* reduce = node.as<ir::Reduce>();
  if (!reduce || reduce->reduction != ir::Reduction::mean || group.nodes.size() > 1) return false;
  const Dims& image = node.input(0)->dims();
  if (image.size() < 3 || element_count(image) == 0 || image.back() % kSqueezeWidth != 0) return false;
  std::vector<bool> pixel_axes(image.size(), true);
  pixel_axes.front() = pixel_axes.back() = false;
  return ir::Reduce::reduced_axes(node) == pixel_axes;
}

/// Whether the group starts by multiplying a vector for each image by a matrix of constant floats.
bool is_dense(const plan::Group& group) {
  const ir::Node& layer = group.head();
  const auto* product = layer.as<ir::MatMul>();
  if (product ? product->transpose_a || product->transpose_b : !layer.as<ir::Conv>()) return false;
  const Tensor* weights = ir::constant_of(layer.input(1));
  const Dims& from = layer.input(0)->dims();
  const Dims& to = layer.output()->dims();
  return weights && is_float(weights->dtype()) && layer.output()->dtype() == DType::float32 && weights->size() > 0 &&
         weights->size() == from.back() * to.back() && weights->shape().end()[-2] == from.back() &&
         element_count(to) == from[0] * to.back();
}

/// The reshapes that `value` goes through on its way to its only reader.
std::vector<const ir::Node*> reshapes_after(const ir::Value* value) {
  std::vector<const ir::Node*> reshapes;
  for (; value->has_one_use() && plan::is_alias(*value->users()[0]); value = reshapes.back()->output()) {
    if (element_count(value->users()[0]->output()->dims()) != element_count(value->dims())) break;
    reshapes.push_back(value->users()[0]);
  }
  return reshapes;
}

/// The group's one result, as its reader sees it.
const ir::Value* link_from(const plan::Group& group) {
  const auto reshapes = reshapes_after(group.outputs[0]);
  return reshapes.empty() ? group.outputs[0] : reshapes.back()->output();
}

bool reads_only_rows_of_constants(const plan::Group& layer) {
  return std::ranges::all_of(layer.inputs, [&](const ir::Value* x) {
    const Tensor* constant = ir::constant_of(x);
    return std::ranges::count(layer.head().inputs(), x) > 0 ||
           (constant && (constant->size() == 1 || constant->size() == constant->shape().back()));
  });
}

Runs match(const plan::Group& first, const Followers& followers, const Target& /*target*/) {
  if (!squeezes(first)) return {};
  std::vector run = {&first};
  while (run.size() < 4) {
    const auto next = followers(*run.back());
    if (next.size() != 1 || run.back()->outputs.size() != 1) return {};
    const ir::Value* link = link_from(*run.back());
    if (!link->has_one_use() || link->users()[0] != &next[0]->head()) return {};
    run.push_back(next[0]);
  }
  const Dims& image = first.head().input(0)->dims();
  Dims gates(image.size(), 1);
  gates.front() = image.front();
  gates.back() = image.back();
  const ir::Node& gating = run[3]->head();
  const bool matches = is_dense(*run[1]) && run[1]->head().input(0)->dims().back() == image.back() &&
                       run[1]->head().output()->dims().back() <= kBlockThreads && is_dense(*run[2]) &&
                       run[2]->head().input(0)->dims()[0] == image[0] && reads_only_rows_of_constants(*run[2]) &&
                       run[2]->head().output()->dims().back() == image.back() && link_from(*run[2])->dims() == gates &&
                       gating.as<ir::Elementwise>() && gating.output()->dims() == image;
  return matches ? Runs{run} : Runs();
}

Epilogue hidden_epilogue(const FusedJob& job) {
  Epilogue epilogue({.nodes = job.groups[1].nodes}, job.placement);
  epilogue.hand_on(job.groups[1].outputs[0], DType::float32, job.placement);
  return epilogue;
}

/// Broadcasting the second layer's sums over the image comes to the same as broadcasting its gates.
Epilogue gating_epilogue(const FusedJob& job) {
  plan::Group both{.nodes = job.groups[2].nodes, .outputs = job.groups[3].outputs};
  std::ranges::copy(reshapes_after(job.groups[2].outputs[0]), std::back_inserter(both.nodes));
  std::ranges::copy(job.groups[3].nodes, std::back_inserter(both.nodes));
  return {both, job.placement};
}

struct Problem {
  Buffer image;
  std::array<Buffer, 2> weights;
  Epilogue hidden;
  Epilogue gating;

  int64_t units() const { return hidden.columns(); }
  int64_t images() const { return hidden.size() / units(); }
  int64_t pixels() const { return gating.size() / gating.columns() / images(); }
  int64_t blocks(const Squeezing& shape) const {
    return images() * shape.channel_parts.value * shape.pixel_parts.value;
  }
  int shared_bytes(const Squeezing& shape) const {
    const size_t weight_bytes = std::max(size_of(weights[0].dtype), size_of(weights[1].dtype));
    return static_cast<int>(kSqueezeScratchBytes + shape.chunks.value * kSqueezeWidth * units() * weight_bytes);
  }

  /// Each thread takes about `depth` pixels.
  Squeezing cut(int chunks, int depth) const {
    const int64_t pixel_parts = ceil_div(pixels(), int64_t{depth} * kBlockThreads / chunks);
    return {.pixels = static_cast<int>(pixels()),
            .channels = static_cast<int>(gating.columns()),
            .pixel_step = static_cast<int>(pixel_parts * kBlockThreads / chunks),
            .scale = 1.0F / static_cast<float>(pixels()),
            .units = units(),
            .chunks = chunks,
            .channel_parts = ceil_div(gating.columns(), int64_t{chunks} * kSqueezeWidth),
            .pixel_parts = pixel_parts};
  }
};

std::vector<Kernel> kernels_for(const Problem& problem, const Squeezing& shape) {
  const Buffer shares = Workspace().take(DType::float32, problem.blocks(shape) * problem.units());
  const auto finish = [&](KernelWriter& writer, int layer, std::string_view method,
                          std::span<const std::string> arguments) {
    const std::string call = fmt::format("Piece<{}>({}).{}({})", stored_type(problem.weights[layer].dtype),
                                         writer.value("Squeezing", shape), method, fmt::join(arguments, ", "));
    const Grid grid{
        .blocks = problem.blocks(shape), .threads = kBlockThreads, .shared_bytes = problem.shared_bytes(shape)};
    return std::move(writer).finish("squeeze.cuh", call, grid, 4);
  };
  KernelWriter first;
  KernelWriter second;
  const std::array squeezing = {first.input(problem.image), first.input(problem.weights[0]), first.output(shares)};
  const std::array exciting = {second.input(shares), second.input(problem.weights[1]),
                               problem.hidden.write(second, 1, 1, "Hidden"),
                               problem.gating.write(second, kSqueezeWidth, kSqueezeWidth, "Gating")};
  return {finish(first, 0, "squeeze", squeezing), finish(second, 1, "excite", exciting)};
}

double estimate_us(const Problem& problem, const Squeezing& shape, const Target& target) {
  constexpr double kLaunchUs = 1.2;
  constexpr double kRoundTripUs = 0.45;
  constexpr double kBytesPerUs = 22e3;
  const double blocks = 1.0 * problem.blocks(shape) / target.multiprocessors;
  const int64_t shares = problem.blocks(shape) / problem.images() * problem.units();
  const double waits =
      2.0 * ceil_div(shape.pixels, int64_t{4} * shape.pixel_step) + ceil_div(shares, int64_t{8} * kBlockThreads);
  const double bytes = 1.0 * problem.gating.size() / problem.blocks(shape) * (problem.gating.element_bytes() + 2) +
                       problem.shared_bytes(shape) - kSqueezeScratchBytes;
  return 2 * kLaunchUs + std::max(std::ceil(blocks) * bytes / kBytesPerUs, kRoundTripUs * waits) +
         std::ceil(blocks / 4);
}

Step lower(const FusedJob& job) {
  const auto problem = std::make_shared<const Problem>(job.part(0).operand(0),
                                                       std::array{job.part(1).operand(1), job.part(2).operand(1)},
                                                       hidden_epilogue(job), gating_epilogue(job));
  const auto is_aligned = [](const Buffer& buffer) { return widest_access(buffer, {}) == kSqueezeWidth; };
  if (!is_aligned(problem->image) || !std::ranges::all_of(problem->weights, is_aligned) ||
      problem->gating.access() < kSqueezeWidth)
    return {};

  Step step{.problem = fmt::format("squeeze {} {} by {} {} {}", problem->image.dtype, job.part(0).operand_dims(0),
                                   problem->units(), problem->hidden.summary(), problem->gating.summary())};
  for (int chunks = 2; chunks <= kWarpSize && chunks * kSqueezeWidth < 2 * problem->gating.columns() + kSqueezeWidth;
       chunks *= 2) {
    for (int depth = 2; depth <= 64; depth *= 2) {
      const Squeezing shape = problem->cut(chunks, depth);
      if (problem->shared_bytes(shape) > job.target.shared_bytes) break;
      // Blocks of as many channels race each other, though all run the same code.
      step.tactics.push_back({fmt::format("{} channels/{}", chunks * kSqueezeWidth, shape.pixel_parts.value),
                              std::to_string(chunks), true, estimate_us(*problem, shape, job.target),
                              problem->blocks(shape) * problem->units() * sizeof(float),
                              [=] { return kernels_for(*problem, shape); }});
      if (shape.pixel_parts.value == 1) break;
    }
  }
  return step;
}

}  // namespace

const Pattern kSqueezeAndExcite{.match = match, .lower = lower, .follows_any_reader = true};

}  // namespace hotgraph::cuda

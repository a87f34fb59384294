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

/// Whether the group starts with the mean of each channel of each image.
bool squeezes(const plan::Group& group) {
  const ir::Node& node = group.head();
  const auto* reduce = node.as<ir::Reduce>();
  if (!reduce || reduce->reduction != ir::Reduction::mean || wide_dtype(node.output()->dtype()) != DType::float32)
    return false;
  const Dims& image = node.input(0)->dims();
  if (image.size() < 3 || element_count(image) == 0 || image.back() % kSqueezeWidth != 0) return false;
  std::vector<bool> pixel_axes(image.size(), true);
  pixel_axes.front() = pixel_axes.back() = false;
  return ir::Reduce::reduced_axes(node) == pixel_axes;
}

/// Whether the group starts by multiplying a vector for each image by a constant matrix, and goes on in floats.
bool is_dense(const plan::Group& group) {
  const ir::Node& layer = group.head();
  const auto* product = layer.as<ir::MatMul>();
  if (product ? product->transpose_a || product->transpose_b : !layer.as<ir::Conv>()) return false;
  const Tensor* weights = ir::constant_of(layer.input(1));
  const Dims& from = layer.input(0)->dims();
  const Dims& to = layer.output()->dims();
  const ir::Value* sums = layer.output();
  const bool is_widened = ir::is_eight_bit(layer.input(0)->dtype()) && group.nodes.size() > 1 && sums->has_one_use() &&
                          group.nodes[1]->as<ir::Cast>();
  return weights && (is_widened ? group.nodes[1]->output() : sums)->dtype() == DType::float32 && weights->size() > 0 &&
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

/// It stores nothing, but returns the group's result for the next layer.
Epilogue inner_epilogue(const plan::Group& group, Placement& placement) {
  const ir::Value* result = group.outputs[0];
  Epilogue epilogue({.nodes = group.nodes}, placement);
  epilogue.hand_on(result, wide_dtype(result->dtype()), placement);
  return epilogue;
}

/// Broadcasting the second layer's sums over the image comes to the same as broadcasting its gates.
Epilogue gating_epilogue(const FusedJob& job) {
  plan::Group both{.nodes = job.groups[2].nodes, .outputs = job.groups[3].outputs};
  std::ranges::copy(reshapes_after(job.groups[2].outputs[0]), std::back_inserter(both.nodes));
  std::ranges::copy(job.groups[3].nodes, std::back_inserter(both.nodes));
  return {both, job.placement};
}

using Cuts = std::array<Squeezing, 2>;

struct Problem {
  Buffer image;
  std::array<Buffer, 2> weights;
  /// Whether the mean goes to the first layer as it is, so that blocks may share its pixels.
  bool is_linear;
  Epilogue mean;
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

  Squeezing cut(int chunks, int64_t pixel_parts) const {
    const int64_t channel_parts = ceil_div(gating.columns(), int64_t{chunks} * kSqueezeWidth);
    return {.pixels = static_cast<int>(pixels()),
            .channels = static_cast<int>(gating.columns()),
            .pixel_step = static_cast<int>(pixel_parts * kBlockThreads / chunks),
            .shares = static_cast<int>(channel_parts * pixel_parts),
            .scale = 1.0F / static_cast<float>(pixels()),
            .units = units(),
            .chunks = chunks,
            .channel_parts = channel_parts,
            .pixel_parts = pixel_parts};
  }

  /// For each kernel. A thread takes about `depth` pixels, unless its block needs them all.
  Cuts cuts(int chunks, int depth) const {
    const auto pixel_parts = [&](int across) { return ceil_div(pixels(), int64_t{depth} * kBlockThreads / across); };
    const int wide = is_linear ? chunks : std::max(chunks, 8);
    Cuts both = {cut(chunks, is_linear ? pixel_parts(chunks) : 1), cut(wide, pixel_parts(wide))};
    both[1].shares = both[0].shares;
    return both;
  }
};

std::vector<Kernel> kernels_for(const Problem& problem, const Cuts& cuts) {
  const Buffer shares = Workspace().take(DType::float32, problem.blocks(cuts[0]) * problem.units());
  const auto finish = [&](KernelWriter& writer, int layer, std::string_view method,
                          std::span<const std::string> arguments) {
    const Squeezing& shape = cuts[layer];
    const std::string call = fmt::format("Piece<{}>({}).{}({})", stored_type(problem.weights[layer].dtype),
                                         writer.value("Squeezing", shape), method, fmt::join(arguments, ", "));
    const Grid grid{
        .blocks = problem.blocks(shape), .threads = kBlockThreads, .shared_bytes = problem.shared_bytes(shape)};
    return std::move(writer).finish("squeeze.cuh", call, grid, 4);
  };
  KernelWriter first;
  KernelWriter second;
  const std::array squeezing = {first.input(problem.image), first.input(problem.weights[0]), first.output(shares),
                                problem.mean.write(first, 1, 1, "Mean")};
  const std::array exciting = {second.input(shares), second.input(problem.weights[1]),
                               problem.hidden.write(second, 1, 1, "Hidden"),
                               problem.gating.write(second, kSqueezeWidth, kSqueezeWidth, "Gating")};
  return {finish(first, 0, "squeeze", squeezing), finish(second, 1, "excite", exciting)};
}

double estimate_us(const Problem& problem, const Cuts& cuts, const Target& target) {
  constexpr double kLaunchUs = 0.7;
  constexpr double kRoundTripUs = 0.45;
  constexpr double kBytesPerUs = 22e3;
  const std::array<size_t, 2> element_bytes = {size_of(problem.image.dtype),
                                               static_cast<size_t>(problem.gating.element_bytes())};
  double total = kRoundTripUs * ceil_div(cuts[0].shares * problem.units(), int64_t{8} * kBlockThreads);
  for (size_t index = 0; index < cuts.size(); ++index) {
    const Squeezing& shape = cuts[index];
    const double blocks = 1.0 * problem.blocks(shape) / target.multiprocessors;
    const double bytes = 1.0 * problem.gating.size() / problem.blocks(shape) * element_bytes[index] +
                         problem.shared_bytes(shape) - kSqueezeScratchBytes;
    const double waiting = kRoundTripUs * ceil_div(shape.pixels, int64_t{4} * shape.pixel_step);
    total += kLaunchUs + std::max(std::ceil(blocks) * bytes / kBytesPerUs, waiting) + std::ceil(blocks / 4) / 2;
  }
  return total;
}

Step lower(const FusedJob& job) {
  const auto problem = std::make_shared<const Problem>(
      job.part(0).operand(0), std::array{job.part(1).operand(1), job.part(2).operand(1)},
      job.groups[0].nodes.size() == 1, inner_epilogue(job.groups[0], job.placement),
      inner_epilogue(job.groups[1], job.placement), gating_epilogue(job));
  const int64_t channels = problem->gating.columns();
  // Weights are copied 16 bytes at a time.
  const auto is_aligned = [&](const Buffer& buffer) {
    return buffer.offset % 16 == 0 && channels * size_of(buffer.dtype) % 16 == 0;
  };
  if (!is_aligned(problem->image) || !std::ranges::all_of(problem->weights, is_aligned) ||
      problem->gating.access() < kSqueezeWidth)
    return {};

  Step step{.problem = fmt::format("squeeze {} {} by {} {} {} {}", problem->image.dtype, job.part(0).operand_dims(0),
                                   problem->units(), problem->mean.summary(), problem->hidden.summary(),
                                   problem->gating.summary())};
  for (int chunks = 2; chunks <= kWarpSize && chunks * kSqueezeWidth <= 2 * channels; chunks *= 2) {
    for (int depth = 2; depth <= 64; depth *= 2) {
      const Cuts cuts = problem->cuts(chunks, depth);
      if (problem->shared_bytes(cuts[1]) > job.target.shared_bytes) break;
      // All run the same code, but as variants the best few of each width are timed.
      step.tactics.push_back({fmt::format("{} channels/{}", chunks * kSqueezeWidth, cuts[1].pixel_parts.value),
                              std::to_string(chunks), true, estimate_us(*problem, cuts, job.target),
                              problem->blocks(cuts[0]) * problem->units() * sizeof(float),
                              [=] { return kernels_for(*problem, cuts); }});
      if (cuts[1].pixel_parts.value == 1) break;
    }
  }
  return step;
}

}  // namespace

const Pattern kSqueezeAndExcite{.match = match, .lower = lower, .follows_any_reader = true};

}  // namespace hotgraph::cuda

#include <numeric>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/lowerings.h"
#include "ir/ops/transformer.h"

namespace hotgraph::cuda {
namespace {

int padded_depth(const ir::Value* heads, int multiple) {
  return static_cast<int>(round_up(std::max<int64_t>(heads->dims()[3], 1), multiple));
}

struct Problem {
  explicit Problem(const Job& job)
      : epilogue(job.epilogue()),
        batch(job.operand_dims(0)[0]),
        shape{.heads = job.operand_dims(0)[2],
              .queries = static_cast<int>(job.operand_dims(0)[1]),
              .keys = static_cast<int>(job.operand_dims(1)[1]),
              .depth = static_cast<int>(job.operand_dims(0)[3]),
              .value_depth = static_cast<int>(epilogue.columns()),
              .scale = static_cast<float>(job.head().as<ir::Attention>()->scale)},
        operands{job.operand(0), job.operand(1), job.operand(2)} {
    if (job.head().inputs().size() <= ir::Attention::kBias) return;
    bias = job.operand(ir::Attention::kBias);
    std::ranges::copy(broadcast_strides(job.operand_dims(ir::Attention::kBias), 4), shape.bias_strides);
    const Dims& dims = job.operand_dims(ir::Attention::kBias);
    is_bias_by_key = (dims.size() < 2 || dims.end()[-2] == 1) && !dims.empty() && dims.back() == shape.keys;
  }

  std::string bias_type() const {
    return bias ? fmt::format("Bias<{}, {}>", stored_type(bias->dtype), is_bias_by_key) : "NoBias";
  }
  int64_t blocks(int queries) const { return batch * shape.heads.value * ceil_div(shape.queries, queries); }

  /// A block of `function` takes this many queries.
  Kernel kernel(std::string_view header, std::string_view function, int queries, int width, Grid grid,
                int resident = 1) const {
    Attending tiled = shape;
    tiled.query_tiles = ceil_div(shape.queries, queries);
    grid.blocks = blocks(queries);
    KernelWriter writer;
    const std::array arguments = {
        writer.input(operands[0]),
        writer.input(operands[1]),
        writer.input(operands[2]),
        fmt::format("{}{{{}}}", bias_type(), bias ? writer.input(*bias) : ""),
        writer.value("Attending", tiled),
        epilogue.write(writer, width, std::gcd(std::gcd(width, epilogue.access()), shape.value_depth))};
    return std::move(writer).finish(header, fmt::format("{}({})", function, fmt::join(arguments, ", ")), grid,
                                    resident);
  }

  Epilogue epilogue;
  int64_t batch;
  Attending shape;
  std::array<Buffer, 3> operands;
  std::optional<Buffer> bias;
  bool is_bias_by_key = false;
};

bool suits_tensor_cores(const Problem& problem, Precision precision, const Target& target) {
  constexpr int kDeepestHead = 128;
  const DType dtype = problem.operands[0].dtype;
  const Attending& shape = problem.shape;
  const auto is_alike = [&](const Buffer& operand) {
    return operand.dtype == dtype && widest_access(operand, {shape.depth, shape.value_depth}) == 8;
  };
  const bool may_round = size_of(dtype) == 2 || precision == Precision::tf32;
  return may_round && target.has_tensor_cores_for(dtype) && shape.keys > 0 && shape.scale > 0 && shape.depth > 0 &&
         std::max(shape.depth, shape.value_depth) <= kDeepestHead && std::ranges::all_of(problem.operands, is_alike);
}

/// Warps that share out the keys finish sooner, but do more work in all.
double estimate_us(const Problem& problem, const AttentionLayout& layout, const Target& target) {
  constexpr double kInstructionsPerUs = 4000;
  constexpr double kLoneInstructionsPerUs = 600;
  const double tiles = 1.0 * ceil_div(problem.shape.keys, layout.keys());
  const double scores = 1.0 * layout.warp_queries * layout.warp_keys * (layout.depth + layout.value_depth) / 128;
  const double instructions = 300 + tiles * (120 + scores / 3);
  const double blocks = 1.0 * problem.blocks(layout.queries()) / target.multiprocessors;
  const double busy_us =
      instructions * (1 / kLoneInstructionsPerUs + blocks * layout.threads() / kWarpSize / kInstructionsPerUs);
  // Within a model, blocks that are too few to go round take twice as long as when they are timed alone.
  return 1.3 + busy_us / std::clamp(blocks, 0.25, 1.0);
}

Tactic tactic_for(const std::shared_ptr<const Problem>& problem, const AttentionLayout& layout, const Target& target) {
  const std::string name = fmt::format("{}x{} queries, {}x{} keys", layout.query_warps, layout.warp_queries,
                                       layout.key_warps, layout.warp_keys);
  const std::string function =
      fmt::format("tensor_attention<AttentionLayout{{{}}}>",
                  fmt::join(std::array{layout.query_warps, layout.warp_queries, layout.key_warps, layout.warp_keys,
                                       layout.depth, layout.value_depth, layout.element_bytes},
                            ", "));
  // Sixteen warps on a multiprocessor leave each thread 128 registers, which is enough for 16 shallow queries.
  const bool is_light = (layout.depth + layout.value_depth) * layout.element_bytes * layout.warp_queries <= 4096;
  const int resident =
      is_light ? std::min(16 * kWarpSize / layout.threads(), target.shared_bytes / layout.shared_bytes()) : 1;
  const Grid grid{.threads = layout.threads(), .shared_bytes = layout.shared_bytes()};
  return {name,
          name,
          layout.threads() == 4 * kWarpSize && layout.warp_queries == 16,
          estimate_us(*problem, layout, target),
          0,
          [=] {
            return std::vector{problem->kernel("tensor_attention.cuh", function, layout.queries(),
                                               layout.key_warps > 1 ? 4 : 8, grid, resident)};
          }};
}

std::optional<Step> on_tensor_cores(const Job& job, const std::shared_ptr<const Problem>& problem) {
  constexpr std::array<AttentionLayout, 4> kLayouts = {
      {{4, 16, 1, 64}, {8, 16, 1, 64}, {4, 32, 1, 64}, {1, 16, 4, 32}}};
  if (!suits_tensor_cores(*problem, job.head().precision, job.target)) return std::nullopt;
  const DType dtype = problem->operands[0].dtype;
  Step step{.problem = fmt::format("attention {} {} {} {} {}", dtype, job.operand_dims(0), job.operand_dims(2),
                                   problem->bias_type(), problem->epilogue.summary())};
  for (AttentionLayout layout : kLayouts) {
    layout.depth = padded_depth(job.head().input(0), 16);
    layout.value_depth = padded_depth(job.head().input(2), 16);
    layout.element_bytes = static_cast<int>(size_of(dtype));
    const bool fits_registers =
        layout.warp_queries * (layout.depth * layout.element_bytes / 4 + layout.value_depth) <= 4096;
    if (fits_registers && layout.shared_bytes() <= job.target.shared_bytes)
      step.tactics.push_back(tactic_for(problem, layout, job.target));
  }
  return step.tactics.empty() ? std::nullopt : std::optional(std::move(step));
}

}  // namespace

bool has_attention_kernel(const ir::Node& node, const Target& target) {
  constexpr int kDeepestHead = 512;
  const int depth = padded_depth(node.input(0), 32);
  const int value_depth = padded_depth(node.input(2), 32);
  return node.output()->dtype() != DType::float64 && std::max(depth, value_depth) <= kDeepestHead &&
         attention_shared_bytes(depth, value_depth) + kBlockThreads * sizeof(float) <= target.shared_bytes;
}

Step lower_attention(const Job& job) {
  const auto problem = std::make_shared<const Problem>(job);
  if (auto step = on_tensor_cores(job, problem)) return *std::move(step);
  const int depth = padded_depth(job.head().input(0), 32);
  const int value_depth = padded_depth(job.head().input(2), 32);
  return only(
      {problem->kernel("attention.cuh", fmt::format("attention<{}, {}>", depth, value_depth), kAttentionTile, 4,
                       {.threads = kBlockThreads, .shared_bytes = attention_shared_bytes(depth, value_depth)})});
}

}  // namespace hotgraph::cuda

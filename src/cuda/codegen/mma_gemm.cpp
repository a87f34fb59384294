#include "cuda/codegen/mma_gemm.h"

#include <limits>
#include <numeric>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/mma_operands.h"
#include "cuda/codegen/mma_tiles.h"
#include "ir/known_values.h"
#include "ir/print.h"

namespace hotgraph::cuda {
namespace {

MmaProduct product_for(const MmaProblem& problem, const MmaTile& tile, int splits) {
  const MmaOperands& operands = problem.operands;
  MmaProduct product{.window = to_sliding(operands.phase_axes(), operands.groups * operands.tap_pieces),
                     .tap_pieces = operands.tap_pieces,
                     .column_pieces = static_cast<int>(operands.column_pieces()),
                     .left_batches = to_walk(operands.left_batches),
                     .right_batches = to_walk(operands.right_batches),
                     .rows = static_cast<int>(operands.rows()),
                     .columns = static_cast<int>(operands.columns),
                     .column_tiles = ceil_div(operands.columns, tile.columns),
                     .groups = operands.groups,
                     .row_tiles = ceil_div(operands.rows(), tile.rows),
                     .splits = splits,
                     .split_rows = static_cast<int>(problem.epilogue.size() / problem.epilogue.columns()),
                     .backwards = problem.backwards};
  std::ranges::transform(operands.axes, product.phased, [](const ir::WindowAxis& axis) {
    return PhasedAxis{axis.stride, (axis.taps - 1) / axis.stride, static_cast<int>(axis.taps),
                      static_cast<int>(axis.before), static_cast<int>(axis.input)};
  });
  return product;
}

Kernel gemm_kernel(const MmaProblem& problem, const MmaTile& tile, int splits, const Epilogue& epilogue) {
  const MmaOperands& operands = problem.operands;
  KernelWriter writer;
  const std::array arguments = {
      writer.input(operands.left), writer.input(operands.right),
      writer.value("MmaProduct", product_for(problem, tile, splits)),
      epilogue.write(writer, kMmaChunk, static_cast<int>(std::gcd(epilogue.access(), operands.columns)))};
  const std::string units =
      problem.uses_tensor_cores ? fmt::format("TensorCores<{}>", stored_type(operands.left.dtype)) : "FloatUnits";
  const std::string call = fmt::format(
      "mma_gemm<{}, MmaTile{{{}, {}, {}, {}, {}, {}, {}}}, Assignment<{}, {}, {}>>({})", units, tile.rows, tile.columns,
      tile.depth_bytes, tile.warps_down, tile.warps_across, tile.slices, tile.stages, operands.axes.size(),
      operands.is_transposed, std::max(operands.left_batches.dims.size(), operands.right_batches.dims.size()),
      fmt::join(arguments, ", "));
  const Grid grid{.blocks = problem.tile_count(tile),
                  .splits = splits,
                  .threads = tile.threads(),
                  .shared_bytes = problem.shared_bytes(tile, splits)};
  return std::move(writer).finish("mma_gemm.cuh", call, grid, problem.register_residency(tile));
}

Tactic tactic_for(const std::shared_ptr<const MmaProblem>& problem, const MmaTile& tile, int splits) {
  const Epilogue& epilogue = problem->epilogue;
  Workspace workspace = problem->operands.workspace;
  const Buffer partials = workspace.take(is_float(problem->operands.left.dtype) ? DType::float32 : DType::int32,
                                         splits > 1 ? splits * epilogue.size() : 0);
  const Dims partials_shape = {splits * epilogue.size() / epilogue.columns(), epilogue.columns()};
  const auto write = [=] {
    std::vector<Kernel> kernels = problem->operands.repacks;
    kernels.push_back(
        gemm_kernel(*problem, tile, splits, splits > 1 ? Epilogue(partials, partials_shape) : problem->epilogue));
    if (splits > 1) kernels.push_back(sum_kernel(partials, splits, problem->epilogue, problem->target));
    return kernels;
  };
  const std::string name = fmt::format("{}x{}x{}B {} warps {} stages", tile.rows, tile.columns, tile.depth_bytes,
                                       tile.threads() / kWarpSize, tile.stages);
  return {fmt::format("{}/{}", name, splits),
          splits > 1 ? name + " split" : name,
          problem->is_staple(tile, splits),
          problem->estimate_us(tile, splits),
          workspace.bytes(),
          write};
}

/// Two halves are on offer whenever the depth allows, so that a later, smaller shape finds them compiled.
bool may_split(const MmaProblem& problem, const MmaTile& tile, int splits) {
  return problem.depth_stages(tile) >= 2 * splits &&
         splits * problem.epilogue.size() <= std::numeric_limits<int>::max() &&
         (splits == 2 || problem.tile_count(tile) * splits <= 3 * problem.target.multiprocessors);
}

/// Whether a second copy of them would go unnoticed.
bool has_few_weights(const Job& job) {
  constexpr size_t kFewBytes = 256 << 10;
  return std::ranges::all_of(job.head().inputs(), [](const ir::Value* input) {
    const Tensor* constant = ir::constant_of(input);
    return !constant || constant->byte_size() <= kFewBytes;
  });
}

bool is_true_float32(const ir::Node& layer) {
  return layer.input(0)->dtype() == DType::float32 && layer.input(1)->dtype() == DType::float32 &&
         layer.precision == Precision::fp32;
}

}  // namespace

std::optional<Step> lower_mma_gemm(const Job& job) {
  const std::optional<DType> narrow = tensor_core_dtype(job.head());
  if (narrow ? !job.target.has_tensor_cores_for(*narrow) : !is_true_float32(job.head())) return std::nullopt;
  const DType dtype = narrow.value_or(DType::float32);
  auto operands = mma_operands(job, dtype);
  if (!operands) return std::nullopt;
  const auto problem = std::make_shared<const MmaProblem>(*std::move(operands), job.epilogue(), job.target,
                                                          narrow.has_value(), job.placement.runs_backwards(job.group));

  Step step{.problem = fmt::format("mma {}{} {} {} {} {}", narrow ? "" : "true ", dtype, ir::to_text(job.head().op()),
                                   job.operand_dims(0), job.operand_dims(1), problem->epilogue.summary())};
  for (const MmaTile& tile : problem->tiles()) {
    for (const int splits : {1, 2, 3, 4, 6, 8, 12, 16, 32, 64}) {
      if (splits == 1 || may_split(*problem, tile, splits)) step.tactics.push_back(tactic_for(problem, tile, splits));
    }
  }
  // The plain kernel may finish a small layer in the time that it takes to rearrange the operands.
  if (!problem->operands.repacks.empty() && has_few_weights(job)) {
    for (Tactic& tactic : lower_plain_gemm(job).tactics) {
      tactic.is_staple = false;
      step.tactics.push_back(std::move(tactic));
    }
  }
  return step;
}

}  // namespace hotgraph::cuda

#include "ir/ops/reductions.h"

#include <limits>

#include "base/dims.h"
#include "base/dispatch.h"
#include "cuda/codegen/lowerings.h"
#include "ir/ops/indexing.h"

namespace hotgraph::cuda {
namespace {

/// A type of device/reduce.cuh, with the value that it starts from.
struct Reducer {
  std::string type;
  Tensor identity;
};

Tensor number(DType dtype, int value) {
  return dispatch(kRealTypes, dtype, [&]<class T>() { return Tensor::scalar(static_cast<T>(value)); });
}

Reducer reducer_for(ir::Reduction reduction, DType dtype) {
  // An integer mean is summed wide, so that it does not overflow.
  const DType summed = reduction == ir::Reduction::mean && is_integer(dtype) ? DType::int64 : dtype;
  const auto fold = [&](std::string_view formula) {
    return fmt::format("Fold<{0}, formula::{1}<{0}>, {2}>", wide_type(summed), formula,
                       reduction == ir::Reduction::mean);
  };
  if (reduction == ir::Reduction::max) return {fold("maximum"), extreme_value(dtype, false)};
  if (reduction == ir::Reduction::min) return {fold("minimum"), extreme_value(dtype, true)};
  if (reduction == ir::Reduction::product) return {fold("mul"), number(dtype, 1)};
  return {fold("add"), number(summed, 0)};
}

int64_t lanes_to_fill(const Target& target, int64_t teams) {
  return ceil_div(int64_t{target.multiprocessors} * 4 * kBlockThreads, teams);
}

Kernel reduce_kernel(const Buffer& source, const Dims& dims, const std::vector<bool>& is_reduced,
                     const Reducer& reducer, const Epilogue& epilogue, const Target& target) {
  const Dims strides = row_major_strides(dims);
  ir::View kept;
  ir::View reduced;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    ir::View& view = is_reduced[axis] ? reduced : kept;
    view.dims.push_back(dims[axis]);
    view.strides.push_back(strides[axis]);
  }
  const int64_t count = element_count(reduced.dims);
  kept = kept.coalesced();
  reduced = reduced.coalesced();
  // A batch of one would lose its axis, and so need a kernel of its own.
  if (kept.dims.size() == 1) kept = {{1, kept.dims[0]}, {0, kept.strides[0]}};

  // Neighbouring threads should read neighbouring memory: as lanes of one team if the innermost axis is reduced.
  const bool reduces_innermost = count > 1 && reduced.strides.back() == 1;
  const int width = reduces_innermost ? 1 : widest_access(source, {epilogue.access(), kept.dims.back()});
  const int64_t teams = epilogue.size() / width;
  const int64_t to_fill_the_gpu = lanes_to_fill(target, teams);
  Team team{
      lanes_for(std::min(ceil_div(count, 4), std::max<int64_t>(to_fill_the_gpu, reduces_innermost ? kWarpSize : 1)))};
  team.lane_stride = reduces_innermost ? 1 : kBlockThreads / team.lanes;

  KernelWriter writer;
  const std::array arguments = {writer.input(source),
                                writer.walk(kept),
                                writer.walk(reduced),
                                writer.value("int", static_cast<int>(count)),
                                writer.scalar(reducer.identity),
                                writer.value("Team", team),
                                epilogue.write(writer, width, width)};
  const std::string call = fmt::format("reduce<{}, {}, {}>({})", reducer.type, kept.dims.size(), reduced.dims.size(),
                                       fmt::join(arguments, ", "));
  return std::move(writer).finish("reduce.cuh", call, grid_for(teams, team));
}

}  // namespace

Tensor extreme_value(DType dtype, bool greatest) {
  return dispatch(kRealTypes + TypeList<bool>{}, dtype, [&]<class T>() {
    using Limits = std::numeric_limits<Arithmetic<T>>;
    if constexpr (Limits::has_infinity) return Tensor::scalar(greatest ? Limits::infinity() : -Limits::infinity());
    return Tensor::scalar(greatest ? Limits::max() : Limits::lowest());
  });
}

Kernel sum_kernel(const Buffer& partials, int64_t parts, const Epilogue& epilogue, const Target& target) {
  return reduce_kernel(partials, {parts, epilogue.size()}, {true, false},
                       reducer_for(ir::Reduction::sum, partials.dtype), epilogue, target);
}

Step lower_reduce(const Job& job) {
  const Reducer reducer = reducer_for(job.head().as<ir::Reduce>()->reduction, job.head().output()->dtype());
  return only({reduce_kernel(job.operand(0), job.operand_dims(0), *ir::Reduce::reduced_axes(job.head()), reducer,
                             job.epilogue(), job.target)});
}

Step lower_arg_reduce(const Job& job) {
  const auto [axis, largest] = *job.head().as<ir::ArgReduce>();
  const DType dtype = job.head().input(0)->dtype();
  const auto [outer, extent, inner] = split_at(job.operand_dims(0), axis);
  const Reducer reducer{fmt::format("Choice<{}, {}>", wide_type(dtype), largest), extreme_value(dtype, !largest)};
  return only({reduce_kernel(job.operand(0), {outer, extent, inner}, {false, true, false}, reducer, job.epilogue(),
                             job.target)});
}

Step lower_histogram(const Job& job) {
  const Epilogue epilogue = job.epilogue();
  const int64_t size = element_count(job.operand_dims(0));
  const int64_t blocks = std::clamp<int64_t>(size / epilogue.size(), 1, job.target.multiprocessors);
  Workspace workspace;
  const Buffer partials = workspace.take(DType::int32, blocks * epilogue.size());
  KernelWriter writer;
  const std::array arguments = {writer.input(job.operand(0)), writer.value("int", static_cast<int>(size)),
                                writer.output(partials)};
  const std::string call = fmt::format("count_magnitudes({})", fmt::join(arguments, ", "));
  return only({std::move(writer).finish("histogram.cuh", call, {.blocks = blocks, .threads = kBlockThreads}),
               sum_kernel(partials, blocks, epilogue, job.target)},
              workspace.bytes());
}

Step lower_scan(const Job& job) {
  const ir::Scan& op = *job.head().as<ir::Scan>();
  const Reducer reducer = reducer_for(op.reduction, job.head().output()->dtype());
  const auto [outer, length, inner] = split_at(job.operand_dims(0), op.axis);
  const int64_t lines = outer * inner;
  const int64_t to_fill_the_gpu = lanes_to_fill(job.target, lines);
  Team team{lanes_for(std::min(ceil_div(length, 2), to_fill_the_gpu))};
  team.lane_stride = inner == 1 ? 1 : kBlockThreads / team.lanes;
  // A few long lines are worth a second pass, in which each segment has a whole block.
  const int64_t segments = length > 4 * kBlockThreads ? ceil_div(std::min(length, to_fill_the_gpu), kBlockThreads) : 1;
  Workspace workspace;
  const Buffer totals = workspace.take(wide_dtype(job.head().output()->dtype()), segments > 1 ? lines * segments : 0);

  const Epilogue epilogue = job.epilogue();
  const auto pass = [&](bool only_totals) {
    const Scanning shape{lines,
                         static_cast<int>(length),
                         inner,
                         static_cast<int>(segments),
                         static_cast<int>(ceil_div(length, segments * team.lanes)),
                         op.exclusive,
                         op.reverse,
                         only_totals};
    KernelWriter writer;
    const std::array arguments = {writer.input(job.operand(0)),    writer.value("Scanning", shape),
                                  writer.scalar(reducer.identity), writer.output(totals),
                                  writer.value("Team", team),      epilogue.write(writer, 1, 1)};
    const std::string call = fmt::format("scan<{}>({})", reducer.type, fmt::join(arguments, ", "));
    return std::move(writer).finish("scan.cuh", call, grid_for(lines * segments, team));
  };
  return segments > 1 ? only({pass(true), pass(false)}, workspace.bytes()) : only({pass(false)});
}

}  // namespace hotgraph::cuda

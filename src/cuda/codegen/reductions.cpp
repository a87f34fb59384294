#include "ir/ops/reductions.h"

#include <cmath>
#include <limits>
#include <set>

#include "base/dims.h"
#include "base/dispatch.h"
#include "base/error.h"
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

struct Problem {
  Problem(const Buffer& source, const Dims& dims, const std::vector<bool>& is_reduced, Reducer reducer,
          Epilogue epilogue)
      : source(source), reducer(std::move(reducer)), epilogue(std::move(epilogue)) {
    const Dims strides = row_major_strides(dims);
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      ir::View& view = is_reduced[axis] ? reduced : kept;
      view.dims.push_back(dims[axis]);
      view.strides.push_back(strides[axis]);
    }
    terms = count();
    kept = kept.coalesced();
    reduced = reduced.coalesced();
    // A batch of one would lose its axis, and so need a kernel of its own.
    if (kept.dims.size() == 1) kept = {{1, kept.dims[0]}, {0, kept.strides[0]}};
    reduces_innermost = terms > 1 && reduced.strides.back() == 1;
    if (!reduces_innermost) return;
    run = widest_access(source, {reduced.dims.back(), 16 / static_cast<int64_t>(size_of(source.dtype))});
    reduced.dims.back() /= run;
    reduced.strides.back() = run;
  }

  int64_t count() const { return element_count(reduced.dims); }
  int width() const { return reduces_innermost ? 1 : widest_access(source, {epilogue.access(), kept.dims.back()}); }
  int64_t teams() const { return epilogue.size() / width(); }

  int usual_lanes(const Target& target) const {
    const int64_t least = reduces_innermost ? kWarpSize : 1;
    return lanes_for(std::min(ceil_div(count(), 4), std::max(lanes_to_fill(target, teams()), least)));
  }

  Kernel kernel(int lanes, int splits = 1) const {
    // Neighbouring threads should read neighbouring memory: as lanes of one team if the innermost axis is reduced.
    const Team team{lanes, reduces_innermost ? 1 : kBlockThreads / lanes};
    KernelWriter writer;
    const std::array arguments = {writer.input(source),
                                  writer.walk(kept),
                                  writer.walk(reduced),
                                  writer.value("int", static_cast<int>(count())),
                                  writer.value("int", static_cast<int>(terms)),
                                  writer.scalar(reducer.identity),
                                  writer.value("Team", team),
                                  epilogue.write(writer, width(), width())};
    const std::string call = fmt::format("reduce<{}, {}, {}, {}>({})", reducer.type, kept.dims.size(),
                                         reduced.dims.size(), run, fmt::join(arguments, ", "));
    Grid grid = grid_for(teams(), team);
    grid.splits = splits;
    return std::move(writer).finish("reduce.cuh", call, grid);
  }

  /// Blocks share out a long reduction of floats, and a second kernel combines what they found.
  std::vector<Kernel> kernels_in_parts(int lanes, int splits, const Target& target) const {
    const Buffer partials = Workspace().take(DType::float32, splits * epilogue.size());
    Problem first = *this;
    first.epilogue = {partials, {epilogue.size()}};
    first.terms = 1;
    Problem second(partials, {splits, epilogue.size()}, {true, false}, reducer, epilogue);
    second.terms = terms;
    return {first.kernel(lanes, splits), second.kernel(second.usual_lanes(target))};
  }

  Buffer source;
  Reducer reducer;
  Epilogue epilogue;
  ir::View kept;
  ir::View reduced;
  int64_t terms;
  bool reduces_innermost;
  /// The elements of one step along `reduced`.
  int run = 1;
};

double estimate_us(const Problem& problem, int lanes, int splits, const Target& target) {
  constexpr double kLaunchUs = 1.6;
  constexpr double kRoundTripUs = 0.45;
  constexpr double kBytesPerUs = 25e3;
  constexpr double kLineBytes = 64;
  const auto chunk_bytes = static_cast<double>(problem.width() * problem.run * size_of(problem.source.dtype));
  const double run_bytes = chunk_bytes * (problem.reduces_innermost ? lanes : kBlockThreads / lanes);
  const double blocks = 1.0 * grid_for(problem.teams(), {lanes, 1}).blocks * splits;
  const double bytes = chunk_bytes * problem.teams() * problem.count() * std::max(kLineBytes / run_bytes, 1.0);
  const double waiting = kRoundTripUs * ceil_div(problem.count(), int64_t{4} * lanes * splits);
  const double combining = 0.1 * std::log2(lanes) * std::max(blocks / target.multiprocessors / 2, 1.0);
  return kLaunchUs * (splits > 1 ? 2 : 1) + combining +
         std::max(waiting, bytes / kBytesPerUs / std::min<double>(blocks / 1.5, target.multiprocessors));
}

/// No one number of lanes suits all long reductions, such as the global averages of a network.
Step tuned_step(const std::shared_ptr<const Problem>& problem, const Target& target) {
  Step step{.problem = fmt::format("{} {} {} by {} {}", problem->reducer.type, problem->source.dtype,
                                   problem->kept.dims, problem->reduced.dims, problem->epilogue.summary())};
  for (int lanes = 2; lanes <= lanes_for(problem->count()); lanes *= 2) {
    const int64_t to_fill = ceil_div(lanes_to_fill(target, problem->teams()), lanes);
    for (const int64_t share : std::set<int64_t>{1, std::clamp<int64_t>(problem->count() / (4 * lanes), 1, to_fill)}) {
      const auto splits = static_cast<int>(share);
      Tactic tactic{.name = fmt::format("{} lanes/{}", lanes, splits),
                    .is_staple = splits == 1,
                    .estimated_us = estimate_us(*problem, lanes, splits, target),
                    .write = [=] { return std::vector{problem->kernel(lanes)}; }};
      if (splits > 1) {
        tactic.variant = "in parts";
        tactic.workspace_bytes = splits * problem->epilogue.size() * sizeof(float);
        tactic.write = [=] { return problem->kernels_in_parts(lanes, splits, target); };
      }
      step.tactics.push_back(std::move(tactic));
    }
  }
  return step;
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
  const Problem problem(partials, {parts, epilogue.size()}, {true, false},
                        reducer_for(ir::Reduction::sum, partials.dtype), epilogue);
  return problem.kernel(problem.usual_lanes(target));
}

Step lower_reduce(const Job& job) {
  const Reducer reducer = reducer_for(job.head().as<ir::Reduce>()->reduction, job.head().output()->dtype());
  const Problem problem(job.operand(0), job.operand_dims(0), *ir::Reduce::reduced_axes(job.head()), reducer,
                        job.epilogue());
  const bool is_long = problem.count() >= (problem.reduces_innermost ? 1024 : 32);
  if (is_long && wide_dtype(problem.source.dtype) == DType::float32)
    return tuned_step(std::make_shared<Problem>(problem), job.target);
  return only({problem.kernel(problem.usual_lanes(job.target))});
}

Step lower_arg_reduce(const Job& job) {
  const auto [axis, largest] = *job.head().as<ir::ArgReduce>();
  const DType dtype = job.head().input(0)->dtype();
  const auto [outer, extent, inner] = split_at(job.operand_dims(0), axis);
  const Reducer reducer{fmt::format("Choice<{}, {}>", wide_type(dtype), largest), extreme_value(dtype, !largest)};
  const Problem problem(job.operand(0), {outer, extent, inner}, {false, true, false}, reducer, job.epilogue());
  return only({problem.kernel(problem.usual_lanes(job.target))});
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

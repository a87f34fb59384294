#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/fusions.h"
#include "cuda/codegen/hopper_blocks.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cuda {
namespace {

constexpr int64_t kWidestWindow = 7;

struct Problem {
  HopperOperands operands;
  Epilogue epilogue;
  Target target;
  bool pools;
  bool backwards;

  int halo_side(int axis) const { return kPatchSide + static_cast<int>(operands.axes[axis].reach()) - 1; }
  int halo_bytes() const { return halo_side(0) * halo_side(1) * operands.stage_row_bytes(); }
  int64_t patches_along(int axis) const { return ceil_div(operands.axes[axis].output, kPatchSide); }
  int64_t patches() const { return operands.images * patches_along(0) * patches_along(1); }
};

struct Tiling {
  CrewPlan crew;
  int columns;
  RingLayout halos;
  RingLayout weights;
  bool keeps_weights = false;

  Tiles tiles(const Problem& problem) const {
    const int64_t across = ceil_div(problem.operands.filters, columns);
    return {static_cast<int>(ceil_div(problem.patches(), crew.warpgroups) * across), across, problem.backwards};
  }
};

bool suits_patches(std::span<const ir::WindowAxis, 2> axes) {
  return axes[0].taps * axes[1].taps > 1 && std::ranges::all_of(axes, [](const ir::WindowAxis& axis) {
           return axis.stride == 1 && axis.reach() <= kWidestWindow && 2 * axis.output > kPatchSide;
         });
}

double estimate_us(const Problem& problem, const Tiling& tiling) {
  const HopperOperands& operands = problem.operands;
  const auto blocks = static_cast<double>(operands.depth_blocks());
  const auto halos = static_cast<double>(operands.tap_blocks());
  TileWork work{.round_trips = std::max(halos / tiling.halos.stages,
                                        tiling.keeps_weights ? 0 : blocks / (tiling.weights.stages - 1))};
  work.loaded_bytes = halos * tiling.crew.warpgroups * problem.halo_bytes() +
                      (tiling.keeps_weights ? 0 : blocks * tiling.weights.stage_bytes);
  work.add_product(tiling.crew.rows(), tiling.columns, blocks * operands.stage_row_bytes(), LeftFactor::shared_memory);
  work.add_epilogue(problem.epilogue, tiling.crew.rows() * tiling.columns / (problem.pools ? 2.0 : 1.0));
  return estimate_us(work, tiling.tiles(problem).count, tiling.crew, tiling.weights.end(),
                     memory_bytes(operands, problem.epilogue), problem.target);
}

std::vector<Tiling> tilings_for(const Problem& problem, const CrewPlan& crew, int columns) {
  constexpr int kMostHaloStages = 4;
  const HopperOperands& operands = problem.operands;
  const RingLayout halos{first_stage_after(crew.warps() * column_table_bytes(problem.epilogue, columns)),
                         crew.warpgroups * static_cast<int>(round_up(problem.halo_bytes(), kSwizzlePeriod)), 2};
  const int stage_bytes = columns * operands.stage_row_bytes();
  std::vector<Tiling> tilings;
  for (const int stages : stage_counts(problem.target, crew, halos.end(), stage_bytes, kMaxStages))
    tilings.push_back({crew, columns, halos, {halos.end(), stage_bytes, stages}});
  if (operands.filters > columns || operands.depth_blocks() > kMaxStages) return tilings;

  const auto blocks = static_cast<int>(operands.depth_blocks());
  for (const int stages :
       stage_counts(problem.target, crew, halos.start + blocks * stage_bytes, halos.stage_bytes, kMostHaloStages)) {
    const RingLayout more_halos{halos.start, halos.stage_bytes, stages};
    tilings.push_back({crew, columns, more_halos, {more_halos.end(), stage_bytes, blocks}, true});
  }
  return tilings;
}

Kernel patch_kernel(const Problem& problem, const Tiling& tiling) {
  const HopperOperands& operands = problem.operands;
  const HopperPatches conv{.window = to_sliding(operands.axes, operands.span),
                           .images = static_cast<int>(operands.images),
                           .across = problem.patches_along(1),
                           .down = problem.patches_along(0),
                           .tiles = tiling.tiles(problem),
                           .weights = tiling.weights,
                           .halos = tiling.halos,
                           .halo_width = problem.halo_side(1),
                           .halo_pixels = problem.halo_side(0) * problem.halo_side(1),
                           .channel_blocks = static_cast<int>(operands.tap_blocks()),
                           .keeps_weights = tiling.keeps_weights};
  KernelWriter writer;
  const std::string mma = declare_mma(writer, "Mma", tiling.columns, operands.image.dtype, LeftFactor::shared_memory);
  const TensorMapSpec weights = operands.weights.map(operands.stage_row_bytes(), tiling.columns);
  const std::array arguments = {writer.lookahead(), writer.value("HopperPatches", conv),
                                writer.tensor_map(operands.pixels_map(problem.halo_side(1), problem.halo_side(0))),
                                layer_members(writer, weights, problem.epilogue)};
  const std::string call = fmt::format("hopper_patches<{}, {}, {}, {}, Epilogue>({})", tiling.crew.type(), mma,
                                       operands.stage_depth, problem.pools, fmt::join(arguments, ", "));
  return std::move(writer).finish("hopper_patches.cuh", call,
                                  tiling.crew.grid(conv.tiles.count, 1, tiling.weights.end()), tiling.crew.resident);
}

Tactic tactic_for(const std::shared_ptr<const Problem>& problem, const Tiling& tiling) {
  const std::string tile = fmt::format("patches {}x{}", tiling.crew.rows(), tiling.columns);
  const bool is_staple = problem->pools && tiling.crew.warpgroups == 2 &&
                         tiling.columns == std::min<int64_t>(128, round_up(problem->operands.filters, 64));
  return {fmt::format("{} stages {}+{}{}", tile, tiling.halos.stages, tiling.weights.stages,
                      tiling.keeps_weights ? " kept" : ""),
          tile,
          is_staple,
          estimate_us(*problem, tiling),
          problem->operands.workspace_bytes,
          [=] { return problem->operands.after_repacking(patch_kernel(*problem, tiling)); }};
}

bool halves_image(const ir::Node& node) {
  const auto* pool = node.as<ir::Pool>();
  if (!pool || pool->pooling != ir::Pooling::max || pool->window.rank() != 2) return false;
  return std::ranges::all_of(pool->window.resolve(node.input(0)->dims(), pool->taps), [](const ir::WindowAxis& axis) {
    return axis.taps == 2 && axis.stride == 2 && axis.dilation == 1 && axis.before == 0 &&
           axis.output == axis.input / 2;
  });
}

Runs match_pooled_conv(const plan::Group& first, const Followers& followers, const Target& target) {
  const auto layer = hopper_layer(first.head(), target);
  if (!layer || !suits_patches(layer->axes) || !has_monotonic_tail(first)) return {};
  for (const plan::Group* pool : followers(first)) {
    if (halves_image(pool->head()) && alone_reads(*pool, first)) return {{&first, pool}};
  }
  return {};
}

Step lower_pooled_conv(const FusedJob& job) {
  const auto operands = hopper_operands(job.part(0));
  if (!operands) return {};
  const Epilogue epilogue({merged(job.groups).nodes, {}, job.groups[1].outputs}, job.placement);
  return {.problem = fmt::format("pooled {} {}", operands->summary(), epilogue.summary()),
          .tactics = patch_tactics(*operands, epilogue, true, job.placement.runs_backwards(job.groups[0]), job.target)};
}

}  // namespace

const Pattern kPooledConv{match_pooled_conv, lower_pooled_conv};

std::vector<Tactic> patch_tactics(const HopperOperands& operands, const Epilogue& epilogue, bool pools, bool backwards,
                                  const Target& target) {
  if (!suits_patches(operands.axes) || operands.span != operands.pitch) return {};
  const auto problem = std::make_shared<const Problem>(operands, epilogue, target, pools, backwards);
  // Pooling shares pairs of column groups out between neighbouring pixels.
  const int multiple = pools ? 2 * kColumnGroup : kColumnGroup;
  std::vector<Tactic> tactics;
  for (const int warpgroups : {1, 2, 3, 4}) {
    for (const int columns : tile_widths(round_up(operands.filters, multiple))) {
      const auto crew = CrewPlan::needing(warpgroups, registers_to_finish(columns, epilogue) + 8, columns);
      if (!crew || columns % multiple != 0) continue;
      for (const Tiling& tiling : tilings_for(*problem, *crew, columns)) tactics.push_back(tactic_for(problem, tiling));
    }
  }
  return tactics;
}

}  // namespace hotgraph::cuda

#include <numeric>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/fusions.h"
#include "cuda/codegen/hopper_blocks.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/linear.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cuda {
namespace {

/// A thread's registers bound these.
constexpr int64_t kMostTaps = 52;
constexpr int64_t kMostFilters = 128;
constexpr int64_t kMostPooledFilters = 64;

struct Problem {
  HopperLayer layer;
  PackedWeights weights;
  /// Empty without pooling.
  std::vector<ir::WindowAxis> pooling;
  Epilogue prologue;
  Epilogue epilogue;
  Target target;

  int pool_taps() const { return pooling.empty() ? 0 : static_cast<int>(pooling[0].taps); }
  int conv_rows(int tile_rows) const { return pooling.empty() ? tile_rows : 2 * (tile_rows - 1) + pool_taps(); }
  int columns() const { return static_cast<int>(round_up(layer.filters, kColumnGroup)); }
  int depth_bytes() const {
    return static_cast<int>(round_up(layer.taps() * kStemChannels * layer.element_bytes(), kProductBytes));
  }
  int pixel_bytes() const { return kStemChannels * layer.element_bytes(); }
  int shared_bytes(const HopperStem& stem) const {
    return stem.halo_start + stem.halo_width * (stem.halo_height + 1) * pixel_bytes();
  }
  CrewPlan crew() const {
    const int registers =
        columns() / 2 * (pooling.empty() ? 1 : 2) + depth_bytes() / 8 + static_cast<int>(layer.taps()) / 4 + 40;
    return {.warpgroups = 1, .resident = std::min(512 / static_cast<int>(round_up(registers, 8)), 6)};
  }
};

HopperStem geometry(const Problem& problem, int tile_rows) {
  const auto& [down, across] = problem.layer.axes;
  const bool pools = !problem.pooling.empty();
  const std::span<const ir::WindowAxis> result =
      pools ? std::span(problem.pooling) : std::span<const ir::WindowAxis>(problem.layer.axes);
  const int warp_columns = stem_warp_columns(problem.pool_taps());
  const int64_t least_width = (3 * warp_columns + kWarpRows - 1) * across.stride + across.reach();
  // Four lanes read neighbouring taps. With this width, those in the next row are in other banks too.
  const int64_t halo_width = round_up(least_width - across.taps, 4) + across.taps;
  const int64_t tiles_across = ceil_div(result[1].output, (pools ? 2 : 4) * int64_t{warp_columns});
  const int64_t tiles_down = ceil_div(result[0].output, tile_rows);
  const int weights_start = first_stage_after(column_table_bytes(problem.epilogue, problem.columns()));
  return {.window = to_sliding(problem.layer.axes, problem.layer.channels),
          .pooling = pools ? to_sliding(problem.pooling, 0) : Sliding{},
          .tiles = static_cast<int>(problem.layer.images * tiles_down * tiles_across),
          .across = tiles_across,
          .down = tiles_down,
          .tile_rows = tile_rows,
          .halo_width = static_cast<int>(halo_width),
          .halo_height = static_cast<int>((problem.conv_rows(tile_rows) - 1) * down.stride + down.reach()),
          .weights_start = weights_start,
          .halo_start = weights_start + weight_block_bytes(problem.columns(), problem.depth_bytes())};
}

double estimate_us(const Problem& problem, const HopperStem& stem) {
  constexpr double kRowsInFlight = 12;
  constexpr double kCyclesPerHaloRow = 30;
  constexpr double kRowLatency = 100;
  TileWork work{
      .round_trips = std::ceil(stem.halo_height / kRowsInFlight),
      .epilogue_cycles = stem.halo_height * kCyclesPerHaloRow + problem.conv_rows(stem.tile_rows) * kRowLatency};
  work.add_product(problem.conv_rows(stem.tile_rows) * kWarpgroupRows, problem.columns(), problem.depth_bytes(),
                   LeftFactor::shared_memory);
  work.add_epilogue(problem.epilogue, stem.tile_rows * kWarpgroupRows * problem.columns());
  const int64_t bytes = problem.prologue.size() * problem.prologue.element_bytes() +
                        problem.epilogue.size() * problem.epilogue.element_bytes();
  return estimate_us(work, stem.tiles, problem.crew(), problem.shared_bytes(stem), static_cast<double>(bytes),
                     problem.target);
}

Kernel stem_kernel(const Problem& problem, const HopperStem& stem) {
  KernelWriter writer;
  const std::string mma = declare_mma(writer, "Mma", problem.columns(), problem.layer.dtype, LeftFactor::registers);
  const auto access = static_cast<int>(std::gcd(problem.prologue.access(), problem.layer.channels));
  const TensorMapSpec weights = problem.weights.map(block_row_bytes(problem.depth_bytes()), problem.columns());
  const std::array arguments = {writer.lookahead(), writer.value("HopperStem", stem),
                                problem.prologue.write(writer, kStemChannels, access, "Prologue"),
                                layer_members(writer, weights, problem.epilogue)};
  const std::string call = fmt::format("hopper_stem<{}, {}, {}, {}, Prologue, Epilogue>({})", mma,
                                       problem.layer.channels, problem.depth_bytes() / problem.layer.element_bytes(),
                                       problem.pool_taps(), fmt::join(arguments, ", "));
  const Grid grid{.blocks = stem.tiles,
                  .threads = kWarpgroupThreads,
                  .shared_bytes = problem.shared_bytes(stem),
                  .persistent = true};
  return std::move(writer).finish("hopper_stem.cuh", call, grid, problem.crew().resident);
}

std::optional<HopperLayer> stem_at(const plan::Group& group, const Target& target) {
  const auto layer = group.head().as<ir::Conv>() ? hopper_layer(group.head(), target) : std::nullopt;
  const bool fits = layer && layer->element_bytes() <= 2 && layer->channels <= kStemChannels &&
                    layer->taps() <= kMostTaps && layer->filters <= kMostFilters;
  return fits ? layer : std::nullopt;
}

/// Empty unless the kernel can do this pooling.
std::vector<ir::WindowAxis> pooling_of(const ir::Node& node) {
  const auto* pool = node.as<ir::Pool>();
  if (!pool || pool->pooling != ir::Pooling::max || pool->window.rank() != 2) return {};
  auto axes = pool->window.resolve(node.input(0)->dims(), pool->taps);
  const auto suits = [&](const ir::WindowAxis& axis) {
    return axis.taps == axes[0].taps && (axis.taps == 2 || axis.taps == 3) && axis.stride == 2 && axis.dilation == 1 &&
           axis.output > 0 && std::max(axis.before, axis.after) < axis.taps;
  };
  return std::ranges::all_of(axes, suits) ? axes : std::vector<ir::WindowAxis>();
}

Runs match_stem(const plan::Group& first, const Followers& followers, const Target& target) {
  Runs::value_type run = {&first};
  if (ir::is_pointwise(first.head().op())) {
    const auto readers = followers(first);
    if (readers.empty() || !alone_reads(*readers[0], first)) return {};
    run.push_back(readers[0]);
  }
  const plan::Group& conv = *run.back();
  const auto layer = stem_at(conv, target);
  if (!layer) return {};
  for (const plan::Group* pool : followers(conv)) {
    if (layer->filters <= kMostPooledFilters && !pooling_of(pool->head()).empty() && alone_reads(*pool, conv) &&
        has_monotonic_tail(conv))
      run.push_back(pool);
  }
  return {run};
}

Step lower_stem(const FusedJob& job) {
  const bool has_prologue = ir::is_pointwise(job.groups[0].head().op());
  const std::span groups = job.groups.subspan(has_prologue ? 1 : 0);
  const ir::Node& conv = groups[0].head();
  const HopperLayer layer = stem_at(groups[0], job.target).value();
  Epilogue prologue = has_prologue ? Epilogue({job.groups[0].nodes}, job.placement) : Epilogue(conv.input(0)->dims());
  prologue.hand_on(conv.input(0), layer.dtype, job.placement);
  const WeightOrder order{.pitch = kStemChannels,
                          .span = kStemChannels,
                          .taps_across = layer.axes[1].taps,
                          .depth = round_up(layer.taps() * kStemChannels, 64),
                          .run = kStemChannels};
  const auto problem = std::make_shared<const Problem>(
      layer, pack_weights(layer, order, job.placement), pooling_of(groups.back().head()), prologue,
      Epilogue({merged(groups).nodes, {}, groups.back().outputs}, job.placement), job.target);

  Step step{.problem = fmt::format("stem {} {}->{} {} taps {} {}", layer.dtype, conv.input(0)->dims(),
                                   groups.back().head().output()->dims(), layer.taps(), prologue.summary(),
                                   problem->epilogue.summary())};
  for (const int rows : {1, 2, 3, 4, 6, 8, 12, 16}) {
    const HopperStem stem = geometry(*problem, rows);
    if (problem->shared_bytes(stem) > job.target.shared_bytes_each(2)) break;
    step.tactics.push_back({fmt::format("stem of {} rows", rows), "stem", true, estimate_us(*problem, stem), 0,
                            [=] { return std::vector{stem_kernel(*problem, stem)}; }});
  }
  return step;
}

}  // namespace

const Pattern kStem{match_stem, lower_stem};

}  // namespace hotgraph::cuda

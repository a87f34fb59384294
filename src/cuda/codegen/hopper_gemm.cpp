#include <ranges>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/fusions.h"
#include "cuda/codegen/hopper_blocks.h"

namespace hotgraph::cuda {
namespace {

struct Layer {
  HopperOperands operands;
  Epilogue epilogue;
  bool backwards;

  bool finishes_by_lanes() const { return row_access(epilogue) <= 2 && operands.filters > kColumnGroup / 2; }
  int bytes_for_each_warp(int columns) const {
    return finishes_by_lanes() ? kLaneScratchBytes : column_table_bytes(epilogue, columns);
  }
};

/// One layer, or siblings that share a launch and a tiling.
struct Problem {
  std::vector<Layer> layers;
  Target target;

  template <class Measure>
  auto most(const Measure& measure) const {
    return std::ranges::max(layers | std::views::transform(measure));
  }
  int64_t filters() const {
    return most([](const Layer& layer) { return layer.operands.filters; });
  }
  int64_t depth_blocks() const {
    return most([](const Layer& layer) { return layer.operands.depth_blocks(); });
  }
  const HopperOperands& first() const { return layers[0].operands; }
};

struct Tiling {
  CrewPlan crew;
  int columns;
  int splits = 1;
  RingLayout ring;

  /// After the ring come the sums that the cluster's other blocks hand over.
  int inbox_bytes() const {
    return static_cast<int>(ceil_div(crew.warps(), splits)) * (splits - 1) * partial_bytes(columns);
  }
  int shared_bytes() const { return ring.end() + inbox_bytes(); }
  HopperConv conv(const Layer& layer) const {
    return window_conv(layer.operands, crew.rows(), columns, ring, splits, layer.backwards);
  }
  int64_t blocks(const Problem& problem) const {
    int64_t tiles = 0;
    for (const Layer& layer : problem.layers) tiles += conv(layer).tiles.count;
    return tiles * splits;
  }
};

double estimate_us(const Problem& problem, const Tiling& tiling) {
  constexpr double kExchangeLatency = 700;
  constexpr double kExchangedSumsPerCycle = 10;
  const int rows = tiling.crew.rows();
  const auto blocks = static_cast<double>(ceil_div(problem.depth_blocks(), tiling.splits));
  const double depth_bytes = blocks * problem.first().stage_row_bytes();
  TileWork work{.round_trips = blocks / (tiling.ring.stages - 1)};
  work.loaded_bytes = (rows + tiling.columns) * depth_bytes;
  work.add_product(rows, tiling.columns, depth_bytes, LeftFactor::shared_memory);
  work.add_epilogue(problem.layers[0].epilogue, 1.0 * rows * tiling.columns / tiling.splits);
  if (tiling.splits > 1) work.epilogue_cycles += kExchangeLatency + rows * tiling.columns / kExchangedSumsPerCycle;
  double bytes = 0;
  for (const Layer& layer : problem.layers) bytes += memory_bytes(layer.operands, layer.epilogue);
  return estimate_us(work, tiling.blocks(problem), tiling.crew, tiling.shared_bytes(), bytes, problem.target);
}

std::vector<Tiling> tilings_for(const Problem& problem, const CrewPlan& crew, int columns) {
  constexpr int kDeepShare = 12;
  const int64_t multiprocessors = problem.target.multiprocessors;
  const int table_bytes = problem.most([&](const Layer& layer) { return layer.bytes_for_each_warp(columns); });
  const int64_t least_depth = -problem.most([](const Layer& layer) { return -layer.operands.depth_blocks(); });
  const RingLayout ring{first_stage_after(crew.warps() * table_bytes),
                        (crew.rows() + columns) * problem.first().stage_row_bytes()};
  std::vector<Tiling> tilings;
  for (const int splits : {1, 2, 3, 4, 6, 8}) {
    Tiling tiling{crew, columns, splits, ring};
    const int64_t blocks = tiling.blocks(problem);
    // Deep layers also split to even out their last wave of blocks.
    const int64_t most_waves = least_depth >= int64_t{kDeepShare} * splits ? 8 : 2;
    if (splits > 1 && (least_depth < int64_t{2} * splits || blocks > most_waves * multiprocessors)) break;
    const int64_t useful = ceil_div(problem.depth_blocks(), splits) * ceil_div(blocks, multiprocessors);
    for (const int stages :
         stage_counts(problem.target, crew, ring.start + tiling.inbox_bytes(), ring.stage_bytes, useful)) {
      tiling.ring.stages = stages;
      tilings.push_back(tiling);
    }
  }
  return tilings;
}

Kernel gemm_kernel(const Problem& problem, const Tiling& tiling) {
  KernelWriter writer;
  const std::string mma =
      declare_mma(writer, "Mma", tiling.columns, problem.first().image.dtype, LeftFactor::shared_memory);
  const std::string lookahead = writer.lookahead();
  std::vector<std::string> calls;
  for (const Layer& layer : problem.layers) {
    const HopperOperands& operands = layer.operands;
    const std::string epilogue = fmt::format("Epilogue{}", calls.size());
    const TensorMapSpec weights = operands.weights.map(operands.stage_row_bytes(), tiling.columns);
    const std::array arguments = {
        lookahead, writer.value("HopperConv", tiling.conv(layer)),
        writer.tensor_map(operands.image_map(tiling.crew.rows())),
        layer_members(writer, weights, layer.epilogue, epilogue, layer.finishes_by_lanes() ? 1 : kHopperChunk)};
    const std::string guard = problem.layers.size() > 1 ? fmt::format("if (blockIdx.z == {}) ", calls.size()) : "";
    calls.push_back(fmt::format("{}hopper_gemm<{}, {}, {}, {}>({})", guard, tiling.crew.type(), mma,
                                operands.stage_depth, epilogue, fmt::join(arguments, ", ")));
  }
  const int tiles = problem.most([&](const Layer& layer) { return tiling.conv(layer).tiles.count; });
  Grid grid = tiling.crew.grid(tiles, tiling.splits, tiling.shared_bytes());
  grid.siblings = static_cast<int>(problem.layers.size());
  grid.persistent = tiling.splits == 1 && grid.siblings == 1;
  return std::move(writer).finish("hopper_gemm.cuh", fmt::to_string(fmt::join(calls, ";\n  else ")), grid,
                                  tiling.crew.resident);
}

bool is_staple(const Problem& problem, const Tiling& tiling) {
  const std::vector<int> widths = tile_widths(problem.filters());
  return tiling.crew.warpgroups <= (problem.layers.size() > 1 ? 1 : 2) &&
         tiling.columns == std::ranges::upper_bound(widths, tiling.crew.rows())[-1];
}

Tactic tactic_for(const std::shared_ptr<const Problem>& problem, const Tiling& tiling) {
  const std::string tile = fmt::format("{}x{}", tiling.crew.rows(), tiling.columns);
  return {fmt::format("{}/{} stages {}", tile, tiling.splits, tiling.ring.stages),
          tile,
          is_staple(*problem, tiling),
          estimate_us(*problem, tiling),
          problem->first().workspace_bytes,
          [=] { return problem->first().after_repacking(gemm_kernel(*problem, tiling)); }};
}

Step step_for(std::vector<Layer> layers, const Target& target) {
  const auto problem = std::make_shared<const Problem>(std::move(layers), target);
  Step step{.problem = "hopper"};
  for (const Layer& layer : problem->layers)
    step.problem += fmt::format(" {} {}", layer.operands.summary(), layer.epilogue.summary());
  for (const int warpgroups : {1, 2, 3, 4}) {
    for (const int columns : tile_widths(problem->filters())) {
      const int registers =
          problem->most([&](const Layer& layer) { return registers_to_finish(columns, layer.epilogue); });
      const auto crew = CrewPlan::needing(warpgroups, registers, columns);
      if (!crew) continue;
      for (const Tiling& tiling : tilings_for(*problem, *crew, columns))
        step.tactics.push_back(tactic_for(problem, tiling));
    }
  }
  return step;
}

std::optional<Layer> layer_of(const Job& job) {
  const auto operands = hopper_operands(job);
  if (!operands) return std::nullopt;
  return Layer{*operands, job.epilogue(), job.placement.runs_backwards(job.group)};
}

Runs match_siblings(const plan::Group& first, const Followers& followers, const Target& target) {
  const auto layer = hopper_layer(first.head(), target);
  if (!layer) return {};
  Runs::value_type run;
  for (const plan::Group* reader : followers.of(first.head().input(0))) {
    const auto sibling = hopper_layer(reader->head(), target);
    if (sibling && sibling->dtype == layer->dtype && run.size() < std::size(Lookahead().runs)) run.push_back(reader);
  }
  Runs runs;
  for (; run.size() > 1; run.pop_back()) runs.push_back(run);
  return runs;
}

Step lower_siblings(const FusedJob& job) {
  std::vector<Layer> layers;
  for (size_t index = 0; index < job.groups.size(); ++index) {
    std::optional<Layer> layer = layer_of(job.part(index));
    if (!layer || layer->operands.repack) return {};
    layers.push_back(*std::move(layer));
  }
  return step_for(std::move(layers), job.target);
}

}  // namespace

const Pattern kSiblingLayers{match_siblings, lower_siblings};

std::optional<Step> lower_hopper_gemm(const Job& job) {
  const std::optional<Layer> layer = layer_of(job);
  if (!layer) return std::nullopt;
  Step step = step_for({*layer}, job.target);
  std::ranges::move(patch_tactics(layer->operands, layer->epilogue, false, layer->backwards, job.target),
                    std::back_inserter(step.tactics));
  if (step.tactics.empty()) return std::nullopt;
  return step;
}

}  // namespace hotgraph::cuda

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/fusions.h"
#include "cuda/codegen/hopper_blocks.h"
#include "plan/storage.h"

namespace hotgraph::cuda {
namespace {

constexpr int64_t kMostWholeColumns = 256;
constexpr int64_t kMostSlicedColumns = 2048;
constexpr int64_t kDeepestShortcutBytes = 256;
constexpr int kUsualSlice = 64;

int whole(int64_t columns) { return static_cast<int>(round_up(columns, kColumnGroup)); }

/// The layers of a chain, as device/hopper_chain.cuh names them.
template <class T>
struct Parts {
  T first;
  T middle;
  std::optional<T> last;
  std::optional<T> shortcut;
};

/// A thread holds most while it works through the slices.
std::optional<CrewPlan> crew_for(int warpgroups, const Parts<HopperLayer>& layers, int slice, int loaded_bytes) {
  // Integers have more operands for each column.
  const int own = is_float(layers.middle.dtype) ? 40 : 48;
  const int first = whole(layers.first.filters);
  const int last = layers.last ? whole(layers.last->filters) : 0;
  int held = first * layers.middle.element_bytes() / 8 + slice / 2;
  if (layers.last) held += slice * layers.last->element_bytes() / 8 + last / 2;
  held += layers.shortcut ? whole(layers.shortcut->channels) * layers.shortcut->element_bytes() / 8 + slice / 2
                          : std::min(slice * loaded_bytes / 8, 32);
  return CrewPlan::needing(warpgroups, std::max(held, first * 3 / 4) + own, std::max({first, slice, last}));
}

struct Link {
  HopperLayer layer;
  PackedWeights weights;
  Epilogue epilogue;
};

struct Problem {
  HopperOperands operands;
  Parts<Link> links;
  Buffer shortcut_image;
  Target target;
  bool backwards;
};

/// What a link multiplies for each slice, with its left factor in registers.
struct SliceProduct {
  std::string_view name;
  const Link* link;
  int columns;
  int depth_bytes;
};

struct Tiling {
  CrewPlan crew;
  int slice;
  RingLayout ring;

  std::vector<SliceProduct> products(const Problem& problem) const {
    const auto& [first, middle, last, shortcut] = problem.links;
    std::vector<SliceProduct> all = {
        {"middle", &middle, slice, whole(first.layer.filters) * middle.layer.element_bytes()}};
    if (last) all.push_back({"last", &*last, whole(last->layer.filters), slice * last->layer.element_bytes()});
    if (shortcut)
      all.push_back({"shortcut", &*shortcut, slice, whole(shortcut->layer.channels) * shortcut->layer.element_bytes()});
    return all;
  }
  HopperConv conv(const Problem& problem) const {
    return window_conv(problem.operands, crew.rows(), whole(problem.operands.filters), ring, 1, problem.backwards);
  }
};

double estimate_us(const Problem& problem, const Tiling& tiling) {
  constexpr double kProductLatency = 200;
  const HopperOperands& operands = problem.operands;
  const int rows = tiling.crew.rows();
  const int columns = whole(operands.filters);
  const auto slices = static_cast<double>(ceil_div(problem.links.middle.layer.filters, tiling.slice));
  const auto blocks = static_cast<double>(operands.depth_blocks());
  TileWork work{.loaded_bytes = (rows + columns) * blocks * operands.stage_row_bytes(),
                .round_trips = (blocks + slices) / (tiling.ring.stages - 1),
                .epilogue_cycles = slices * kProductLatency};
  work.add_product(rows, columns, blocks * operands.stage_row_bytes(), LeftFactor::shared_memory);
  work.add_epilogue(problem.links.first.epilogue, rows * columns);
  double bytes = memory_bytes(operands, problem.links.first.epilogue);
  for (const SliceProduct& product : tiling.products(problem)) {
    const Epilogue& epilogue = product.link->epilogue;
    work.loaded_bytes += slices * product.columns * product.depth_bytes;
    work.add_product(rows, product.columns, slices * product.depth_bytes, LeftFactor::registers);
    work.add_epilogue(epilogue, rows * whole(epilogue.columns()));
    bytes += static_cast<double>(
        epilogue.size() * (epilogue.element_bytes() - (problem.links.shortcut ? epilogue.loaded_element_bytes() : 0)));
  }
  return estimate_us(work, tiling.conv(problem).tiles.count, tiling.crew, tiling.ring.end(), bytes, problem.target);
}

std::vector<Tiling> tilings_for(const Problem& problem, const CrewPlan& crew, int slice) {
  Tiling tiling{crew, slice};
  const int columns = whole(problem.operands.filters);
  int table_bytes = column_table_bytes(problem.links.first.epilogue, columns);
  int slice_bytes = 0;
  for (const SliceProduct& product : tiling.products(problem)) {
    table_bytes += column_table_bytes(product.link->epilogue, round_up(product.link->layer.filters, product.columns));
    slice_bytes += weight_block_bytes(product.columns, product.depth_bytes);
  }
  tiling.ring = {first_stage_after(table_bytes),
                 std::max((crew.rows() + columns) * problem.operands.stage_row_bytes(), slice_bytes)};

  std::vector<Tiling> tilings;
  for (const int stages : stage_counts(problem.target, crew, tiling.ring.start, tiling.ring.stage_bytes, kMaxStages))
    tilings.emplace_back(tiling).ring.stages = stages;
  return tilings;
}

/// Returns the statement that defines the device's Link.
std::string define_link(KernelWriter& writer, std::string_view name, const Link& link, int columns, int row_bytes,
                        LeftFactor left) {
  const std::string mma = declare_mma(writer, fmt::format("Mma_{}", name), columns, link.layer.dtype, left);
  const std::string epilogue = fmt::format("Epilogue_{}", name);
  return fmt::format("const Link<{}, {}> {}{{{}}};\n  ", mma, epilogue, name,
                     layer_members(writer, link.weights.map(row_bytes, columns), link.epilogue, epilogue));
}

Kernel chain_kernel(const Problem& problem, const Tiling& tiling) {
  const HopperOperands& operands = problem.operands;
  const auto& [first, middle, last, shortcut] = problem.links;
  const HopperConv conv = tiling.conv(problem);
  KernelWriter writer;
  const std::array arguments = {writer.lookahead(), writer.value("HopperConv", conv),
                                writer.tensor_map(operands.image_map(tiling.crew.rows()))};
  std::string call = define_link(writer, "first", first, whole(operands.filters), operands.stage_row_bytes(),
                                 LeftFactor::shared_memory);
  for (const auto& [name, link, columns, depth_bytes] : tiling.products(problem))
    call += define_link(writer, name, *link, columns, block_row_bytes(depth_bytes), LeftFactor::registers);

  std::string image = "ShortcutImage<0, Half>{}";
  if (shortcut) {
    const std::string pixels = writer.input(problem.shortcut_image);
    const std::string channels = writer.value("int", static_cast<int>(shortcut->layer.channels));
    const auto& [down, across] = shortcut->layer.axes;
    const ir::View rows{{shortcut->layer.images, down.output, across.output},
                        {down.input * across.input, down.stride * across.input, across.stride}};
    image = fmt::format("ShortcutImage<{}, {}>{{{}, {}, &{}}}", whole(shortcut->layer.channels),
                        stored_type(shortcut->layer.dtype), pixels, channels, writer.walk(rows));
  }
  call += fmt::format("hopper_chain<{}, {}, {}>({}, first, middle, {}, {}, {})", tiling.crew.type(),
                      operands.stage_depth, last.has_value(), fmt::join(arguments, ", "), last ? "last" : "middle",
                      shortcut ? "shortcut" : "middle", image);
  return std::move(writer).finish("hopper_chain.cuh", call, tiling.crew.grid(conv.tiles.count, 1, tiling.ring.end()),
                                  tiling.crew.resident);
}

Tactic tactic_for(const std::shared_ptr<const Problem>& problem, const Tiling& tiling) {
  const std::string tile = fmt::format("chain {}x{}", tiling.crew.rows(), tiling.slice);
  return {
      fmt::format("{} stages {}", tile, tiling.ring.stages),
      tile,
      tiling.crew.warpgroups == 2 && tiling.slice == std::min(kUsualSlice, whole(problem->links.middle.layer.filters)),
      estimate_us(*problem, tiling),
      problem->operands.workspace_bytes,
      [=] { return problem->operands.after_repacking(chain_kernel(*problem, tiling)); }};
}

Step step_for(const std::shared_ptr<const Problem>& problem) {
  const auto& [first, middle, last, shortcut] = problem->links;
  Parts<HopperLayer> layers{first.layer, middle.layer};
  if (last) layers.last = last->layer;
  if (shortcut) layers.shortcut = shortcut->layer;

  Step step{.problem = fmt::format("chain {} {}", problem->operands.summary(), first.epilogue.summary())};
  for (const SliceProduct& product : Tiling{.slice = kUsualSlice}.products(*problem))
    step.problem += fmt::format(" {} {}->{} {}", product.name, product.link->layer.channels,
                                product.link->layer.filters, product.link->epilogue.summary());
  for (const int warpgroups : {1, 2, 3, 4}) {
    for (const int slice : {32, 64, 128}) {
      const auto crew = crew_for(warpgroups, layers, slice, middle.epilogue.loaded_element_bytes());
      if (!crew || slice > whole(middle.layer.filters)) continue;
      for (const Tiling& tiling : tilings_for(*problem, *crew, slice))
        step.tactics.push_back(tactic_for(problem, tiling));
    }
  }
  return step;
}

/// The group's epilogue. It hands `value` to `reader` as `dtype`, and stores it too only if something else reads it.
Epilogue handing_on(const plan::Group& group, const ir::Value* value, const plan::Group& reader, DType dtype,
                    Placement& placement) {
  Epilogue epilogue(group, placement, reader);
  epilogue.hand_on(value, dtype, placement);
  return epilogue;
}

Link pointwise_link(const plan::Group& group, Epilogue epilogue, const FusedJob& job) {
  const HopperLayer layer = hopper_layer(group.head(), job.target).value();
  const int64_t depth = round_up(layer.channels, 64);
  const WeightOrder order{.pitch = depth, .span = depth, .taps_across = 1, .depth = depth, .run = kHopperChunk};
  return {layer, pack_weights(layer, order, job.placement), std::move(epilogue)};
}

/// The job's groups are the first, the middle and any last one.
std::shared_ptr<Problem> problem_of(const FusedJob& job) {
  const auto operands = hopper_operands(job.part(0));
  if (!operands) return nullptr;
  const auto epilogue_at = [&](size_t index) {
    if (index + 1 == job.groups.size()) return Epilogue(job.groups[index], job.placement);
    const plan::Group& next = job.groups[index + 1];
    return handing_on(job.groups[index], next.head().input(0), next,
                      hopper_layer(next.head(), job.target).value().dtype, job.placement);
  };
  Parts<Link> links{{hopper_layer(job.groups[0].head(), job.target).value(), operands->weights, epilogue_at(0)},
                    pointwise_link(job.groups[1], epilogue_at(1), job)};
  if (job.groups.size() > 2) links.last = pointwise_link(job.groups[2], epilogue_at(2), job);
  return std::make_shared<Problem>(*operands, std::move(links), Buffer(), job.target,
                                   job.placement.runs_backwards(job.groups[0]));
}

Step lower_chain(const FusedJob& job) {
  const auto problem = problem_of(job);
  return problem ? step_for(problem) : Step();
}

Step lower_shortcut_chain(const FusedJob& job) {
  const auto problem = problem_of({job.groups.subspan(1), job.placement, job.target, job.blueprint});
  const plan::Group& shortcut = job.groups[0];
  const ir::Value* residual = shortcut.outputs[0];
  const DType dtype = job.placement.buffer(residual).dtype;
  // The residual must be all that the middle layer would load.
  if (!problem || problem->links.middle.epilogue.loaded_element_bytes() != size_of(dtype)) return {};
  const Link& link = problem->links.shortcut.emplace(
      pointwise_link(shortcut, handing_on(shortcut, residual, job.groups[2], dtype, job.placement), job));
  problem->shortcut_image = job.part(0).operand(0);
  const bool is_readable = problem->shortcut_image.dtype == link.layer.dtype &&
                           widest_access(problem->shortcut_image, {link.layer.channels}) == kHopperChunk;
  return is_readable ? step_for(problem) : Step();
}

std::optional<HopperLayer> link_at(const plan::Group& group, int64_t most_filters, const Target& target) {
  const auto layer = hopper_layer(group.head(), target);
  const bool suits = layer && layer->reads_one_pixel() && layer->element_bytes() <= 2 && layer->filters <= most_filters;
  return suits ? layer : std::nullopt;
}

/// The longest first.
Runs chains_from(const plan::Group& first, const std::optional<HopperLayer>& shortcut, const Followers& followers,
                 const Target& target) {
  const auto head = hopper_layer(first.head(), target);
  if (!head || head->filters > kMostWholeColumns) return {};
  Runs runs;
  for (const plan::Group* second : followers(first)) {
    const auto middle = link_at(*second, kMostSlicedColumns, target);
    const auto fits = [&](const std::optional<HopperLayer>& last) {
      return crew_for(2, {*head, *middle, last, shortcut}, kUsualSlice, middle->element_bytes()).has_value();
    };
    if (!middle || !middle->is_pointwise() || !fits(std::nullopt)) continue;
    for (const plan::Group* third : followers(*second)) {
      if (const auto last = link_at(*third, kMostWholeColumns, target); last && last->is_pointwise() && fits(last))
        runs.push_back({&first, second, third});
    }
    runs.push_back({&first, second});
  }
  std::ranges::stable_sort(runs, std::greater(), &Runs::value_type::size);
  return runs;
}

Runs match_chain(const plan::Group& first, const Followers& followers, const Target& target) {
  return chains_from(first, std::nullopt, followers, target);
}

Runs match_shortcut_chain(const plan::Group& group, const Followers& followers, const Target& target) {
  const auto shortcut = link_at(group, kMostSlicedColumns, target);
  if (!shortcut || shortcut->channels * shortcut->element_bytes() > kDeepestShortcutBytes || group.outputs.size() != 1)
    return {};
  const ir::Value* residual = group.outputs[0];
  const ir::Value* image = plan::storage_of(group.head().input(0)).root;
  if (!residual->has_one_use() || followers.holding(residual->producer()) != &group) return {};
  if ((image->producer() ? plan::stored_dtype(image) : image->dtype()) != shortcut->dtype) return {};
  const plan::Group* middle = followers.holding(residual->users()[0]);
  if (!middle || middle->head().output()->dims() != residual->dims()) return {};
  const plan::Group* first = followers.holding(middle->head().input(0)->producer());
  if (!first || first == &group) return {};

  Runs runs = chains_from(*first, shortcut, followers, target);
  std::erase_if(runs, [&](const auto& run) { return run[1] != middle; });
  for (auto& run : runs) run.insert(run.begin(), &group);
  return runs;
}

}  // namespace

const Pattern kLayerChain{match_chain, lower_chain};
const Pattern kShortcutChain{match_shortcut_chain, lower_shortcut_chain, true};

}  // namespace hotgraph::cuda

#include "cuda/codegen/hopper_blocks.h"

#include <map>
#include <numeric>
#include <set>

#include "base/dims.h"
#include "base/error.h"

namespace hotgraph::cuda {
namespace {

/// A multiprocessor has four quarters, each with its own registers and warps.
int registers_each(int warps) {
  constexpr int kRegistersPerQuarter = 16384;
  return kRegistersPerQuarter / static_cast<int>(ceil_div(warps, 4) * kWarpSize) / 8 * 8;
}

}  // namespace

std::optional<CrewPlan> CrewPlan::needing(int warpgroups, int registers, int columns) {
  constexpr int kMostResident = 4;
  constexpr int kMostRegisters = 232;
  // The assembler wants this many for one product, out of those that a thread starts with.
  const int least = columns / 2 + 26;
  if (registers > kMostRegisters || least > registers_each(4 * (warpgroups + 1))) return std::nullopt;
  for (int resident = kMostResident; resident >= 1; --resident) {
    if (std::max(registers, least) <= registers_each(resident * (4 * warpgroups + 1)))
      return CrewPlan{warpgroups, resident};
  }
  const int spare = warpgroups == 2 ? 40 : 32;
  const int each = (registers_each(4 * (warpgroups + 1)) * (warpgroups + 1) - spare) / warpgroups / 8 * 8;
  return registers <= each ? std::optional(CrewPlan{warpgroups, 1, each, spare}) : std::nullopt;
}

std::string CrewPlan::type() const { return fmt::format("Crew<{}, {}, {}>", warpgroups, registers, spare); }

Grid CrewPlan::grid(int tiles, int splits, int shared_bytes) const {
  return {.blocks = tiles,
          .splits = splits,
          .threads = warpgroups * kWarpgroupThreads + (registers > 0 ? kWarpgroupThreads : kWarpSize),
          .shared_bytes = shared_bytes,
          .clustered = splits > 1,
          .persistent = true};
}

int registers_to_finish(int columns, const Epilogue& epilogue) {
  constexpr int kOwnRegisters = 24;
  const int preloaded = std::min(epilogue.loaded_element_bytes() * columns / 8, 32);
  return columns / 2 + preloaded + epilogue.column_bytes() * 2 + kOwnRegisters;
}

std::vector<int> tile_widths(int64_t filters) {
  std::vector<int> widths;
  for (const int width : {32, 64, 96, 128, 192, 256}) {
    if (round_up(filters, width) * 3 <= round_up(filters, kColumnGroup) * 4) widths.push_back(width);
  }
  return widths;
}

// The instruction names every register, so each width has its own text.
std::string declare_mma(KernelWriter& writer, std::string_view name, int columns, DType operands, LeftFactor left) {
  static const std::map<DType, std::string_view> kTypes = {{DType::float32, "k8.f32.tf32.tf32"},
                                                           {DType::float16, "k16.f32.f16.f16"},
                                                           {DType::bfloat16, "k16.f32.bf16.bf16"},
                                                           {DType::int8, "k32.s32.s8.s8"},
                                                           {DType::uint8, "k32.s32.u8.s8"}};
  const int count = columns / 2;
  std::vector<std::string> registers;
  std::vector<std::string> sums;
  for (int index = 0; index < count; ++index) {
    registers.push_back(fmt::format("%{}", index));
    sums.push_back(fmt::format("\"+{}\"(sums[{}])", is_float(operands) ? 'f' : 'r', index));
  }
  const bool has_fragments = left == LeftFactor::registers;
  // Floats have a sign for each factor, and 16-bit ones can be transposed in shared memory.
  std::string flags = is_float(operands) ? ", 1, 1" : "";
  if (size_of(operands) == 2) flags += has_fragments ? ", 0" : ", 0, 0";

  using fmt::literals::operator""_a;
  writer.declare(fmt::format(
      R"(struct {name} {{
  using Sum = {sum};
  static constexpr int kColumns = {columns};
  static constexpr int kElementBytes = {bytes};
  HOTGRAPH_INLINE static void add(Sum* sums, {a_type} a, unsigned long long b) {{
    asm volatile("wgmma.mma_async.sync.aligned.m64n{columns}{types} {{{registers}}}, {a}, %{b}, 1{flags};"
                 : {sums} : "l"(b), {a_operands});
  }}
}};
)",
      "name"_a = name, "sum"_a = is_float(operands) ? "float" : "int", "columns"_a = columns,
      "bytes"_a = size_of(operands), "a_type"_a = has_fragments ? "const unsigned*" : "unsigned long long",
      "types"_a = kTypes.at(operands), "registers"_a = fmt::join(registers, ", "), "b"_a = count,
      "a"_a = has_fragments ? fmt::format("{{%{}, %{}, %{}, %{}}}", count + 1, count + 2, count + 3, count + 4)
                            : fmt::format("%{}", count + 1),
      "flags"_a = flags, "sums"_a = fmt::join(sums, ", "),
      "a_operands"_a = has_fragments ? R"("r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]))" : R"("l"(a))"));
  return std::string(name);
}

int row_access(const Epilogue& epilogue) { return static_cast<int>(std::gcd(epilogue.access(), epilogue.columns())); }

std::string layer_members(KernelWriter& writer, TensorMapSpec weights, const Epilogue& epilogue, std::string_view name,
                          int width) {
  const std::string map = writer.tensor_map(std::move(weights));
  return fmt::format("{{{}, {}}}", map, epilogue.write(writer, width, std::min(row_access(epilogue), width), name));
}

int column_table_bytes(const Epilogue& epilogue, int64_t columns) {
  return static_cast<int>(round_up(columns / kHopperChunk * epilogue.columns_struct_bytes(kHopperChunk), 16));
}

int first_stage_after(int table_bytes) {
  return static_cast<int>(round_up(kColumnOperands + table_bytes, kSwizzlePeriod));
}

std::vector<int> stage_counts(const Target& target, const CrewPlan& crew, int other_bytes, int stage_bytes,
                              int64_t useful) {
  constexpr int kMostUseful = 12;
  // Fewer stages leave room for more blocks, be they this kernel's or the next one's.
  std::set<int> counts;
  for (int blocks = 1; blocks <= (crew.registers > 0 ? 1 : std::max(crew.resident, 2)); ++blocks) {
    const int fitting = (target.shared_bytes_each(blocks) - other_bytes) / stage_bytes;
    if (fitting >= 2) counts.insert(std::min(fitting, static_cast<int>(std::clamp<int64_t>(useful, 2, kMostUseful))));
  }
  return {counts.begin(), counts.end()};
}

void TileWork::add_product(int rows, int columns, double depth_bytes, LeftFactor left) {
  multiplied_bytes += depth_bytes * rows * columns;
  shared_reads +=
      depth_bytes * rows / kWarpgroupRows * (columns + (left == LeftFactor::registers ? 0 : kWarpgroupRows));
}

void TileWork::add_epilogue(const Epilogue& epilogue, double elements) {
  constexpr double kBytesPerCycle = 30;
  constexpr double kInstructionsPerCycle = 70;
  constexpr double kLatency = 260;
  epilogue_cycles += kLatency + elements * std::max(epilogue.element_bytes() / kBytesPerCycle,
                                                    epilogue.instructions() / kInstructionsPerCycle);
}

double estimate_us(const TileWork& work, int64_t tiles, const CrewPlan& crew, int shared_bytes, double memory_bytes,
                   const Target& target) {
  // Fitted to the times of some 12,000 tactics on an H100.
  constexpr double kCyclesPerUs = 1750;
  constexpr double kMultipliedBytesPerCycle = 4000;
  constexpr double kSharedBytesPerCycle = 200;
  constexpr double kCacheBytesPerCycle = 5800;
  constexpr double kMemoryBytesPerCycle = 1500;
  constexpr double kCachedBytes = 32e6;
  constexpr double kCopyLatency = 1200;
  constexpr double kLaunch = 1900;
  // The next kernel cannot set itself up beside a block that takes most of the shared memory.
  constexpr double kCrowding = 600;
  const auto slower = [](double a, double b) { return std::cbrt(a * a * a + b * b * b); };

  const auto turns = static_cast<double>(ceil_div(tiles, target.multiprocessors));
  const int fitting = target.blocks_fitting(shared_bytes);
  const double resident = std::min<double>(std::min(fitting, crew.resident), turns);
  const auto busy = static_cast<double>(std::min<int64_t>(tiles, target.multiprocessors));
  const double throughput = std::max({work.multiplied_bytes / kMultipliedBytesPerCycle,
                                      (work.shared_reads + work.loaded_bytes) / kSharedBytesPerCycle,
                                      work.loaded_bytes * busy / kCacheBytesPerCycle});
  const double products = slower(throughput, work.round_trips * kCopyLatency / resident);
  const double overlapped = resident > 1 ? std::min(products, work.epilogue_cycles) * (turns - 1) / 2 : 0;
  const double computing = turns * (products + work.epilogue_cycles) - overlapped;
  const double moving = memory_bytes / kMemoryBytesPerCycle / (memory_bytes < kCachedBytes ? 2 : 1);
  return (kLaunch + (fitting > 1 ? 0 : kCrowding) + slower(computing, moving)) / kCyclesPerUs;
}

double memory_bytes(const HopperOperands& operands, const Epilogue& epilogue) {
  const int64_t pixels = std::min(operands.images * operands.axes[0].input * operands.axes[1].input,
                                  operands.rows() * operands.axes[0].taps * operands.axes[1].taps);
  return static_cast<double>((pixels * operands.pitch + element_count(operands.weights.shape)) *
                                 size_of(operands.image.dtype) +
                             epilogue.size() * epilogue.element_bytes() + 2 * operands.workspace_bytes);
}

HopperConv window_conv(const HopperOperands& operands, int rows, int columns, const RingLayout& ring, int splits,
                       bool backwards) {
  const ir::WindowAxis& vertical = operands.axes[0];
  const int64_t across = ceil_div(operands.filters, columns);
  const int64_t down = ceil_div(operands.rows(), rows);
  return {.window = to_sliding(operands.axes, operands.span),
          .rows = static_cast<int>(operands.rows()),
          .tiles = {static_cast<int>(down * across), across, backwards},
          .ring = ring,
          .channel_blocks = operands.tap_blocks(),
          .depth_blocks = static_cast<int>(operands.depth_blocks()),
          .splits = splits,
          .skips_padding =
              vertical.dilation > 1 && (vertical.taps - 2) * operands.axes[1].taps * operands.tap_blocks() >= splits,
          .is_matrix = operands.is_matrix()};
}

}  // namespace hotgraph::cuda

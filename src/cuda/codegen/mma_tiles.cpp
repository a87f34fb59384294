#include "cuda/codegen/mma_tiles.h"

#include <cmath>

#include "base/dims.h"

namespace hotgraph::cuda {
namespace {

// clang-format off
/// The largest first, each with the most stages that are of use.
constexpr MmaTile kTensorCoreTiles[] = {
    // rows, columns, depth bytes, warps down, warps across, slices, stages
    {128, 128,  64, 2, 2, 1, 3},
    {128, 128, 128, 2, 4, 1, 3},
    {128,  64,  64, 2, 2, 1, 4},
    {128,  64, 128, 2, 2, 2, 4},
    {128,  32,  64, 4, 1, 1, 3},
    { 64,  64, 128, 2, 2, 1, 3},
    { 64,  32, 256, 2, 1, 4, 4},
    { 16,  32, 256, 1, 1, 4, 4},
};
constexpr MmaTile kFloatTiles[] = {
    {128,  64,  64, 2, 2, 1, 3},
    {128,  32,  64, 4, 1, 1, 3},
    { 64,  64,  64, 2, 2, 1, 3},
    { 64,  64, 128, 1, 2, 4, 3},
    { 32,  32, 256, 1, 1, 8, 4},
    { 16,  32, 256, 1, 1, 4, 4},
};
// clang-format on

/// The products that a multiprocessor sums in a cycle, times the bytes of a factor.
double multiplied_bytes_per_cycle(const MmaProblem& problem) {
  if (!problem.uses_tensor_cores) return 320;
  return problem.target.architecture == 80 || problem.target.is_hopper() ? 2048 : 1024;
}

}  // namespace

std::vector<MmaTile> MmaProblem::tiles() const {
  std::vector<MmaTile> tiles;
  for (MmaTile tile : uses_tensor_cores ? std::span<const MmaTile>(kTensorCoreTiles) : kFloatTiles) {
    if (tile.columns > kNarrowestTile && tile.columns >= 2 * operands.columns) continue;
    // Pieces that come by way of registers are only ever one stage ahead.
    tile.stages =
        std::min(target.has_asynchronous_copies() ? tile.stages : 2, target.shared_bytes / tile.stage_bytes());
    if (tile.stages >= 2) tiles.push_back(tile);
  }
  return tiles;
}

bool MmaProblem::is_staple(const MmaTile& tile, int splits) const {
  const std::vector<MmaTile> all = tiles();
  const bool is_middling = tile.rows == 64 && tile.slices == 1;
  return tile == all.back() || (splits == 1 && (tile == all.front() || is_middling));
}

int64_t MmaProblem::tile_count(const MmaTile& tile) const {
  return operands.batches() * ceil_div(operands.rows(), tile.rows) * operands.phases() * operands.groups *
         ceil_div(operands.columns, tile.columns);
}

int64_t MmaProblem::depth_stages(const MmaTile& tile) const {
  return ceil_div(operands.depth_pieces() * kPieceBytes, tile.depth_bytes);
}

int MmaProblem::shared_bytes(const MmaTile& tile, int splits) const {
  const int stages = std::min<int64_t>(tile.stages, ceil_div(depth_stages(tile), splits));
  return std::max(stages * tile.stage_bytes(), tile.band_rows() * tile.band_row_bytes());
}

int MmaProblem::register_residency(const MmaTile& tile) const {
  constexpr int kRegisters = 65536;
  const int own = uses_tensor_cores ? 64 : 96;
  const int held = target.has_asynchronous_copies() ? 0 : tile.stage_bytes() / tile.threads() / 4;
  return std::max(kRegisters / (tile.threads() * (tile.sums_per_thread() + held + own)), 1);
}

/// Counts the cycles of the busiest multiprocessor. It need only put the best tactic among the first dozen.
double MmaProblem::estimate_us(const MmaTile& tile, int splits) const {
  constexpr double kCyclesPerUs = 1750;
  constexpr double kCopiedBytesPerCycle = 68;
  constexpr double kEpilogueBytesPerCycle = 13;
  constexpr double kSummedBytesPerCycle = 5000;
  constexpr double kCopyLatency = 650;
  constexpr double kStageLatency = 200;
  constexpr double kLaunch = 3600;

  const auto blocks = static_cast<double>(ceil_div(tile_count(tile) * splits, target.multiprocessors));
  const int fit = target.blocks_fitting(shared_bytes(tile, splits));
  const double resident = std::min<double>(std::min(fit, register_residency(tile)), blocks);
  const double area = 1.0 * tile.rows * tile.columns;
  const double work = std::hypot(area * tile.depth_bytes / multiplied_bytes_per_cycle(*this),
                                 tile.stage_bytes() / kCopiedBytesPerCycle);
  const double stage = std::max(work, kCopyLatency / ((tile.stages - 1) * resident)) + kStageLatency / resident;
  const double ends =
      kCopyLatency / resident + area * (splits > 1 ? 4 : epilogue.element_bytes()) / kEpilogueBytesPerCycle;
  const double summing = splits > 1 ? kLaunch + 4.0 * splits * epilogue.size() / kSummedBytesPerCycle : 0;
  return (kLaunch * (1.0 + operands.repacks.size()) + summing +
          blocks * (stage * ceil_div(depth_stages(tile), splits) + ends)) /
         kCyclesPerUs;
}

}  // namespace hotgraph::cuda

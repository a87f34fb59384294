// What the Hopper matrix kernels have in common on the host: threads, registers, shared memory and a model of time.
#pragma once

#include "cuda/codegen/hopper_operands.h"

namespace hotgraph::cuda {

/// The device's Crew.
struct CrewPlan {
  /// Nothing if the warpgroups cannot have that many registers for each thread, or multiply that many columns.
  static std::optional<CrewPlan> needing(int warpgroups, int registers, int columns);

  int warpgroups;
  /// The blocks that fit on a multiprocessor, as far as registers go.
  int resident;
  int registers = 0;
  int spare = 0;

  int warps() const { return warpgroups * kWarpgroupThreads / kWarpSize; }
  int rows() const { return warpgroups * kWarpgroupRows; }
  std::string type() const;
  /// `splits` blocks share each of the `tiles`.
  Grid grid(int tiles, int splits, int shared_bytes) const;
};

/// What a thread needs to hold the sums of this many columns, and to pass them through the epilogue.
int registers_to_finish(int columns, const Epilogue& epilogue);

/// The widths of tile that waste little on this many filters.
std::vector<int> tile_widths(int64_t filters);

/// Declares a struct for one instruction, as device/hopper_sums.cuh describes it. Returns its name.
enum class LeftFactor : uint8_t { shared_memory, registers };
std::string declare_mma(KernelWriter& writer, std::string_view name, int columns, DType operands, LeftFactor left);

/// The most elements of a chunk that the epilogue can move at once.
int row_access(const Epilogue& epilogue);
/// Declares the epilogue. Returns the members of the device's Layer.
std::string layer_members(KernelWriter& writer, TensorMapSpec weights, const Epilogue& epilogue,
                          std::string_view name = "Epilogue", int width = kHopperChunk);

/// The bytes of a table of the epilogue's operands for this many columns.
int column_table_bytes(const Epilogue& epilogue, int64_t columns);
/// Where the copy engine can write, after tables of that size.
int first_stage_after(int table_bytes);

/// Each count of stages, of at least 2 and at most `useful`, that just lets some number of blocks share a
/// multiprocessor.
std::vector<int> stage_counts(const Target& target, const CrewPlan& crew, int other_bytes, int stage_bytes,
                              int64_t useful);

/// What one tile takes.
struct TileWork {
  double multiplied_bytes = 0;  ///< Multiply-adds, times the size of an operand.
  double shared_reads = 0;
  double loaded_bytes = 0;
  double round_trips = 0;  ///< The stages that it fills, over those of the ring.
  double epilogue_cycles = 0;

  void add_product(int rows, int columns, double depth_bytes, LeftFactor left);
  void add_epilogue(const Epilogue& epilogue, double elements);
};

/// Counts the cycles of the busiest multiprocessor. It need only put the best tactic among the first few.
/// `memory_bytes` is all that the kernel reads and writes.
double estimate_us(const TileWork& work, int64_t tiles, const CrewPlan& crew, int shared_bytes, double memory_bytes,
                   const Target& target);

/// The bytes of the image and the weights, and those that the epilogue moves.
double memory_bytes(const HopperOperands& operands, const Epilogue& epilogue);

/// The arguments of a kernel that gathers windows, for tiles of this size.
HopperConv window_conv(const HopperOperands& operands, int rows, int columns, const RingLayout& ring, int splits,
                       bool backwards);

/// The tactics of device/hopper_patches.cuh, if it takes the layer.
std::vector<Tactic> patch_tactics(const HopperOperands& operands, const Epilogue& epilogue, bool pools, bool backwards,
                                  const Target& target);

}  // namespace hotgraph::cuda

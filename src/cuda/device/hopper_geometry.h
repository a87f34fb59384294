// What the host and the Hopper matrix kernels agree on. The host compiler and NVRTC both compile this file.
#pragma once

#include "cuda/device/geometry.h"

namespace hotgraph::cuda {

/// Four warps multiply together, and each ends with 16 rows of sums.
inline constexpr int kWarpgroupThreads = 128;
inline constexpr int kWarpgroupRows = 64;
inline constexpr int kWarpRows = 16;
/// A thread ends with this many neighbouring columns out of each `kColumnGroup`.
inline constexpr int kHopperChunk = 8;
inline constexpr int kColumnGroup = 32;
/// One instruction multiplies this much of the depth.
inline constexpr int kProductBytes = 32;

/// Shared memory starts with barriers: those of a ring, then others. The epilogues' column operands follow.
inline constexpr int kMaxStages = 18;
inline constexpr int kOtherBarriers = 2 * kMaxStages * 8;
inline constexpr int kColumnOperands = 512;
/// What the copy engine fills must start at a multiple of this.
inline constexpr int kSwizzlePeriod = 1024;

/// What a warp passes a group of columns through, in finish_by_lanes(). The pitch spreads it over the banks.
inline constexpr int kLaneScratchPitch = kColumnGroup + 4;
inline constexpr int kLaneScratchBytes = kWarpRows * kLaneScratchPitch * 4;

/// The driver's description of a tensor for the copy engine.
struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

/// The weights that the next matrix kernel will read.
struct Lookahead {
  struct Run {
    const char* start;
    int bytes;
  };
  Run runs[4];
};

/// Where a ring lies in shared memory.
struct RingLayout {
  int start;
  int stage_bytes;
  int stages;

  constexpr int end() const { return start + stages * stage_bytes; }
};

struct Tiles {
  int count;
  Divisor columns;
  bool backwards;  ///< Start with the last one.
};

/// A convolution as the product of [pixels, taps * channels] by packed weights.
struct HopperConv {
  Sliding window;
  int rows;
  Tiles tiles;
  RingLayout ring;
  Divisor channel_blocks;  ///< In each tap.
  int depth_blocks;
  /// The blocks of a cluster, each of which takes a part of the depth. A block then computes only one tile.
  Divisor splits;
  bool skips_padding;  ///< Whether a tile may leave out its first and last row of taps.
  bool is_matrix;      ///< Row i is simply pixel i, and the input's tensor map has two axes.
};

/// One warp's sums, as another block of the cluster hands them over.
constexpr int partial_bytes(int columns) { return kWarpRows * columns * 4; }

/// A warpgroup's rows may be a square of pixels.
inline constexpr int kPatchSide = 8;

/// A convolution with strides of 1, computed in patches. A halo is all the pixels that a patch's windows cover.
struct HopperPatches {
  Sliding window;
  int images;
  Divisor across;
  Divisor down;
  Tiles tiles;
  RingLayout weights;
  RingLayout halos;
  int halo_width;
  int halo_pixels;
  int channel_blocks;
  bool keeps_weights;  ///< They all fit in their ring, and are loaded once.
};

/// The weights of a product whose left factor is in registers lie in blocks, with this many bytes of each filter.
constexpr int block_row_bytes(int depth_bytes) { return depth_bytes % 128 == 0 ? 128 : 64; }
constexpr int weight_block_bytes(int filters, int depth_bytes) { return filters * ((depth_bytes + 63) / 64 * 64); }

/// A first layer takes each pixel as this many channels.
inline constexpr int kStemChannels = 4;

/// Of a warp's 16 columns of a convolution, how many its neighbour does not have too.
constexpr int stem_warp_columns(int pool_taps) { return pool_taps == 3 ? kWarpRows - 2 : kWarpRows; }

/// A first layer, and perhaps max pooling with strides of 2. A tile is a strip of rows, four warps wide.
struct HopperStem {
  Sliding window;
  Sliding pooling;
  int tiles;
  Divisor across;
  Divisor down;
  int tile_rows;  ///< Of the result.
  int halo_width;
  int halo_height;
  int weights_start;
  int halo_start;
};

/// How an image and its weights are rearranged for the copy engine. A packed pixel holds `fold` pixels' channels,
/// then zeros up to `pitch`; a packed tap is `span` elements, which may run on into the following pixels.
struct Folding {
  int height;
  int width;
  int channels;
  int fold_down;
  int fold_across;
  int top;
  int left;
  Divisor pitch;
  Divisor packed_height;
  Divisor packed_width;
};

struct WeightPacking {
  int taps_down;
  int taps_across;
  int filters;
  int channel_stride;
  int filter_stride;
  Divisor span;
  Divisor packed_taps_across;
  /// Where the left factor is in registers: how many neighbouring elements of the depth a thread has.
  int run;
};

}  // namespace hotgraph::cuda

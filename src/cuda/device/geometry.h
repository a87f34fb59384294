// The extents that kernels take at run time, so that one compiled kernel serves every batch and image size.
// The host compiler and NVRTC both compile this file. Every tensor has fewer than 2^31 elements.
#pragma once

namespace hotgraph::cuda {

inline constexpr int kWarpSize = 32;
/// The threads in a block of most kernels.
inline constexpr int kBlockThreads = 256;
inline constexpr int kMaxRank = 8;

/// Divides non-negative numbers with a multiplication and a shift.
struct Divisor {
  int value = 1;
  unsigned multiplier = 1;
  int shift = 0;

  constexpr Divisor() = default;
  constexpr Divisor(long long divisor) : value(static_cast<int>(divisor)) {
    while (1LL << shift < divisor) ++shift;
    if (divisor > 0) multiplier = static_cast<unsigned>((((1ULL << shift) - divisor) << 32) / divisor + 1);
  }

  constexpr int quotient(int n) const {
    const auto bits = static_cast<unsigned>(n);
    return static_cast<int>((static_cast<unsigned>(1ULL * bits * multiplier >> 32) + bits) >> shift);
  }
  /// Returns the remainder and leaves the quotient in `n`: one step of turning an index into coordinates.
  constexpr int peel(int& n) const {
    const int whole = n;
    n = quotient(whole);
    return whole - n * value;
  }
};

/// An ir::View.
struct Walk {
  Divisor dims[kMaxRank];
  int strides[kMaxRank];
  int offset;

  template <int Rank>
  constexpr int at(int position) const {
    int index = offset;
    for (int axis = Rank - 1; axis > 0; --axis) index += dims[axis].peel(position) * strides[axis];
    return index + position * strides[0];
  }
};

/// An ir::WindowAxis. `output` counts the rows that the kernel writes, also where a convolution is transposed.
struct SlidingAxis {
  int input = 1;
  int dilation = 1;
  int before = 0;
  Divisor stride;
  Divisor taps;
  Divisor output;
};

/// A window over the first few of these axes.
struct Sliding {
  SlidingAxis axes[3];
  int channels;
};

/// Every few pixels of every few rows of each image, from its corner on.
struct Lattice {
  Divisor height;
  Divisor width;
  Divisor step_down;
  Divisor step_across;

  constexpr bool has(int pixel) const {
    int x = width.peel(pixel);
    int y = height.peel(pixel);
    return (step_across.peel(x) | step_down.peel(y)) == 0;
  }
};

inline constexpr int kPatchThreads = 128;

/// The patches along an axis. Those of a dilated window interleave.
struct PatchAxis {
  Divisor count;
  Divisor dilation;
};

struct Patches {
  PatchAxis axes[2];
  Divisor chunks;
  int images;
};

struct Padding {
  Divisor output[kMaxRank];
  int input[kMaxRank];
  int before[kMaxRank];
};

/// x[batch, outer, extent, inner] and indices[batch, picks] give [batch, outer, picks, inner].
struct Gathering {
  Divisor outer;
  Divisor picks;
  Divisor inner;
  int extent;
};

/// `tuples` tuples of `depth` indices, each of which names `slice` consecutive elements.
struct Indexing {
  int depth;
  int tuples;
  Divisor slice;
  int extents[kMaxRank];
};

/// Lines of `length` elements that are `inner` apart, in segments of a `piece` for each lane of a team.
struct Scanning {
  Divisor lines;
  int length;
  Divisor inner;
  int segments;
  int piece;
  bool exclusive;
  bool reverse;
  bool only_totals;  ///< Whether it is the first of the two passes that several segments need.
};

inline constexpr int kMergeThreads = 1024;

/// One pass of a sort, which makes or merges runs of `run` elements.
struct Sorting {
  int rows;
  int length;
  int keep;
  int run;
  Divisor runs_in_row;
  bool is_last;
};

inline constexpr int kSuppressionThreads = kWarpSize * kWarpSize;
/// The most candidates for which non-maximum suppression has a table of all that overlap.
inline constexpr int kMostTabledBoxes = 1 << 14;

/// Attention takes this many queries, and this many keys, at a time.
inline constexpr int kAttentionTile = 32;

constexpr int attention_shared_bytes(int depth, int value_depth) {
  return kAttentionTile * (2 * depth + value_depth + kAttentionTile + 16) * 4;
}

/// How a block of attention on the tensor cores shares out its work. Depths are rounded up to a multiple of 16.
struct AttentionLayout {
  static constexpr int kStages = 2;

  int query_warps;
  int warp_queries;
  int key_warps;
  int warp_keys;
  int depth;
  int value_depth;
  int element_bytes;

  constexpr int threads() const { return query_warps * key_warps * kWarpSize; }
  constexpr int queries() const { return query_warps * warp_queries; }
  constexpr int keys() const { return key_warps * warp_keys; }
  /// Rows take whole turns of the banks, within which their pieces are swizzled.
  constexpr int row_bytes(int elements) const { return (elements * element_bytes + 127) / 128 * 128; }
  constexpr int partial_bytes() const { return value_depth * 4 + 32; }
  constexpr int shared_bytes() const {
    const int tiles = kStages * keys() * (row_bytes(depth) + row_bytes(value_depth)) + keys() * 4;
    const int partials = key_warps * queries() * partial_bytes();
    return tiles > partials ? tiles : partials;
  }
};

struct Attending {
  Divisor heads;
  Divisor query_tiles;
  int queries;
  int keys;
  int depth;
  int value_depth;
  float scale;
  int bias_strides[4];
};

inline constexpr int kRecurrentWarps = kBlockThreads / kWarpSize;

/// The floats in a row of one warp's partial products. Four more than its tiles have spread it over the banks.
constexpr int partial_pitch(int columns) { return (columns + 15) / 16 * 16 + 4; }

/// An ir::Recurrence. `unit_blocks` blocks share each `block_rows` rows.
struct Recurring {
  int rows;
  int units;
  Divisor unit_blocks;
  int block_rows;
};

/// The strides of a sequence of matrices, which are 0 where they broadcast.
struct Spread {
  int row;
  int column;
  int step;
  int steps;

  constexpr bool has(long long index) const { return index >= 0 && index < steps; }
};

/// The channels of one thread that squeezes or excites, and a block's shared memory beyond its weights.
inline constexpr int kSqueezeWidth = 8;
inline constexpr int kSqueezeScratchBytes = (kBlockThreads / kWarpSize + 1) * kBlockThreads * 4;

/// Images cut into pieces of `chunks` threads' channels. A thread takes each `pixel_step`th pixel.
struct Squeezing {
  int pixels;
  int channels;
  int pixel_step;
  /// The blocks of the first kernel that one image has.
  int shares;
  float scale;
  Divisor units;
  Divisor chunks;
  Divisor channel_parts;
  Divisor pixel_parts;
};

/// The result of a kernel, seen as a matrix whose columns are the last axis.
struct Extents {
  int size;
  Divisor columns;
};

/// `lanes` threads share one result, and their numbers are `lane_stride` apart. Both are powers of two.
struct Team {
  int lanes;
  int lane_stride;
};

/// A lane keeps this many chunks of its row in registers.
inline constexpr int kHeldChunks = 4;

/// The plain matrix kernel's tiles are made of square panels. It takes the depth in slabs, and elements in runs.
inline constexpr int kPlainPanel = 64;
inline constexpr int kPlainSlab = 16;
inline constexpr int kPlainRun = 4;

/// Several products of [rows, depth] by [depth, columns]. Batch b lands at b * (batch_rows, batch_columns) in the
/// result; each further `split_depth` of the depth lands `split_rows` further down.
struct Product {
  int rows;
  int columns;
  int depth;
  Divisor row_tiles;
  Divisor column_tiles;
  int batch_rows;
  int batch_columns;
  int split_depth;
  int split_rows;
};

/// Element (i, k) of one factor is at batch.at(b) + i * stride + k / run * run_stride + k % run * depth_stride.
struct Factor {
  Walk batch;
  int stride;
  int depth_stride;
  Divisor run;
  int run_stride;
};

}  // namespace hotgraph::cuda

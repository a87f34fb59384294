// A whole recurrent loop as one kernel. A thread is a cell: one unit of one row of the batch, with its state in
// registers. A block keeps its units' weights in registers too, so each step moves only the state that they multiply.
// Blocks hand that to each other through memory, where every step has a place of its own, and a word that is still
// kPending has not arrived. The data is thus its own signal, and needs no fence.
#pragma once

#include "cuda/device/mma_ptx.cuh"
#include "cuda/device/pairs.cuh"
#include "cuda/device/reduce.cuh"

namespace hotgraph::cuda {

/// A NaN that arithmetic does not make.
inline constexpr unsigned kPending = ~0U;

/// Rows are padded with zeros that no one will send.
HOTGRAPH_INLINE Pack<unsigned, 4> empty_mailbox(int words, Chunk at) {
  Pack<unsigned, 4> pack;
#pragma unroll
  for (int i = 0; i < 4; ++i) pack[i] = at.column + i < words ? kPending : 0;
  return pack;
}

template <int Units>
struct Cell {
  const Recurring& shape;
  int first_unit;
  int first_row;

  HOTGRAPH_INLINE explicit Cell(const Recurring& shape) : shape(shape), first_row(blockIdx.x) {
    first_unit = shape.unit_blocks.peel(first_row) * Units;
    first_row *= shape.block_rows;
  }

  /// A batch that is too large to run at once takes several passes.
  HOTGRAPH_INLINE void move_to_next_pass() { first_row += shape.unit_blocks.quotient(gridDim.x) * shape.block_rows; }
  HOTGRAPH_INLINE int block_rows() const { return min(shape.block_rows, shape.rows - first_row); }

  HOTGRAPH_INLINE int own_row() const { return threadIdx.x / Units; }
  HOTGRAPH_INLINE int own_unit() const { return threadIdx.x % Units; }
  HOTGRAPH_INLINE bool exists() const { return own_row() < block_rows() && first_unit + own_unit() < shape.units; }

  /// This cell's element of one part of a value. A cell that does not exist reads a neighbour's.
  template <class T>
  HOTGRAPH_INLINE Stored<T, 1> load(const T* x, const Spread& spread, int part, long long step = 0) const {
    return Stored<T, 1>::load(x + offset(spread, part, step), spread.has(step) ? 1 : 0);
  }
  template <class T>
  HOTGRAPH_INLINE void store(Wide<T> value, T* x, const Spread& spread, int part, long long step = 0) const {
    if (exists() && spread.has(step)) x[offset(spread, part, step)] = narrow<T>(value);
  }
  template <class From, class To>
  HOTGRAPH_INLINE void copy_steps(const From* from, To* to, const Spread& spread, int part) const {
#pragma unroll 8
    for (int step = 0; step < spread.steps; ++step) store(load(from, spread, part, step)[0], to, spread, part, step);
  }

 private:
  HOTGRAPH_INLINE unsigned offset(const Spread& spread, int part, unsigned step) const {
    const int row = min(first_row + own_row(), shape.rows - 1);
    const int column = part * shape.units + min(first_unit + own_unit(), shape.units - 1);
    return step * spread.step + row * spread.row + column * spread.column;
  }
};

/// Multiplies by a matrix of [units, Parts * units], of which a block holds its own units' columns. Each warp takes a
/// share of the depth, which is padded to `Depth`. A 16-bit T uses the tensor cores.
template <class T, int Units, int Depth, int Parts>
class ResidentProduct {
 public:
  template <class W>
  HOTGRAPH_INLINE ResidentProduct(const Cell<Units>& cell, const W* weights, const Spread& strides, unsigned* mailboxes,
                                  int* alarm)
      : cell_(cell), mailboxes_(mailboxes), alarm_(alarm) {
#pragma unroll
    for (int line = 0; line < 2 * kTiles; ++line) {
      const int part = (8 * line + lane_ / 4) / Units;
      const int unit = cell.first_unit + (8 * line + lane_ / 4) % Units;
      const auto weight = [&](int depth) -> float {
        const unsigned offset = depth * strides.row + (part * cell.shape.units + unit) * strides.column;
        return read<1>(weights + offset, part < Parts && max(unit, depth) < cell.shape.units ? 1 : 0)[0];
      };
#pragma unroll
      for (int i = 0; i < kWords; ++i) {
        const int depth = word_at(i) * kPerWord;
        weights_[line / 2][i / 2][i % 2 * 2 + line % 2] = word_of(weight(depth), weight(depth + 1));
      }
    }
  }

  /// Every cell gives its element of the left factor, and gets its element of each part of the product.
  HOTGRAPH_INLINE Pack<float, Parts> multiply(float x, int step) const {
    extern __shared__ __align__(16) char shared[];
    auto& partials = *reinterpret_cast<Partials*>(shared);
    unsigned* mailbox = mailboxes_ + static_cast<unsigned>(step * cell_.shape.rows + cell_.first_row) * kRowWords;
    send(cell_.exists() ? x : 0, mailbox);
    __syncthreads();
#pragma unroll 1
    for (int first = 0; first < cell_.block_rows(); first += 8 * kTogether) {
      unsigned words[kTogether][kWords];
      receive(words, mailbox + first * kRowWords, cell_.block_rows() - first);
#pragma unroll
      for (int i = 0; i < kTogether; ++i) {
        const int rows = cell_.block_rows() - first - 8 * i;
        if (rows > 0) multiply_rows(words[i], min(rows, 8), &partials[warp_][first + 8 * i]);
      }
    }
    __syncthreads();
    Pack<float, Parts> sums{};
    if (!cell_.exists()) return sums;
#pragma unroll
    for (const auto& partial : partials) {
#pragma unroll
      for (int part = 0; part < Parts; ++part) sums[part] += partial[cell_.own_row()][part * Units + cell_.own_unit()];
    }
    return sums;
  }

 private:
  static constexpr int kPerWord = 4 / sizeof(T);
  static constexpr int kRowWords = Depth / kPerWord;
  /// A lane's words of one row, which it shares with three more lanes and the other warps, and those of one load.
  static constexpr int kWords = kRowWords / (4 * kRecurrentWarps);
  static constexpr int kVector = kWords % 4 == 0 ? 4 : 2;
  static constexpr int kTiles = (Parts * Units + 15) / 16;
  /// The sets of eight rows that a warp waits for at once.
  static constexpr int kTogether = Units < 32 && kWords <= 16 ? 2 : 1;

  using PartialRow = float[partial_pitch(Parts * Units)];
  using Partials = PartialRow[kRecurrentWarps][kBlockThreads / Units];

  HOTGRAPH_INLINE int word_at(int i) const {
    return (warp_ * kWords + i / kVector * kVector) * 4 + lane_ % 4 * kVector + i % kVector;
  }

  HOTGRAPH_INLINE static unsigned word_of(float first, float second) {
    if constexpr (kPerWord == 1) {
      return __float_as_uint(first);
    } else {
      return pair_of<T>(first, second);
    }
  }

  HOTGRAPH_INLINE void send(float x, volatile unsigned* mailbox) const {
    const unsigned word = word_of(x, __shfl_down_sync(~0U, x, 1));
    if (!cell_.exists() || cell_.own_unit() % kPerWord != 0) return;
    mailbox[cell_.own_row() * kRowWords + (cell_.first_unit + cell_.own_unit()) / kPerWord] = min(word, kPending - 1);
    if (alarm_ && !are_finite_halves(word)) *alarm_ = 1;
  }

  HOTGRAPH_INLINE void receive(unsigned (&words)[kTogether][kWords], const unsigned* mailbox, int rows) const {
    for (bool waits = true; waits;) {
      unsigned highest = 0;
#pragma unroll
      for (int set = 0; set < kTogether; ++set) {
        const int row = 8 * set + lane_ / 4;
#pragma unroll
        for (int i = 0; i < kWords; ++i) words[set][i] = 0;
#pragma unroll
        for (int i = 0; i < kWords; i += kVector) {
          if (row < rows) load_afresh(words[set] + i, mailbox + (row * kRowWords + word_at(i)));
        }
      }
#pragma unroll
      for (int i = 0; i < kTogether * kWords; ++i) highest = max(highest, words[i / kWords][i % kWords]);
      waits = __any_sync(~0U, highest == kPending);
    }
  }

  HOTGRAPH_INLINE static void load_afresh(unsigned* to, const unsigned* from) {
    if constexpr (kVector == 4) {
      asm volatile("ld.volatile.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                   : "l"(from));
    } else {
      asm volatile("ld.volatile.global.v2.b32 {%0, %1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "l"(from));
    }
  }

  /// The weights are the left factor here, so that a product takes only eight rows of the batch.
  HOTGRAPH_INLINE void multiply_rows(const unsigned (&words)[kWords], int /*rows*/, PartialRow* partials) const
    requires(kPerWord == 2)
  {
    float sums[kTiles][4] = {};
#pragma unroll
    for (int i = 0; i < kWords; i += 2) {
#pragma unroll
      for (int tile = 0; tile < kTiles; ++tile)
        multiply_add<T>(sums[tile], weights_[tile][i / 2], {words[i], words[i + 1]});
    }
#pragma unroll
    for (int i = 0; i < 4 * kTiles; ++i) partials[lane_ % 4 * 2 + i % 2][i / 2 * 8 + lane_ / 4] = sums[i / 4][i % 4];
  }

  HOTGRAPH_INLINE void multiply_rows(const unsigned (&words)[kWords], int rows, PartialRow* partials) const
    requires(kPerWord == 1)
  {
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      float sums[2 * kTiles] = {};
#pragma unroll
      for (int i = 0; i < kWords; ++i) {
        const float x = __uint_as_float(__shfl_sync(~0U, words[i], 4 * row + lane_ % 4));
#pragma unroll
        for (int line = 0; line < 2 * kTiles; ++line)
          sums[line] += x * __uint_as_float(weights_[line / 2][i / 2][i % 2 * 2 + line % 2]);
      }
#pragma unroll
      for (int line = 0; line < 2 * kTiles; ++line) {
        const float sum = combine_lanes({4, 1}, sums[line], formula::add<float>);
        if (lane_ % 4 == 0) partials[row][8 * line + lane_ / 4] = sum;
      }
    }
  }

  const Cell<Units>& cell_;
  unsigned* const mailboxes_;
  int* const alarm_;
  const int warp_ = threadIdx.x / kWarpSize;
  const int lane_ = threadIdx.x % kWarpSize;
  LeftFragment weights_[kTiles][kWords / 2];
};

}  // namespace hotgraph::cuda

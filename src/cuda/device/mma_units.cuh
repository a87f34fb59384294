// The two kinds of unit that multiply for the portable matrix kernel. `add` takes one step of the depth for a warp:
// `left` and `right` are the lane's own lines of the first fragments, and further ones lie `LeftStride` bytes apart on
// the left and next to each other on the right. Of each fragment, a lane sums two neighbouring columns in two rows
// that are eight apart, starting at `row` and `column`.
#pragma once

#include "cuda/device/mma_feed.cuh"

namespace hotgraph::cuda {

/// T is the type of the left factor. A right factor of floats must have been rounded to TF32.
template <class T>
struct TensorCores {
  using Sum = Summed<T>;

  HOTGRAPH_INLINE static int row(unsigned lane) { return lane / 4; }
  HOTGRAPH_INLINE static int column(unsigned lane) { return lane % 4 * 2; }

  template <int LineBytes>
  HOTGRAPH_INLINE static unsigned left_offset(unsigned lane) {
    return swizzled_offset<LineBytes>(lane % 16, lane / 16);
  }
  template <int LineBytes>
  HOTGRAPH_INLINE static unsigned right_offset(unsigned lane) {
    return swizzled_offset<LineBytes>(lane / 16 * 8 + lane % 8, lane / 8 % 2);
  }

  template <int LineBytes, int LeftStride, int Down, int Across>
  HOTGRAPH_INLINE static void add(Sum (&sums)[Down][Across][4], unsigned left, unsigned right) {
    unsigned columns[Across / 2][4];
#pragma unroll
    for (int j = 0; j < Across; j += 2) load_matrices(columns[j / 2], right + j * kFragmentColumns * LineBytes);
#pragma unroll
    for (int i = 0; i < Down; ++i) {
      LeftFragment rows;
      load_matrices(rows, left + i * LeftStride);
      if constexpr (sizeof(T) == sizeof(float)) {
#pragma unroll
        for (unsigned& bits : rows) bits = round_to_tf32(bits);
      }
#pragma unroll
      for (int j = 0; j < Across; ++j)
        multiply_add<T>(sums[i][j], rows, {columns[j / 2][j % 2 * 2], columns[j / 2][j % 2 * 2 + 1]});
    }
  }
};

/// True FP32. Shared memory serves 16 bytes a lane twice as fast if lanes that differ in one of their two lowest bits
/// read the same, so one of those bits picks the row and the other the column.
struct FloatUnits {
  using Sum = float;

  HOTGRAPH_INLINE static int row(unsigned lane) { return lane / 8 * 2 + lane % 2; }
  HOTGRAPH_INLINE static int column(unsigned lane) { return lane & 6; }

  template <int LineBytes>
  HOTGRAPH_INLINE static unsigned left_offset(unsigned lane) {
    return swizzled_offset<LineBytes>(row(lane), 0);
  }
  template <int LineBytes>
  HOTGRAPH_INLINE static unsigned right_offset(unsigned lane) {
    return swizzled_offset<LineBytes>(column(lane), 0);
  }

  template <int LineBytes, int LeftStride, int Down, int Across>
  HOTGRAPH_INLINE static void add(Sum (&sums)[Down][Across][4], unsigned left, unsigned right) {
#pragma unroll
    for (int piece = 0; piece < kStepBytes; piece += kPieceBytes) {
      Pack<float, 4> rows[2 * Down];
#pragma unroll
      for (int i = 0; i < 2 * Down; ++i) rows[i] = load((left ^ piece) + i / 2 * LeftStride + i % 2 * 8 * LineBytes);
#pragma unroll
      for (int j = 0; j < 2 * Across; ++j) {
        const unsigned line = right ^ piece ^ swizzled_offset<LineBytes>(j % 2, 0);
        const Pack<float, 4> column = load(line + j / 2 * kFragmentColumns * LineBytes);
#pragma unroll
        for (int k = 0; k < 4; ++k) {
#pragma unroll
          for (int i = 0; i < 2 * Down; ++i) sums[i / 2][j / 2][i % 2 * 2 + j % 2] += rows[i][k] * column[k];
        }
      }
    }
  }

 private:
  HOTGRAPH_INLINE static Pack<float, 4> load(unsigned address) {
    Pack<float, 4> piece;
    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(piece[0]), "=f"(piece[1]), "=f"(piece[2]), "=f"(piece[3])
                 : "r"(address)
                 : "memory");
    return piece;
  }
};

}  // namespace hotgraph::cuda

// The instructions with which one warp feeds and uses the tensor cores, from Turing on. Where Turing lacks one, it is
// made of those that it has. Shared memory is addressed by 32-bit offsets.
//
// A product takes 32 bytes of the depth in any type. A register holds a lane's part of a matrix of 8 lines by 16 bytes:
// bytes 4 * (lane % 4) onwards of line lane / 4. A line is a row of the left factor or a column of the right one.
#pragma once

#include "cuda/device/pack.cuh"

namespace hotgraph::cuda {

/// Rows 0 to 7 and 8 to 15 of the first 16 bytes, then the same of the second.
using LeftFragment = unsigned[4];
/// Eight columns: their first 16 bytes, then their second.
using RightFragment = unsigned[2];

/// Adds a product of 16 rows by 8 columns. A lane's sums are columns 2 * (lane % 4) and the next, in row lane / 4 and
/// then in the row 8 below. T is the left factor's type: Half, BFloat16, float for TF32, or either kind of byte, which
/// is multiplied by signed ones. BFloat16 and TF32 need compute capability 8.0.
template <class T, class Sum>
HOTGRAPH_INLINE void multiply_add(Sum (&sums)[4], const LeftFragment& left, const RightFragment& right);

#if __CUDA_ARCH__ >= 800

#define HOTGRAPH_MULTIPLY_ADD(T, Sum, constraint, form)                                                       \
  template <>                                                                                                 \
  HOTGRAPH_INLINE void multiply_add<T>(Sum(&sums)[4], const LeftFragment& left, const RightFragment& right) { \
    asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"           \
        : constraint(sums[0]), constraint(sums[1]), constraint(sums[2]), constraint(sums[3])                  \
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));              \
  }

HOTGRAPH_MULTIPLY_ADD(Half, float, "+f", "m16n8k16.row.col.f32.f16.f16.f32")
HOTGRAPH_MULTIPLY_ADD(BFloat16, float, "+f", "m16n8k16.row.col.f32.bf16.bf16.f32")
HOTGRAPH_MULTIPLY_ADD(float, float, "+f", "m16n8k8.row.col.f32.tf32.tf32.f32")
HOTGRAPH_MULTIPLY_ADD(signed char, int, "+r", "m16n8k32.row.col.s32.s8.s8.s32")
HOTGRAPH_MULTIPLY_ADD(unsigned char, int, "+r", "m16n8k32.row.col.s32.u8.s8.s32")

#else

template <>
HOTGRAPH_INLINE void multiply_add<Half>(float (&sums)[4], const LeftFragment& left, const RightFragment& right) {
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left[2 * i]), "r"(left[2 * i + 1]), "r"(right[i]));
  }
}

#define HOTGRAPH_MULTIPLY_ADD(T, type)                                                                         \
  template <>                                                                                                  \
  HOTGRAPH_INLINE void multiply_add<T>(int (&sums)[4], const LeftFragment& left, const RightFragment& right) { \
    _Pragma("unroll") for (int i = 0; i < 4; ++i) {                                                            \
      asm("mma.sync.aligned.m8n8k16.row.col.s32." type ".s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"               \
          : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])                                                   \
          : "r"(left[i]), "r"(right[i / 2]));                                                                  \
    }                                                                                                          \
  }

HOTGRAPH_MULTIPLY_ADD(signed char, "s8")
HOTGRAPH_MULTIPLY_ADD(unsigned char, "u8")

#endif
#undef HOTGRAPH_MULTIPLY_ADD

/// The tensor cores would only cut a float32 short. Needs compute capability 8.0.
HOTGRAPH_INLINE unsigned round_to_tf32(unsigned bits) {
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
  return bits;
}

HOTGRAPH_INLINE unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

/// Loads four matrices of 8 lines by 16 bytes. Lane 8 * i + j gives the address of line j of matrix i.
HOTGRAPH_INLINE void load_matrices(unsigned (&matrices)[4], unsigned line) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]), "=r"(matrices[3])
               : "r"(line)
               : "memory");
}

/// The same, but transposes each matrix as 8 by 8 elements of two bytes.
HOTGRAPH_INLINE void load_transposed_matrices(unsigned (&matrices)[4], unsigned line) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]), "=r"(matrices[3])
               : "r"(line)
               : "memory");
}

inline constexpr bool kHasAsynchronousCopies = __CUDA_ARCH__ >= 800;
inline constexpr int kCopyBytes = 16;

/// Zeros unless it `exists`, in which case alone `from` is read.
HOTGRAPH_INLINE uint4 load_or_zero(const void* from, bool exists) {
  return Stored<unsigned, 4>::load(static_cast<const unsigned*>(from), exists ? 4 : 0).words[0];
}

HOTGRAPH_INLINE void store_shared(unsigned to, uint4 bits) {
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w)
               : "memory");
}

/// Starts to copy 16 aligned bytes, or zeros unless it `exists`. On Turing the copy is done when this returns.
HOTGRAPH_INLINE void start_copy(unsigned to, const void* from, bool exists = true) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(exists ? kCopyBytes : 0)
               : "memory");
#else
  store_shared(to, load_or_zero(from, exists));
#endif
}

/// Ends a batch of this thread's copies.
HOTGRAPH_INLINE void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until at most `Pending` of this thread's batches are under way. Other threads need a barrier after it.
template <int Pending>
HOTGRAPH_INLINE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace hotgraph::cuda

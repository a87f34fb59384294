#pragma once

#include "cuda/device/pack.cuh"

namespace hotgraph::cuda {

/// Two values as one word of a 16-bit T.
template <class T>
HOTGRAPH_INLINE unsigned pair_of(float low, float high) {
  return narrow<T>(low).bits | static_cast<unsigned>(narrow<T>(high).bits) << 16;
}

#if __CUDA_ARCH__ >= 800
template <>
HOTGRAPH_INLINE unsigned pair_of<Half>(float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}
template <>
HOTGRAPH_INLINE unsigned pair_of<BFloat16>(float low, float high) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}
#endif

}  // namespace hotgraph::cuda

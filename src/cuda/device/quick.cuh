// Quicker arithmetic, for results that are about to be rounded to 16 bits or fewer.
#pragma once

#include "cuda/device/pack.cuh"

namespace hotgraph::cuda {

/// A float whose quotients and special functions come from the GPU's approximations. Any formula takes it as its type.
struct Quick {
  float value;

  HOTGRAPH_INLINE Quick(float x) : value(x) {}

  HOTGRAPH_INLINE Quick operator-() const { return -value; }
  HOTGRAPH_INLINE Quick operator+(Quick other) const { return value + other.value; }
  HOTGRAPH_INLINE Quick operator*(Quick other) const { return value * other.value; }
  HOTGRAPH_INLINE Quick operator/(Quick other) const {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(other.value));
    return *this * other;
  }
};

}  // namespace hotgraph::cuda

namespace hotgraph::formula {

template <>
HOTGRAPH_INLINE cuda::Quick minimum(cuda::Quick a, cuda::Quick b) {
  return minimum(a.value, b.value);
}

template <>
HOTGRAPH_INLINE cuda::Quick exp(cuda::Quick x) {
  constexpr float kLog2OfE = 1.44269504F;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x.value) : "f"(x.value * kLog2OfE));
  return x;
}

/// Abramowitz and Stegun's 7.1.26, which is within 1.5e-7.
template <>
HOTGRAPH_INLINE cuda::Quick erfc(cuda::Quick x) {
  const cuda::Quick t = cuda::Quick(1) / (1 + 0.3275911F * fabsf(x.value));
  const cuda::Quick tail =
      ((((t * 1.061405429F + -1.453152027F) * t + 1.421413741F) * t + -0.284496736F) * t + 0.254829592F) * t *
      exp(-x * x);
  return x.value < 0 ? 2 - tail.value : tail.value;
}

}  // namespace hotgraph::formula

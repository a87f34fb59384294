// Quicker arithmetic, for results that are about to be rounded to 16 bits or fewer.
#pragma once

#include "cuda/device/pack.cuh"

namespace hotgraph::cuda {

/// Far finer than the 11 bits of a float16.
HOTGRAPH_INLINE float rough_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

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
HOTGRAPH_INLINE cuda::Quick exp(cuda::Quick x) {
  constexpr float kLog2OfE = 1.44269504F;
  return cuda::rough_exp2(x.value * kLog2OfE);
}

/// The polynomial is a fit to the binary logarithm of the normal distribution's tail, so this takes one special
/// function where erfc takes two. It is within 5e-7.
template <>
HOTGRAPH_INLINE cuda::Quick gelu(cuda::Quick x) {
  constexpr float kCoefficients[] = {0.0071019266F, -0.051875875F, -0.45993229F, -1.1508201F, -1.0000319F};
  const float size = fminf(fabsf(x.value), 10);
  float logarithm = -0.00047556346F;
#pragma unroll
  for (const float coefficient : kCoefficients) logarithm = logarithm * size + coefficient;
  return relu(x.value) - size * cuda::rough_exp2(logarithm);
}

/// The same fraction as the host's, but an infinite denominator does no harm, which saves two instructions.
template <>
HOTGRAPH_INLINE cuda::Quick mish(cuda::Quick x) {
  const cuda::Quick power = exp(x);
  return x * (cuda::Quick(-2) / (power * (power + 2) + 2) + 1);
}

}  // namespace hotgraph::formula

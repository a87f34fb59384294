// The float32 functions that a compiler cannot vectorize. They treat infinities and NaN as the formulas do.
#if defined(HOTGRAPH_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOTGRAPH_MATH_INL
#undef HOTGRAPH_MATH_INL
#else
#define HOTGRAPH_MATH_INL
#endif

#include <array>
#include <numbers>

#include <hwy/contrib/math/math-inl.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hotgraph::cpu::HWY_NAMESPACE {

/// `result`, except that a NaN in `x` comes through.
HWY_INLINE Vector keep_nan(Vector x, Vector result) { return hn::IfThenElse(hn::IsNaN(x), x, result); }

/// The coefficients start with that of the highest power.
template <size_t N>
HWY_INLINE Vector polynomial(Vector x, const std::array<float, N>& coefficients) {
  Vector sum = all(coefficients[0]);
  HOTGRAPH_UNROLLED for (size_t index = 1; index < N; ++index) sum = hn::MulAdd(sum, x, all(coefficients[index]));
  return sum;
}

/// x * 2^n, for a whole n from -160 to 160.
HWY_INLINE Vector times_power_of_two(Vector x, Vector n) {
#if HWY_TARGET == HWY_AVX3
  return Vector{_mm512_scalef_ps(x.raw, n.raw)};
#else
  const auto power = [](auto exponent) {
    return hn::BitCast(kFloats, hn::ShiftLeft<23>(exponent + hn::Set(hn::RebindToSigned<decltype(kFloats)>(), 127)));
  };
  const auto whole = hn::NearestInt(n);
  const auto half = hn::ShiftRight<1>(whole);
  return x * power(half) * power(whole - half);
#endif
}

/// Activations spend their time here, and it takes half as long as Highway's.
HWY_INLINE Vector exp(Vector x) {
  // Cephes's fit for exp(r), with r within half of log(2) from 0.
  constexpr std::array kFit = {1.9875691500e-4F,
                               1.3981999507e-3F,
                               8.3334519073e-3F,
                               4.1665795894e-2F,
                               1.6666665459e-1F,
                               5.0000001201e-1F,
                               1.0F,
                               1.0F};
  // Beyond these it is zero or infinite already. If either operand is NaN, x86 gives the second.
  x = hn::Min(all(100), hn::Max(all(-110), x));
  const Vector n = hn::Round(x * all(std::numbers::log2e_v<float>));
  const Vector rest = hn::MulAdd(n, all(2.12194440e-4F), hn::NegMulAdd(n, all(0.693359375F), x));
  return times_power_of_two(polynomial(rest, kFit), n);
}

// Highway's functions hold only on part of the line. At 100, an exponential has overflowed already.
HWY_INLINE Vector expm1(Vector x) { return keep_nan(x, hn::Expm1(kFloats, hn::Min(x, all(100)))); }
HWY_INLINE Vector tanh(Vector x) { return keep_nan(x, hn::Tanh(kFloats, x)); }

HWY_INLINE Vector log(Vector x) {
  const Vector at_the_ends = hn::IfThenElse(x == all(0), all(-kInfinity), hn::Sqrt(x));
  return hn::IfThenElse(hn::And(x > all(0), x < all(kInfinity)), hn::Log(kFloats, x), at_the_ends);
}

HWY_INLINE Vector sigmoid(Vector x) { return all(1) / (all(1) + exp(hn::Neg(x))); }
HWY_INLINE Vector elu(Vector x) { return hn::IfThenElse(x < all(0), hn::Expm1(kFloats, x), x); }
HWY_INLINE Vector softplus(Vector x) {
  return keep_nan(x, hn::Max(x, all(0)) + hn::Log1p(kFloats, exp(hn::Neg(hn::Abs(x)))));
}

HWY_INLINE Vector erfc(Vector x) {
  // A least-squares fit of erfc(x) * exp(x^2) / t for x in [0, 10.4], beyond which erfc underflows.
  constexpr std::array kFit = {-0.060183062F, 0.289803433F, -0.497555678F, 0.289326964F, -0.0339430539F,
                               0.205583247F,  0.242425144F, 0.282460987F,  0.282081969F};
  const Vector t = all(2) / (all(2) + hn::Abs(x));
  const Vector tail = exp(hn::Neg(x * x)) * t * polynomial(t, kFit);
  return hn::IfThenElse(x < all(0), all(2) - tail, tail);
}

HWY_INLINE Vector erf(Vector x) {
  // A least-squares fit of erf(x) / x, in x^2, for x in [0, 1], where 1 - erfc(x) would lose digits.
  constexpr std::array kFit = {7.8825263e-05F, -0.000801889354F, 0.00518932039F, -0.026854336F,
                               0.112835977F,   -0.376126269F,    1.12837917F};
  return hn::IfThenElse(hn::Abs(x) < all(1), x * polynomial(x * x, kFit), all(1) - erfc(x));
}

HWY_INLINE Vector swish(Vector x) { return x / (all(1) + exp(hn::Neg(x))); }
HWY_INLINE Vector gelu(Vector x) { return all(0.5F) * x * erfc(x * all(-std::numbers::sqrt2_v<float> / 2)); }
HWY_INLINE Vector gelu_tanh(Vector x) {
  return x / (all(1) + exp(x * polynomial(x * x, std::array{-0.0713548163F, -1.59576912F})));
}
HWY_INLINE Vector mish(Vector x) {
  const Vector power = exp(hn::Min(x, all(20)));
  const Vector numerator = power * (power + all(2));
  return x * (numerator / (numerator + all(2)));
}

}  // namespace hotgraph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

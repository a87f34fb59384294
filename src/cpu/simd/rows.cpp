#include "cpu/vector_math.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

namespace hotgraph::cpu {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);
constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Vector = hn::Vec<decltype(kFloats)>;

Vector all(float value) { return hn::Set(kFloats, value); }

/// `result`, except that a NaN in `x` comes through.
Vector keep_nan(Vector x, Vector result) { return hn::IfThenElse(hn::IsNaN(x), x, result); }

/// The coefficients start with that of the highest power.
template <size_t N>
Vector polynomial(Vector x, const std::array<float, N>& coefficients) {
  Vector sum = all(coefficients[0]);
#pragma GCC unroll 16
  for (size_t index = 1; index < N; ++index) sum = hn::MulAdd(sum, x, all(coefficients[index]));
  return sum;
}

// Highway's functions hold only on part of the line. At 100, an exponential has overflowed already.
HWY_INLINE Vector exp(Vector x) { return keep_nan(x, hn::Exp(kFloats, hn::Min(x, all(100)))); }
HWY_INLINE Vector expm1(Vector x) { return keep_nan(x, hn::Expm1(kFloats, hn::Min(x, all(100)))); }
HWY_INLINE Vector tanh(Vector x) { return keep_nan(x, hn::Tanh(kFloats, x)); }

HWY_INLINE Vector log(Vector x) {
  const Vector at_the_ends = hn::IfThenElse(x == all(0), all(-kInfinity), hn::Sqrt(x));
  return hn::IfThenElse(hn::And(x > all(0), x < all(kInfinity)), hn::Log(kFloats, x), at_the_ends);
}

HWY_INLINE Vector sigmoid(Vector x) { return all(1) / (all(1) + exp(hn::Neg(x))); }
HWY_INLINE Vector elu(Vector x) { return hn::IfThenElse(x < all(0), hn::Expm1(kFloats, x), x); }
HWY_INLINE Vector softplus(Vector x) {
  return keep_nan(x, hn::Max(x, all(0)) + hn::Log1p(kFloats, hn::Exp(kFloats, hn::Neg(hn::Abs(x)))));
}

HWY_INLINE Vector erfc(Vector x) {
  // A least-squares fit of erfc(x) * exp(x^2) / t for x in [0, 10.4], beyond which erfc underflows.
  constexpr std::array kFit = {-0.060183062F, 0.289803433F, -0.497555678F, 0.289326964F, -0.0339430539F,
                               0.205583247F,  0.242425144F, 0.282460987F,  0.282081969F};
  const Vector t = all(2) / (all(2) + hn::Abs(x));
  const Vector tail = hn::Exp(kFloats, hn::Neg(x * x)) * t * polynomial(t, kFit);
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
  const Vector power = hn::Exp(kFloats, hn::Min(x, all(20)));
  const Vector numerator = power * (power + all(2));
  return x * (numerator / (numerator + all(2)));
}

/// Calls `visit(first, lanes)` for each vector's worth of `count` elements.
template <class Visit>
HWY_INLINE void for_each_vector(int64_t count, const Visit& visit) {
  int64_t first = 0;
  for (; first + kLanes <= count; first += kLanes) visit(first, kLanes);
  if (first < count) visit(first, count - first);
}

/// Lanes beyond the end are minus infinity, which adds nothing to a maximum or a sum of exponentials.
HWY_INLINE Vector load(const float* from, int64_t lanes) {
  return lanes == kLanes ? hn::LoadU(kFloats, from) : hn::LoadNOr(all(-kInfinity), kFloats, from, lanes);
}

HWY_INLINE void store(Vector values, float* to, int64_t lanes) {
  lanes == kLanes ? hn::StoreU(values, kFloats, to) : hn::StoreN(values, kFloats, to, lanes);
}

template <Vector (*Function)(Vector)>
HWY_FLATTEN void loop(const void* const* operands, void* result, int64_t count) {
  const auto* input = static_cast<const float*>(operands[0]);
  auto* output = static_cast<float*>(result);
  for_each_vector(count, [=](int64_t i, int64_t lanes) { store(Function(load(input + i, lanes)), output + i, lanes); });
}

/// The mean of `term(x)` over the row. Sums run a stretch at a time, which keeps those of a whole image accurate.
template <class Term>
HWY_INLINE float mean_of(std::span<const float> row, const Term& term) {
  constexpr int64_t kStretch = 1024;
  double total = 0;
  for (int64_t first = 0; first < std::ssize(row); first += kStretch) {
    Vector sums = all(0);
    for_each_vector(std::min(kStretch, std::ssize(row) - first), [&](int64_t i, int64_t lanes) {
      sums += hn::IfThenElseZero(hn::FirstN(kFloats, lanes), term(load(&row[first + i], lanes)));
    });
    total += hn::ReduceSum(kFloats, sums);
  }
  return static_cast<float>(total / static_cast<double>(row.size()));
}

}  // namespace

host::Loop fastest_loop(ir::Formula formula, DType dtype) {
  using ir::Formula;
  static const std::map<Formula, host::Loop> kLoops = {
      {Formula::exp, loop<exp>},     {Formula::expm1, loop<expm1>},     {Formula::log, loop<log>},
      {Formula::tanh, loop<tanh>},   {Formula::erf, loop<erf>},         {Formula::erfc, loop<erfc>},
      {Formula::elu, loop<elu>},     {Formula::sigmoid, loop<sigmoid>}, {Formula::softplus, loop<softplus>},
      {Formula::swish, loop<swish>}, {Formula::gelu, loop<gelu>},       {Formula::gelu_tanh, loop<gelu_tanh>},
      {Formula::mish, loop<mish>},
  };
  return dtype == DType::float32 && kLoops.contains(formula) ? kLoops.at(formula) : host::formula_loop(formula, dtype);
}

HWY_FLATTEN void softmax_row(const float* input, int64_t count, bool logarithm, float* output) {
  Vector largest = all(-kInfinity);
  for_each_vector(count, [&](int64_t i, int64_t lanes) { largest = hn::Max(largest, load(input + i, lanes)); });
  largest = hn::MaxOfLanes(kFloats, largest);

  // Kahan's summation, since a row may be a whole vocabulary.
  Vector sums = all(0);
  Vector excess = all(0);
  for_each_vector(count, [&](int64_t i, int64_t lanes) {
    const Vector power = exp(load(input + i, lanes) - largest);
    store(power, output + i, lanes);
    const Vector term = power - excess;
    const Vector next = sums + term;
    excess = next - sums - term;
    sums = next;
  });
  const float total = hn::ReduceSum(kFloats, sums);

  const Vector correction = all(logarithm ? std::log(total) : 1 / total);
  for_each_vector(count, [&](int64_t i, int64_t lanes) {
    store(logarithm ? load(input + i, lanes) - largest - correction : load(output + i, lanes) * correction, output + i,
          lanes);
  });
}

HWY_FLATTEN void normalize_row(const ir::Normalize& op, std::span<const float> row, const float* scale,
                               const float* shift, float* output) {
  const Vector mean = all(op.centered ? mean_of(row, [](Vector x) { return x; }) : 0);
  const float variance = mean_of(row, [&](Vector x) { return (x - mean) * (x - mean); });
  const Vector factor = all(1 / std::sqrt(variance + static_cast<float>(op.epsilon)));
  for_each_vector(std::ssize(row), [&](int64_t i, int64_t lanes) {
    const Vector normalized = (load(&row[i], lanes) - mean) * factor;
    store(hn::MulAdd(normalized, load(scale + i, lanes), load(shift + i, lanes)), output + i, lanes);
  });
}

HWY_FLATTEN void add_to_row(const float* terms, bool repeats_first, int64_t count, float* row) {
  for_each_vector(count, [&](int64_t i, int64_t lanes) {
    store(load(row + i, lanes) + (repeats_first ? all(*terms) : load(terms + i, lanes)), row + i, lanes);
  });
}

}  // namespace hotgraph::cpu

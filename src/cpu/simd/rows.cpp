#include "cpu/simd/rows.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/rows.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hotgraph::cpu::HWY_NAMESPACE {
namespace {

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

HWY_FLATTEN void softmax_row(const float* input, int64_t count, bool logarithm, float* output) {
  // Minus infinity adds nothing to a maximum or to a sum of exponentials.
  Vector largest = all(-kInfinity);
  for_each_vector(count,
                  [&](int64_t i, int64_t lanes) { largest = hn::Max(largest, load(input + i, lanes, -kInfinity)); });
  largest = hn::MaxOfLanes(kFloats, largest);

  // Kahan's summation, since a row may be a whole vocabulary.
  Vector sums = all(0);
  Vector excess = all(0);
  for_each_vector(count, [&](int64_t i, int64_t lanes) {
    const Vector power = exp(load(input + i, lanes, -kInfinity) - largest);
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

HWY_FLATTEN void scale_and_shift_row(float scale, const float* terms, bool repeats_first, std::span<float> row) {
  for_each_vector(std::ssize(row), [&](int64_t i, int64_t lanes) {
    const Vector term = repeats_first ? all(*terms) : load(terms + i, lanes);
    store(hn::MulAdd(load(&row[i], lanes), all(scale), term), &row[i], lanes);
  });
}

}  // namespace
}  // namespace hotgraph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hotgraph::cpu {

void softmax_row(const float* input, int64_t count, bool logarithm, float* output) {
  HOTGRAPH_WIDEST(softmax_row)(input, count, logarithm, output);
}

void normalize_row(const ir::Normalize& op, std::span<const float> row, const float* scale, const float* shift,
                   float* output) {
  HOTGRAPH_WIDEST(normalize_row)(op, row, scale, shift, output);
}

void scale_and_shift_row(float scale, const float* terms, bool repeats_first, std::span<float> row) {
  HOTGRAPH_WIDEST(scale_and_shift_row)(scale, terms, repeats_first, row);
}

}  // namespace hotgraph::cpu
#endif

#include "cpu/simd/loops.h"

#include "ir/formulas.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hotgraph::cpu::HWY_NAMESPACE {
namespace {

template <Vector (*Function)(Vector)>
HWY_FLATTEN void by_vectors(const void* const* operands, void* result, int64_t count) {
  const auto* input = static_cast<const float*>(operands[0]);
  auto* output = static_cast<float*>(result);
  for_each_vector(count, [=](int64_t i, int64_t lanes) { store(Function(load(input + i, lanes)), output + i, lanes); });
}

template <class From, class To, To (*Function)(From)>
HWY_FLATTEN void unary(const void* const* operands, void* result, int64_t count) {
  const auto* x = static_cast<const From*>(operands[0]);
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) static_cast<To*>(result)[i] = Function(x[i]);
}

template <float (*Function)(float, float)>
HWY_FLATTEN void binary(const void* const* operands, void* result, int64_t count) {
  const auto* a = static_cast<const float*>(operands[0]);
  const auto* b = static_cast<const float*>(operands[1]);
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) static_cast<float*>(result)[i] = Function(a[i], b[i]);
}

host::Loop formula_loop(ir::Formula formula, DType dtype) {
  using ir::Formula;
  static const std::map<Formula, host::Loop> kLoops = {
      {Formula::exp, by_vectors<exp>},
      {Formula::expm1, by_vectors<expm1>},
      {Formula::log, by_vectors<log>},
      {Formula::tanh, by_vectors<tanh>},
      {Formula::erf, by_vectors<erf>},
      {Formula::erfc, by_vectors<erfc>},
      {Formula::elu, by_vectors<elu>},
      {Formula::sigmoid, by_vectors<sigmoid>},
      {Formula::softplus, by_vectors<softplus>},
      {Formula::swish, by_vectors<swish>},
      {Formula::gelu, by_vectors<gelu>},
      {Formula::gelu_tanh, by_vectors<gelu_tanh>},
      {Formula::mish, by_vectors<mish>},
      {Formula::relu, unary<float, float, formula::relu>},
      {Formula::add, binary<formula::add>},
      {Formula::sub, binary<formula::sub>},
      {Formula::mul, binary<formula::mul>},
      {Formula::div, binary<formula::div>},
      {Formula::maximum, binary<formula::maximum>},
      {Formula::minimum, binary<formula::minimum>},
      {Formula::leaky_relu, binary<formula::leaky_relu>},
  };
  return dtype == DType::float32 && kLoops.contains(formula) ? kLoops.at(formula) : host::formula_loop(formula, dtype);
}

template <class Byte>
HWY_FLATTEN void widen(const void* const* operands, void* result, int64_t count) {
  const auto* x = static_cast<const Byte*>(operands[0]);
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) static_cast<float*>(result)[i] = x[i];
}

host::Loop cast_loop(DType from, DType to) {
  if (!ir::is_eight_bit(from) || to != DType::float32) return host::cast_loop(from, to);
  return from == DType::int8 ? widen<int8_t> : widen<uint8_t>;
}

host::Loop quantize_loop(DType to) {
  return to == DType::int8 ? unary<float, int8_t, formula::quantize> : unary<float, uint8_t, formula::quantize>;
}

}  // namespace
}  // namespace hotgraph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hotgraph::cpu {

const host::Pointwise::Loops kFastestLoops = {
    [](ir::Formula formula, DType dtype) { return HOTGRAPH_WIDEST(formula_loop)(formula, dtype); },
    [](DType from, DType to) { return HOTGRAPH_WIDEST(cast_loop)(from, to); },
    [](DType to) { return HOTGRAPH_WIDEST(quantize_loop)(to); },
};

}  // namespace hotgraph::cpu
#endif

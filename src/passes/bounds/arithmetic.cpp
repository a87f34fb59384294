#include "passes/bounds/arithmetic.h"

#include <numeric>
#include <set>

#include "base/error.h"
#include "ir/ops/movement.h"

namespace hotgraph::passes::bounds {
namespace {

using ir::Formula;

constexpr int64_t kLongestIota = int64_t{1} << 23;

}  // namespace

Size Arithmetic::symbol_for(ir::Value* value, int64_t low, int64_t high, size_t whole) {
  if (low == high && std::abs(low) < kHuge) return low;
  const Symbol symbol{++*symbol_count_, low, high, whole};
  ir::Value* wide = cast(value, DType::int64);
  bind(symbol, wide->dims().empty() ? wide : reshape(wide, {}));
  return symbol;
}

bool Arithmetic::knows(const Size& size) const {
  return std::ranges::all_of(size.terms(), [&](const auto& term) { return scalars_.contains(term.first); });
}

ir::Value* Arithmetic::scalar_of(const Size& size) {
  if (const auto found = scalars_.find(size); found != scalars_.end()) return found->second;
  const auto number = [&](int64_t value) { return constant(Tensor::scalar(value)); };
  ir::Value* sum = size.is_constant() || size.constant() != 0 ? number(size.constant()) : nullptr;
  for (const auto& [symbol, factor] : size.terms()) {
    ir::Value* term = scalars_.at(symbol);
    if (factor != 1) term = apply(Formula::mul, {term, number(factor)});
    sum = sum ? apply(Formula::add, {sum, term}) : term;
  }
  return scalars_[size] = sum;
}

ir::Value* Arithmetic::vector_of(const Sizes& sizes) {
  ir::Values parts;
  for (const Size& size : sizes) parts.push_back(reshape(scalar_of(size), {1}));
  if (parts.empty()) return ints({});
  return parts.size() == 1 ? parts[0] : add(ir::Concat{0}, parts);
}

ir::Value* Arithmetic::iota(int64_t count) {
  require(count <= kLongestIota, "the bound {} is too large", count);
  ir::Value*& known = iotas_[count];
  if (!known) {
    Dims positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    known = ints(positions);
  }
  return known;
}

Size Arithmetic::derive(Formula formula, const Size& a, const Size& b, int64_t low, int64_t high) {
  const std::tuple key(formula, a, b);
  if (const auto found = derived_.find(key); found != derived_.end()) return found->second;
  return derived_[key] = symbol_for(apply(formula, {scalar_of(a), scalar_of(b)}), low, high);
}

Size Arithmetic::min(const Size& a, const Size& b) { return extreme(Formula::minimum, a, b); }

Size Arithmetic::extreme(Formula which, const Size& a, const Size& b) {
  const bool largest = which == Formula::maximum;
  if (a.high() <= b.low() || (a - b).high() <= 0) return largest ? b : a;
  if (b.high() <= a.low() || (b - a).high() <= 0) return largest ? a : b;
  const auto pick = [&](int64_t x, int64_t y) { return largest ? std::max(x, y) : std::min(x, y); };
  return derive(which, std::min(a, b), std::max(a, b), pick(a.low(), b.low()), pick(a.high(), b.high()));
}

Size Arithmetic::times(const Size& a, const Size& b) {
  if (a.is_constant()) return b.scaled(a.constant());
  if (b.is_constant()) return a.scaled(b.constant());
  const auto [low, high] = std::minmax({saturated_product(a.low(), b.low()), saturated_product(a.low(), b.high()),
                                        saturated_product(a.high(), b.low()), saturated_product(a.high(), b.high())});
  return derive(Formula::mul, std::min(a, b), std::max(a, b), low, high);
}

Size Arithmetic::product(std::span<const Size> sizes) {
  // Constants go last, where they stay visible to divided_exactly().
  Size symbolic = 1;
  Size known = 1;
  for (const Size& size : sizes) {
    Size& part = size.is_constant() ? known : symbolic;
    part = times(part, size);
  }
  return times(symbolic, known);
}

Size Arithmetic::quotient(const Size& a, const Size& b) {
  require(b.low() > 0, "the divisor may not be positive");
  if (const auto exact = b.is_constant() ? a.divided_exactly(b.constant()) : std::nullopt) return *exact;
  const auto floored = [](int64_t x, int64_t y) { return std::abs(x) == kHuge ? x : x / y - (x % y < 0 ? 1 : 0); };
  return derive(Formula::floor_div, a, b, std::min(floored(a.low(), b.low()), floored(a.low(), b.high())),
                std::max(floored(a.high(), b.low()), floored(a.high(), b.high())));
}

Size Arithmetic::less(const Size& a, const Size& b) {
  if (a.high() < b.low() || (a - b).high() < 0) return 1;
  return (a - b).low() >= 0 ? 0 : derive(Formula::less, a, b, 0, 1);
}

Size Arithmetic::equal(const Size& a, const Size& b) {
  if (a == b) return 1;
  return (a - b).low() > 0 || (a - b).high() < 0 ? 0 : derive(Formula::equal, std::min(a, b), std::max(a, b), 0, 1);
}

Size Arithmetic::select(const Size& condition, const Size& a, const Size& b) {
  if (condition.is_constant() || a == b) return condition == 0 ? b : a;
  ir::Value* chosen = apply(Formula::select, {cast(scalar_of(condition), DType::boolean), scalar_of(a), scalar_of(b)});
  return symbol_for(chosen, std::min(a.low(), b.low()), std::max(a.high(), b.high()));
}

void Arithmetic::assume(const Size& condition) {
  require(condition != 0, "the operands never fit");
  if (!condition.is_constant()) assumptions_.push_back(condition);
}

Size Arithmetic::assume_equal(const Size& a, const Size& b) {
  assume(equal(a, b));
  return b.is_constant() || (!a.is_constant() && b.high() < a.high()) ? b : a;
}

Size Arithmetic::assume_not_negative(const Size& size) {
  assume_at_most(0, size);
  return max(size, 0);
}

Size Arithmetic::validity() {
  Size all = 1;
  for (const Size& condition : std::set(assumptions_.begin(), assumptions_.end())) all = min(all, condition);
  return all;
}

}  // namespace hotgraph::passes::bounds

#include "passes/bounds/size.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace hotgraph::passes::bounds {
namespace {

int64_t saturated(__int128 value) { return static_cast<int64_t>(std::clamp<__int128>(value, -kHuge, kHuge)); }

int64_t checked(__int128 value) {
  require(value > -kHuge && value < kHuge, "a size overflows");
  return static_cast<int64_t>(value);
}

}  // namespace

int64_t Size::high() const {
  __int128 total = constant_;
  std::map<size_t, int64_t> counted;
  for (const auto& [symbol, factor] : terms_) {
    const int64_t most = saturated_product(factor, factor > 0 ? symbol.high : symbol.low);
    if (most == kHuge) return kHuge;
    if (symbol.whole == 0) {
      total += most;
    } else if (int64_t& so_far = counted[symbol.whole]; most > so_far) {
      total += most - std::exchange(so_far, most);
    }
  }
  return saturated(total);
}

std::optional<Size> Size::divided_exactly(int64_t divisor) const {
  if (divisor == 0 || constant_ % divisor != 0) return std::nullopt;
  Size quotient = constant_ / divisor;
  for (const auto& [symbol, factor] : terms_) {
    if (factor % divisor != 0) return std::nullopt;
    quotient.terms_[symbol] = factor / divisor;
  }
  return quotient;
}

Size operator+(Size a, const Size& b) {
  a.constant_ = checked(__int128{a.constant_} + b.constant_);
  for (const auto& [symbol, factor] : b.terms_) {
    int64_t& sum = a.terms_[symbol];
    sum = checked(__int128{sum} + factor);
    if (sum == 0) a.terms_.erase(symbol);
  }
  return a;
}

Size Size::scaled(int64_t factor) const {
  if (factor == 0) return 0;
  Size product = checked(__int128{constant_} * factor);
  for (const auto& [symbol, own] : terms_) product.terms_[symbol] = checked(__int128{own} * factor);
  return product;
}

int64_t saturated_product(int64_t a, int64_t b) { return saturated(__int128{a} * b); }

}  // namespace hotgraph::passes::bounds

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace hotgraph::passes::bounds {

/// Intervals end here. Beyond it, nothing is known.
inline constexpr int64_t kHuge = int64_t{1} << 60;

/// An integer that is known only at run time, and that lies in [low, high].
struct Symbol {
  size_t id;
  int64_t low;
  int64_t high;
  /// Symbols that share one other than 0 count different parts of one whole, so `high` bounds their sum too.
  size_t whole = 0;

  auto operator<=>(const Symbol&) const = default;
};

/// An extent, or another small integer: a constant plus multiples of symbols. In this form `n + (1000 - n)` is 1000.
class Size {
 public:
  Size(int64_t constant = 0) : constant_(constant) {}
  Size(Symbol symbol) : terms_{{symbol, 1}} {}

  int64_t constant() const { return constant_; }
  const std::map<Symbol, int64_t>& terms() const { return terms_; }
  bool is_constant() const { return terms_.empty(); }

  int64_t low() const { return -(-*this).high(); }
  int64_t high() const;
  bool is_within(int64_t least, int64_t most) const { return low() >= least && high() <= most; }

  /// The quotient, if there is never a remainder.
  std::optional<Size> divided_exactly(int64_t divisor) const;

  // These throw if a coefficient overflows.
  friend Size operator+(Size a, const Size& b);
  friend Size operator-(const Size& a, const Size& b) { return a + -b; }
  Size operator-() const { return scaled(-1); }
  Size scaled(int64_t factor) const;

  /// Compares the forms, so two sizes that are not equal may yet have the same value.
  auto operator<=>(const Size&) const = default;

 private:
  int64_t constant_ = 0;
  std::map<Symbol, int64_t> terms_;
};

using Sizes = std::vector<Size>;

/// The product, or the nearer of -kHuge and kHuge.
int64_t saturated_product(int64_t a, int64_t b);

}  // namespace hotgraph::passes::bounds

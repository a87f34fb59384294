#pragma once

#include <memory>
#include <tuple>

#include "ir/builder.h"
#include "passes/bounds/size.h"

namespace hotgraph::passes::bounds {

/// Computes with sizes, in one graph. What intervals decide costs nothing; the rest becomes a new symbol, whose value
/// is an int64 scalar of the graph. Truth is 1 and falsehood is 0.
class Arithmetic : public ir::Builder {
 public:
  explicit Arithmetic(ir::Graph& graph) : Builder(graph), symbol_count_(std::make_shared<size_t>()) {}
  /// For a region of the graph that `outer` builds. It knows only the symbols that are then bound.
  Arithmetic(ir::Graph& region, const Arithmetic& outer) : Builder(region), symbol_count_(outer.symbol_count_) {}

  /// The size that `value`, an integer tensor of one element, holds.
  Size symbol_for(ir::Value* value, int64_t low, int64_t high, size_t whole = 0);
  /// A Symbol::whole that no symbol has yet.
  size_t new_whole() { return ++*symbol_count_; }
  void bind(const Symbol& symbol, ir::Value* scalar) { scalars_[symbol] = scalar; }
  bool knows(const Size& size) const;

  ir::Value* scalar_of(const Size& size);
  ir::Value* vector_of(const Sizes& sizes);
  /// The int64 vector [0, count).
  ir::Value* iota(int64_t count);

  Size min(const Size& a, const Size& b);
  Size max(const Size& a, const Size& b) { return extreme(ir::Formula::maximum, a, b); }
  Size times(const Size& a, const Size& b);
  Size product(std::span<const Size> sizes);
  /// Rounds down. The divisor must surely be positive.
  Size quotient(const Size& a, const Size& b);
  Size less(const Size& a, const Size& b);
  Size equal(const Size& a, const Size& b);
  Size select(const Size& condition, const Size& a, const Size& b);

  /// From here on, results are right only if `condition` is true. Throws if it cannot be.
  void assume(const Size& condition);
  void assume_at_most(const Size& a, const Size& b) { assume(1 - less(b, a)); }
  /// Each of these returns what it has assumed about, with the narrower interval.
  Size assume_equal(const Size& a, const Size& b);
  Size assume_not_negative(const Size& size);

  /// Whether all that has been assumed holds.
  Size validity();
  size_t assumption_count() const { return assumptions_.size(); }
  void keep_first_assumptions(size_t count) { assumptions_.resize(count); }

 private:
  Size extreme(ir::Formula which, const Size& a, const Size& b);
  Size derive(ir::Formula formula, const Size& a, const Size& b, int64_t low, int64_t high);

  std::shared_ptr<size_t> symbol_count_;
  std::map<Size, ir::Value*> scalars_;
  std::map<std::tuple<ir::Formula, Size, Size>, Size> derived_;
  std::map<int64_t, ir::Value*> iotas_;
  Sizes assumptions_;
};

}  // namespace hotgraph::passes::bounds

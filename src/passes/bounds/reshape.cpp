// Ops that keep the elements in their order. Padding that lies between elements has to move.
#include <numeric>
#include <utility>

#include "base/dims.h"
#include "base/error.h"
#include "ir/ops/views.h"
#include "passes/bounds/rules.h"

namespace hotgraph::passes::bounds {
namespace {

using ir::Formula;

/// The same layout in few axes: each run-time extent, with the product of the constant ones before and after it.
Sizes merged(const Sizes& extents) {
  Sizes runs = {1};
  for (const Size& extent : extents) {
    if (extent.is_constant()) {
      runs.back() = runs.back().scaled(extent.constant());
    } else {
      runs.insert(runs.end(), {extent, 1});
    }
  }
  return runs;
}

/// Whether all the padding comes after all the elements.
bool is_compact(const Sizes& runs) { return runs.size() == 1 || (runs.size() == 3 && runs[0] == 1); }

/// Drops the rows that `count` elements do not reach, where that is still cheap: before any reshape.
ir::Value* first_elements(Scope& s, ir::Value* data, int64_t count) {
  const int64_t total = element_count(data->dims());
  if (total > count && !data->dims().empty()) data = s.resized(data, 0, ceil_div(count, total / data->dims()[0]));
  return s.resized(s.reshape(data, {element_count(data->dims())}), 0, count);
}

/// For each position of the padded shape `to`, in order, the position in `from` that has the same true index.
ir::Value* sources(Scope& s, const Sizes& from, const Sizes& to) {
  // Reads `number` as digits in one set of bases, and gives the number that they spell in another.
  const auto rebased = [&](ir::Value* number, const Sizes& old_bases, const Sizes& new_bases) {
    if (is_compact(old_bases) && is_compact(new_bases)) return number;
    ir::Value* result = s.scalar_of(0);
    Size weight = 1;
    for (size_t axis = old_bases.size(); axis-- > 0;) {
      if (old_bases[axis] == 1 && new_bases[axis] == 1) continue;
      const Size base = s.max(old_bases[axis], 1);
      result =
          s.apply(Formula::add, {result, s.apply(Formula::mul, s.apply(Formula::floor_mod, number, base), weight)});
      number = s.apply(Formula::floor_div, number, base);
      weight = s.times(weight, new_bases[axis]);
    }
    return result;
  };
  const Dims from_bounds = bounds_of(from);
  const Dims to_bounds = bounds_of(to);
  ir::Value* position = s.iota(element_count(to_bounds));
  if (!is_compact(to)) position = rebased(position, Sizes(to_bounds.begin(), to_bounds.end()), to);
  return is_compact(from) ? position : rebased(position, from, Sizes(from_bounds.begin(), from_bounds.end()));
}

/// The extent that -1 stands for. Extents that both shapes have cancel, so that it is constant where it can be.
Size remaining_extent(Scope& s, Sizes from, const Sizes& others) {
  Sizes divisors;
  Sizes cancelled;
  for (const Size& extent : others) {
    const auto same = std::ranges::find(from, extent);
    (same == from.end() ? divisors : cancelled).push_back(extent);
    if (same != from.end()) from.erase(same);
  }
  const Size total = s.product(from);
  const Size divisor = s.product(divisors);
  s.assume_at_most(1, divisor);
  // With zeros on both sides, TensorFlow ignores all of them.
  s.assume_at_most(1, s.max(s.product(cancelled), total));
  const Size rest = s.quotient(total, s.max(divisor, 1));
  s.assume(s.equal(s.times(rest, divisor), total));
  return rest;
}

}  // namespace

Padded reshaped(Scope& s, const Padded& x, const Sizes& extents) {
  const Dims bounds = bounds_of(extents);
  Sizes from = merged(x.extents);
  Sizes to = merged(extents);
  if (from == to) return {s.reshape(x.data, bounds), extents};
  if ((is_compact(from) && is_compact(to)) || element_count(bounds) == 0 || element_count(x.data->dims()) == 0) {
    return {s.reshape(first_elements(s, x.data, element_count(bounds)), bounds), extents};
  }
  const int64_t width = std::gcd(from.back().constant(), to.back().constant());
  from.back() = from.back().constant() / width;
  to.back() = to.back().constant() / width;
  // A needless reshape would hide a Gather from the one that is added here.
  ir::Value* rows = x.rank() == 2 && x.data->dims()[1] == width ? x.data : s.reshape(x.data, {-1, width});
  return {s.reshape(s.take_clamped(rows, 0, sources(s, from, to)), bounds), extents};
}

Results bound_reshape(Scope& s) {
  const Padded& x = s.operand(0);
  Sizes extents = s.elements(1);
  auto rest = std::ranges::find(extents, -1);
  // A lone run-time extent can only be the rest, and has a bound as such.
  if (rest == extents.end() && std::ranges::count(extents, false, &Size::is_constant) == 1) {
    rest = std::ranges::find(extents, false, &Size::is_constant);
  }
  for (Size& extent : extents) {
    if (&extent != std::to_address(rest)) extent = s.assume_not_negative(extent);
  }
  if (rest == extents.end()) {
    s.assume(s.equal(s.product(x.extents), s.product(extents)));
  } else {
    Sizes others = extents;
    others.erase(others.begin() + (rest - extents.begin()));
    const Size given = std::exchange(*rest, remaining_extent(s, x.extents, others));
    s.assume(s.max(s.equal(given, -1), s.equal(given, *rest)));
  }
  return {reshaped(s, x, extents)};
}

Results bound_squeeze(Scope& s) {
  Padded x = s.operand(0);
  const Dims& axes = s.node().as<ir::Squeeze>()->axes;
  Sizes kept;
  for (int axis = 0; axis < x.rank(); ++axis) {
    Size& extent = x.extents[axis];
    require(!axes.empty() || extent.is_constant(), "the rank depends on data");
    const auto is_this = [&](int64_t listed) { return normalize_axis(listed, x.rank()) == axis; };
    if (axes.empty() ? extent == 1 : std::ranges::any_of(axes, is_this)) {
      extent = s.assume_equal(extent, 1);
    } else {
      kept.push_back(extent);
    }
  }
  return {reshaped(s, s.padded(x.data, x.extents), kept)};
}

Results bound_expand_dims(Scope& s) {
  const Padded& x = s.operand(0);
  Sizes extents = x.extents;
  extents.insert(extents.begin() + normalize_axis(s.node().as<ir::ExpandDims>()->axis, x.rank() + 1), 1);
  return {reshaped(s, x, extents)};
}

}  // namespace hotgraph::passes::bounds

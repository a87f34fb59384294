// Ops that choose elements by their values. Sorting, running totals and a Scatter do it in shapes that stay fixed.
#include "base/dims.h"
#include "base/error.h"
#include "ir/known_values.h"
#include "ir/ops/indexing.h"
#include "ir/ops/movement.h"
#include "ir/ops/reductions.h"
#include "ir/ops/views.h"
#include "passes/bounds/rules.h"

namespace hotgraph::passes::bounds {
namespace {

using ir::Formula;

ir::Value* both(Scope& s, ir::Value* a, ir::Value* b) { return s.apply(Formula::logical_and, {a, b}); }
ir::Value* either(Scope& s, ir::Value* a, ir::Value* b) { return s.apply(Formula::logical_or, {a, b}); }
ir::Value* negated(Scope& s, ir::Value* x) { return s.apply(Formula::logical_not, {x}); }

/// How many flags are set up to each position of the last axis, that one included.
ir::Value* running_count(Scope& s, ir::Value* flags) {
  return s.add(ir::Scan{.reduction = ir::Reduction::sum, .axis = flags->shape().rank() - 1},
               {s.cast(flags, DType::int32)});
}

/// result[places[i]] = values[i], for the places in range, and zero elsewhere.
ir::Value* scattered(Scope& s, ir::Value* values, ir::Value* places) {
  return s.add(ir::Scatter{ir::ScatterMode::replace, true}, {s.constant(Tensor::zeros(values->dtype(), values->dims())),
                                                             s.reshape(places, {places->dims()[0], 1}), values});
}

/// The row-major positions of the flags that are set. Their padding is zeros.
Padded positions_of(Scope& s, ir::Value* flags, size_t of_whole = 0) {
  const int64_t total = element_count(flags->dims());
  if (total == 0) return whole(s.ints({}));
  // Each cast comes where it fuses with what makes its operand.
  ir::Value* counts = s.cast(running_count(s, s.reshape(s.cast(flags, DType::int32), {total})), DType::int64);
  ir::Value* last = s.add(ir::Slice{}, {counts, s.ints({total - 1}), s.ints({total}), s.ints({1})});
  ir::Value* places = s.apply(Formula::sub, s.where(s.reshape(flags, {total}), counts, s.scalar_of(0)), 1);
  return {scattered(s, s.iota(total), places), {s.symbol_for(last, 0, total, of_whole)}};
}

/// [positions, axes]
ir::Value* coordinates(Scope& s, ir::Value* positions, const Dims& shape) {
  ir::Value* column = s.reshape(positions, {positions->dims()[0], 1});
  if (shape.size() == 1) return column;
  return s.apply(Formula::floor_mod,
                 {s.apply(Formula::floor_div, {column, s.ints(row_major_strides(shape))}), s.ints(shape)});
}

/// The `k` largest along the last axis, and their positions. As the order is stable, padding comes last.
ir::Values largest(Scope& s, const Padded& x, int64_t k) {
  const int last = normalize_axis(-1, x.rank());
  return s.add_node(ir::TopK{}, {s.filled(x, s.extreme_value(x.dtype(), false), last, last), s.scalar_of(k)}).outputs();
}

/// The neighbour of each element along the last axis. At an end, the element itself.
ir::Value* neighbours(Scope& s, ir::Value* x, int64_t offset) {
  return s.take_clamped(x, x->shape().rank() - 1, s.apply(Formula::add, s.iota(x->dims().back()), offset));
}

/// Whether each element of sorted rows differs from the one before it.
ir::Value* starts_a_run(Scope& s, ir::Value* sorted) {
  return either(s, s.apply(Formula::equal, s.iota(sorted->dims().back()), 0),
                s.apply(Formula::not_equal, {sorted, neighbours(s, sorted, -1)}));
}

/// Which of the sorted elements of two sets to keep. Among equal ones, those of the first set come first.
ir::Value* kept_by(Scope& s, ir::SetKind which, ir::Value* sorted, ir::Value* of_first, const Size& length) {
  if (which == ir::SetKind::set_union) return starts_a_run(s, sorted);
  if (which == ir::SetKind::intersection) {
    ir::Value* is_handover = both(s, neighbours(s, of_first, -1), negated(s, of_first));
    return both(s, is_handover, negated(s, starts_a_run(s, sorted)));
  }
  ir::Value* ends_a_run = either(s, s.apply(Formula::equal, s.iota(sorted->dims().back()), length - 1),
                                 s.apply(Formula::not_equal, {sorted, neighbours(s, sorted, 1)}));
  return both(s, ends_a_run, of_first);
}

}  // namespace

size_t Scope::whole_of(const ir::Value* flags) {
  const ir::Node* test = flags->producer();
  if (!test || !ir::is_formula(test->op(), Formula::equal)) return 0;
  const size_t side = ir::constant_of(test->input(0)) ? 0 : 1;
  const Tensor* part = ir::constant_of(test->input(side));
  if (!part || part->size() != 1 || (part->dtype() != DType::int32 && part->dtype() != DType::int64)) return 0;
  Partition& partition = partitions_[test->input(1 - side)];
  if (partition.whole == 0) partition.whole = new_whole();
  return partition.parts.insert(to_ints(*part).front()).second ? partition.whole : 0;
}

Results bound_top_k(Scope& s) {
  const Padded& x = s.operand(0);
  const Size& length = x.extents[normalize_axis(-1, x.rank())];
  const Size k = s.assume_not_negative(s.elements(1).at(0));
  s.assume_at_most(k, length);
  Sizes extents = x.extents;
  extents.back() = s.min(k, length.high());
  const ir::Values results = largest(s, x, extents.back().high());
  return {{results[0], extents}, {results[1], extents}};
}

Results bound_where(Scope& s) {
  const Padded& x = s.operand(0);
  const Padded positions = positions_of(s, s.filled(x, s.scalar(DType::boolean, 0)), s.whole_of(s.node().input(0)));
  return {s.padded(coordinates(s, positions.data, x.data->dims()), {positions.extents[0], x.rank()})};
}

Results bound_unique(Scope& s) {
  const Padded& x = s.operand(0);
  require(x.rank() == 1, "expected a vector");
  ir::Value* positions = s.iota(x.data->dims()[0]);
  const ir::Values sorted = largest(s, x, x.data->dims()[0]);
  ir::Value* run_start = s.add(ir::Scan{.reduction = ir::Reduction::max},
                               {s.where(starts_a_run(s, sorted[0]), positions, s.scalar_of(0))});
  ir::Value* first_seen = scattered(s, s.take(sorted[1], 0, run_start), sorted[1]);
  ir::Value* is_first =
      both(s, s.apply(Formula::equal, {s.cast(first_seen, DType::int64), positions}), s.mask(x, 0, 0));

  const Padded firsts = positions_of(s, is_first);
  const int64_t most = std::min(x.variety, x.data->dims()[0]);
  s.assume_at_most(firsts.extents[0], most);
  ir::Value* places = s.cast(s.take(running_count(s, is_first), 0, first_seen), DType::int64);
  return {s.padded(s.take(x.data, 0, firsts.data), {s.min(firsts.extents[0], most)}),
          {s.apply(Formula::sub, places, 1), x.extents}};
}

Results bound_set_operation(Scope& s) {
  const ir::SetKind which = s.node().as<ir::SetOperation>()->kind;
  const Results sets = s.operands();
  require(sets.size() == 2, "a set is sparse");
  const DType dtype = sets[0].dtype();
  const int last = normalize_axis(-1, sets[0].rank());
  require(is_integer(dtype) && dtype != DType::uint64, "only integers are sorted");
  Padded all = concatenated(s, sets, last);
  const Dims shape = all.data->dims();
  require(element_count(shape) > 0, "the sets are empty");

  // -1 - x reverses the order of integers, and never overflows.
  const auto reversed = [&](ir::Value* x) { return s.apply(Formula::sub, {s.scalar_of(-1), x}); };
  const ir::Values sorted = largest(s, {reversed(s.cast(all.data, DType::int64)), all.extents}, shape.back());
  ir::Value* of_first = s.apply(Formula::less, s.cast(sorted[1], DType::int64), sets[0].extents.back());
  ir::Value* kept = both(s, kept_by(s, which, sorted[0], of_first, all.extents.back()), s.mask(all, 0, last));

  const int64_t groups = element_count(shape) / shape.back();
  int64_t widest = sets[0].data->dims().back();
  if (which == ir::SetKind::set_union) widest = shape.back();
  if (which == ir::SetKind::intersection) widest = std::min(widest, sets[1].data->dims().back());
  const Padded found = positions_of(s, kept);
  const Size count = s.min(found.extents[0], groups * widest);
  ir::Value* positions = s.resized(found.data, 0, count.high());
  const auto picked = [&](ir::Value* x) { return s.take(s.reshape(x, {-1}), 0, positions); };

  // The position of an element in its group's result takes the place of its position in the sorted row.
  Sizes dense_shape = all.extents;
  dense_shape.back() = count;
  ir::Value* places = s.iota(count.high());
  if (groups > 1) {
    ir::Value* counts = s.cast(running_count(s, kept), DType::int64);
    ir::Value* most = s.add(ir::Reduce{ir::Reduction::max}, {s.reshape(counts, {-1}), s.ints({0})});
    dense_shape.back() = s.symbol_for(most, 0, widest);
    places = s.apply(Formula::sub, picked(counts), 1);
  }
  ir::Value* is_last_column = s.apply(Formula::equal, s.iota(last + 1), last);
  ir::Value* indices = s.where(is_last_column, s.along(places, 0, 2), coordinates(s, positions, shape));
  return {{indices, {count, last + 1}},
          {s.cast(reversed(picked(sorted[0])), dtype), {count}},
          {s.vector_of(dense_shape), {last + 1}, dense_shape}};
}

}  // namespace hotgraph::passes::bounds

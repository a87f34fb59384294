#pragma once

#include <set>
#include <unordered_map>

#include "passes/bounds/arithmetic.h"

namespace hotgraph::passes::bounds {

/// A value of the original graph, as the new one holds it: along each axis, its elements and then garbage.
struct Padded {
  /// Its shape is the upper bounds of `extents`, unless no bound is known: then it is the value itself.
  ir::Value* data = nullptr;
  Sizes extents;
  /// The elements of a small integer or boolean tensor, once something has asked for them.
  Sizes elements;
  /// The most distinct elements that it can have.
  int64_t variety = kHuge;

  DType dtype() const { return data->dtype(); }
  int rank() const { return data->shape().rank(); }
  bool is_bounded() const { return data->shape().is_static(); }
  bool has_padding() const { return !std::ranges::all_of(extents, &Size::is_constant); }
};

using Results = std::vector<Padded>;

/// A value that has no padding.
Padded whole(ir::Value* value);
Dims bounds_of(const Sizes& extents);
/// Whether `elements` can be asked of such a value.
bool is_small_integer(const ir::Value* value);

/// Whether the node has no size that depends on data, and no Assert.
bool is_fixed(const ir::Node& node);

/// Builds the bounded twin of one graph or region. A rule, or a helper, declines by throwing an Error.
class Scope : public Arithmetic {
 public:
  using Arithmetic::Arithmetic;

  /// Adds the twins of all of `source`'s nodes, and returns the twins of its outputs.
  Results convert(const ir::Graph& source, const Results& inputs);

  /// The node that a rule is converting, and the twins of its operands.
  const ir::Node& node() const { return *node_; }
  Padded& operand(size_t index) { return twins_.at(node_->input(index)); }
  Results operands();
  /// The same op, in the same precision, on other operands.
  ir::Value* redo(ir::Values inputs) { return copy(*node_, std::move(inputs)).output(); }

  const Sizes& elements_of(Padded& x);
  const Sizes& elements(size_t index) { return elements_of(operand(index)); }
  /// The elements of an operand that must be the same in every run.
  Dims known_ints(size_t index);

  /// `data`, cut or grown to the bounds of `extents`.
  Padded padded(ir::Value* data, Sizes extents);
  /// The value itself, in a shape that only the host can handle.
  ir::Value* unpadded(const Padded& x);
  ir::Value* resized(ir::Value* data, int axis, int64_t extent);
  /// A Gather along `axis`, merged with the one that made `data` if it can be.
  ir::Value* take(ir::Value* data, int axis, ir::Value* indices);
  /// The same for a vector of int64 indices that may be out of range where the result is padding.
  ir::Value* take_clamped(ir::Value* data, int axis, ir::Value* indices);

  /// Reshapes a vector so that it broadcasts along `axis` of `rank`.
  ir::Value* along(ir::Value* vector, int axis, int rank);
  /// True where a position is within the extents from `first` to `last`. It broadcasts to x's data.
  ir::Value* mask(const Padded& x, int first, int last);
  /// x's data, with `fill` in the padding of those axes.
  ir::Value* filled(const Padded& x, ir::Value* fill, int first, int last);
  ir::Value* filled(const Padded& x, ir::Value* fill) { return filled(x, fill, 0, x.rank() - 1); }

  using Builder::apply;
  /// A formula of an int64 tensor and a size.
  ir::Value* apply(ir::Formula formula, ir::Value* a, const Size& b) { return apply(formula, {a, scalar_of(b)}); }
  ir::Value* where(ir::Value* condition, ir::Value* a, ir::Value* b);
  /// The largest or the smallest scalar of a type, which is infinite for floats.
  ir::Value* extreme_value(DType dtype, bool largest);

  /// The Symbol::whole for the number of true elements in `flags`, a value of the original graph. Tests of one integer
  /// tensor for different numbers share one, as in a partition.
  size_t whole_of(const ir::Value* flags);

 private:
  struct Partition {
    size_t whole = 0;
    std::set<int64_t> parts;
  };

  Results convert_node();
  Results leave_unbounded();
  /// An extent that the original graph knows is a constant here too.
  void conform(Padded& result, const Shape& known);

  const ir::Node* node_ = nullptr;
  std::unordered_map<const ir::Value*, Padded> twins_;
  std::unordered_map<const ir::Value*, Partition> partitions_;
};

}  // namespace hotgraph::passes::bounds

#pragma once

#include <optional>

#include "ir/graph.h"

namespace hotgraph::ir {

/// A While, with static shapes, whose steps mix the columns of their values only by products with constant weights,
/// and never mix rows. Each value is a matrix of whole parts, such as an LSTM's four gates, of `units` columns each,
/// or else broadcasts to one. All else is pointwise, takes parts apart, or reads or writes one step of a sequence.
struct Recurrence {
  struct Matrix {
    int64_t rows;
    int64_t columns;
  };

  const Node* loop = nullptr;
  int64_t rows = 0;
  int64_t units = 0;
  /// The loop ends after this many steps, if not before.
  int64_t most_steps = 0;
  bool may_end_early = false;
  std::vector<const Node*> products;

  static std::optional<Recurrence> of(const Node& loop);

  const Graph& condition() const { return loop->regions()[0]; }
  const Graph& body() const { return loop->regions()[1]; }

  Matrix matrix_of(const Value* value) const;
  int parts_of(const Value* value) const;
  /// Whether it is a constant, or an input of a region that no step changes.
  bool is_invariant(const Value* value) const;
  /// The Scatter, if all that a step does with this entry of the state is to replace a row of it.
  const Node* sequence_write(size_t state) const;
  /// Whether nothing is left of such a sequence's first value.
  bool overwrites(const Node& write) const;
};

}  // namespace hotgraph::ir

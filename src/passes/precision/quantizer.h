#pragma once

#include "ir/builder.h"
#include "passes/precision/eight_bit_values.h"
#include "passes/precision/integer_weights.h"
#include "passes/precision/marks.h"
#include "passes/precision/ranges.h"

namespace hotgraph::passes {

/// Writes the INT8 forms of a graph's nodes. An 8-bit value stands for its integers times a step for each channel.
/// Zero is always 0, so padding is too.
class Quantizer {
 public:
  /// A range that the graph was trained with overrides one in `ranges`.
  Quantizer(const ir::Graph& graph, Ranges ranges);

  /// One copy of the graph, as far as it has been written.
  struct Copy {
    ir::Builder& builder;
    const ir::Twins& twins;
    const Marks& marks;
    std::unordered_map<const ir::Value*, ir::Value*> integers;
  };

  /// Whether the layer suits INT8, and its operand has a range.
  bool takes(const ir::Node& layer) const;
  /// The layer that a residual add waits for, if its other operand has a range.
  const ir::Node* layer_joined_at(const ir::Node& node) const;
  /// Of each channel of a layer's operand. Empty if it has no range.
  std::span<const float> means_of(const ir::Value* value) const;

  ir::Value* add_layer(Copy& copy, const ir::Node& layer);
  ir::Value* add_join(Copy& copy, const ir::Node& node) const;

 private:
  using Steps = std::vector<float>;

  const Range* range_of(const ir::Value* value) const;
  /// Empty if the value has no range.
  Steps steps_of(const ir::Value* value) const;
  ir::Value* integers_of(Copy& copy, const ir::Value* value) const;

  EightBitValues values_;
  Ranges ranges_;
  int64_t all_weights_ = 0;
  std::unordered_map<const ir::Node*, IntegerWeights> weights_;
};

/// Makes a layer's result from its sums with these weights, as floats.
ir::Value* add_rescaling(ir::Builder& builder, ir::Value* sums, const IntegerWeights& weights);

/// Folds the multiplications that quantizing has added into one another.
void merge_scales(ir::Graph& graph);

}  // namespace hotgraph::passes

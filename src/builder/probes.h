#pragma once

#include <unordered_set>

#include "ir/graph.h"

namespace hotgraph::builder {

/// Where a graph's error is measured: at the floats that it returns, and at those that it decides something by, such
/// as an argmax, a top-k or a threshold. The copies that one Lowering makes all have the same probes and decisions.
///
/// Layers may follow a decision, as a detector's second stage does. To be comparable, a narrow graph is given the
/// decisions that the FP32 graph has made.
class Probes {
 public:
  explicit Probes(const ir::Graph& graph);

  const ir::Values& values() const { return probes_; }
  bool has_decisions() const { return !decisions_.empty(); }

  /// The probe that an output is, or is chosen by, unless an earlier decision bears on it. Otherwise null.
  ir::Value* behind_output(size_t output) const;

  /// A copy that returns the probes, and then the decisions.
  ir::Graph deciding() const;
  /// A copy that takes the decisions as further inputs, and returns the probes.
  /// With `logits`, it returns what a probe was before any softmax or sigmoid.
  ir::Graph following(bool logits) const;

 private:
  void follow(const ir::Node& node);
  void add_probe(ir::Value* value);

  const ir::Graph& graph_;
  std::unordered_set<const ir::Value*> before_layers_;
  ir::Values probes_;
  ir::Values decisions_;
  /// What a layer's error can reach, and what lies after a decision.
  std::unordered_set<const ir::Value*> inexact_;
  std::unordered_set<const ir::Value*> decided_;
  std::unordered_set<const ir::Node*> deciders_;
};

/// Whether the node is a layer, in INT8 too, or has one in its regions.
bool acts_as_layer(const ir::Node& node);

/// A copy of the graph that returns these of its values.
ir::Graph returning(const ir::Graph& graph, const ir::Values& outputs);

}  // namespace hotgraph::builder

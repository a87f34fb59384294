#pragma once

#include "builder/mixing.h"

namespace hotgraph::builder {

/// If raised layers make an INT8 engine large, it gives them their 8-bit weights back, as far as the bound allows.
class Compactor {
 public:
  /// `lowering` is of `graph`.
  Compactor(const ir::Graph& graph, passes::Lowering& lowering, Gauge& gauge, const Rig& rig, double bound)
      : graph_(graph), lowering_(lowering), gauge_(gauge), rig_(rig), bound_(bound) {}

  /// `mix` meets the bound, and so does the result. Leaves the lowering compact or not, as the result needs it.
  Mix keep_small(Mix mix, std::span<const double> costs) const;

 private:
  /// Against the FP32 graph's.
  double relative_size(const Mix& mix) const;
  Mix measured(Mix mix) const;
  /// Leaves FP16 weights to the layers that need them most, while there is room.
  Mix spare_layers(Mix wide) const;

  const ir::Graph& graph_;
  passes::Lowering& lowering_;
  Gauge& gauge_;
  const Rig& rig_;
  double bound_;
};

}  // namespace hotgraph::builder

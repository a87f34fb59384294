#pragma once

#include "builder/gauge.h"

namespace hotgraph::builder {

/// A precision for each layer, and the error that they give.
struct Mix {
  passes::Choices choices;
  double error;
  /// The layers that are wider than they could be, the most harmful first.
  std::vector<size_t> raised;
};

/// The layers in which `narrow`, which misses the bound, differs from `wide`. Those that do the most harm for what it
/// costs to raise them come first.
std::vector<size_t> rank_layers(const Mix& narrow, const passes::Choices& wide, double bound,
                                std::span<const double> costs, Gauge& gauge, const Rig& rig);

/// Raises them in that order to what they are in `wide`, which meets the bound, until `narrow` does too.
Mix raise_layers(const Mix& narrow, const Mix& wide, double bound, std::span<const double> costs, Gauge& gauge,
                 const Rig& rig);

}  // namespace hotgraph::builder

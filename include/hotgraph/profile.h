#pragma once

#include "hotgraph/options.h"
#include "hotgraph/signature.h"

namespace hotgraph {

/// Nodes that run together, usually as one kernel. Its figures are sums over its runs in one call.
struct StepProfile {
  /// Its main layer, or else its first op.
  std::string name = "control flow";
  /// The names in the model of all that it computes, the main one first. There are none for a branch or a loop's
  /// own kernels.
  std::vector<std::string> layers;
  std::vector<std::string> ops;
  /// Which kernel computes it, where there was a choice. It is "host" for work outside the device's programs.
  std::string tactic;
  /// With the types that they are stored in, and no names. Scalars and vectors of weights are left out.
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  Precision arithmetic = Precision::fp32;

  size_t runs = 1;  ///< None in a branch that was not taken, and many in a loop.
  size_t kernels = 0;
  /// From the end of the step before to its own end, so that the times of overlapping kernels add up.
  double us = 0;
  double flops = 0;  ///< Of convolutions, matrix products and attention.
  double bytes = 0;  ///< Each operand read once, and each result written once.
  /// The time that its flops or its bytes take at the device's attainable rates, whichever is longer.
  double floor_us = 0;
};

/// What a very good kernel sustains on a device. A rate that is not known is 0, or is missing.
struct Rates {
  std::map<Precision, double> flops_per_s;
  double bytes_per_s = 0;
};

/// What Engine::profile() measured.
struct Profile {
  std::vector<StepProfile> steps;  ///< In the order in which they first run.
  double compute_ms = 0;           ///< Of a whole call, as Engine::time() measures it.
  Rates attainable;
};

}  // namespace hotgraph

#pragma once

#include "hotgraph/options.h"
#include "hotgraph/signature.h"

namespace hotgraph {

/// Where a step's result lies among a call's buffers, and for how long.
struct ResultBuffer {
  size_t offset = 0;
  size_t bytes = 0;
  size_t steps = 1;  ///< From the one that first writes it to the last that needs it.
};

/// Nodes that run together, usually as one kernel. Its figures are sums over its runs in one call.
struct StepProfile {
  /// Its main layer, or else its first op.
  std::string name = "control flow";
  /// The names in the model of all that it computes, the main one first. There are none for a branch or a loop's
  /// own kernels.
  std::vector<std::string> layers;
  /// Those of them that are convolutions, matrix products or attention, and any such in its loops and branches.
  std::vector<std::string> products;
  std::vector<std::string> ops;
  /// Which kernel computes it, where there was a choice. It is "host" for work outside the device's programs.
  std::string tactic;
  /// Why it has no fast kernel, if it has none.
  std::string slow_reason;
  /// With the types that they are stored in, and no names. Scalars and vectors of weights are left out.
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  Precision arithmetic = Precision::fp32;
  /// Those that it is the first to write.
  std::vector<ResultBuffer> buffers;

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

/// Work that is slower than it could be, for one reason.
struct SlowPath {
  std::string reason;
  std::vector<std::string> ops;  ///< Each type once.
  size_t steps = 0;
  std::string example;  ///< The name of the first.
};

/// A signature's graph, before and after it was rewritten.
struct GraphSize {
  /// The TensorFlow nodes that its outputs needed. An engine file does not remember them.
  std::optional<size_t> model_nodes;
  size_t ops = 0;  ///< Without constants.
};

/// What the plan for one set of shapes is made of. A loop's body counts once, and so does every branch.
struct Outline {
  size_t kernels = 0;
  size_t buffer_bytes = 0;  ///< What each concurrent call takes.
  size_t device_bytes = 0;  ///< All that the engine holds, with its weights and its other plans.
  std::vector<SlowPath> slow_paths;
};

/// What Engine::measure_layers() found.
struct LayerErrors {
  struct Layer {
    std::string name;
    Precision precision;
    /// The relative L2 error of its sums against FP32, with all that earlier layers have added.
    std::optional<double> error;
    /// Whether it is in a loop or a branch, whose results its error is then taken from.
    bool is_nested = false;
  };

  std::vector<Layer> layers;  ///< In the order in which they run.
  /// Such as "on 2 samples", or why no errors were measured.
  std::string method;
};

}  // namespace hotgraph

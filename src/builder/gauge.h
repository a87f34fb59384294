#pragma once

#include "builder/probes.h"
#include "builder/reading.h"
#include "builder/rig.h"
#include "builder/samples.h"
#include "passes/precision/lowering.h"

namespace hotgraph::builder {

/// Says why a model's error has no meaning.
class Unmeasurable : public Error {
 public:
  using Error::Error;
};

/// Measures narrow copies of a graph against the model as it was imported.
class Gauge {
 public:
  /// `lowering` is of `optimized`. May throw Unmeasurable.
  Gauge(const ir::Graph& original, const ir::Graph& optimized, passes::Lowering& lowering, std::vector<Sample> samples,
        Rig& rig);

  Deviation measure(const passes::Choices& choices);
  /// The error at each probe, which every float output that depends on a layer is.
  std::map<const ir::Value*, double> measure_each(const passes::Choices& choices);
  /// Quicker, and for telling which layers matter: a few samples' logits, which show an error even where the
  /// probabilities are saturated.
  Reading glance(const passes::Choices& choices);
  /// The last layer before a probe.
  const ir::Node& layer_before(size_t probe) const;

 private:
  /// Returns whether it has filled in every probe.
  bool expect_from_original(const ir::Graph& original, size_t outputs);
  void expect_from_optimized(const ir::Graph& optimized);
  Reading read(const passes::Choices& choices, size_t samples, bool logits);

  Probes probes_;
  passes::Lowering& lowering_;
  /// Each is followed by the decisions that FP32 has made on it.
  std::vector<Sample> samples_;
  Rig& rig_;
  Reading expected_;
};

}  // namespace hotgraph::builder

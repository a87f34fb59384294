#pragma once

#include <map>
#include <string>
#include <vector>

#include "hotgraph/accuracy.h"
#include "ir/graph.h"
#include "passes/precision/ranges.h"

namespace hotgraph::runtime {

/// All that it takes to build the same INT8 engine again.
struct Calibration {
  double weight_norm = 0;  ///< Tells whether it is of a given model.
  passes::Ranges ranges;
  Accuracy accuracy;
};

/// All of an engine that does not depend on the device.
struct Contents {
  Precision precision = Precision::fp32;
  std::vector<std::string> tags;                ///< Of the SavedModel's graph that it came from.
  std::vector<ir::Signature> signatures;        ///< At least one, and the default one first.
  std::map<std::string, std::string> left_out;  ///< Why each other signature is not here.
  NamedTensors variables;                       ///< What those that the signatures assign start with.
  std::map<std::string, Accuracy> accuracies;   ///< By signature. An FP32 engine has none.
  std::optional<Calibration> calibration;       ///< The default signature's.
  std::optional<size_t> model_nodes;            ///< That the default signature needed. Files do not keep it.
};

}  // namespace hotgraph::runtime

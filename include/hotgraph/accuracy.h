// How a build in a narrow precision is calibrated and checked, and what it found.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>

#include "hotgraph/options.h"
#include "hotgraph/signature.h"

namespace hotgraph {

/// Gives the next batch of inputs, and at last nothing.
using BatchStream = std::function<std::optional<NamedTensors>()>;
/// Starts a pass over samples that fit the signature. A build makes one pass, and keeps only the first few samples.
using Samples = std::function<BatchStream(const Signature&)>;

/// How calibration decides which of a tensor's largest values to clip.
enum class RangeMethod : uint8_t { mse, entropy, percentile, minmax };

constexpr std::string_view enumerators(RangeMethod /*tag*/) { return "mse, entropy, percentile, minmax"; }

/// The method of that name. Throws if there is none.
RangeMethod range_method_named(std::string_view name);

/// As a `max_error`, it widens no layer for accuracy's sake, and measures nothing.
inline constexpr double kAnyError = std::numeric_limits<double>::infinity();

struct AccuracyOptions {
  /// For the default signature. INT8 is calibrated on them, and every narrow precision is checked on them.
  /// With none, the check is on seeded inputs.
  Samples samples;
  /// Inputs to check on if there are no `samples`. Nothing is calibrated on them.
  std::optional<NamedTensors> example;
  /// A file from Engine::save_calibration(), or an INT8 engine file, whose ranges to use in place of calibrating.
  std::filesystem::path calibration;
  RangeMethod ranges = RangeMethod::mse;
  /// The largest relative L2 error against FP32, taken before any argmax, top-k or threshold.
  /// The default depends on the precision.
  std::optional<double> max_error;
};

/// What the build of one signature measured and decided.
struct Accuracy {
  struct Layer {
    std::string name;
    Precision precision;
    /// Whether it has FP16 weights although the engine is compact.
    bool is_spared = false;
  };

  /// Nothing if it was not measured, and then `method` says why.
  std::optional<double> error;
  double max_error = kAnyError;
  /// Such as "on 32 samples".
  std::string method;
  /// The layers that were widened to meet `max_error`, the most harmful first.
  std::vector<Layer> raised;
  /// Whether the large FP16 layers of an INT8 engine have 8-bit weights all the same, to keep it small.
  bool is_compact = false;
  /// The share of the multiply-adds that is in each precision.
  std::map<Precision, double> work;
};

}  // namespace hotgraph

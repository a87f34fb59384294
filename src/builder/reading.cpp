#include "builder/reading.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/dims.h"
#include "host/widen.h"

namespace hotgraph::builder {
namespace {

constexpr int64_t kMostValues = 1 << 16;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace

Trace::Trace(const Tensor& value) : shape(value.shape()) {
  const Tensor floats = host::converted(value, DType::float32);
  const std::span<const float> all = floats.values<float>();
  not_finite = std::ranges::count_if(all, [](float x) { return !std::isfinite(x); });
  // A stride with no factor in common with the size reaches every channel.
  int64_t stride = std::max<int64_t>(ceil_div(value.size(), kMostValues), 1);
  while (stride > 1 && std::gcd(stride, value.size()) > 1) ++stride;
  for (size_t index = 0; index < all.size(); index += stride) values.push_back(all[index]);
}

double error_at(size_t probe, const Reading& found, const Reading& expected) {
  double missed = 0;
  double whole = 0;
  for (size_t sample = 0; sample < expected.size(); ++sample) {
    const Trace& ours = found[sample][probe];
    const Trace& theirs = expected[sample][probe];
    if (ours.shape != theirs.shape || ours.not_finite > theirs.not_finite) return kInfinity;
    for (size_t index = 0; index < theirs.values.size(); ++index) {
      const double right = theirs.values[index];
      if (!std::isfinite(right)) continue;
      missed += (ours.values[index] - right) * (ours.values[index] - right);
      whole += right * right;
    }
  }
  if (std::isnan(missed)) return kInfinity;
  return missed == 0 ? 0 : std::sqrt(missed / (whole > 0 ? whole : missed));
}

Deviation deviation(const Reading& found, const Reading& expected) {
  Deviation worst;
  for (size_t probe = 0; probe < expected.front().size(); ++probe) {
    if (const double error = error_at(probe, found, expected); error > worst.error) worst = {error, probe};
  }
  return worst;
}

}  // namespace hotgraph::builder

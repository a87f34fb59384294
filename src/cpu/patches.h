#pragma once

#include "cpu/layer.h"
#include "cpu/simd/transforms.h"

namespace hotgraph::cpu {

/// Cuts a 3 by 3 layer into Winograd's patches, which are numbered across the batch. A patch of a dilated layer takes
/// pixels that lie as far apart as its taps.
class Patches {
 public:
  explicit Patches(const Layer& layer);

  int64_t count() const { return layer_.images * std::ssize(tops_) * std::ssize(lefts_); }

  std::array<const float*, kPoints> operands(const float* images, int64_t patch) const;
  /// Those beyond the image's edge are negative.
  std::array<int64_t, kPatchStep * kPatchStep> results(int64_t patch) const;

 private:
  /// The patch's image, and the place of its first result.
  std::array<int64_t, 3> corner_of(int64_t patch) const;

  Layer layer_;
  Dims tops_;
  Dims lefts_;
  std::vector<float> zeros_;
};

}  // namespace hotgraph::cpu

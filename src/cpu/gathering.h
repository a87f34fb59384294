#pragma once

#include "cpu/layer.h"
#include "cpu/simd/tiles.h"

namespace hotgraph::cpu {

/// Tiles, and the runs that they point to.
struct Gathered {
  std::vector<Tile> tiles;
  std::vector<Run> runs;
};

/// Sees a convolution as a product whose rows are the windows, by pointing into the images and copying nothing.
class Gatherer {
 public:
  explicit Gatherer(const Layer& layer);

  /// The tiles of rows [begin, end). A backward layer's rows are in another order than its pixels.
  void gather(const float* images, int64_t begin, int64_t end, Gathered& gathered) const;

 private:
  /// Where a row's window lies: the first pixel of its image, and each tap's place along each axis.
  struct Place {
    int64_t first_pixel;
    const int64_t* ys;
    const int64_t* xs;
  };

  void add_runs(const float* images, std::span<const Place> places, std::vector<Run>& runs) const;

  Layer layer_;
  int64_t source_height_;
  int64_t source_width_;
  /// [results, taps]. A tap on the padding is negative.
  Dims ys_;
  Dims xs_;
  /// The results along a row, with those that have the same taps side by side.
  Dims order_;
  std::vector<float> zeros_;
};

}  // namespace hotgraph::cpu

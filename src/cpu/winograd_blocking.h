#pragma once

#include "cpu/layer.h"

namespace hotgraph::cpu {

/// How Winograd's work is cut up, and where its planes lie in the scratchpad. Sizes are in floats.
struct Blocking {
  Blocking(const Layer& layer, int64_t patches);

  /// Whether this would be quicker than a direct convolution.
  static bool pays(const Layer& layer, int64_t patches);

  /// The scratchpad has one part that the threads share, and then a part for each.
  int64_t shared_size() const;
  int64_t own_size() const;

  /// With few filters and many patches, all filters are transformed first, and each thread takes its own blocks of
  /// patches from start to end. Otherwise the threads share each block, and transform filters as they come to them.
  bool keeps_filters;
  int64_t blocks;
  /// The channels that are multiplied at a time. Each such slab of a plane of operands is a matrix of its own.
  int64_t slab;
  /// The filters that are multiplied at a time.
  int64_t strip;
  int64_t operand_plane;
  int64_t sum_plane;
  int64_t filter_plane;
};

}  // namespace hotgraph::cpu

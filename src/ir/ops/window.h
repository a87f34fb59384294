#pragma once

#include "ir/fields.h"

namespace hotgraph::ir {

/// A window along one axis, in numbers: output o reads inputs `o * stride - before + tap * dilation`.
struct WindowAxis {
  int64_t input = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;
  int64_t output = 1;

  /// The distance from the first tap to just past the last.
  int64_t reach() const { return (taps - 1) * dilation + 1; }
  /// Whether the outputs read every `stride`th input, and nothing else.
  bool reads_one_input() const { return taps == 1 && before == 0 && output == (input + stride - 1) / stride; }
  /// Whether each output reads just the input in its own place.
  bool is_pointwise() const { return stride == 1 && reads_one_input(); }
};

/// How a convolution or a pooling slides over the axes between the batch and the channels. Each list has an entry
/// for each such axis.
struct Window {
  Dims strides;
  Dims dilations;
  Dims before;
  Dims after;
  /// TensorFlow's SAME: in place of `before` and `after`, pad so that the output is ceil(input / stride).
  bool same = false;

  /// Steps of one and no padding.
  static Window dense(int rank);

  int rank() const { return static_cast<int>(strides.size()); }

  /// `image` is [N, spatial..., C] and `taps` starts with the window's extents. An unknown extent gives an unknown
  /// output.
  std::vector<WindowAxis> resolve(const Dims& image, const Dims& taps) const;
  /// [N, outputs..., channels]
  Dims output_shape(const Dims& image, const Dims& taps, int64_t channels) const;

  void describe(Fields& fields);
};

}  // namespace hotgraph::ir

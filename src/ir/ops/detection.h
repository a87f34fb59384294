// Ops on boxes, each [y1, x1, y2, x2]. All their floats are float32, and ir/boxes.h has their arithmetic.
#pragma once

#include "ir/ops/sampling.h"

namespace hotgraph::ir {

/// (boxes[B, n, 4], scores[B, n], limit, iou_threshold, score_threshold, soft_sigma), the last four scalars
/// -> int32 indices[B, limit], scores[B, limit], both padded with zeros, and int32 counts[B].
///
/// Picks the box with the highest score above `score_threshold`, the first of equals, again and again. Each pick drops
/// the boxes whose IoU with it is above `iou_threshold`; or, if `soft_sigma` is positive, only lowers their scores.
struct NonMaxSuppression {
  static constexpr std::string_view kName = "non_max_suppression";

  Types infer(const Operands& operands) const;
};

/// The same, with overlaps[B, n, n] in place of the boxes and their IoU.
struct OverlapSuppression {
  static constexpr std::string_view kName = "overlap_suppression";

  Types infer(const Operands& operands) const;
};

/// (image[N, H, W, C], boxes[n, 4], image_indices[n], size[2]) -> [n, size..., C]. A box's corners are fractions of the
/// image, and whatever lies outside it is `fill`. An image index out of range is an error on the CPU.
/// More images may follow, of other heights and widths. The indices then count through them all.
struct CropAndResize {
  static constexpr std::string_view kName = "crop_and_resize";
  static constexpr size_t kMoreImages = 4;
  Interpolation interpolation = Interpolation::linear;
  double fill = 0;

  static std::vector<size_t> image_operands(size_t operand_count);
  void describe(Fields& fields);
  Types infer(const Operands& operands) const;
};

}  // namespace hotgraph::ir

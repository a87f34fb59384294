#include "ir/ops/detection.h"

#include "base/error.h"

namespace hotgraph::ir {
namespace {

Dims float_dims(const Operands& operands, size_t index, std::string_view role, const Shape& expected) {
  const Type found = operands.type(index);
  require(found.dtype == DType::float32 && found.shape.is_compatible_with(expected), "the {} must be {}, found {}",
          role, Type{DType::float32, expected}, found);
  return unify(found.shape, expected).dims();
}

/// `candidates` starts with the batch and the number of boxes.
Types suppression_results(const Operands& operands, const Dims& candidates) {
  operands.expect_count(6);
  const int64_t batch = float_dims(operands, 1, "scores", {candidates[0], candidates[1]})[0];
  dims_of_rank(operands.shape(2), 0);
  for (size_t index = 3; index < 6; ++index) float_dims(operands, index, "thresholds", Shape::scalar());
  const Shape picks = {batch, dims_of_rank(operands.as_shape(2), 1)[0]};
  return {{DType::int32, picks}, {DType::float32, picks}, {DType::int32, {batch}}};
}

}  // namespace

Types NonMaxSuppression::infer(const Operands& operands) const {
  return suppression_results(operands, float_dims(operands, 0, "boxes", {kUnknown, kUnknown, 4}));
}

Types OverlapSuppression::infer(const Operands& operands) const {
  const Dims overlaps = float_dims(operands, 0, "overlaps", Shape::of_rank(3));
  return suppression_results(operands, {overlaps[0], unify(overlaps[1], overlaps[2])});
}

void CropAndResize::describe(Fields& fields) {
  fields("interpolation", interpolation);
  fields("fill", fill);
}

std::vector<size_t> CropAndResize::image_operands(size_t operand_count) {
  std::vector<size_t> images = {0};
  for (size_t index = kMoreImages; index < operand_count; ++index) images.push_back(index);
  return images;
}

Types CropAndResize::infer(const Operands& operands) const {
  if (operands.size() < kMoreImages) operands.expect_count(kMoreImages);
  const Dims boxes = float_dims(operands, 1, "boxes", {kUnknown, 4});
  require(is_integer(operands.dtype(2)), "indices must be integers, not {}", operands.dtype(2));
  const int64_t count = unify(boxes[0], dims_of_rank(operands.shape(2), 1)[0]);
  const Dims size = dims_of_rank(operands.as_shape(3), 2);
  int64_t channels = kUnknown;
  for (const size_t index : image_operands(operands.size())) {
    const Dims image = float_dims(operands, index, "image", Shape::of_rank(4));
    require(image[1] != 0 && image[2] != 0 && size[0] != 0 && size[1] != 0, "cannot crop {} out of {}", Shape(size),
            Shape(image));
    channels = unify(channels, image[3]);
  }
  return {{DType::float32, {count, size[0], size[1], channels}}};
}

}  // namespace hotgraph::ir

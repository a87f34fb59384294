#include "host/evaluate.h"
#include "ir/ops/detection.h"
#include "passes/fixture.h"

namespace hotgraph::passes {
namespace {

struct Crops : PassTest {
  Value* crop(int64_t height, const Dims& images, double fill = 0) {
    return add(CropAndResize{.fill = fill},
               {weights({2, height, 6, 3}), input({std::ssize(images), 4}), ints(images), ints({2, 2})});
  }
};

TEST_F(Crops, OfAPyramidAreOneCropInTheFinalOrder) {
  Value* all = add(Concat{0}, {crop(9, {1, 0}), crop(5, {1, 1, 0}), crop(3, {1})});
  EXPECT_EQ(specialized({add(Gather{}, {all, ints({5, 0, 3, 3, 1})})}, {{2, 4}, {3, 4}, {1, 4}}),
            "concat gather crop_and_resize");
}

TEST_F(Crops, StayApartIfTheirFillsDiffer) {
  EXPECT_EQ(specialized({add(Concat{0}, {crop(9, {1}), crop(5, {0}, 1)})}, {{1, 4}, {1, 4}}),
            "crop_and_resize crop_and_resize concat");
}

TEST_F(Crops, NeverReachIntoTheNextLevel) {
  result = specialize(returning({add(Concat{0}, {crop(9, {2}), crop(5, {0})})}), std::vector<Dims>(2, {1, 4}));
  EXPECT_EQ(ops_of(result), "concat crop_and_resize");
  EXPECT_THROW(host::evaluate(result, std::vector(2, Tensor::zeros(DType::float32, {1, 4}))), Error);
}

using Splits = PassTest;

TEST_F(Splits, BecomeSlicesBeforePointwiseOps) {
  const Values parts = add_node(Split{-1, 3}, {input({kAny, 7}), ints({2, -1, 1})}).outputs();
  EXPECT_EQ(specialized({relu(parts[1]), parts[2]}, {{3, 7}}), "slice slice relu");
}

}  // namespace
}  // namespace hotgraph::passes

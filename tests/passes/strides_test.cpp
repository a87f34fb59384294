#include "passes/fixture.h"

namespace hotgraph::passes {
namespace {

struct Strides : PassTest {
  Value* layer(Value* x, int64_t taps, int64_t stride = 1) {
    ir::Window window = same_window(2);
    window.strides = {stride, stride};
    return add(Conv{window}, {x, weights({taps, taps, 4, 4})});
  }
  Value* block(Value* x) { return relu(plus(layer(relu(layer(x, 3)), 1), x)); }
};

TEST_F(Strides, ABlockComputesOnlyThePixelsThatAreRead) {
  Value* x = input({2, kAny, 5, 4});
  Value* y = block(x);
  for (const int64_t height : {6, 7}) {
    EXPECT_EQ(specialized({layer(y, 1, 2), layer(y, 1, 2)}, {{2, height, 5, 4}}),
              "conv relu conv slice add relu conv conv");
    EXPECT_EQ(first<Conv>().output()->dims(), (Dims{2, (height + 1) / 2, 3, 4}));
  }
}

TEST_F(Strides, Declines) {
  Value* x = input({2, 6, 5, 4});
  Value* y = block(x);
  const auto keeps_all_pixels = [&](const ir::Values& outputs) {
    specialized(outputs, {x->dims()});
    return first<Conv>().output()->dims() == x->dims();
  };
  EXPECT_TRUE(keeps_all_pixels({layer(y, 1, 2), y}));
  EXPECT_TRUE(keeps_all_pixels({layer(y, 1, 2), layer(y, 1, 3)}));
  EXPECT_TRUE(keeps_all_pixels({layer(y, 3, 2)}));
  EXPECT_TRUE(keeps_all_pixels({layer(plus(y, weights({5, 1})), 1, 2)}));
}

}  // namespace
}  // namespace hotgraph::passes

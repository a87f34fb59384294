// oneDNN's softmax is not used, as it is free to lose a NaN.
#include "base/parallel.h"
#include "cpu/kernel.h"
#include "cpu/simd/rows.h"
#include "ir/ops/reductions.h"

namespace hotgraph::cpu {

std::optional<Kernel> softmax_kernel(const ir::Node& node) {
  const auto* op = node.as<ir::Softmax>();
  if (!op || node.output()->dtype() != DType::float32 || node.output()->dims().back() == 0) return std::nullopt;
  return Kernel{[&node, op](Frame& frame) -> Launch {
    return [op, x = frame.tensor_of(node.input(0)).aligned(), y = frame.tensor_of(node.output())]() mutable {
      const int64_t width = x.shape().back();
      const float* input = x.values<float>().data();
      float* output = y.mutable_values<float>().data();
      parallel_for(x.size() / width, 4 * width, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row)
          softmax_row(input + row * width, width, op->logarithm, output + row * width);
      });
    };
  }};
}

}  // namespace hotgraph::cpu

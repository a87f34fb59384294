#include "base/parallel.h"
#include "cpu/kernel.h"
#include "cpu/simd/rows.h"
#include "ir/ops/elementwise.h"

namespace hotgraph::cpu {
namespace {

/// The operands of the scale and of the shift that follow a Normalize. Each may be missing.
struct Affine {
  const ir::Value* scale = nullptr;
  const ir::Value* shift = nullptr;
};

std::optional<Affine> affine_of(Nodes nodes) {
  if (!nodes.front()->as<ir::Normalize>() || !is_filled_float32(nodes.front()->output())) return std::nullopt;
  Affine affine;
  for (size_t index = 1; index < nodes.size(); ++index) {
    const ir::Node& node = *nodes[index];
    const ir::Value* link = nodes[index - 1]->output();
    if (!link->has_one_use() || link->users()[0] != &node || affine.shift) return std::nullopt;
    const ir::Value* other = node.input(0) == link ? node.inputs().back() : node.input(0);
    const int64_t width = link->dims().back();
    if (other->dims().empty() || other->dims().back() != width || element_count(other->dims()) != width) {
      return std::nullopt;
    }
    const bool scales = index == 1 && is_formula(node.op(), ir::Formula::mul);
    if (!scales && !is_formula(node.op(), ir::Formula::add)) return std::nullopt;
    (scales ? affine.scale : affine.shift) = other;
  }
  return affine;
}

Tensor row_of(Frame& frame, const ir::Value* value, int64_t width, float otherwise) {
  return value ? frame.tensor_of(value).aligned() : Tensor::of({width}, std::vector(width, otherwise));
}

}  // namespace

bool fits_normalize_kernel(Nodes nodes) { return affine_of(nodes).has_value(); }

std::optional<Kernel> normalize_kernel(const plan::Group& group) {
  const std::optional<Affine> affine = affine_of(group.nodes);
  if (!affine) return std::nullopt;
  return Kernel{[&group, affine](Frame& frame) -> Launch {
    const int64_t width = group.head().output()->dims().back();
    return [op = *group.head().as<ir::Normalize>(), width, x = frame.tensor_of(group.head().input(0)).aligned(),
            scale = row_of(frame, affine->scale, width, 1), shift = row_of(frame, affine->shift, width, 0),
            y = frame.tensor_of(group.nodes.back()->output())]() mutable {
      float* output = y.mutable_values<float>().data();
      parallel_for(x.size() / width, 2 * width, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          normalize_row(op, x.values<float>().subspan(row * width, width), scale.values<float>().data(),
                        shift.values<float>().data(), output + row * width);
        }
      });
    };
  }};
}

}  // namespace hotgraph::cpu

#include "cpu/frame.h"

#include <cstring>

#include "host/copy.h"
#include "ir/known_values.h"

namespace hotgraph::cpu {
namespace {

Tensor part_of(const Tensor& root, int64_t offset, const Dims& shape) {
  ir::View view = ir::View::of(shape);
  view.offset = offset;
  return host::viewed(root, view);
}

}  // namespace

Tensor Ledger::allocate(DType dtype, Dims shape) {
  const size_t bytes = element_count(shape) * size_of(dtype);
  budget_->take(bytes);
  const std::shared_ptr<Tensor> owner(new Tensor(), [budget = budget_, bytes](const Tensor* tensor) {
    delete tensor;
    budget->give_back(bytes);
  });
  *owner = Tensor(dtype, std::move(shape));
  return Tensor::view(dtype, owner->shape(), owner->data(), owner);
}

std::optional<Tensor> constant_elements(const ir::Value* value) {
  const auto [root, offset] = plan::storage_of(value);
  const Tensor* constant = ir::constant_of(root);
  return constant ? std::optional(part_of(*constant, offset, value->dims())) : std::nullopt;
}

void copy(const Tensor& from, Tensor& to) {
  constexpr size_t kFewBytes = 1 << 16;
  if (from.data() == to.data() || to.size() == 0) return;
  if (to.dtype() == DType::string || to.byte_size() > kFewBytes)
    return host::copy_view(from, ir::View::of(to.shape()), to);
  std::memcpy(to.mutable_data(), from.data(), to.byte_size());
}

Frame::Frame(const plan::MemoryPlan& plan, std::span<const plan::Group> groups, size_t scratchpad_bytes, Ledger& ledger,
             Places placed)
    : ledger_(&ledger),
      arena_(ledger.allocate_bytes(plan.arena_bytes())),
      scratchpad_(ledger.allocate_bytes(scratchpad_bytes)),
      roots_(std::move(placed)) {
  for (const plan::Group& group : groups) {
    for (const ir::Value* output : group.outputs) {
      if (arena_element_size(output) == 0 || roots_.contains(output)) continue;
      roots_[output] = Tensor::view(output->dtype(), output->dims(), arena_.data() + plan.offset_of(output));
    }
  }
}

Tensor Frame::tensor_of(const ir::Value* value) {
  if (const auto constant = constant_elements(value)) return *constant;
  const auto [root, offset] = plan::storage_of(value);
  // The arena holds no inputs, no strings and no results that nothing reads.
  if (!roots_.contains(root)) roots_[root] = ledger_->allocate(root->dtype(), root->dims());
  return part_of(roots_[root], offset, value->dims());
}

std::vector<Tensor> Frame::tensors_of(const ir::Values& values) {
  std::vector<Tensor> tensors;
  for (const ir::Value* value : values) tensors.push_back(tensor_of(value));
  return tensors;
}

size_t Frame::arena_element_size(const ir::Value* value) {
  return value->dtype() == DType::string ? 0 : size_of(value->dtype());
}

}  // namespace hotgraph::cpu

#include "cuda/codegen/placement.h"

#include <utility>

#include "base/dims.h"
#include "ir/known_values.h"
#include "plan/storage.h"

namespace hotgraph::cuda {
namespace {

/// Makes `total` longer by `bytes`, keeping it aligned for any access. Returns where those bytes start.
size_t append(size_t& total, size_t bytes) {
  constexpr int64_t kAlignment = 256;
  return std::exchange(total, total + round_up(bytes, kAlignment));
}

}  // namespace

Placement::Placement(const ir::Graph& graph, std::span<const plan::Group> groups, std::span<const Buffer> inputs,
                     Blueprint& blueprint)
    : blueprint_(blueprint),
      // What a residual stream keeps rewriting in one place may never have to leave the cache.
      memory_(
          graph, groups, [](const ir::Value* root) { return size_of(plan::stored_dtype(root)); }, true),
      arena_start_(append(blueprint.tensor_bytes, memory_.arena_bytes())) {
  for (const ir::Value* input : graph.inputs()) roots_[input] = inputs[input->index()];
  for (const plan::Group& group : groups) {
    for (const ir::Value* output : group.outputs) blueprint.offsets[output] = root_buffer(output).offset;
  }
}

Buffer Placement::buffer(const ir::Value* value) {
  const auto [root, offset] = plan::storage_of(value);
  if (!roots_.contains(root)) roots_[root] = root_buffer(root);
  Buffer buffer = roots_[root];
  buffer.offset += offset * size_of(buffer.dtype);
  return buffer;
}

Buffer Placement::root_buffer(const ir::Value* root) {
  const Tensor* constant = ir::constant_of(root);
  if (constant) return add_weight({.source = *constant, .bytes = constant->byte_size()}, constant->dtype());
  const DType dtype = plan::stored_dtype(root);
  return {Buffer::kTensors, arena_start_ + memory_.offset_of(root), dtype,
          dtype == DType::float16 && dtype != root->dtype()};
}

Buffer Placement::add_weight(Weight weight, DType dtype) {
  blueprint_.weights.push_back(std::move(weight));
  return {Buffer::kFirstWeight + blueprint_.weights.size() - 1, 0, dtype};
}

bool Placement::runs_backwards(const plan::Group& group) {
  if (written_backwards_.contains(plan::storage_of(group.head().input(0)).root)) return false;
  written_backwards_.insert(group.outputs.begin(), group.outputs.end());
  return true;
}

Buffer reserve(Blueprint& blueprint, const ir::Type& type) {
  const size_t bytes = element_count(type.shape.dims()) * size_of(type.dtype);
  return {Buffer::kTensors, append(blueprint.tensor_bytes, bytes), type.dtype};
}

Buffer Workspace::take(DType dtype, int64_t count) {
  return {Buffer::kWorkspace, append(bytes_, count * size_of(dtype)), dtype};
}

}  // namespace hotgraph::cuda

#pragma once

#include <optional>
#include <unordered_map>

#include "plan/budget.h"
#include "plan/memory.h"

namespace hotgraph::cpu {

/// Allocates a back end's weights and buffers, and counts them in its budget, which must outlive them.
class Ledger {
 public:
  explicit Ledger(plan::Budget& budget) : budget_(&budget) {}

  Tensor allocate(DType dtype, Dims shape);
  Tensor allocate_bytes(size_t count) { return allocate(DType::uint8, {static_cast<int64_t>(count)}); }

 private:
  plan::Budget* budget_;
};

/// The elements of a constant, or of an alias of one.
std::optional<Tensor> constant_elements(const ir::Value* value);

/// Does nothing if the two are the same memory.
void copy(const Tensor& from, Tensor& to);

/// The memory of one execution. No value ever moves in it, so kernels are bound to their addresses once.
class Frame {
 public:
  using Places = std::unordered_map<const ir::Value*, Tensor>;

  /// The `placed` values lie outside it.
  Frame(const plan::MemoryPlan& plan, std::span<const plan::Group> groups, size_t scratchpad_bytes, Ledger& ledger,
        Places placed);

  /// Where a value is. A constant stays where it was loaded, and so may be misaligned.
  Tensor tensor_of(const ir::Value* value);
  std::vector<Tensor> tensors_of(const ir::Values& values);

  /// Memory that a kernel may use while it runs.
  std::byte* scratchpad() { return scratchpad_.mutable_data(); }

  /// The bytes that an element of `value` takes in the arena. Strings own memory, and so lie elsewhere.
  static size_t arena_element_size(const ir::Value* value);

 private:
  Ledger* ledger_;
  Tensor arena_;
  Tensor scratchpad_;
  Places roots_;
};

}  // namespace hotgraph::cpu

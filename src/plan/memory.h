#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "plan/schedule.h"

namespace hotgraph::plan {

/// The value whose memory holds another's, which is the value itself unless it comes from an alias.
struct Storage {
  const ir::Value* root;
  int64_t offset;  ///< In elements.
};
Storage storage_of(const ir::Value* value);

/// Where the groups' results lie in one arena. Results that are never needed at the same time share memory. The graph's
/// inputs and constants are not in the arena.
class MemoryPlan {
 public:
  using ElementSize = std::function<size_t(const ir::Value* root)>;
  using MayOverwrite = std::function<bool(size_t step, const ir::Value* residual)>;

  /// No group's result overlaps what that group reads, unless it `overwrites_residuals`: a layer's result may then take
  /// the place of one that is only added to it, element by element, and is not needed again.
  MemoryPlan(const ir::Graph& graph, std::span<const Group> groups, const ElementSize& element_size,
             bool overwrites_residuals = false)
      : MemoryPlan(graph, groups, element_size, [=](size_t, const ir::Value*) { return overwrites_residuals; }) {}
  /// For a back end that can do so in only some groups.
  MemoryPlan(const ir::Graph& graph, std::span<const Group> groups, const ElementSize& element_size,
             const MayOverwrite& may_overwrite);

  size_t arena_bytes() const { return arena_bytes_; }
  /// The offset, in bytes, of one of the groups' outputs. It is aligned for any vector or tensor map.
  size_t offset_of(const ir::Value* root) const { return offsets_.at(root); }

 private:
  std::unordered_map<const ir::Value*, size_t> offsets_;
  size_t arena_bytes_ = 0;
};

}  // namespace hotgraph::plan

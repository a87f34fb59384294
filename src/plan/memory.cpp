#include "plan/memory.h"

#include <map>

#include "base/dims.h"

namespace hotgraph::plan {
namespace {

constexpr int64_t kAlignment = 256;

struct Buffer {
  const ir::Value* root;
  size_t bytes;
  size_t first_step;
  size_t last_step;
  size_t offset = 0;
};

std::vector<Buffer> lifetimes(const ir::Graph& graph, std::span<const Group> groups,
                              const MemoryPlan::ElementSize& element_size) {
  std::vector<Buffer> buffers;
  std::unordered_map<const ir::Value*, size_t> index_of;
  const auto keep_until = [&](const ir::Values& values, size_t step) {
    for (const ir::Value* value : values) {
      if (const auto found = index_of.find(storage_of(value).root); found != index_of.end()) {
        buffers[found->second].last_step = step;
      }
    }
  };
  for (size_t step = 0; step < groups.size(); ++step) {
    keep_until(groups[step].inputs, step);
    for (ir::Value* output : groups[step].outputs) {
      // Several groups may each write a part of it.
      if (!index_of.try_emplace(output, buffers.size()).second) {
        keep_until({output}, step);
        continue;
      }
      const size_t bytes = round_up(element_count(output->dims()) * element_size(output), kAlignment);
      buffers.push_back({output, bytes, step, step});
    }
  }
  keep_until(graph.outputs(), groups.size());
  return buffers;
}

/// The lowest offset at which `buffer` meets none of the `placed` buffers that live when it does.
size_t first_gap(const Buffer& buffer, std::span<const Buffer> placed) {
  std::multimap<size_t, size_t> taken;
  for (const Buffer& other : placed) {
    if (other.first_step <= buffer.last_step && buffer.first_step <= other.last_step) {
      taken.emplace(other.offset, other.offset + other.bytes);
    }
  }
  size_t offset = 0;
  for (const auto& [start, end] : taken) {
    if (offset + buffer.bytes <= start) break;
    offset = std::max(offset, end);
  }
  return offset;
}

}  // namespace

Storage storage_of(const ir::Value* value) {
  int64_t offset = 0;
  while (value->producer() && is_alias(*value->producer())) {
    const ir::Node& alias = *value->producer();
    offset += alias.op().view(alias, value->index()).coalesced().offset;
    value = alias.input(0);
  }
  return {value, offset};
}

MemoryPlan::MemoryPlan(const ir::Graph& graph, std::span<const Group> groups, const ElementSize& element_size) {
  std::vector<Buffer> buffers = lifetimes(graph, groups, element_size);
  // Large buffers go first, so that small ones fill the gaps between them.
  std::ranges::stable_sort(buffers, std::greater(), &Buffer::bytes);
  for (size_t index = 0; index < buffers.size(); ++index) {
    Buffer& buffer = buffers[index];
    buffer.offset = first_gap(buffer, std::span(buffers).first(index));
    offsets_[buffer.root] = buffer.offset;
    arena_bytes_ = std::max(arena_bytes_, buffer.offset + buffer.bytes);
  }
}

}  // namespace hotgraph::plan

#pragma once

#include <functional>

#include "cpu/frame.h"
#include "plan/weight_cache.h"

namespace hotgraph::cpu {

/// What the programs of one back end share.
struct Device {
  int threads;
  Ledger ledger;
  plan::WeightCache<Tensor> weights;
};

using Launch = std::function<void()>;
using Nodes = std::span<const ir::Node* const>;

/// A group, compiled. Each execution binds it to its own memory.
struct Kernel {
  std::function<Launch(Frame&)> bind;
  size_t scratchpad_bytes = 0;
  /// What binding it takes for its packed weights.
  size_t weight_bytes = 0;
  std::string_view slow_reason;
};

// Each family gives a kernel for the groups that it takes, and says which groups it would take.

/// A convolution or a matrix product and the pointwise ops after it, on oneDNN.
std::optional<Kernel> linear_kernel(const plan::Group& group, Device& device);
bool fits_linear_kernel(Nodes nodes);

std::optional<Kernel> pointwise_kernel(const plan::Group& group);
bool fits_pointwise_kernel(const ir::Node& node);

/// A Normalize, and a scale and a shift along its rows.
std::optional<Kernel> normalize_kernel(const plan::Group& group);
bool fits_normalize_kernel(Nodes nodes);

std::optional<Kernel> attention_kernel(const ir::Node& node);
std::optional<Kernel> pooling_kernel(const ir::Node& node);
std::optional<Kernel> softmax_kernel(const ir::Node& node);

}  // namespace hotgraph::cpu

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
  /// What binding it takes for packed weights and the like.
  size_t held_bytes = 0;
  /// How it computes, if not in the usual way.
  std::string_view tactic;
  std::string_view slow_reason;
  bool uses_openmp = false;
  /// An operand whose memory the result may take, if nothing else needs it afterwards.
  const ir::Value* residual = nullptr;
};

inline bool is_filled_float32(const ir::Value* value) {
  return value->dtype() == DType::float32 && element_count(value->dims()) > 0;
}

// Each family gives a kernel for the groups that it takes, and says which groups it would take.

/// A float32 pooling, or a convolution or a matrix product with constant weights, and the formulas after it.
std::optional<Kernel> layer_kernel(const plan::Group& group, Device& device);
bool fits_layer_kernel(Nodes nodes);

/// Two such groups, of which the second keeps channels apart and alone reads the first's large result.
Kernel pair_kernel(std::span<const plan::Group, 2> groups, Device& device);
bool fits_pair_kernel(std::span<const plan::Group, 2> groups);

/// Any other convolution or matrix product and the pointwise ops after it, on oneDNN.
std::optional<Kernel> linear_kernel(const plan::Group& group, Device& device);
bool fits_linear_kernel(Nodes nodes);

/// A 1 by 1 integer layer, and pointwise ops that need not be a chain.
std::optional<Kernel> band_kernel(const plan::Group& group, Device& device);
bool fits_band_kernel(Nodes nodes);

std::optional<Kernel> pointwise_kernel(const plan::Group& group);
bool fits_pointwise_kernel(const ir::Node& node);

/// A Normalize, and a scale and a shift along its rows.
std::optional<Kernel> normalize_kernel(const plan::Group& group);
bool fits_normalize_kernel(Nodes nodes);

std::optional<Kernel> attention_kernel(const ir::Node& node);
std::optional<Kernel> control_kernel(const ir::Node& node, Device& device);
std::optional<Kernel> pooling_kernel(const ir::Node& node);
std::optional<Kernel> softmax_kernel(const ir::Node& node);

}  // namespace hotgraph::cpu

// The forms that layers need their constant weights in. Programs share them.
#pragma once

#include "cpu/layer.h"

namespace hotgraph::cpu {

/// As float32, in the order that they lie in. They may be misaligned.
std::shared_ptr<const Tensor> plain_weights(const ir::Value* weights, Device& device);
/// The memory that this takes: none if they are float32 already.
size_t plain_weight_bytes(const ir::Value* weights);

/// As the panels of one matrix, which has a row for each tap and channel.
std::shared_ptr<const Tensor> packed_weights(const Layer& layer, const ir::Value* weights, Device& device);

}  // namespace hotgraph::cpu

#pragma once

#include <functional>

#include "ir/graph.h"

namespace hotgraph::host {

/// Whether a While goes on, and the branch that an If takes.
bool is_true(const Tensor& condition);
size_t branch_of(const Tensor& selector, size_t branches);

using RegionRunner = std::function<std::vector<Tensor>(size_t region, std::span<const Tensor> inputs)>;

/// Runs an If or a While, and leaves it to the caller how a region is run.
std::vector<Tensor> steer(const ir::Node& node, std::span<const Tensor> operands, const RegionRunner& run_region);

}  // namespace hotgraph::host

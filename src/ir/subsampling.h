#pragma once

#include <optional>

#include "ir/graph.h"

namespace hotgraph::ir {

/// If the node reads only every few pixels of `image`, from the corner on: the step along each axis between the batch
/// and the channels. That is what a strided Slice does, and a strided Conv or Pool with one tap. Shapes must be static.
std::optional<Dims> subsampling_of(const Node& node, const Value* image);

/// The same, if all these nodes agree on it.
std::optional<Dims> subsampling_by_all(std::span<const Node* const> readers, const Value* image);

}  // namespace hotgraph::ir

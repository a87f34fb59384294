#pragma once

#include <cstring>
#include <map>

#include "ir/graph.h"

namespace hotgraph::passes {

/// Whether the node is a sum of float32 products, which is what a narrow type speeds up.
bool is_layer(const ir::Node& node);

/// Whether it, or a node in its regions, is a layer.
bool holds_layer(const ir::Node& node);

/// The graph's layers in order, with those of its regions.
std::vector<const ir::Node*> layers_of(const ir::Graph& graph);

/// An extent that is unknown counts as 1.
double multiply_adds(const ir::Node& layer);

/// 0 if its second operand is computed.
int64_t weight_count(const ir::Node& layer);

/// Weights in a mapped graph are seldom aligned, and are too large to copy.
inline float weight_at(const std::byte* weights, int64_t index) {
  float weight = 0;
  std::memcpy(&weight, weights + index * sizeof(float), sizeof(float));
  return weight;
}

/// Gives each node the name that it had in the model, and a number too if an earlier node has taken that name.
class UniqueNames {
 public:
  std::string take(const ir::Node& node);

 private:
  std::map<std::string, int> uses_;
};

}  // namespace hotgraph::passes

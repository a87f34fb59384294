// Small graphs with static shapes that between them use every op, attribute and fusion. Every back end runs them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace hotgraph::cases {

struct Example {
  ir::Graph graph;
  std::vector<Tensor> inputs;
};

struct OpCase {
  /// Letters, digits and underscores, starting with the family, such as "conv_".
  std::string name;
  /// Gives the same graph and inputs every time.
  std::function<Example()> make;
};

const std::vector<OpCase>& op_cases();
/// Those of them that are runs of layers, which a GPU may fuse.
std::vector<OpCase> run_cases();

}  // namespace hotgraph::cases

#include "cuda/codegen/target.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"

namespace hotgraph::cuda {
namespace {

struct Generation {
  int architecture;
  int shared_kib;
};

constexpr Generation kGenerations[] = {{61, 48}, {70, 96}, {75, 64},  {80, 163},
                                       {86, 99}, {89, 99}, {90, 227}, {120, 99}};

}  // namespace

Target Target::posing_as(std::string_view older) const {
  std::vector<int> choices;
  for (const Generation& generation : kGenerations) {
    // No later GPU has Hopper's own instructions.
    if (generation.architecture > architecture || (generation.architecture == 90 && !is_hopper())) continue;
    if (older == std::to_string(generation.architecture)) {
      return {generation.architecture, multiprocessors, std::min(shared_bytes, generation.shared_kib << 10),
              has_conditional_graphs};
    }
    choices.push_back(generation.architecture);
  }
  fail("HOTGRAPH_GPU_ARCHITECTURE is '{}', but this GPU can act only as one of {}", older, fmt::join(choices, ", "));
}

}  // namespace hotgraph::cuda

#include "runtime/slow_paths.h"

#include <algorithm>
#include <array>

#include "plan/description.h"

namespace hotgraph::runtime {

void add_if_slow(Outline& outline, const StepProfile& step) {
  if (step.slow_reason.empty() || step.ops.empty()) return;
  std::vector<SlowPath>& paths = outline.slow_paths;
  auto path = std::ranges::find(paths, step.slow_reason, &SlowPath::reason);
  if (path == paths.end()) path = paths.insert(path, {.reason = step.slow_reason, .example = step.name});
  ++path->steps;
  if (std::ranges::count(path->ops, step.ops.front()) == 0) path->ops.push_back(step.ops.front());
}

void add_slow_node(Outline& outline, const ir::Node& node, std::string_view reason) {
  StepProfile step = plan::name_step(std::array{&node});
  step.slow_reason = reason;
  add_if_slow(outline, step);
}

}  // namespace hotgraph::runtime

#include "host/control.h"

#include "base/dims.h"
#include "base/error.h"
#include "host/evaluate.h"
#include "host/kernels.h"
#include "ir/loop_state.h"

namespace hotgraph::host {
namespace {

int64_t selection(const Tensor& selector) {
  require(selector.size() == 1, "a condition must have one element, found shape {}", selector.shape());
  return selector.dtype() == DType::boolean ? selector.values<bool>()[0] : to_ints(selector)[0];
}

}  // namespace

bool is_true(const Tensor& condition) { return selection(condition) != 0; }

size_t branch_of(const Tensor& selector, size_t branches) {
  return std::min<uint64_t>(selection(selector), branches - 1);
}

std::vector<Tensor> steer(const ir::Node& node, std::span<const Tensor> operands, const RegionRunner& run_region) {
  if (node.as<ir::If>()) return run_region(branch_of(operands[0], node.regions().size()), operands.subspan(1));
  std::vector<Tensor> state(operands.begin(), operands.end());
  while (is_true(run_region(0, state)[0])) state = run_region(1, state);
  return state;
}

std::vector<Tensor> make(const ir::If& /*op*/, const ir::Node& node, Inputs inputs) {
  return steer(node, inputs,
               [&](size_t branch, Inputs arguments) { return evaluate(node.regions()[branch], arguments); });
}

std::vector<Tensor> make(const ir::While& /*op*/, const ir::Node& node, Inputs inputs) {
  const ir::Graph& condition = node.regions()[0];
  const ir::Graph& body = node.regions()[1];
  std::vector<Tensor> first(inputs.begin(), inputs.end());
  std::vector<const ir::Node*> in_place;
  for (size_t index = 0; index < first.size(); ++index) {
    if (const ir::Node* update = ir::in_place_update(body, index)) {
      in_place.push_back(update);
      first[index] = first[index].clone();
    }
  }
  return steer(node, first, [&](size_t region, Inputs state) {
    return region == 0 ? evaluate(condition, state) : evaluate(body, state, in_place);
  });
}

}  // namespace hotgraph::host

// An If or a While whose regions are sequences of their own, which read their operands where those lie.
#include "host/control.h"

#include "base/error.h"
#include "cpu/sequence.h"
#include "ir/loop_state.h"
#include "ir/ops/control.h"

namespace hotgraph::cpu {
namespace {

using Regions = std::vector<std::shared_ptr<const Sequence>>;

Frame::Places inputs_in(const ir::Graph& region, std::span<const Tensor> tensors) {
  Frame::Places places;
  for (const ir::Value* input : region.inputs()) places[input] = tensors[input->index()];
  return places;
}

void copy_all(std::span<const Tensor> from, std::span<Tensor> to) {
  for (size_t index = 0; index < to.size(); ++index) copy(from[index], to[index]);
}

std::vector<Tensor> aligned_operands(const ir::Node& node, Frame& frame) {
  std::vector<Tensor> operands = frame.tensors_of(node.inputs());
  for (Tensor& operand : operands) operand = operand.aligned();
  return operands;
}

Launch bind_branches(const ir::Node& node, const Regions& regions, Frame& frame) {
  const std::vector<Tensor> operands = aligned_operands(node, frame);
  std::vector<Sequence::Bound> branches;
  for (size_t index = 0; index < regions.size(); ++index)
    branches.emplace_back(*regions[index], inputs_in(node.regions()[index], std::span(operands).subspan(1)));
  return
      [selector = operands[0], branches = std::move(branches), results = frame.tensors_of(node.outputs())]() mutable {
        const Sequence::Bound& branch = branches[host::branch_of(selector, branches.size())];
        branch();
        copy_all(branch.outputs, results);
      };
}

/// The state lies in the node's results from the start, but for what never changes and is not wanted afterwards.
Launch bind_loop(const ir::Node& node, const Regions& regions, Frame& frame, Ledger& ledger) {
  const ir::Graph& body = node.regions()[1];
  const std::vector<Tensor> first = aligned_operands(node, frame);
  std::vector<Tensor> state;
  for (const ir::Value* input : body.inputs()) {
    const ir::Value* result = node.output(input->index());
    const bool stays = body.outputs()[input->index()] == input && !result->is_used();
    state.push_back(stays ? first[input->index()] : frame.tensor_of(result));
  }
  Frame::Places places = inputs_in(body, state);
  for (size_t index = 0; index < state.size(); ++index) {
    if (const ir::Node* update = ir::in_place_update(body, index)) places[update->output()] = state[index];
  }
  const Sequence::Bound test(*regions[0], inputs_in(node.regions()[0], state));
  const Sequence::Bound step(*regions[1], places);

  // A next value that lies in another part of the state is set aside before that part is overwritten.
  std::vector<Tensor> next = step.outputs;
  for (size_t index = 0; index < next.size(); ++index) {
    if (places.contains(plan::storage_of(body.outputs()[index]).root) && next[index].data() != state[index].data())
      next[index] = ledger.allocate(next[index].dtype(), next[index].shape());
  }
  return [=]() mutable {
    copy_all(first, state);
    for (test(); host::is_true(test.outputs[0]); test()) {
      step();
      copy_all(step.outputs, next);
      copy_all(next, state);
    }
  };
}

}  // namespace

std::optional<Kernel> control_kernel(const ir::Node& node, Device& device) {
  if (node.regions().empty()) return std::nullopt;
  Kernel kernel;
  Regions regions;
  for (const ir::Graph& region : node.regions()) {
    const Sequence& sequence = *regions.emplace_back(std::make_shared<Sequence>(region, device));
    kernel.held_bytes += sequence.buffer_bytes() + sequence.held_bytes();
    kernel.uses_openmp |= sequence.uses_openmp();
  }
  kernel.bind = [&node, regions, &device](Frame& frame) -> Launch {
    return [&node, launch = node.as<ir::If>() ? bind_branches(node, regions, frame)
                                              : bind_loop(node, regions, frame, device.ledger)] {
      in_context([&] { return node.label(); }, launch);
    };
  };
  return kernel;
}

}  // namespace hotgraph::cpu

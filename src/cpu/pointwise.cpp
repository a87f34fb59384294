#include "host/pointwise.h"

#include "base/error.h"
#include "cpu/kernel.h"
#include "cpu/simd/loops.h"

namespace hotgraph::cpu {
namespace {

host::Pointwise translate(const plan::Group& group) {
  host::Pointwise pointwise(group.head().output()->dims(), kFastestLoops);
  std::unordered_map<const ir::Value*, host::Pointwise::Slot> slots;
  for (const ir::Value* input : group.inputs) slots[input] = pointwise.read(input->dtype(), input->dims());
  for (const ir::Node* node : group.nodes) {
    std::vector<host::Pointwise::Slot> operands;
    for (const ir::Value* input : node->inputs()) operands.push_back(slots.at(input));
    slots[node->output()] = pointwise.apply(node->op(), operands, node->output()->dtype());
  }
  for (const ir::Value* output : group.outputs) pointwise.write(slots.at(output));
  return pointwise;
}

std::string label_of(const plan::Group& group) {
  std::vector<std::string> labels;
  for (const ir::Node* node : group.nodes) labels.push_back(node->label());
  return fmt::to_string(fmt::join(labels, " or "));
}

}  // namespace

bool fits_pointwise_kernel(const ir::Node& node) {
  return ir::is_pointwise(node.op()) && node.inputs().back()->dtype() != DType::string;
}

std::optional<Kernel> pointwise_kernel(const plan::Group& group) {
  if (!fits_pointwise_kernel(group.head())) return std::nullopt;
  return Kernel{[&group, pointwise = translate(group)](Frame& frame) -> Launch {
    return [&group, pointwise, inputs = frame.tensors_of(group.inputs),
            outputs = frame.tensors_of(group.outputs)]() mutable {
      in_context([&] { return label_of(group); }, [&] { pointwise.run(inputs, outputs); });
    };
  }};
}

}  // namespace hotgraph::cpu

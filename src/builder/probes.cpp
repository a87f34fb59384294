#include "builder/probes.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "ir/builder.h"
#include "ir/known_values.h"
#include "ir/ops/linear.h"
#include "ir/ops/reductions.h"
#include "ir/ops/sources.h"
#include "passes/precision/layers.h"
#include "passes/pruning.h"

namespace hotgraph::builder {
namespace {

bool is_real(const ir::Value* value) { return is_float(value->dtype()); }
bool is_list(const ir::Value* value) { return value->dtype() == DType::list; }
bool is_discrete(const ir::Value* value) { return !is_real(value) && !is_list(value) && !is_complex(value->dtype()); }

/// Whether the condition only picks between two formulas of the same number, as in an activation that is spelled out.
bool only_picks_a_formula(const ir::Value* condition) {
  return !condition->is_output() && std::ranges::all_of(condition->users(), [](const ir::Node* user) {
    return is_formula(user->op(), ir::Formula::select) && is_real(user->output()) &&
           !(ir::constant_of(user->input(1)) && ir::constant_of(user->input(2)));
  });
}

bool is_float_step(const ir::Node& node) {
  const auto is_op = [&](ir::Formula formula) { return is_formula(node.op(), formula); };
  using enum ir::Formula;
  return std::ranges::any_of(std::array{floor, ceil, round, sign}, is_op) && is_real(node.output());
}

/// The values that some layer's operands are computed from.
std::unordered_set<const ir::Value*> upstream_of_layers(const ir::Graph& graph) {
  std::unordered_set<const ir::Value*> upstream;
  for (const ir::Node& node : graph.nodes() | std::views::reverse) {
    if (acts_as_layer(node) ||
        std::ranges::any_of(node.outputs(), [&](const ir::Value* x) { return upstream.contains(x); })) {
      upstream.insert(node.inputs().begin(), node.inputs().end());
    }
  }
  return upstream;
}

/// Whether the least change in an operand can change a result altogether.
bool decides(const ir::Node& node) {
  if (!node.regions().empty()) {
    const auto holds_decision = [](const ir::Graph& region) { return std::ranges::any_of(region.nodes(), decides); };
    return !passes::holds_layer(node) && std::ranges::any_of(node.regions(), holds_decision);
  }
  return !node.as<ir::ShapeOf>() && !node.as<ir::Quantize>() && std::ranges::any_of(node.inputs(), is_real) &&
         std::ranges::any_of(node.outputs(), is_discrete) &&
         !(node.as<ir::Elementwise>() && only_picks_a_formula(node.output()));
}

ir::Value* logits_of(ir::Value* value) {
  const ir::Node* node = value->producer();
  const bool squashes = node->as<ir::Softmax>() || is_formula(node->op(), ir::Formula::sigmoid);
  return squashes ? node->input(0) : value;
}

/// `given` become further inputs of the copy.
ir::Graph copy_of(const ir::Graph& graph, const ir::Values& given, const ir::Values& outputs) {
  ir::Graph copy;
  ir::Builder builder(copy);
  ir::Twins twins;
  for (ir::Value* input : graph.inputs()) twins.set({input}, {copy.add_input(input->type())});
  for (const ir::Node& node : graph.nodes())
    twins.set(node.outputs(), builder.copy(node, twins.of(node.inputs())).outputs());
  copy.set_outputs(twins.of(outputs));
  for (const ir::Value* value : given) copy.replace_uses(twins.of(value), copy.add_input(value->type()));
  passes::prune(copy);
  return copy;
}

}  // namespace

bool acts_as_layer(const ir::Node& node) {
  return passes::holds_layer(node) || (is_linear(node.op()) && node.precision == Precision::int8);
}

Probes::Probes(const ir::Graph& graph) : graph_(graph), before_layers_(upstream_of_layers(graph)) {
  for (const ir::Node& node : graph.nodes()) follow(node);
  for (ir::Value* output : graph.outputs()) add_probe(output);
}

void Probes::follow(const ir::Node& node) {
  const auto reads = [&](const auto& holds) { return std::ranges::any_of(node.inputs(), holds); };
  const bool is_inexact = reads([&](const ir::Value* x) { return inexact_.contains(x); }) && !node.as<ir::ShapeOf>();
  // A list cannot be given, so whatever reads a decision's list is a part of that decision.
  const bool reads_decided_list =
      reads([&](const ir::Value* x) { return is_list(x) && deciders_.contains(x->producer()); });
  // Rounding for a layer's sake is the model's own quantization, whose errors add up as any others do.
  const bool rounds_answer = is_float_step(node) && !before_layers_.contains(node.output());
  if ((is_inexact && (decides(node) || rounds_answer)) || (reads_decided_list && !passes::holds_layer(node))) {
    deciders_.insert(&node);
    for (ir::Value* input : node.inputs()) add_probe(input);
    std::ranges::copy_if(node.outputs(), std::back_inserter(decisions_),
                         [](const ir::Value* x) { return !is_list(x) && !x->users().empty(); });
  } else if (is_inexact || acts_as_layer(node)) {
    inexact_.insert(node.outputs().begin(), node.outputs().end());
  }
  if (deciders_.contains(&node) || reads([&](const ir::Value* x) { return decided_.contains(x); })) {
    decided_.insert(node.outputs().begin(), node.outputs().end());
  }
}

void Probes::add_probe(ir::Value* value) {
  if (!inexact_.contains(value)) return;
  if (is_real(value) && std::ranges::count(probes_, value) == 0) probes_.push_back(value);
  // Saturated probabilities hide an error, until the one sample comes on which the model is in doubt.
  if (is_real(value) && logits_of(value) != value) add_probe(logits_of(value));
  if (!is_list(value) || !value->producer()->regions().empty()) return;
  for (ir::Value* part : value->producer()->inputs()) add_probe(part);
}

ir::Value* Probes::behind_output(size_t output) const {
  ir::Value* value = graph_.outputs()[output];
  while (is_discrete(value) && value->producer() && !value->producer()->inputs().empty())
    value = value->producer()->input(0);
  return std::ranges::count(probes_, value) > 0 && !decided_.contains(value) ? value : nullptr;
}

ir::Graph Probes::deciding() const {
  ir::Values outputs = probes_;
  outputs.insert(outputs.end(), decisions_.begin(), decisions_.end());
  return returning(graph_, outputs);
}

ir::Graph Probes::following(bool logits) const {
  ir::Values outputs = probes_;
  if (logits) std::ranges::transform(outputs, outputs.begin(), logits_of);
  return copy_of(graph_, decisions_, outputs);
}

ir::Graph returning(const ir::Graph& graph, const ir::Values& outputs) { return copy_of(graph, {}, outputs); }

}  // namespace hotgraph::builder

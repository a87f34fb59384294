#include "cpu/tail.h"

#include <cmath>

#include "cpu/simd/loops.h"

namespace hotgraph::cpu {
namespace {

using ir::Formula;

/// Null if the node has one operand.
const ir::Value* other_operand(const ir::Node& node, const ir::Value* link) {
  return node.inputs().size() == 1 ? nullptr : node.input(node.input(0) == link ? 1 : 0);
}

std::optional<float> scalar_of(const ir::Value* value) {
  const std::optional<Tensor> constant = value ? constant_elements(value) : std::nullopt;
  return constant && constant->size() == 1 ? std::optional(constant->aligned().values<float>()[0]) : std::nullopt;
}

bool continues(const ir::Node& node, const ir::Value* link) {
  if (!link->has_one_use() || link->users()[0] != &node) return false;
  if (!node.as<ir::Elementwise>() || node.inputs().size() > 2 || node.output()->dtype() != DType::float32) return false;
  const ir::Value* other = other_operand(node, link);
  if (!other || scalar_of(other)) return true;
  const int64_t count = element_count(other->dims());
  const int64_t channels = link->dims().back();
  return count == element_count(link->dims()) || (count == channels && (count == 1 || other->dims().back() == count));
}

}  // namespace

bool Tail::fits(Nodes nodes) {
  return std::ranges::adjacent_find(nodes, [](const ir::Node* node, const ir::Node* next) {
           return !continues(*next, node->output());
         }) == nodes.end();
}

const ir::Value* Tail::residual_of(Nodes nodes) {
  // It may follow a bias.
  for (size_t index = 1; index < std::min<size_t>(3, nodes.size()); ++index) {
    if (!ir::is_formula(nodes[index]->op(), Formula::add)) break;
    const ir::Value* other = other_operand(*nodes[index], nodes[index - 1]->output());
    if (element_count(other->dims()) > nodes[0]->output()->dims().back()) return other;
  }
  return nullptr;
}

Tail::Tail(const plan::Group& group, Frame& frame) : channels_(group.head().output()->dims().back()) {
  outlet_.stride = channels_;
  for (size_t index = 1; index < group.nodes.size(); ++index) {
    const ir::Node& node = *group.nodes[index];
    const Formula formula = node.as<ir::Elementwise>()->formula;
    const ir::Value* other = other_operand(node, group.nodes[index - 1]->output());
    const Step step{.loop = kFastestLoops.formula(formula, DType::float32),
                    .other = other ? bind(other, frame) : nullptr,
                    .other_stride = other && element_count(other->dims()) > channels_ ? channels_ : 0,
                    .other_is_first = node.input(0) == other};
    if (!steps_.empty() || !leave_to_outlet(formula, other, step)) steps_.push_back(step);
  }
}

const float* Tail::bind(const ir::Value* operand, Frame& frame) {
  const std::optional<float> scalar = scalar_of(operand);
  operands_.push_back(scalar ? Tensor::of({channels_}, std::vector(channels_, *scalar))
                             : frame.tensor_of(operand).aligned());
  return operands_.back().values<float>().data();
}

/// An outlet adds a bias, then a residual, then raises its results and then lowers them.
bool Tail::leave_to_outlet(Formula formula, const ir::Value* other, const Step& step) {
  if (formula == Formula::add && !is_limited_ && !outlet_.residual) {
    (step.other_stride == 0 && !outlet_.bias ? outlet_.bias : outlet_.residual) = step.other;
    outlet_.residual_stride = step.other_stride;
    return true;
  }
  const std::optional<float> limit = formula == Formula::relu ? 0 : scalar_of(other);
  if (!limit || std::isnan(*limit)) return false;
  if (formula == Formula::minimum) {
    outlet_.highest = std::min(outlet_.highest, *limit);
  } else if (formula == Formula::maximum || formula == Formula::relu) {
    outlet_.lowest = std::max(outlet_.lowest, *limit);
    outlet_.highest = std::max(outlet_.highest, *limit);
  } else {
    return false;
  }
  return is_limited_ = true;
}

void Tail::finish(const Outlet& outlet, int64_t pixel, int64_t pixels, int64_t channel, int64_t channels) const {
  for (const Step& step : steps_) {
    const bool is_one_run = channels == outlet.stride && (!step.other || step.other_stride == channels);
    const int64_t run = is_one_run ? pixels : 1;
    for (int64_t at = pixel; at < pixel + pixels; at += run) {
      float* results = outlet.results + at * outlet.stride + channel;
      std::array<const void*, 2> operands = {results, results};
      if (step.other) operands[step.other_is_first ? 0 : 1] = step.other + at * step.other_stride + channel;
      step.loop(operands.data(), results, run * channels);
    }
  }
}

}  // namespace hotgraph::cpu

#include "passes/precision/lowering.h"

#include <algorithm>
#include <ranges>

#include "base/bands.h"
#include "base/dims.h"
#include "ir/known_values.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/transformer.h"
#include "ir/verify.h"
#include "passes/matching.h"
#include "passes/passes.h"
#include "passes/precision/float_weights.h"
#include "passes/precision/layers.h"
#include "passes/pruning.h"

namespace hotgraph::passes {
namespace {

const Tensor* wide_constant_of(const ir::Value* value) {
  return value->dtype() == DType::float32 ? ir::constant_of(value) : nullptr;
}

bool fit_in(const Tensor& weights, Precision precision) { return precision != Precision::fp16 || fit_in_half(weights); }

}  // namespace

int64_t count_in(Precision precision, const Choices& choices) {
  return std::ranges::count(choices, precision, &Choice::precision);
}

bool can_be_compact(const ir::Node& layer) {
  return EightBitValues::suits(layer) && weight_count(layer) >= kFewWeights;
}

Lowering::Lowering(const ir::Graph& graph, Ranges ranges)
    : graph_(graph), is_calibrated_(!ranges.empty()), quantizer_(graph, std::move(ranges)) {}

Choices Lowering::narrowest(Precision precision) {
  Choices choices;
  for (const ir::Node* layer : layers_of(graph_)) choices.push_back({narrowest_for(*layer, precision)});
  return choices;
}

Precision Lowering::narrowest_for(const ir::Node& layer, Precision precision) {
  if (precision == Precision::int8) return quantizer_.takes(layer) ? precision : narrowest_for(layer, Precision::fp16);
  const auto is_unfit = [&](const ir::Value* x) {
    return wide_constant_of(x) && !fit_in(*wide_constant_of(x), precision);
  };
  // An Attention reads its bias as it is.
  return std::ranges::any_of(layer.inputs() | std::views::take(ir::Attention::kBias), is_unfit) ? Precision::fp32
                                                                                                : precision;
}

ir::Graph Lowering::lower(const Choices& choices) { return lower(choices, std::numeric_limits<int64_t>::max()); }

ir::Graph Lowering::lower_for_trial(const Choices& choices) {
  return is_calibrated_ ? lower(choices, kBandSize) : lower(choices);
}

ir::Graph Lowering::lower(const Choices& choices, int64_t most_rounded) {
  Order order{.most_rounded = most_rounded};
  for (const ir::Node* layer : layers_of(graph_)) {
    const Choice& choice = choices.at(order.marks.size());
    order.marks[layer] = choice.precision;
    if (is_compact_ && choice == Choice{Precision::fp16} && can_be_compact(*layer)) order.compact.insert(layer);
  }
  ir::Graph lowered = lower(graph_, order);
  if (is_compact_ || count_in(Precision::int8, choices) > 0) merge_scales(lowered);
  ir::verify(lowered);
  return lowered;
}

ir::Graph Lowering::lower(const ir::Graph& graph, Order& order) {
  Marks& marks = order.marks;
  mark_between_layers(graph, marks);
  const Marks embeddings = embeddings_of(graph, marks);
  ir::Graph lowered;
  ir::Builder builder(lowered);
  ir::Twins twins;
  Quantizer::Copy copy{builder, twins, marks};
  for (ir::Value* input : graph.inputs()) twins.set({input}, {lowered.add_input(input->type())});
  for (const ir::Node& node : graph.nodes()) {
    builder.origins = node.origins;
    builder.precision = Precision::int8;
    const Precision precision = marks[&node];
    if (precision == Precision::int8) {
      twins.set(node.outputs(), {quantizer_.add_layer(copy, node)});
    } else if (precision == Precision::fp16 && marks[quantizer_.layer_joined_at(node)] == Precision::int8) {
      twins.set(node.outputs(), {quantizer_.add_join(copy, node)});
    } else if (order.compact.contains(&node)) {
      builder.precision = precision;
      twins.set(node.outputs(), {add_compact_layer(builder, node, twins.of(node.input(0)))});
    } else if (embeddings.contains(&node) && fit_in(*wide_constant_of(node.input(0)), embeddings.at(&node))) {
      builder.precision = Precision::fp32;
      twins.set(node.outputs(), {add_lookup(builder, node, twins.of(node.input(1)), embeddings.at(&node))});
    } else {
      builder.precision = Precision::fp32;
      ir::Values operands = twins.of(node.inputs());
      const Tensor* weights = is_linear(node.op()) ? wide_constant_of(node.input(1)) : nullptr;
      if (precision != Precision::fp32 && weights && weights->size() <= order.most_rounded) {
        operands[1] = builder.constant(rounded(*weights, precision));
      }
      ir::Node& twin = builder.copy(node, operands);
      twin.precision = precision;
      std::ranges::transform(node.regions(), twin.regions().begin(),
                             [&](const ir::Graph& region) { return lower(region, order); });
      twins.set(node.outputs(), twin.outputs());
    }
  }
  lowered.set_outputs(twins.of(graph.outputs()));
  prune(lowered);
  return lowered;
}

ir::Value* Lowering::add_lookup(ir::Builder& builder, const ir::Node& lookup, ir::Value* indices, Precision precision) {
  const auto look_up = [&](const Tensor& table) {
    return builder.cast(builder.add(lookup.op(), {builder.constant(table), indices}), DType::float32);
  };
  const ir::Value* table = lookup.input(0);
  const bool is_integer = precision == Precision::int8 || (is_compact_ && lookup.as<ir::Gather>()->axis == 0);
  if (!is_integer) return look_up(rounded(*ir::constant_of(table), precision));
  if (!tables_.contains(table)) tables_[table] = quantize_table(*ir::constant_of(table));
  return builder.apply(ir::Formula::mul, {look_up(tables_[table].integers), look_up(tables_[table].steps)});
}

ir::Value* Lowering::add_compact_layer(ir::Builder& builder, const ir::Node& layer, ir::Value* x) {
  if (!compact_weights_.contains(&layer)) {
    const std::vector<float> steps(channels_of(layer.input(0)), 1);
    compact_weights_[&layer] = quantize_weights(layer, steps, quantizer_.means_of(layer.input(0)));
  }
  const IntegerWeights& integers = compact_weights_[&layer];
  ir::Value* sums =
      builder.add(layer.as<ir::Conv>() ? layer.op() : ir::MatMul{}, {x, builder.constant(integers.weights)});
  builder.precision = Precision::int8;
  return add_rescaling(builder, sums, integers);
}

Tensor Lowering::rounded(const Tensor& weights, Precision precision) {
  const auto [entry, is_new] = rounded_.try_emplace({weights.data(), weights.size(), precision});
  if (is_new) entry->second = round_weights(weights, precision);
  return entry->second.reshaped(weights.shape());
}

void lower_precision(ir::Graph& graph, Precision precision) {
  Lowering lowering(graph);
  graph = lowering.lower(lowering.narrowest(precision));
}

}  // namespace hotgraph::passes

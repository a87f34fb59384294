#include "passes/precision/quantizer.h"

#include <algorithm>

#include "base/error.h"
#include "ir/known_values.h"
#include "ir/ops/linear.h"
#include "ir/ops/numbers.h"
#include "ir/ops/reductions.h"
#include "ir/ops/sampling.h"
#include "passes/matching.h"
#include "passes/precision/layers.h"

namespace hotgraph::passes {
namespace {

using ir::Formula;

/// The steps for a value that the model has rounded itself. They are the model's own, unless its range is lopsided.
std::vector<float> trained_steps(const ir::Value* value, bool is_unsigned) {
  const int64_t channels = channels_of(value);
  const ir::Node* node = value->producer();
  while (node && (node->op().is_view() || node->as<ir::Pool>())) node = node->input(0)->producer();
  if (!node || !node->as<ir::QuantizedRange>()) return {};
  const Tensor* low = ir::constant_of(node->input(1));
  const Tensor* high = ir::constant_of(node->input(2));
  if (!low || !high) return {};
  const Tensor lows = low->aligned();
  const Tensor highs = high->aligned();
  const float limit =
      std::max(std::ranges::max(highs.values<float>()), std::ranges::min(lows.values<float>()) * -127 / 128);
  return std::vector(channels, (limit > 0 ? limit : 1) / top_level(is_unsigned));
}

/// A layer that reads an image's average has next to no work, so only its size speaks for INT8. In floats, that of
/// squeeze and excite can be applied to parts of the image as they are summed, and a large classifier, whose many
/// classes often nearly tie, adds less error.
bool stays_float(const ir::Node& layer, int64_t all_weights) {
  constexpr int64_t kClassifiersInModel = 10;
  const ir::Node* source = layer.input(0)->producer();
  while (source && is_reshape(*source)) source = source->input(0)->producer();
  if (!source || !source->as<ir::Reduce>()) return false;
  const int64_t count = weight_count(layer);
  const bool is_squeezing = source->input(0)->users().size() > 1;
  return is_squeezing ? count < kFewWeights : count >= kFewWeights && count < all_weights / kClassifiersInModel;
}

/// Whether a raised layer reads this result of a pooling, which need then not be made again from integers.
bool is_pooled_in_floats(const ir::Value* value, const Marks& marks) {
  return ir::produced_by<ir::Pool>(value) && std::ranges::any_of(value->users(), [&](const ir::Node* user) {
           return is_layer(*user) && marks.at(user) != Precision::int8;
         });
}

ir::Value* per_channel(ir::Builder& builder, const std::vector<float>& numbers) {
  return builder.constant(Tensor::of({std::ssize(numbers)}, numbers));
}

ir::Value* in_steps(ir::Builder& builder, ir::Value* x, std::vector<float> steps) {
  for (float& step : steps) step = 1 / step;
  return builder.apply(Formula::mul, {x, per_channel(builder, steps)});
}

/// Integers need all the digits of a float32, wherever they are stored.
ir::Value* as_floats(ir::Builder& builder, ir::Value* integers) {
  ir::Value* floats = builder.cast(integers, DType::float32);
  floats->producer()->precision = Precision::fp32;
  return floats;
}

}  // namespace

ir::Value* add_rescaling(ir::Builder& builder, ir::Value* sums, const IntegerWeights& weights) {
  ir::Value* scaled = builder.apply(Formula::mul, {sums, per_channel(builder, weights.scales)});
  return builder.apply(Formula::add, {scaled, per_channel(builder, weights.shifts)});
}

Quantizer::Quantizer(const ir::Graph& graph, Ranges ranges) : values_(graph), ranges_(std::move(ranges)) {
  for (const ir::Node* layer : layers_of(graph)) all_weights_ += weight_count(*layer);
}

std::span<const float> Quantizer::means_of(const ir::Value* value) const {
  const Range* range = values_.names().contains(value) ? range_of(value) : nullptr;
  return range ? range->means : std::span<const float>();
}

bool Quantizer::takes(const ir::Node& layer) const {
  return EightBitValues::suits(layer) && !stays_float(layer, all_weights_) &&
         values_.names().contains(layer.input(0)) && !steps_of(layer.input(0)).empty();
}

const ir::Node* Quantizer::layer_joined_at(const ir::Node& node) const {
  const EightBitValues::Join* join = values_.join_at(node);
  return join && !steps_of(join->skip).empty() ? join->layer : nullptr;
}

ir::Value* Quantizer::add_layer(Copy& copy, const ir::Node& layer) {
  const ir::Value* x = layer.input(0);
  if (!weights_.contains(&layer)) weights_[&layer] = quantize_weights(layer, steps_of(x), means_of(x));
  const IntegerWeights& rounded = weights_[&layer];
  ir::Builder& builder = copy.builder;
  ir::Value* integers = integers_of(copy, x);
  ir::Value* sums =
      builder.add(layer.as<ir::Conv>() ? layer.op() : ir::MatMul{}, {integers, builder.constant(rounded.weights)});
  return add_rescaling(builder, as_floats(builder, sums), rounded);
}

// The sum is taken in the skip's steps, so that its integers are added as they are.
ir::Value* Quantizer::add_join(Copy& copy, const ir::Node& node) const {
  const ir::Value* skip = values_.join_at(node)->skip;
  const Steps steps = steps_of(skip);
  ir::Builder& builder = copy.builder;
  ir::Value* integers = integers_of(copy, skip);
  ir::Value* branch = in_steps(builder, copy.twins.of(node.input(node.input(0) == skip ? 1 : 0)), steps);
  ir::Value* sum = builder.apply(Formula::add, {branch, as_floats(builder, integers)});
  return builder.apply(Formula::mul, {sum, per_channel(builder, steps)});
}

const Range* Quantizer::range_of(const ir::Value* value) const {
  const auto found = ranges_.find(values_.names().at(value));
  if (found == ranges_.end()) return nullptr;
  const auto& [name, range] = *found;
  require(std::ssize(range.limits) == channels_of(value) && range.means.size() == range.limits.size(),
          "the calibration is of another model: '{}' has {} channels there, and {} here", name, range.limits.size(),
          channels_of(value));
  return &range;
}

Quantizer::Steps Quantizer::steps_of(const ir::Value* value) const {
  Steps steps;
  for (const ir::Value* part : values_.parts_of(value)) {
    const Steps more = steps_of(part);
    if (more.empty()) return {};
    steps.insert(steps.end(), more.begin(), more.end());
  }
  if (steps.empty()) steps = trained_steps(value, values_.is_unsigned(value));
  if (!steps.empty()) return steps;
  if (const Range* range = range_of(value)) steps = range->limits;
  for (float& step : steps) step /= top_level(values_.is_unsigned(value));
  return steps;
}

ir::Value* Quantizer::integers_of(Copy& copy, const ir::Value* value) const {
  if (const auto made = copy.integers.find(value); made != copy.integers.end()) return made->second;
  ir::Builder& builder = copy.builder;
  const DType dtype = values_.is_unsigned(value) ? DType::uint8 : DType::int8;
  const auto parts = values_.parts_of(value);
  if (parts.empty() || is_pooled_in_floats(value, copy.marks)) {
    ir::Value* levels = in_steps(builder, copy.twins.of(value), steps_of(value));
    return copy.integers[value] = builder.add(ir::Quantize{dtype}, {levels});
  }
  const ir::Node& node = *value->producer();
  ir::Values operands = copy.twins.of(node.inputs());
  std::ranges::transform(parts, operands.begin(), [&](const ir::Value* part) { return integers_of(copy, part); });
  if (node.as<ir::Pad>()) operands.back() = builder.scalar(dtype, 0);
  return copy.integers[value] = builder.copy(node, operands).output();
}

}  // namespace hotgraph::passes

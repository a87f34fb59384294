#include "builder/compactor.h"

#include "builder/costs.h"
#include "passes/precision/layers.h"

namespace hotgraph::builder {
namespace {

/// Of the FP32 weights. The rest of the file takes it to no more than 30%.
constexpr double kLargestSize = 0.29;
/// If 8-bit weights alone cause more, nearly every layer has to be raised to make up for them.
constexpr double kWeightsShareOfError = 0.8;

}  // namespace

Mix Compactor::keep_small(Mix mix, std::span<const double> costs) const {
  const double plain_size = relative_size(mix);
  if (plain_size <= kLargestSize) return mix;
  lowering_.set_compact(true);
  if (relative_size(mix) < plain_size) {
    Mix wide = mix;
    std::ranges::replace(wide.choices, passes::Choice{Precision::int8}, passes::Choice{Precision::fp16});
    wide = measured(std::move(wide));
    if (wide.error > kWeightsShareOfError * bound_) wide = spare_layers(std::move(wide));
    if (wide.error <= bound_) {
      for (const size_t layer : mix.raised) mix.choices[layer] = wide.choices[layer];
      mix = measured(std::move(mix));
      return mix.error <= bound_ ? mix : raise_layers(mix, wide, bound_, costs, gauge_, rig_);
    }
  }
  lowering_.set_compact(false);
  return mix;
}

double Compactor::relative_size(const Mix& mix) const {
  return constant_bytes(lowering_.lower(mix.choices)) / constant_bytes(graph_);
}

Mix Compactor::measured(Mix mix) const {
  mix.error = gauge_.measure(mix.choices).error;
  return mix;
}

Mix Compactor::spare_layers(Mix wide) const {
  passes::Choices all_spared = wide.choices;
  for (size_t index = 0; const ir::Node* layer : passes::layers_of(graph_)) {
    passes::Choice& choice = all_spared[index++];
    choice.is_spared = choice.precision == Precision::fp16 && passes::can_be_compact(*layer);
  }
  if (all_spared == wide.choices) return wide;

  const std::vector<double> sizes = sizes_of(graph_);
  // Sparing takes a layer from a quarter of its FP32 size to a half.
  double room = 4 * (kLargestSize - relative_size(wide));
  for (const size_t layer : rank_layers(wide, all_spared, bound_, sizes, gauge_, rig_)) {
    if (sizes[layer] > room) continue;
    room -= sizes[layer];
    wide.choices[layer].is_spared = true;
  }
  return measured(std::move(wide));
}

}  // namespace hotgraph::builder

#include "builder/mixing.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace hotgraph::builder {
namespace {

/// Narrows the layers in their order, and takes what each one changes as its harm. So a layer is judged on the narrow
/// inputs that it will get, and the first to overflow is the one blamed. Runs of harmless layers cost one trial.
class Survey {
 public:
  Survey(const Mix& narrow, passes::Choices wide, std::span<const size_t> layers, double bound, Gauge& gauge,
         const Rig& rig)
      : narrow_(narrow.choices),
        gauge_(gauge),
        rig_(rig),
        layers_(layers),
        choices_(std::move(wide)),
        reading_(gauge.glance(choices_)) {
    Reading all = gauge.glance(narrow_);
    const double scale = deviation(all, reading_).error / narrow.error;
    const double allowed = bound * (std::isnormal(scale) ? scale : 1);
    harmless_ = allowed * allowed / 2 / static_cast<double>(layers.size());
    rehearse();
    assess(layers, std::move(all));
  }

  /// The squared error that each layer adds.
  const std::map<size_t, double>& harms() const { return harms_; }

 private:
  /// A GPU compiles a kernel for each way in which two precisions can meet. A random mix has most of them compiled at
  /// once, on all cores, and not one trial at a time.
  void rehearse() {
    passes::Choices choices = choices_;
    std::mt19937 coin(0);
    for (const size_t layer : layers_) {
      if (coin() % 2 == 0) choices[layer] = narrow_[layer];
    }
    gauge_.glance(choices);
  }

  /// `known` is the reading with these layers narrow too, if there is one already.
  void assess(std::span<const size_t> layers, std::optional<Reading> known) {
    rig_.report("finding the layers that lose most", std::ssize(harms_), std::ssize(layers_));
    passes::Choices choices = choices_;
    for (const size_t layer : layers) choices[layer] = narrow_[layer];
    Reading reading = known ? *std::move(known) : gauge_.glance(choices);
    const double harm = std::pow(deviation(reading, reading_).error, 2) / static_cast<double>(layers.size());
    if (layers.size() > 1 && harm > harmless_) {
      const size_t overflows = overflows_;
      assess(layers.first(layers.size() / 2), std::nullopt);
      assess(layers.subspan(layers.size() / 2),
             overflows == overflows_ ? std::optional(std::move(reading)) : std::nullopt);
      return;
    }
    for (const size_t layer : layers) harms_[layer] = harm;
    if (std::isinf(harm)) {
      // It stays wide, or it would hide what the later layers do.
      ++overflows_;
    } else {
      choices_ = std::move(choices);
      reading_ = std::move(reading);
    }
  }

  const passes::Choices& narrow_;
  Gauge& gauge_;
  const Rig& rig_;
  std::span<const size_t> layers_;
  passes::Choices choices_;
  Reading reading_;
  double harmless_ = 0;
  size_t overflows_ = 0;
  std::map<size_t, double> harms_;
};

}  // namespace

std::vector<size_t> rank_layers(const Mix& narrow, const passes::Choices& wide, double bound,
                                std::span<const double> costs, Gauge& gauge, const Rig& rig) {
  std::vector<size_t> layers;
  for (size_t layer = 0; layer < costs.size(); ++layer) {
    if (narrow.choices[layer] != wide[layer]) layers.push_back(layer);
  }
  const std::map<size_t, double> harms = Survey(narrow, wide, layers, bound, gauge, rig).harms();
  std::ranges::stable_sort(layers, std::greater(), [&](size_t layer) { return harms.at(layer) / costs[layer]; });
  return layers;
}

Mix raise_layers(const Mix& narrow, const Mix& wide, double bound, std::span<const double> costs, Gauge& gauge,
                 const Rig& rig) {
  const std::vector<size_t> layers = rank_layers(narrow, wide.choices, bound, costs, gauge, rig);
  size_t too_few = 0;
  size_t enough = layers.size();
  Mix best = wide;
  while (enough - too_few > 1) {
    rig.report("raising layers", std::ssize(layers) - (enough - too_few), std::ssize(layers));
    // Most models need only a few.
    const size_t count = std::min((too_few + enough) / 2, 2 * too_few + 1);
    Mix mix = narrow;
    for (const size_t layer : std::span(layers).first(count)) mix.choices[layer] = wide.choices[layer];
    mix.error = gauge.measure(mix.choices).error;
    (mix.error <= bound ? enough : too_few) = count;
    if (mix.error <= bound) best = std::move(mix);
  }
  best.raised = narrow.raised;
  best.raised.insert(best.raised.end(), layers.begin(), layers.begin() + enough);
  return best;
}

}  // namespace hotgraph::builder

#include "builder/narrowing.h"

#include <cmath>
#include <ranges>

#include "base/enum.h"
#include "base/error.h"
#include "builder/calibrator.h"
#include "builder/compactor.h"
#include "builder/costs.h"
#include "builder/mixing.h"
#include "passes/precision/layers.h"
#include "runtime/calibration_file.h"

namespace hotgraph::builder {
namespace {

/// docs/precision.md has the evidence.
constexpr double kDefaultFloatError = 0.02;
constexpr double kDefaultIntegerError = 0.05;

class Narrowing {
 public:
  Narrowing(ir::Signature& signature, const ir::Graph& original, Precision precision, const AccuracyOptions& options,
            Rig& rig)
      : signature_(signature), original_(original), precision_(precision), options_(options), rig_(rig) {
    accuracy_.max_error =
        options.max_error.value_or(precision == Precision::int8 ? kDefaultIntegerError : kDefaultFloatError);
    require(accuracy_.max_error >= 0, "the largest error cannot be {}", accuracy_.max_error);
    passes::UniqueNames unique;
    for (const ir::Node* layer : passes::layers_of(signature.graph)) names_.push_back(unique.take(*layer));
  }

  Narrowed run() {
    read_data();
    passes::Lowering lowering(signature_.graph, calibration_ ? calibration_->ranges : passes::Ranges());
    Mix mix{lowering.narrowest(precision_)};
    if (precision_ == Precision::int8 && !options_.samples) expect_ranges(mix.choices);
    if (accuracy_.max_error == kAnyError) {
      accuracy_.method = "there is no bound";
    } else if (calibration_ && !options_.samples) {
      raise_as_saved(mix);
      lowering.set_compact(calibration_->accuracy.is_compact);
    } else if (auto gauge = make_gauge(lowering)) {
      mix = meet_bound(std::move(mix), lowering, *gauge);
      if (precision_ == Precision::int8 && !mix.raised.empty()) {
        const Compactor compactor(signature_.graph, lowering, *gauge, rig_, accuracy_.max_error);
        mix = compactor.keep_small(std::move(mix), costs_of(signature_.graph, samples_));
      }
      accuracy_.error = mix.error;
    }
    accuracy_.is_compact = lowering.is_compact();
    for (const size_t layer : mix.raised)
      accuracy_.raised.push_back({names_[layer], mix.choices[layer].precision, mix.choices[layer].is_spared});
    if (accuracy_.work.empty()) {
      for (size_t layer = 0; const double share : work_of(signature_.graph, samples_))
        accuracy_.work[mix.choices[layer++].precision] += share;
    }
    if (calibration_) calibration_->accuracy = accuracy_;
    ir::Graph lowered = lowering.lower(mix.choices);
    std::swap(signature_.graph, lowered);
    return {accuracy_, std::move(calibration_)};
  }

 private:
  void read_data() {
    const bool is_integer = precision_ == Precision::int8;
    if (!options_.calibration.empty()) read_calibration();
    if (!options_.samples) return;
    std::optional<Calibrator> calibrator;
    if (is_integer && !calibration_) calibrator.emplace(signature_.graph, rig_);
    Reservoir reservoir;
    int64_t count = 0;
    read_samples(signature_, options_.samples, [&](const Sample& sample) {
      if (calibrator) calibrator->observe(sample);
      rig_.report("reading samples", ++count, 0);
      return reservoir.offer(sample) || is_integer;
    });
    samples_ = reservoir.take();
    if (calibrator) calibration_ = {weight_norm(signature_.graph), calibrator->ranges(options_.ranges)};
  }

  void read_calibration() {
    require(precision_ == Precision::int8, "a calibration is for int8, not for {}", name_of(precision_));
    calibration_ = runtime::read_calibration_file(options_.calibration);
    const double norm = weight_norm(signature_.graph);
    require(std::abs(calibration_->weight_norm - norm) <= 1e-6 * norm,
            "{} is the calibration of another model, or of other weights; calibrate this one on samples",
            options_.calibration.string());
  }

  void expect_ranges(const passes::Choices& choices) const {
    require(calibration_ || count_in(Precision::int8, choices) > 0,
            "int8 needs to know the range of each layer's inputs, and this model was not trained with them; pass "
            "typical inputs with --calibrate DATA, or a saved calibration with --calibration FILE");
  }

  void raise_as_saved(Mix& mix) {
    const Accuracy& saved = calibration_->accuracy;
    require(saved.error.value_or(kAnyError) <= options_.max_error.value_or(kAnyError),
            "the calibration was not shown to keep the error within {}; pass samples with --calibrate DATA as well",
            accuracy_.max_error);
    expect_same_part();
    for (const auto& [name, precision, is_spared] : saved.raised) {
      const size_t layer = std::ranges::find(names_, name) - names_.begin();
      require(layer < names_.size(), "the calibration is of another model: this one has no layer '{}'", name);
      mix.choices[layer] = {precision, is_spared};
      mix.raised.push_back(layer);
    }
    accuracy_.max_error = options_.max_error.value_or(saved.max_error);
    accuracy_.error = saved.error;
    accuracy_.method = saved.method;
    accuracy_.work = saved.work;
  }

  /// Signatures may share all their weights, and the error of one says nothing of another's.
  void expect_same_part() const {
    const passes::EightBitValues values(signature_.graph);
    const auto names = std::views::values(values.names());
    for (const std::string& name : std::views::keys(calibration_->ranges)) {
      require(std::ranges::find(names, name) != names.end(),
              "the calibration is of another signature or other outputs: there is no '{}' here; calibrate on samples",
              name);
    }
  }

  /// Nothing if there is no way to measure. The user's own samples must work, though.
  std::unique_ptr<Gauge> make_gauge(passes::Lowering& lowering) {
    try {
      std::vector<Sample> samples = samples_;
      std::string_view kind = "sample";
      if (samples.empty() && options_.example)
        std::tie(samples, kind) = std::pair(first_samples(signature_, *options_.example), "given input");
      if (samples.empty()) std::tie(samples, kind) = std::pair(seeded_samples(signature_), "seeded input");
      auto gauge = std::make_unique<Gauge>(original_, signature_.graph, lowering, samples, rig_);
      accuracy_.method = fmt::format("on {} {}{}", samples.size(), kind, samples.size() == 1 ? "" : "s");
      samples_ = std::move(samples);
      return gauge;
    } catch (const runtime::MemoryError&) {
      throw;
    } catch (const Unmeasurable& reason) {
      accuracy_.method = reason.what();
    } catch (const Error& error) {
      if (options_.samples) throw;
      accuracy_.method = fmt::format("it needs samples: {}", error.what());
    }
    return nullptr;
  }

  /// INT8 layers are raised to FP16, once FP16 itself meets the bound; any other type's to FP32.
  Mix meet_bound(Mix narrowest, passes::Lowering& lowering, Gauge& gauge) const {
    const Deviation first = gauge.measure(narrowest.choices);
    narrowest.error = first.error;
    if (first.error <= accuracy_.max_error) return narrowest;
    if (count_in(Precision::fp32, narrowest.choices) == std::ssize(names_)) {
      fail("the error cannot be kept within {}: with every layer in fp32, {} is still off by {:.2g}",
           accuracy_.max_error, gauge.layer_before(first.probe).label(), first.error);
    }
    const bool is_integer = count_in(Precision::int8, narrowest.choices) > 0;
    const Mix wide = meet_bound({lowering.narrowest(is_integer ? Precision::fp16 : Precision::fp32)}, lowering, gauge);
    for (const size_t layer : wide.raised) narrowest.choices[layer] = wide.choices[layer];
    if (!wide.raised.empty()) {
      narrowest = {narrowest.choices, gauge.measure(narrowest.choices).error, wide.raised};
      if (narrowest.error <= accuracy_.max_error) return narrowest;
    }
    return raise_layers(narrowest, wide, accuracy_.max_error, costs_of(signature_.graph, samples_), gauge, rig_);
  }

  ir::Signature& signature_;
  const ir::Graph& original_;
  Precision precision_;
  const AccuracyOptions& options_;
  Rig& rig_;
  std::vector<std::string> names_;  ///< Of the layers.
  std::vector<Sample> samples_;
  std::optional<runtime::Calibration> calibration_;
  Accuracy accuracy_;
};

}  // namespace

Narrowed narrow(ir::Signature& signature, const ir::Graph& original, Precision precision,
                const AccuracyOptions& options, Rig& rig) {
  return Narrowing(signature, original, precision, options, rig).run();
}

}  // namespace hotgraph::builder

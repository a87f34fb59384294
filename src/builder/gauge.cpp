#include "builder/gauge.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "base/dims.h"
#include "base/error.h"
#include "ir/ops/random.h"
#include "ir/ops/reductions.h"
#include "passes/precision/layers.h"

namespace hotgraph::builder {
namespace {

constexpr size_t kGlancedSamples = 4;
/// One sample with this many numbers, as a segmentation has, says as much as several.
constexpr size_t kPlentyOfValues = 1 << 15;

bool draws_numbers(const ir::Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [](const ir::Node& node) {
    return node.as<ir::Random>() || std::ranges::any_of(node.regions(), draws_numbers);
  });
}

/// Whether two probes surely hold the same elements in the same order. The passes may move a transpose past a decision.
bool are_twins(const ir::Value* a, const ir::Value* b) {
  const auto chosen_axis = [](const ir::Value* value) -> std::optional<int> {
    const auto* choice = value->has_one_use() ? value->users()[0]->as<ir::ArgReduce>() : nullptr;
    return choice && value->shape().has_rank() ? std::optional(normalize_axis(choice->axis, value->shape().rank()))
                                               : std::nullopt;
  };
  return (a->is_output() && b->is_output()) ||
         (a->shape() == b->shape() && chosen_axis(a) && chosen_axis(a) == chosen_axis(b));
}

bool is_filled(const Trace& trace) { return trace.shape != Trace().shape; }

}  // namespace

Gauge::Gauge(const ir::Graph& original, const ir::Graph& optimized, passes::Lowering& lowering,
             std::vector<Sample> samples, Rig& rig)
    : probes_(optimized),
      lowering_(lowering),
      samples_(std::move(samples)),
      rig_(rig),
      expected_(samples_.size(), std::vector<Trace>(probes_.values().size())) {
  if (probes_.values().empty()) {
    throw Unmeasurable(
        passes::layers_of(optimized).empty()
            ? "the model has no float32 layers"
            : "outside its loops and branches, no float that the model returns or decides by depends on a layer");
  }
  const bool is_whole = expect_from_original(original, optimized.outputs().size());
  if (!is_whole || probes_.has_decisions() || draws_numbers(optimized)) expect_from_optimized(optimized);
  if (std::ranges::all_of(expected_ | std::views::join, [](const Trace& trace) { return trace.values.empty(); })) {
    throw Unmeasurable("the model's results are empty on these inputs");
  }
}

bool Gauge::expect_from_original(const ir::Graph& original, size_t outputs) {
  const Probes theirs(original);
  ir::Values wanted;
  std::vector<size_t> places;
  for (size_t output = 0; output < outputs; ++output) {
    ir::Value* twin = theirs.behind_output(output);
    const ir::Value* probe = probes_.behind_output(output);
    if (!twin || !probe || !are_twins(twin, probe)) continue;
    wanted.push_back(twin);
    places.push_back(std::ranges::find(probes_.values(), probe) - probes_.values().begin());
  }
  if (wanted.empty()) return false;
  rig_.load(returning(original, wanted));
  for (size_t sample = 0; sample < samples_.size(); ++sample) {
    rig_.report("running the model in fp32", sample, std::ssize(samples_));
    try {
      for (size_t index = 0; const Tensor& value : rig_.run(samples_[sample]))
        expected_[sample][places[index++]] = Trace(value);
    } catch (const Error&) {
      // Only the optimized graph takes an odd batch for two towers, or fits in little memory.
      return false;
    }
  }
  return std::ranges::all_of(expected_.front(), is_filled);
}

void Gauge::expect_from_optimized(const ir::Graph& optimized) {
  const size_t count = probes_.values().size();
  rig_.load(probes_.deciding());
  for (size_t sample = 0; sample < samples_.size(); ++sample) {
    rig_.report("running the model in fp32", sample, std::ssize(samples_));
    const Tensors values = rig_.run(samples_[sample]);
    if (sample == 0 && draws_numbers(optimized) && rig_.run(samples_[sample]) != values) {
      throw Unmeasurable("the model's answers are random");
    }
    for (size_t probe = 0; probe < count; ++probe) {
      if (expected_[sample][probe].shape != values[probe].shape()) expected_[sample][probe] = Trace(values[probe]);
    }
    samples_[sample].insert(samples_[sample].end(), values.begin() + count, values.end());
  }
}

Deviation Gauge::measure(const passes::Choices& choices) {
  return deviation(read(choices, samples_.size(), false), expected_);
}

std::map<const ir::Value*, double> Gauge::measure_each(const passes::Choices& choices) {
  const Reading reading = read(choices, samples_.size(), false);
  std::map<const ir::Value*, double> errors;
  for (size_t probe = 0; const ir::Value* value : probes_.values())
    errors[value] = error_at(probe++, reading, expected_);
  return errors;
}

Reading Gauge::glance(const passes::Choices& choices) {
  const auto is_large = [](const Trace& trace) { return trace.values.size() >= kPlentyOfValues; };
  const bool one_will_do = std::ranges::all_of(expected_.front(), is_large);
  return read(choices, one_will_do ? 1 : std::min(samples_.size(), kGlancedSamples), true);
}

Reading Gauge::read(const passes::Choices& choices, size_t samples, bool logits) {
  const ir::Graph lowered = lowering_.lower_for_trial(choices);
  const Probes twins(lowered);
  require(
      twins.values().size() == probes_.values().size(),
      "the narrow graph is measured at {} places, and the model at {}; to build it unchecked, pass --max-error none",
      twins.values().size(), probes_.values().size());
  rig_.load(twins.following(logits));
  Reading reading(samples, std::vector<Trace>(probes_.values().size()));
  for (size_t sample = 0; sample < samples; ++sample) {
    runtime::Tally tally;
    const Tensors values = rig_.run(samples_[sample], &tally);
    // The answer is right, but it took a second run. Empty traces count as an infinite error.
    if (tally.has_overflowed) break;
    std::ranges::transform(values, reading[sample].begin(), [](const Tensor& value) { return Trace(value); });
  }
  return reading;
}

const ir::Node& Gauge::layer_before(size_t probe) const {
  std::unordered_set<const ir::Node*> seen;
  for (std::deque<const ir::Node*> queue = {probes_.values()[probe]->producer()};; queue.pop_front()) {
    if (passes::holds_layer(*queue.front())) return *queue.front();
    for (const ir::Value* input : queue.front()->inputs()) {
      if (input->producer() && seen.insert(input->producer()).second) queue.push_back(input->producer());
    }
  }
}

}  // namespace hotgraph::builder

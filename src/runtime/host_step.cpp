#include "runtime/host_step.h"

#include <array>

#include "base/stopwatch.h"
#include "base/trace.h"
#include "host/evaluate.h"
#include "ir/ops/sources.h"
#include "plan/description.h"
#include "runtime/slow_paths.h"

namespace hotgraph::runtime {
namespace {

/// Why no program took the node.
std::string_view slow_reason(const ir::Node& node) {
  const auto touches = [&](const auto& holds) {
    return std::ranges::any_of(node.inputs(), holds) || std::ranges::any_of(node.outputs(), holds);
  };
  if (node.has_effects()) return "checks, variables and random numbers are left to the host";
  if (touches([](const ir::Value* x) { return x->dtype() == DType::string; })) return "strings are left to the host";
  if (touches([](const ir::Value* x) { return !x->shape().is_static(); }))
    return "shapes depend on the data, so the host interprets them";
  return node.regions().empty() ? "the device has no kernel for these ops or types"
                                : "the device cannot run all that is inside, so the host interprets it";
}

class HostStep final : public Step {
 public:
  explicit HostStep(const ir::Graph& graph) : graph_(graph) {}

  Tensors run(std::span<const Tensor> operands, Tally* tally) override {
    if (tally) {
      for (const ir::Node& node : graph_.nodes()) {
        if (!node.as<ir::Constant>()) tally->host_ops.emplace(node.op().name());
      }
    }
    const TraceRange range("host ops");
    return tally && tally->profiler ? run_profiled(operands, *tally->profiler) : host::evaluate(graph_, operands);
  }

  void add_to(Outline& outline) const override {
    for (const ir::Node& node : graph_.nodes()) add_slow_node(outline, node, slow_reason(node));
  }

 private:
  /// Each node is a step of its own.
  Tensors run_profiled(std::span<const Tensor> operands, Profiler& profiler) const {
    std::unordered_map<const ir::Value*, Tensor> known;
    const auto define = [&](const ir::Values& values, std::span<const Tensor> tensors) {
      for (size_t index = 0; index < values.size(); ++index) known[values[index]] = tensors[index];
    };
    const auto read = [&](const ir::Values& values) {
      Tensors tensors;
      for (const ir::Value* value : values) tensors.push_back(known.at(value));
      return tensors;
    };
    define(graph_.inputs(), operands);
    std::vector<StepProfile> steps;
    for (const ir::Node& node : graph_.nodes()) {
      const auto [results, us] = time(node, read(node.inputs()));
      define(node.outputs(), results);
      if (node.as<ir::Constant>()) continue;
      StepProfile& step = steps.emplace_back(plan::name_step(std::array{&node}));
      step.tactic = "host";
      step.slow_reason = slow_reason(node);
      step.us = us;
    }
    profiler.add_run(this, std::move(steps));
    return read(graph_.outputs());
  }

  /// The node's results, and its microseconds. One with effects runs only once, or the call could take another way.
  static std::pair<Tensors, double> time(const ir::Node& node, const Tensors& operands) {
    Tensors results;
    std::vector<double> samples;
    const auto sample = [&] { samples.push_back(milliseconds_of([&] { results = host::evaluate(node, operands); })); };
    node.has_effects() ? sample() : repeat_for(0, sample);
    return {std::move(results), 1000 * typical(samples)};
  }

  const ir::Graph& graph_;
};

}  // namespace

std::unique_ptr<Step> make_host_step(const ir::Graph& graph) { return std::make_unique<HostStep>(graph); }

}  // namespace hotgraph::runtime

#include "runtime/step.h"

#include "base/dims.h"
#include "base/error.h"
#include "host/control.h"
#include "ir/builder.h"
#include "ir/known_values.h"
#include "passes/passes.h"
#include "plan/late.h"
#include "runtime/host_step.h"
#include "runtime/plan_cache.h"
#include "runtime/slices.h"
#include "runtime/slow_paths.h"

namespace hotgraph::runtime {
namespace {

class LateStep final : public Step {
 public:
  LateStep(const ir::Graph& graph, plan::Backend& backend, bool simulate_rounding)
      : graph_(graph), backend_(backend), options_{.simulate_rounding = simulate_rounding} {
    for (const ir::Node& node : graph.nodes()) {
      if (const ir::Value* size = plan::size_operand(node); size && !size->producer()) sizes_.insert(size->index());
    }
  }

  Tensors run(std::span<const Tensor> operands, Tally* tally) override {
    PlanCache::Key key{.shapes = shapes_of(operands)};
    for (const size_t index : sizes_) key.shapes.push_back(to_ints(operands[index]));
    const auto make = [&] {
      const ir::Graph fixed = passes::specialize(with_sizes(operands), std::span(key.shapes).first(operands.size()));
      return std::make_shared<Plan>(fixed, backend_, options_);
    };
    return plans_.get(key, make)->run(operands, tally);
  }

  size_t bytes() const override { return plans_.bytes(); }

  void add_to(Outline& outline) const override {
    outline.buffer_bytes += bytes();
    for (const ir::Node& node : graph_.nodes())
      add_slow_node(outline, node, "shapes depend on the data, so a call compiles for each new one");
  }

 private:
  /// Enough for every level of an image pyramid.
  static constexpr size_t kMostPlans = 32;
  static constexpr size_t kMostBytes = size_t{1} << 30;

  ir::Graph with_sizes(std::span<const Tensor> operands) const {
    ir::Graph copy;
    ir::Builder builder(copy);
    ir::Values inputs;
    for (const ir::Value* input : graph_.inputs()) inputs.push_back(copy.add_input(input->type()));
    for (const size_t index : sizes_) inputs[index] = builder.constant(operands[index].clone());
    copy.set_outputs(builder.splice(graph_, inputs));
    return copy;
  }

  const ir::Graph& graph_;
  plan::Backend& backend_;
  plan::CompileOptions options_;
  std::set<size_t> sizes_;  ///< The inputs whose values a plan is made for.
  PlanCache plans_{kMostPlans, kMostBytes};
};

class ControlStep final : public Step {
 public:
  ControlStep(const ir::Graph& graph, plan::Backend& backend, const plan::CompileOptions& options)
      : graph_(graph), waits_(backend.is_accelerator()) {
    for (const ir::Graph& region : node().regions())
      regions_.push_back(std::make_unique<Pipeline>(region, backend, options));
  }

  Tensors run(std::span<const Tensor> operands, Tally* tally) override {
    if (tally) tally->host_ops.emplace(node().op().name());
    Tensors all;
    for (const ir::Value* input : node().inputs()) {
      all.push_back(input->producer() ? *ir::constant_of(input) : operands[input->index()]);
    }
    const auto run_region = [&](size_t region, std::span<const Tensor> inputs) {
      return regions_[region]->run(inputs, tally);
    };
    all = in_context([&] { return node().label(); }, [&] { return host::steer(node(), all, run_region); });
    Tensors results;
    for (const ir::Value* output : graph_.outputs()) results.push_back(all[output->index()]);
    return results;
  }

  size_t bytes() const override {
    size_t total = 0;
    for (const auto& region : regions_) total += region->bytes();
    return total;
  }

  void add_to(Outline& outline) const override {
    if (waits_) add_slow_node(outline, node(), "the host steers them, and waits for the GPU at every turn");
    for (const auto& region : regions_) region->add_to(outline);
  }

 private:
  /// Only its constants come before it.
  const ir::Node& node() const { return graph_.nodes().back(); }

  const ir::Graph& graph_;
  bool waits_;
  std::vector<std::unique_ptr<Pipeline>> regions_;
};

}  // namespace

std::unique_ptr<Step> make_step(const plan::Stage& stage, plan::Backend& backend, const plan::CompileOptions& options) {
  if (stage.place == plan::Place::late)
    return std::make_unique<LateStep>(stage.graph, backend, options.simulate_rounding);
  if (stage.place == plan::Place::control) return std::make_unique<ControlStep>(stage.graph, backend, options);
  return make_host_step(stage.graph);
}

}  // namespace hotgraph::runtime

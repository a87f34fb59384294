#include "cuda/every_tactic.h"

#include <gtest/gtest.h>

#include "backends/cases/compare.h"
#include "cuda/backend.h"
#include "cuda/gpu.h"
#include "cuda/library.h"
#include "host/evaluate.h"

namespace hotgraph::cuda {
namespace {

/// The tuner's winners, with that of each of `steps` replaced by its tactic number `turn`. No other fusion runs.
plan::Tuning forced(plan::Tuning tuning, const Blueprint& blueprint, std::span<const Step* const> steps, size_t turn) {
  for (auto& [key, winner] : tuning) {
    for (const Fusion& fusion : blueprint.fusions) {
      if (key.ends_with(fusion.step.problem)) winner = "apart";
    }
    for (const Step* step : steps) {
      if (!step->problem.empty() && key.ends_with(step->problem))
        winner = step->tactics[turn % step->tactics.size()].name;
    }
  }
  return tuning;
}

/// On all cores, and not one turn at a time.
void compile_every_tactic(const Blueprint& blueprint, const Gpu& gpu) {
  std::vector<Kernel> kernels;
  for (const Step* step : blueprint.steps_and_fusions()) {
    for (const Tactic& tactic : step->tactics) std::ranges::move(tactic.write(), std::back_inserter(kernels));
  }
  const Gpu::Scope scope(gpu);
  Library(gpu, DiskCache::of_user()).load(kernels, {});
}

}  // namespace

void expect_every_tactic_to_be_right(const cases::Example& example, Precision precision) {
  const auto& [graph, inputs] = example;
  const std::vector<Tensor> expected = host::evaluate(graph, inputs);
  const auto backend = make_backend(0);
  const Gpu gpu(0, backend->budget());
  const Blueprint blueprint = draft(graph, gpu.target());
  compile_every_tactic(blueprint, gpu);
  const auto tuned = backend->compile(graph, {.tune = true});
  cases::expect_close(tuned->instantiate()->run(inputs), expected, precision);

  std::vector<std::vector<Tensor>> checked;
  const std::vector<const Step*> all = blueprint.steps_and_fusions();
  for (const std::span steps :
       {std::span(all).first(blueprint.steps.size()), std::span(all).last(blueprint.fusions.size())}) {
    size_t turns = 0;
    for (const Step* step : steps) turns = std::max(turns, step->tactics.size());
    for (size_t turn = 0; turn < turns; ++turn) {
      std::string names;
      for (const Step* step : steps) names += step->tactics[turn % step->tactics.size()].name + "; ";
      SCOPED_TRACE(names);
      backend->adopt(forced(backend->tuning(), blueprint, steps, turn));
      const auto program = backend->compile(graph, {});
      const auto execution = program->instantiate();
      const std::vector<Tensor> first = execution->run(inputs);
      // Most tactics give the same bits, and to compare those is far quicker.
      if (std::ranges::count(checked, first) == 0)
        cases::expect_close(checked.emplace_back(first), expected, precision);
      EXPECT_TRUE(execution->run(inputs) == first) << "a second run gave other bits";
    }
  }
}

}  // namespace hotgraph::cuda

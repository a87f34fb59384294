#include "cuda/every_tactic.h"

#include <gtest/gtest.h>

#include "backends/cases/compare.h"
#include "cuda/backend.h"
#include "cuda/gpu.h"
#include "host/evaluate.h"

namespace hotgraph::cuda {
namespace {

/// The tuner's winners, with each step's replaced by its tactic number `turn`.
plan::Tuning forced(plan::Tuning tuning, const Blueprint& blueprint, size_t turn) {
  for (auto& [key, winner] : tuning) {
    for (const Step& step : blueprint.steps) {
      if (!step.problem.empty() && key.ends_with(step.problem)) winner = step.tactics[turn % step.tactics.size()].name;
    }
  }
  return tuning;
}

}  // namespace

void expect_every_tactic_to_be_right(const cases::Example& example, Precision precision) {
  const auto& [graph, inputs] = example;
  const std::vector<Tensor> expected = host::evaluate(graph, inputs);
  const auto backend = make_backend(0);
  const Blueprint blueprint = draft(graph, Gpu(0, backend->budget()).target());
  const auto tuned = backend->compile(graph, {.tune = true});
  cases::expect_close(tuned->instantiate()->run(inputs), expected, precision);

  size_t turns = 0;
  for (const Step& step : blueprint.steps) turns = std::max(turns, step.tactics.size());
  for (size_t turn = 0; turn < turns; ++turn) {
    SCOPED_TRACE(turn);
    backend->adopt(forced(backend->tuning(), blueprint, turn));
    const auto program = backend->compile(graph, {});
    const auto execution = program->instantiate();
    const std::vector<Tensor> first = execution->run(inputs);
    cases::expect_close(first, expected, precision);
    EXPECT_TRUE(execution->run(inputs) == first) << "a second run gave other bits";
  }
}

}  // namespace hotgraph::cuda

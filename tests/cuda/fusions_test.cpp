// Which runs of layers are offered as one kernel. tactics_test.cpp checks their results, where there is a GPU.
#include <map>
#include <set>

#include <gtest/gtest.h>

#include "backends/cases/draft.h"
#include "cuda/compiler.h"
#include "cuda/networks.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/sampling.h"
#include "passes/passes.h"

namespace hotgraph::cuda {
namespace {

ir::Graph narrow_graph(const cases::OpCase& op_case) {
  ir::Graph graph = op_case.make().graph;
  if (!op_case.name.starts_with("integer")) passes::lower_precision(graph, Precision::fp16);
  return graph;
}

TEST(Fusions, TakeEachRunWhole) {
  for (const cases::OpCase& op_case : cases::run_cases()) {
    if (op_case.name.find("concat") != std::string::npos) continue;
    const ir::Graph graph = narrow_graph(op_case);
    const Blueprint blueprint = draft(graph, kHopper);
    ASSERT_EQ(blueprint.fusions.size(), 1) << op_case.name;
    // In some, a pooling only narrows an input, or two steps after the run read its result with strides.
    const size_t before = blueprint.steps[0].groups[0].head().as<ir::Pool>() ? 1 : 0;
    const size_t after = op_case.name.find("read_with_strides") == std::string::npos ? 0 : 2;
    EXPECT_EQ(before + blueprint.fusions[0].count + after, blueprint.steps.size()) << op_case.name;
  }
}

TEST(Fusions, Compile) {
  std::set<std::string> sources;
  for (const cases::OpCase& op_case : cases::run_cases()) {
    const ir::Graph graph = narrow_graph(op_case);
    for (const Blueprint blueprint = draft(graph, kHopper); const Step* step : blueprint.steps_and_fusions()) {
      for (const Tactic& tactic : step->tactics) {
        for (const Kernel& kernel : tactic.write()) {
          EXPECT_LE(kernel.grid.shared_bytes, kHopper.shared_bytes) << op_case.name << ' ' << tactic.name;
          if (step->groups.size() > 1 && !op_case.name.ends_with("_int8")) sources.insert(kernel.source);
        }
      }
    }
  }
  const Compiler compiler(kHopper.architecture, kHopper.architecture, 13, DiskCache::of_user());
  for (const std::string& code : compiler.compile_all(std::vector(sources.begin(), sources.end()), {}))
    EXPECT_TRUE(code.starts_with("\177ELF"));
}

TEST(Fusions, DoNotPoolBeforeAFunctionThatFalls) {
  const auto fusions_with_factor = [](double factor) {
    cases::Example example;
    cases::Draft d(example);
    ir::Value* y = d.add(ir::Conv{ir::Window::dense(2)}, {d.input({1, 18, 18, 64}), d.weights({3, 3, 64, 64})});
    y = d.apply(ir::Formula::mul, {y, d.number(factor)});
    example.graph.set_outputs({d.add(ir::Pool{ir::Pooling::max, {2, 2}, {{2, 2}, {1, 1}, {0, 0}, {0, 0}}}, {y})});
    passes::lower_precision(example.graph, Precision::fp16);
    return draft(example.graph, kHopper).fusions.size();
  };
  EXPECT_EQ(fusions_with_factor(2), 1);
  EXPECT_EQ(fusions_with_factor(-2), 0);
}

TEST(Fusions, DoNotRunAShortcutBeforeALayerThatItReads) {
  for (const bool through_concat : {false, true}) {
    cases::Example example;
    cases::Draft d(example);
    const auto conv = [&](ir::Value* x) {
      return d.add(ir::Conv{ir::Window::dense(2)}, {x, d.weights({1, 1, x->dims()[3], 32})});
    };
    ir::Value* x = conv(d.input({2, 16, 16, 320}));
    ir::Value* first = conv(x);
    ir::Value* shortcut =
        through_concat ? conv(d.add(ir::Concat{3}, {first, x})) : d.apply(ir::Formula::mul, {conv(x), first});
    example.graph.set_outputs({d.apply(ir::Formula::add, {shortcut, conv(first)})});
    passes::lower_precision(example.graph, Precision::fp16);

    std::set<const ir::Node*> done;
    for (const Blueprint blueprint = draft(example.graph, kHopper); const Step& step : blueprint.steps) {
      for (const ir::Node* node : step.groups[0].nodes) {
        for (const ir::Value* input : node->inputs()) {
          const ir::Node* maker = input->producer();
          if (maker && maker->as<ir::Concat>()) maker = maker->input(0)->producer();
          EXPECT_TRUE(!maker || maker->inputs().empty() || done.contains(maker)) << through_concat;
        }
        done.insert(node);
      }
    }
  }
}

TEST(Fusions, LeaveOnlyANestedConcatenationToCopy) {
  for (const cases::OpCase& op_case : cases::run_cases()) {
    if (op_case.name.find("concat") == std::string::npos) continue;
    const ir::Graph graph = narrow_graph(op_case);
    const auto concatenates = [](const Step& step) { return step.groups[0].head().as<ir::Concat>() != nullptr; };
    EXPECT_EQ(std::ranges::count_if(draft(graph, kHopper).steps, concatenates),
              op_case.name.find("others_read") != std::string::npos ? 1 : 0)
        << op_case.name;
  }
}

}  // namespace
}  // namespace hotgraph::cuda

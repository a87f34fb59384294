#include <unordered_map>

#include "host/evaluate.h"
#include "hotgraph/error.h"
#include "ir/ops/control.h"
#include "ir/ops/linear.h"
#include "ir/recurrence.h"
#include "passes/matching.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

// Unrolled steps fuse and need no loop on the device, but each is more to compile.
constexpr int64_t kMostUnrolledNodes = 1500;
constexpr int64_t kLargestCounter = 16;
// The weights of a wider recurrence fit in no GPU's registers.
constexpr int64_t kMostResidentUnits = 1024;

using Known = std::vector<std::optional<Tensor>>;

bool is_small(const ir::Value* value) {
  return value->shape().is_static() && element_count(value->dims()) <= kLargestCounter;
}

/// Runs as much of a region as small, known values decide.
Known run_known(const ir::Graph& region, const Known& inputs) {
  std::unordered_map<const ir::Value*, std::optional<Tensor>> values;
  for (const ir::Value* input : region.inputs()) values[input] = inputs[input->index()];
  for (const ir::Node& node : region.nodes()) {
    if (!is_pure(node) || !std::ranges::all_of(node.outputs(), is_small)) continue;
    std::vector<Tensor> operands;
    for (const ir::Value* input : node.inputs()) {
      if (const auto& known = values[input]) operands.push_back(*known);
    }
    if (operands.size() < node.inputs().size()) continue;
    const std::vector<Tensor> results = host::evaluate(node, operands);
    for (const ir::Value* output : node.outputs()) values[output] = results[output->index()];
  }
  Known outputs;
  for (const ir::Value* output : region.outputs()) outputs.push_back(values[output]);
  return outputs;
}

std::optional<int64_t> trip_count(const ir::Node& loop, int64_t most) {
  Known state;
  for (const ir::Value* input : loop.inputs()) {
    const Tensor* constant = is_small(input) ? ir::constant_of(input) : nullptr;
    state.push_back(constant ? std::optional(*constant) : std::nullopt);
  }
  try {
    for (int64_t trips = 0; trips <= most; ++trips) {
      const std::optional<Tensor> goes_on = run_known(loop.regions()[0], state)[0];
      if (!goes_on || goes_on->size() != 1) break;
      if (!goes_on->values<bool>()[0]) return trips;
      state = run_known(loop.regions()[1], state);
    }
  } catch (const Error&) {
    return std::nullopt;  // The user hears of it if the loop ever runs.
  }
  return std::nullopt;
}

/// The nodes that compute something. An inner loop counts as many, since it may yet unroll.
int64_t size_of(const ir::Graph& region) {
  int64_t size = 0;
  for (const ir::Node& node : region.nodes()) {
    size += node.as<ir::While>() ? kMostUnrolledNodes : node.inputs().empty() ? 0 : 1;
    for (const ir::Graph& inner : node.regions()) size += size_of(inner);
  }
  return size;
}

}  // namespace

Replacement unroll_loop(Rewriter& rewriter, const ir::Node& node) {
  if (!node.as<ir::While>() || std::ranges::any_of(node.regions()[0].nodes(), &ir::Node::has_effects)) return {};
  const ir::Graph& body = node.regions()[1];
  const auto trips = trip_count(node, std::clamp<int64_t>(kMostUnrolledNodes / (size_of(body) + 1), 1, kMostTrips));
  if (!trips) return {};
  ir::Values state = node.inputs();
  for (int64_t trip = 0; trip < *trips; ++trip) state = rewriter.splice(body, state);
  return state;
}

Replacement unroll_loop_without_products(Rewriter& rewriter, const ir::Node& node) {
  const auto multiplies = [](const ir::Node& inner) { return inner.as<ir::MatMul>() != nullptr; };
  if (!node.as<ir::While>() || std::ranges::any_of(node.regions()[1].nodes(), multiplies)) return {};
  return unroll_loop(rewriter, node);
}

Replacement unroll_loop_unless_recurrent(Rewriter& rewriter, const ir::Node& node) {
  const auto recurrence = ir::Recurrence::of(node);
  return recurrence && recurrence->units <= kMostResidentUnits ? Replacement() : unroll_loop(rewriter, node);
}

Replacement bypass_loop(Rewriter& /*rewriter*/, const ir::Node& node) {
  if (!node.as<ir::While>() || node.has_effects()) return {};
  const ir::Graph& body = node.regions()[1];
  ir::Values results = node.outputs();
  for (ir::Value*& result : results) {
    const size_t index = result->index();
    if (result->is_used() && body.outputs()[index] == body.inputs()[index]) result = node.input(index);
  }
  return results == node.outputs() ? Replacement() : results;
}

}  // namespace hotgraph::passes

#include "backends/cases/draft.h"
#include "ir/known_values.h"
#include "ir/ops/control.h"
#include "ir/ops/indexing.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/views.h"

namespace hotgraph::cases {
namespace {

using enum DType;
using enum ir::Formula;

struct Sizes {
  int64_t steps;
  int64_t rows;
  int64_t units;
};

/// Builds one step from this step's row of each sequence, and the state. The first of the new state is the output.
using Cell = std::function<ir::Values(ir::Builder&, const ir::Values& inputs, const ir::Values& state)>;

/// Returns every step's output, and the final state. The loop ends early at `limit`, if there is one.
ir::Values recur(Draft& d, const ir::Values& sequences, const ir::Values& state, const Cell& cell,
                 ir::Value* limit = nullptr) {
  const int64_t steps = sequences[0]->dims()[0];
  ir::Values operands = {d.scalar(int32, 0), limit ? limit : d.scalar(int32, 0),
                         d.input({steps, state[0]->dims()[0], state[0]->dims()[1]})};
  for (const ir::Values& more : {state, sequences}) operands.insert(operands.end(), more.begin(), more.end());
  std::vector<ir::Graph> regions(2);
  for (ir::Graph& region : regions) {
    for (const ir::Value* operand : operands) region.add_input(operand->type());
  }

  ir::Builder test(regions[0]);
  const auto is_before = [&](ir::Value* end) { return test.apply(less, {regions[0].inputs()[0], end}); };
  ir::Value* goes_on = is_before(test.scalar(int32, steps));
  regions[0].set_outputs({limit ? test.apply(logical_and, {goes_on, is_before(regions[0].inputs()[1])}) : goes_on});

  ir::Builder b(regions[1]);
  ir::Values next = regions[1].inputs();
  const auto first_sequence = next.begin() + 3 + std::ssize(state);
  ir::Values inputs;
  for (ir::Value* sequence : std::span(first_sequence, next.end()))
    inputs.push_back(b.add(ir::Gather{}, {sequence, next[0]}));
  std::ranges::copy(cell(b, inputs, {next.begin() + 3, first_sequence}), next.begin() + 3);
  next[2] = b.add(ir::Scatter{}, {next[2], b.reshape(next[0], {1}), next[3]});
  next[0] = b.apply(add, {next[0], b.scalar(int32, 1)});
  regions[1].set_outputs(next);

  const ir::Values results = d.add_node(ir::While{}, operands, std::move(regions)).outputs();
  return {results.begin() + 2, results.begin() + 3 + std::ssize(state)};
}

Tensor weights(Draft& d, const Dims& shape, int64_t depth) { return *ir::constant_of(d.weights(shape, depth)); }

ir::Value* times(ir::Builder& b, ir::Value* x, const Tensor& kernel, bool transposed = false) {
  return b.add(ir::MatMul{false, transposed}, {x, b.constant(kernel)});
}

ir::Values gates(ir::Builder& b, ir::Value* x, int64_t count) { return b.add_node(ir::Split{1, count}, {x}).outputs(); }

ir::Values lstm(Draft& d, Sizes s, bool is_masked, ir::Value* limit = nullptr) {
  const Tensor kernel = weights(d, {s.units, 4 * s.units}, s.units);
  const Tensor bias = weights(d, {4 * s.units}, 1);
  ir::Values sequences = {d.input({s.steps, s.rows, 4 * s.units})};
  if (is_masked) sequences.push_back(d.input({s.steps, s.rows, 1}, boolean));
  const Cell cell = [&](ir::Builder& b, const ir::Values& inputs, const ir::Values& state) {
    const ir::Values z =
        gates(b, b.apply(add, {b.apply(add, {inputs[0], times(b, state[0], kernel)}), b.constant(bias)}), 4);
    const auto gated = [&](int gate, ir::Value* x) { return b.apply(mul, {b.apply(sigmoid, {z[gate]}), x}); };
    ir::Value* c = b.apply(add, {gated(1, state[1]), gated(0, b.apply(tanh, {z[2]}))});
    ir::Values next = {gated(3, b.apply(tanh, {c})), c};
    for (size_t index = 0; is_masked && index < next.size(); ++index)
      next[index] = b.apply(select, {inputs[1], next[index], state[index]});
    return next;
  };
  return recur(d, sequences, {d.input({s.rows, s.units}), d.input({s.rows, s.units})}, cell, limit);
}

/// The older kind, whose second product waits for the first.
ir::Values gru(Draft& d, Sizes s) {
  const Tensor gate_kernel = weights(d, {s.units, 2 * s.units}, s.units);
  const Tensor kernel = weights(d, {s.units, s.units}, s.units);
  const Cell cell = [&](ir::Builder& b, const ir::Values& inputs, const ir::Values& state) {
    const ir::Values x = gates(b, inputs[0], 3);
    const ir::Values z = gates(b, times(b, state[0], gate_kernel), 2);
    const auto gated = [&](int gate, ir::Value* y) {
      return b.apply(mul, {b.apply(sigmoid, {b.apply(add, {x[gate], z[gate]})}), y});
    };
    ir::Value* candidate = b.apply(tanh, {b.apply(add, {x[2], times(b, gated(0, state[0]), kernel, true)})});
    return ir::Values{b.apply(add, {candidate, gated(1, b.apply(sub, {state[0], candidate}))})};
  };
  return recur(d, {d.input({s.steps, s.rows, 3 * s.units})}, {d.input({s.rows, s.units})}, cell);
}

/// `mix` comes between the state and its product.
ir::Values plain(Draft& d, Sizes s, const std::function<ir::Value*(ir::Builder&, ir::Value*)>& mix) {
  const Tensor kernel = weights(d, {s.units, s.units}, s.units);
  const Cell cell = [&](ir::Builder& b, const ir::Values& inputs, const ir::Values& state) {
    return ir::Values{b.apply(tanh, {b.apply(add, {inputs[0], times(b, mix(b, state[0]), kernel)})})};
  };
  return recur(d, {d.input({s.steps, s.rows, s.units})}, {d.input({s.rows, s.units})}, cell);
}

}  // namespace

void add_recurrent_cases(Table& table) {
  for (const Sizes& s : std::vector<Sizes>{{9, 1, 64}, {5, 3, 21}, {4, 67, 512}, {3, 1100, 40}, {0, 2, 16}}) {
    table.add(fmt::format("recurrent lstm {}", Dims{s.steps, s.rows, s.units}),
              [=](Draft& d) { return lstm(d, s, false); });
  }
  table.add("recurrent lstm with a mask", [](Draft& d) { return lstm(d, {7, 5, 48}, true); });
  table.add("recurrent lstm that ends early",
            [](Draft& d) { return lstm(d, {7, 2, 32}, false, d.given(Tensor::scalar(4))); });
  table.add("recurrent gru", [](Draft& d) { return gru(d, {6, 11, 136}); });
  table.add("recurrent plain",
            [](Draft& d) { return plain(d, {6, 4, 24}, [](ir::Builder&, ir::Value* x) { return x; }); });
  table.add("recurrent with rows that mix", [](Draft& d) {
    return plain(d, {3, 16, 16}, [](ir::Builder& b, ir::Value* x) { return b.transpose(x, {1, 0}); });
  });
}

}  // namespace hotgraph::cases

#include "cuda/codegen/cell.h"

#include "base/error.h"
#include "ir/known_values.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"

namespace hotgraph::cuda {
namespace {

constexpr std::string_view kLoop = R"({setup}    for (int step = 0;; ++step) {{
{step}    }}
{ending})";

bool is_scalar_constant(const ir::Value* value) { return ir::constant_of(value) && element_count(value->dims()) == 1; }

/// Spells out each part of each value as one number.
class CellWriter {
 public:
  CellWriter(const ir::Recurrence& recurrence, const LoopBuffers& buffers, KernelWriter& writer)
      : loop_(recurrence), buffers_(buffers), writer_(writer) {}

  std::string write() {
    const ir::Graph& body = loop_.body();
    for (const ir::Value* state : body.inputs()) begin(state);
    step_ += fmt::format("      if (!{}) break;\n", element(loop_.condition().outputs()[0], 0));
    // The step's inputs load while the blocks wait for each other.
    for (const ir::Node& node : body.nodes()) {
      for (int part = 0; node.as<ir::Gather>() && part < loop_.parts_of(node.output()); ++part)
        element(node.output(), part);
    }
    std::string updates;
    for (const ir::Value* state : body.inputs()) updates += advance(state);
    return fmt::format(kLoop, fmt::arg("setup", setup_), fmt::arg("step", step_ + updates),
                       fmt::arg("ending", ending_));
  }

 private:
  void begin(const ir::Value* state) {
    const size_t index = state->index();
    const ir::Node* write = loop_.sequence_write(index);
    if (loop_.is_invariant(state)) return;
    const auto result = buffers_.results.find(index);
    const std::string to = result == buffers_.results.end() ? "" : writer_.output(result->second);
    if (write) {
      if (to.empty()) return;
      sequences_[index] = fmt::format("{}, {}", to, spread(write->input(2), state->dims()[0]));
      for (int part = 0; !loop_.overwrites(*write) && part < loop_.parts_of(write->input(2)); ++part)
        setup_ += fmt::format("    cell.copy_steps({}, {}, {});\n", writer_.input(buffers_.sources.at(state)),
                              sequences_[index], part);
      return;
    }
    for (int part = 0; part < loop_.parts_of(state); ++part) {
      const std::string name = fmt::format("state{}_{}", index, part);
      setup_ += fmt::format("    auto {} = cell.load({}, {})[0];\n", name, source(state, state), part);
      names_[{state, part}] = names_[{loop_.condition().inputs()[index], part}] = name;
      if (!to.empty()) ending_ += fmt::format("    cell.store({}, {}, {}, {});\n", name, to, spread(state), part);
    }
  }

  /// Computes the state's next value, and returns the statements that put it in place.
  std::string advance(const ir::Value* state) {
    std::string updates;
    if (loop_.is_invariant(state)) return updates;
    const ir::Node* write = loop_.sequence_write(state->index());
    const ir::Value* next = write ? write->input(2) : loop_.body().outputs()[state->index()];
    for (int part = 0; part < loop_.parts_of(next); ++part) {
      if (!write) {
        updates += fmt::format("      {} = {};\n", element(state, part), define(step_, element(next, part)));
      } else if (sequences_.contains(state->index())) {
        const std::array arguments = {element(next, part), sequences_[state->index()], std::to_string(part),
                                      element(write->input(1), 0)};
        step_ += fmt::format("      cell.store({});\n", fmt::join(arguments, ", "));
      }
    }
    return updates;
  }

  std::string element(const ir::Value* value, int part) {
    if (loop_.matrix_of(value).columns == 1) part = 0;
    if (!names_.contains({value, part})) names_.emplace(std::pair(value, part), compute(value, part));
    return names_[{value, part}];
  }

  std::string compute(const ir::Value* value, int part) {
    if (is_scalar_constant(value)) return writer_.scalar(*ir::constant_of(value));
    if (loop_.is_invariant(value))
      return define(setup_, fmt::format("cell.load({}, {})[0]", source(value, value), part));
    const ir::Node& node = *value->producer();
    if (node.op().is_view())
      return element(node.input(0), part + static_cast<int>(node.op().view(node, value->index()).offset / loop_.units));
    if (node.as<ir::Gather>()) {
      const std::array arguments = {source(node.input(0), value), std::to_string(part), element(node.input(1), 0)};
      return define(step_, fmt::format("cell.load({})", fmt::join(arguments, ", "))) + "[0]";
    }
    if (node.as<ir::MatMul>()) {
      const auto index = std::ranges::find(loop_.products, &node) - loop_.products.begin();
      const std::string sums =
          define(step_, fmt::format("product{}.multiply({}, step)", index, element(node.input(0), 0)));
      for (int other = 0; other < loop_.parts_of(value); ++other)
        names_[{value, other}] = fmt::format("{}[{}]", sums, other);
      return names_[{value, part}];
    }
    std::vector<std::string> operands;
    for (const ir::Value* input : node.inputs()) operands.push_back(element(input, part));
    return define(step_, pointwise_expression(node, operands));
  }

  std::string define(std::string& statements, std::string_view value) {
    statements += fmt::format("      const auto v{} = {};\n", defined_, value);
    return fmt::format("v{}", defined_++);
  }

  /// The pointer to a value, and the Spread with which `read`, which is that value or one step of it, lies there.
  std::string source(const ir::Value* value, const ir::Value* read) {
    if (!sources_.contains(read)) {
      const std::string pointer = writer_.input(buffers_.sources.at(value));
      sources_[read] = fmt::format("{}, {}", pointer, spread(read, read == value ? 1 : value->dims()[0]));
    }
    return sources_[read];
  }

  /// Of a sequence of `steps` values like this one.
  std::string spread(const ir::Value* value, int64_t steps = 1) {
    const auto [rows, columns] = loop_.matrix_of(value);
    return writer_.value("Spread", Spread{.row = static_cast<int>(rows == 1 ? 0 : columns),
                                          .column = columns == 1 ? 0 : 1,
                                          .step = static_cast<int>(rows * columns),
                                          .steps = static_cast<int>(steps)});
  }

  const ir::Recurrence& loop_;
  const LoopBuffers& buffers_;
  KernelWriter& writer_;
  std::map<std::pair<const ir::Value*, int>, std::string> names_;
  std::map<const ir::Value*, std::string> sources_;
  /// The pointer and the Spread of each sequence that is written.
  std::map<size_t, std::string> sequences_;
  std::string setup_;
  std::string step_;
  std::string ending_;
  int defined_ = 0;
};

}  // namespace

LoopBuffers::LoopBuffers(const ir::Recurrence& recurrence, const Job& job) {
  for (const ir::Graph& region : recurrence.loop->regions()) {
    for (const ir::Value* input : region.inputs()) sources[input] = job.operand(input->index());
    for (const ir::Node& node : region.nodes()) {
      if (node.inputs().empty() && !is_scalar_constant(node.output()))
        sources[node.output()] = job.placement.buffer(node.output());
    }
  }
  for (const ir::Value* result : job.group.outputs) results[result->index()] = job.placement.buffer(result);
}

std::string write_cell(const ir::Recurrence& recurrence, const LoopBuffers& buffers, KernelWriter& writer) {
  return CellWriter(recurrence, buffers, writer).write();
}

}  // namespace hotgraph::cuda

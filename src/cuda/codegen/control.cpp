// If and While become conditional nodes of the CUDA graph, so that the host need not wait to see what to launch.
#include "base/error.h"
#include "cuda/codegen/cell.h"
#include "plan/memory.h"

namespace hotgraph::cuda {
namespace {

struct Move {
  Buffer from;
  Buffer to;
  int64_t count;
};

/// A kernel's writer, with room for the handle that all but plain kernels are given.
KernelWriter writer_with_handle() {
  KernelWriter writer;
  writer.value("unsigned long long", uint64_t{0});
  return writer;
}

Step finish(KernelWriter writer, std::string_view call, Grid grid, Flow flow) {
  Kernel kernel = std::move(writer).finish("control.cuh", call, grid);
  kernel.flow = flow;
  return only({std::move(kernel)});
}

/// All in one launch, so no move may write what another reads.
Step move_all(std::span<const Move> moves, Flow flow = Flow::plain) {
  KernelWriter writer = writer_with_handle();
  std::string calls = "await_previous_kernel()";
  int64_t longest = 1;
  for (const auto& [from, to, count] : moves) {
    const std::array arguments = {writer.input(from), writer.output(to), writer.value("int", static_cast<int>(count))};
    calls += fmt::format(";\n  carry({})", fmt::join(arguments, ", "));
    longest = std::max(longest, count);
  }
  return finish(std::move(writer), calls, grid_for(longest), flow);
}

/// From `sources`, which has an entry for each of the head's results, to those of them that are used.
std::vector<Move> moves_to_results(const Job& job, std::span<const Buffer> sources) {
  std::vector<Move> moves;
  for (const ir::Value* result : job.group.outputs) {
    moves.push_back({sources[result->index()], job.placement.buffer(result), element_count(result->dims())});
  }
  return moves;
}

std::vector<Buffer> operands_from(const Job& job, size_t first) {
  std::vector<Buffer> operands;
  for (size_t index = first; index < job.head().inputs().size(); ++index) operands.push_back(job.operand(index));
  return operands;
}

}  // namespace

Step lower_if(const Job& job) {
  const auto branches = job.head().regions();
  const std::vector<Buffer> arguments = operands_from(job, 1);
  for (size_t branch = 0;; ++branch) {
    KernelWriter writer = writer_with_handle();
    const std::array selection = {writer.input(job.operand(0)), writer.value("int", static_cast<int>(branch)),
                                  writer.value("int", static_cast<int>(branches.size() - 1))};
    const std::string call = fmt::format("enter_if_selected(p.a0, {})", fmt::join(selection, ", "));
    job.blueprint.steps.push_back(finish(std::move(writer), call, {.blocks = 1, .threads = 1}, Flow::opens_branch));

    const std::vector<Buffer> results = add_steps(branches[branch], arguments, job.target, job.blueprint);
    Step last = move_all(moves_to_results(job, results), Flow::closes);
    if (branch + 1 == branches.size()) return last;
    job.blueprint.steps.push_back(std::move(last));
  }
}

Step lower_while(const Job& job) {
  if (auto step = lower_recurrence(job)) return *std::move(step);
  const ir::Graph& body = job.head().regions()[1];
  std::vector<Step>& steps = job.blueprint.steps;

  // State that the body passes through untouched is read where it lies.
  std::vector<Buffer> state = operands_from(job, 0);
  std::vector<const ir::Value*> changing;
  std::vector<Move> moves;
  for (const ir::Value* input : body.inputs()) {
    if (body.outputs()[input->index()] == input) continue;
    changing.push_back(input);
    moves.push_back({state[input->index()], reserve(job.blueprint, input->type()), element_count(input->dims())});
    state[input->index()] = moves.back().to;
  }
  steps.push_back(move_all(moves));

  const auto test_condition = [&](Flow flow) {
    const Buffer condition = add_steps(job.head().regions()[0], state, job.target, job.blueprint)[0];
    KernelWriter writer = writer_with_handle();
    const std::string call = fmt::format("continue_while(p.a0, {})", writer.input(condition));
    steps.push_back(finish(std::move(writer), call, {.blocks = 1, .threads = 1}, flow));
  };
  test_condition(Flow::opens_loop);

  const std::vector<Buffer> next = add_steps(body, state, job.target, job.blueprint);
  std::vector<Move> rescues;
  for (size_t slot = 0; slot < changing.size(); ++slot) {
    const size_t index = changing[slot]->index();
    moves[slot].from = next[index];
    // The next value may be a piece of the old state, which is about to be overwritten.
    if (std::ranges::count(changing, plan::storage_of(body.outputs()[index]).root) > 0) {
      rescues.push_back({next[index], reserve(job.blueprint, changing[slot]->type()), moves[slot].count});
      moves[slot].from = rescues.back().to;
    }
  }
  if (!rescues.empty()) steps.push_back(move_all(rescues));
  steps.push_back(move_all(moves));
  test_condition(Flow::closes);
  return move_all(moves_to_results(job, state));
}

}  // namespace hotgraph::cuda

#include <limits>

#include "base/dims.h"
#include "base/error.h"
#include "base/hash.h"
#include "cuda/codegen/cell.h"
#include "ir/known_values.h"
#include "ir/ops/linear.h"
#include "plan/storage.h"

namespace hotgraph::cuda {
namespace {

/// Of a thread's 255 registers.
constexpr int64_t kMostWeightRegisters = 160;
/// Longer bodies have more operands than a kernel's parameters can name.
constexpr size_t kMostNodes = 96;

constexpr std::string_view kKernel = R"(Cell<{units}> cell({shape});
{products}  await_previous_kernel();
  for (; cell.block_rows() > 0; cell.move_to_next_pass()) {{
{cell}  }})";

struct Problem {
  ir::Recurrence loop;
  LoopBuffers buffers;
  Target target;

  int64_t depth() const { return round_up(loop.units, 16 * kRecurrentWarps); }
  /// What a product's factors are rounded to.
  DType factor_dtype(const ir::Node& product) const {
    const DType given = product.output()->dtype();
    const DType dtype = given == DType::float32 ? plan::storage_dtype(product.precision) : given;
    return target.has_tensor_cores_for(dtype) ? dtype : DType::float32;
  }
  Dims mailbox_shape(const ir::Node& product) const {
    return {std::max<int64_t>(loop.most_steps, 1) * loop.rows, words_for(product, depth())};
  }
  int64_t words_for(const ir::Node& product, int64_t elements) const {
    return ceil_div(elements * static_cast<int64_t>(size_of(factor_dtype(product))), 4);
  }

  // These depend on the units that one block has.
  int64_t weight_registers(int units) const {
    int64_t words = 0;
    for (const ir::Node* product : loop.products)
      words += round_up(loop.parts_of(product->output()) * units, 16) * words_for(*product, depth());
    return words / kBlockThreads;
  }
  int shared_bytes(int units) const {
    int pitch = 0;
    for (const ir::Node* product : loop.products)
      pitch = std::max(pitch, partial_pitch(loop.parts_of(product->output()) * units));
    return kRecurrentWarps * (kBlockThreads / units) * pitch * static_cast<int>(sizeof(float));
  }
};

Kernel clearing_kernel(const Problem& problem, const ir::Node& product, const Buffer& mailboxes) {
  KernelWriter writer;
  const std::string words = writer.value("int", static_cast<int>(problem.words_for(product, problem.loop.units)));
  return map_kernel(std::move(writer), Epilogue(mailboxes, problem.mailbox_shape(product)), 4, "recurrence.cuh",
                    fmt::format("empty_mailbox({}, at)", words));
}

std::vector<Kernel> kernels_for(const Problem& problem, int units, const Recurring& shape, int64_t blocks) {
  std::vector<Kernel> kernels;
  KernelWriter writer;
  Workspace workspace;
  std::string products;
  for (const ir::Node* product : problem.loop.products) {
    const DType dtype = problem.factor_dtype(*product);
    const int parts = problem.loop.parts_of(product->output());
    const Buffer mailboxes = workspace.take(DType::uint32, element_count(problem.mailbox_shape(*product)));
    const Spread strides =
        product->as<ir::MatMul>()->transpose_b ? Spread{1, shape.units} : Spread{parts * shape.units, 1};
    const bool may_overflow = dtype == DType::float16 && dtype != product->output()->dtype();
    const std::array arguments = {writer.input(problem.buffers.sources.at(product->input(1))),
                                  writer.value("Spread", strides), writer.output(mailboxes),
                                  may_overflow ? writer.output({Buffer::kAlarm, 0, DType::int32}) : "nullptr"};
    products += fmt::format("  const ResidentProduct<{}, {}, {}, {}> product{}(cell, {});\n", stored_type(dtype), units,
                            problem.depth(), parts, kernels.size(), fmt::join(arguments, ", "));
    kernels.push_back(clearing_kernel(problem, *product, mailboxes));
  }
  const std::string cell = write_cell(problem.loop, problem.buffers, writer);
  const std::string call =
      fmt::format(kKernel, fmt::arg("units", units), fmt::arg("shape", writer.value("Recurring", shape)),
                  fmt::arg("products", products), fmt::arg("cell", cell));
  const Grid grid{
      .blocks = blocks, .threads = kBlockThreads, .shared_bytes = problem.shared_bytes(units), .cooperative = true};
  kernels.push_back(std::move(writer).finish("recurrence.cuh", call, grid));
  return kernels;
}

/// Each block has a multiprocessor to itself, and as few rows as that allows.
std::optional<Tactic> tactic_for(const std::shared_ptr<const Problem>& problem, int units, size_t workspace_bytes) {
  const ir::Recurrence& loop = problem->loop;
  const int64_t unit_blocks = ceil_div(loop.units, units);
  const int64_t most_groups = problem->target.multiprocessors / unit_blocks;
  if (most_groups == 0 || problem->weight_registers(units) > kMostWeightRegisters ||
      problem->shared_bytes(units) + kBlockThreads * sizeof(float) > problem->target.shared_bytes) {
    return std::nullopt;
  }
  const int64_t passes = ceil_div(loop.rows, most_groups * (kBlockThreads / units));
  const int64_t block_rows = ceil_div(loop.rows, most_groups * passes);
  const int64_t blocks = unit_blocks * ceil_div(loop.rows, block_rows * passes);
  const Recurring shape{static_cast<int>(loop.rows), static_cast<int>(loop.units), unit_blocks,
                        static_cast<int>(block_rows)};
  const double step_us = 1 + 0.02 * block_rows + 0.002 * problem->weight_registers(units);
  const std::string name = fmt::format("resident, {} units", units);
  return Tactic{name, name, false, 5 + step_us * loop.most_steps * passes, workspace_bytes, [=] {
                  return kernels_for(*problem, units, shape, blocks);
                }};
}

}  // namespace

std::optional<Step> lower_recurrence(const Job& job) {
  const auto loop = ir::Recurrence::of(job.head());
  const auto is_unchanged = [&](const ir::Value* result) {
    return loop->is_invariant(loop->body().inputs()[result->index()]);
  };
  // TensorFlow's "no limit" on the steps is the largest integer.
  if (!loop || loop->body().nodes().size() > kMostNodes || std::ranges::any_of(job.group.outputs, is_unchanged) ||
      loop->most_steps > std::numeric_limits<int>::max() / 8 / loop->rows / loop->units) {
    return std::nullopt;
  }
  const auto problem = std::make_shared<const Problem>(*loop, LoopBuffers(*loop, job), job.target);
  Workspace workspace;
  Step step{.problem = fmt::format("recurrence {}x{}x{}", loop->most_steps, loop->rows, loop->units)};
  for (const ir::Node* product : loop->products) {
    workspace.take(DType::uint32, element_count(problem->mailbox_shape(*product)));
    step.problem += fmt::format(" {}x{}", problem->factor_dtype(*product), loop->parts_of(product->output()));
  }
  KernelWriter writer;
  step.problem += fmt::format(" {:.6}", digest(write_cell(*loop, problem->buffers, writer)));
  for (const int units : {8, 16, 32}) {
    if (auto tactic = tactic_for(problem, units, workspace.bytes())) step.tactics.push_back(*std::move(tactic));
  }
  return step.tactics.empty() ? std::nullopt : std::optional(std::move(step));
}

}  // namespace hotgraph::cuda

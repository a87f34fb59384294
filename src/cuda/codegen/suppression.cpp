#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/lowerings.h"

namespace hotgraph::cuda {
namespace {

/// The whole GPU can compare this many pairs of boxes sooner than one block would compare those that matter.
constexpr int64_t kMostTabledPairs = int64_t{kMostTabledBoxes} * kMostTabledBoxes;

/// A function, since a kernel may read the rules only once the previous one has ended.
std::string rules_reader(KernelWriter& writer, const Job& job) {
  const std::array rules = {writer.input(job.operand(3)), writer.input(job.operand(4)), writer.input(job.operand(5))};
  return fmt::format("[&] {{ return SuppressionRules{{widen(*{})}}; }}", fmt::join(rules, "), widen(*"));
}

}  // namespace

Step lower_non_max_suppression(const Job& job) {
  const int64_t batch = job.operand_dims(1)[0];
  const int64_t count = job.operand_dims(1)[1];
  const int64_t limit = job.result_dims()[1];
  const int64_t words = ceil_div(count, kWarpSize);
  const bool has_table = count > 0 && batch * count * count <= kMostTabledPairs;
  Workspace workspace;
  const Sorted sorted{workspace.take(DType::float32, batch * count), workspace.take(DType::int32, batch * count)};
  const Buffer table = workspace.take(DType::uint32, has_table ? batch * words * count : 0);
  const auto candidates = [&](KernelWriter& writer) {
    const std::array members = {writer.input(job.operand(0)), writer.output(sorted.values),
                                writer.input(sorted.indices), writer.output(table),
                                writer.value("int", static_cast<int>(count))};
    return fmt::format("Candidates<{}>{{{}}}", stored_type(job.operand(0).dtype), fmt::join(members, ", "));
  };

  std::vector<Kernel> kernels;
  if (count > 0) kernels = sort_kernels(job.operand(1), batch, count, count, sorted, workspace);
  if (has_table) {
    KernelWriter writer;
    const std::array arguments = {candidates(writer), rules_reader(writer, job)};
    const std::string call = fmt::format("find_overlaps({})", fmt::join(arguments, ", "));
    kernels.push_back(
        std::move(writer).finish("suppression.cuh", call, grid_for(batch * words * round_up(count, kBlockThreads))));
  }

  KernelWriter writer;
  const std::array members = {candidates(writer), writer.output(job.result_or_scratch(0, workspace)),
                              writer.output(job.result_or_scratch(1, workspace)),
                              writer.output(workspace.take(DType::float32, batch * limit * 4)),
                              writer.value("int", static_cast<int>(limit))};
  const std::array arguments = {rules_reader(writer, job), writer.value("bool", has_table),
                                writer.output(job.result_or_scratch(2, workspace))};
  const std::string call = fmt::format("Suppressor({}).run({})", fmt::join(members, ", "), fmt::join(arguments, ", "));
  kernels.push_back(
      std::move(writer).finish("suppression.cuh", call, {.blocks = batch, .threads = kSuppressionThreads}));
  return only(std::move(kernels), workspace.bytes());
}

}  // namespace hotgraph::cuda

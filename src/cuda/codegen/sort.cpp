#include <bit>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/lowerings.h"

namespace hotgraph::cuda {
namespace {

/// Longer runs would take longer to make than to merge.
constexpr int64_t kLongestFirstRun = 128;

DType key_dtype(DType dtype) {
  if (!is_float(dtype)) return dtype;
  return dtype == DType::float64 ? DType::int64 : DType::int32;
}

/// More ways make for fewer passes but more searches, which are free only until they fill the GPU.
int64_t ways_to_merge(int64_t runs, int64_t elements) {
  constexpr int64_t kFreeSearches = 1 << 19;
  return std::min(std::bit_floor<uint64_t>(std::clamp<int64_t>(kFreeSearches / elements, 4, kWarpSize)),
                  std::bit_ceil<uint64_t>(runs));
}

}  // namespace

std::vector<Kernel> sort_kernels(const Buffer& source, int64_t rows, int64_t length, int64_t keep, const Sorted& result,
                                 Workspace& workspace) {
  const auto scratch = [&] {
    const int64_t count = length > kLongestFirstRun ? rows * length : 0;
    return Sorted{workspace.take(key_dtype(source.dtype), count), workspace.take(DType::int32, count)};
  };
  Sorted from = scratch();
  Sorted to = scratch();
  const auto sorter = [&](KernelWriter& writer, int64_t run, bool is_last) {
    const Sorting shape{static_cast<int>(rows), static_cast<int>(length), static_cast<int>(keep),
                        static_cast<int>(run),  ceil_div(length, run),    is_last};
    const std::array members = {writer.input(source), writer.value("Sorting", shape), writer.output(to.values),
                                writer.output(result.values), writer.output(is_last ? result.indices : to.indices)};
    return fmt::format("Sorter<{}, {}, {}>{{{}}}", stored_type(source.dtype), stored_type(to.values.dtype),
                       stored_type(result.values.dtype), fmt::join(members, ", "));
  };

  int64_t run = std::min<int64_t>(std::bit_ceil<uint64_t>(length), kLongestFirstRun);
  KernelWriter first;
  const std::string make_runs = sorter(first, run, run >= length) + ".make_runs()";
  std::vector kernels = {std::move(first).finish("sort.cuh", make_runs, grid_for(rows * round_up(length, run)))};

  while (run < length) {
    std::swap(from, to);
    const int64_t elements = rows * ceil_div(length, run) * std::min(run, keep);
    const int64_t ways = ways_to_merge(ceil_div(length, run), elements);
    KernelWriter writer;
    const std::array arguments = {writer.input(from.values), writer.input(from.indices),
                                  writer.value("int", static_cast<int>(ways))};
    const std::string call =
        fmt::format("{}.merge_runs({})", sorter(writer, run, run * ways >= length), fmt::join(arguments, ", "));
    const Grid grid{.blocks = ceil_div(elements * ways, kMergeThreads), .threads = kMergeThreads};
    kernels.push_back(std::move(writer).finish("sort.cuh", call, grid));
    run *= ways;
  }
  return kernels;
}

Step lower_top_k(const Job& job) {
  const int64_t length = job.operand_dims(0).back();
  Workspace workspace;
  const Sorted result{job.result_or_scratch(0, workspace), job.result_or_scratch(1, workspace)};
  auto kernels = sort_kernels(job.operand(0), element_count(job.operand_dims(0)) / length, length,
                              job.result_dims().back(), result, workspace);
  return only(std::move(kernels), workspace.bytes());
}

}  // namespace hotgraph::cuda

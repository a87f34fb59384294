#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/lowerings.h"
#include "ir/known_values.h"
#include "ir/ops/reductions.h"
#include "ir/ops/transformer.h"

namespace hotgraph::cuda {
namespace {

/// `function` is one of device/rows.cuh. If there is an `epsilon`, it follows the row among its arguments.
Step row_step(const Job& job, const std::string& function, std::optional<double> epsilon = {}) {
  const Epilogue epilogue = job.epilogue();
  const Buffer source = job.operand(0);
  const int width = widest_access(source, {size_of(source.dtype) > 4 ? 2 : 8, epilogue.access(), epilogue.columns()});
  const int64_t rows = epilogue.size() / epilogue.columns();
  const bool has_constant_columns = std::ranges::all_of(job.group.inputs, [&](const ir::Value* input) {
    return ir::constant_of(input) || element_count(input->dims()) == epilogue.size();
  });
  const auto kernel = [=](const Team& team) {
    KernelWriter writer;
    const std::array arguments = {writer.input(source), writer.value("Team", team),
                                  writer.value("bool", has_constant_columns), epilogue.write(writer, width, width)};
    const std::string more =
        epsilon ? ", " + writer.scalar(source.dtype == DType::float64 ? Tensor::scalar(*epsilon)
                                                                      : Tensor::scalar(static_cast<float>(*epsilon)))
                : "";
    const std::string call = fmt::format("{}(Row({}){})", function, fmt::join(arguments, ", "), more);
    return std::move(writer).finish("rows.cuh", call, grid_for(rows, team));
  };

  // Few lanes have more loads in flight and fewer barriers, but only many lanes spread a few rows over the GPU.
  const int64_t chunks = epilogue.columns() / width;
  const bool has_many_rows = rows >= int64_t{16} * job.target.multiprocessors;
  Step step{.problem =
                fmt::format("{} {} {}x{} {}", function, source.dtype, rows, epilogue.columns(), epilogue.summary())};
  for (int lanes = lanes_for(ceil_div(chunks, kHeldChunks)); lanes <= lanes_for(chunks); lanes *= 2) {
    const double preference = (has_many_rows ? lanes : -lanes) * 1e-3;
    step.tactics.push_back({.name = fmt::format("{} lanes", lanes),
                            .estimated_us = 2 + epilogue.size() * 2e-6 + preference,
                            .write = [=] { return std::vector{kernel({lanes, 1})}; }});
  }
  if (step.tactics.size() == 1) step.problem.clear();
  return step;
}

}  // namespace

Step lower_softmax(const Job& job) {
  return row_step(job, fmt::format("softmax<{}>", job.head().as<ir::Softmax>()->logarithm));
}

Step lower_normalize(const Job& job) {
  const ir::Normalize& op = *job.head().as<ir::Normalize>();
  return row_step(job, fmt::format("normalize<{}>", op.centered), op.epsilon);
}

}  // namespace hotgraph::cuda

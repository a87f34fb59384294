#include "ir/ops/movement.h"

#include <numeric>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/concats.h"
#include "cuda/codegen/lowerings.h"

namespace hotgraph::cuda {
namespace {

Kernel view_kernel(const Buffer& source, const ir::View& view, const Epilogue& epilogue) {
  // Even where the source allows only narrow loads, a thread finds its place once for several elements.
  constexpr int kLeastRun = 4;
  const int most = view.strides.back() == 1 ? static_cast<int>(std::gcd(epilogue.access(), view.dims.back())) : 1;
  int access = widest_access(source, {most, view.offset});
  for (size_t axis = 0; axis + 1 < view.strides.size(); ++axis) access = std::gcd(access, view.strides[axis]);
  const int width = std::max(access, std::min(most, kLeastRun));
  KernelWriter writer;
  const std::string start = writer.input(source);
  const std::string head =
      fmt::format("read<{}, {}>({} + {}.at<{}>(at.offset))", width, access, start, writer.walk(view), view.dims.size());
  return map_kernel(std::move(writer), epilogue, width, "map.cuh", head);
}

}  // namespace

Step lower_pointwise(const Job& job) {
  const Epilogue epilogue = job.epilogue();
  return only({map_kernel({}, epilogue, epilogue.access(), "map.cuh", "nullptr")});
}

Step lower_view(const Job& job) {
  const ir::Node& node = job.head();
  const auto view_of = [&](const ir::Value* result) { return node.op().view(node, result->index()).coalesced(); };
  if (node.outputs().size() == 1) return only({view_kernel(job.operand(0), view_of(node.output()), job.epilogue())});
  std::vector<Kernel> kernels;
  for (const ir::Value* part : job.group.outputs) {
    if (element_count(part->dims()) == 0) continue;
    kernels.push_back(view_kernel(job.operand(0), view_of(part), Epilogue(job.placement.buffer(part), part->dims())));
  }
  return only(std::move(kernels));
}

Step lower_concat(const Job& job) {
  const Epilogue epilogue = job.epilogue();
  const auto run = [&](const ir::Value* value) { return static_cast<int>(run_of(job.head(), value)); };
  int width = epilogue.access();
  for (size_t part = 0; part < job.head().inputs().size(); ++part) {
    width = widest_access(job.operand(part), {width, run(job.head().input(part))});
  }

  KernelWriter writer;
  std::string body = fmt::format("  int outer = at.offset;\n  int inner = {}.peel(outer);\n",
                                 writer.value("Divisor", Divisor(run(job.head().output()))));
  for (size_t part = 0; part < job.head().inputs().size(); ++part) {
    const std::string length = writer.value("int", run(job.head().input(part)));
    body += fmt::format("  if (inner < {0}) return read<{1}>({2} + outer * {0} + inner);\n  inner -= {0};\n", length,
                        width, writer.input(job.operand(part)));
  }
  writer.declare(
      fmt::format("HOTGRAPH_INLINE Pack<{}, {}> read_part(const Parameters& p, Chunk at) {{\n{}  return {{}};\n}}\n",
                  wide_type(job.head().output()->dtype()), width, body));
  return only({map_kernel(std::move(writer), epilogue, width, "map.cuh", "read_part(p, at)")});
}

Step lower_pad(const Job& job) {
  const Epilogue epilogue = job.epilogue();
  const Dims& from = job.operand_dims(0);
  const Dims& to = job.result_dims();
  const Dims before = ir::Pad::amounts(job.head())->before;
  Padding padding{.input = {1}};
  for (size_t axis = 0; axis < to.size(); ++axis) {
    padding.output[axis] = to[axis];
    padding.input[axis] = static_cast<int>(from[axis]);
    padding.before[axis] = static_cast<int>(before[axis]);
  }
  const size_t rank = std::max<size_t>(to.size(), 1);
  const bool keeps_rows = padding.before[rank - 1] == 0 && padding.input[rank - 1] == epilogue.columns();
  const int width = keeps_rows ? widest_access(job.operand(0), {epilogue.access(), epilogue.columns()}) : 1;

  KernelWriter writer;
  const std::array arguments = {writer.input(job.operand(0)), writer.input(job.operand(2)),
                                writer.value("Padding", padding)};
  const std::string head = fmt::format("read_padded<{}, {}, Border::{}>({}, at)", width, rank,
                                       name_of(job.head().as<ir::Pad>()->mode), fmt::join(arguments, ", "));
  return only({map_kernel(std::move(writer), epilogue, width, "movement.cuh", head)});
}

Step lower_gather(const Job& job) {
  const Epilogue epilogue = job.epilogue();
  const auto [axis, batch_axes] = *job.head().as<ir::Gather>();
  const Dims& indices = job.operand_dims(1);
  const int64_t batch =
      element_count(std::span(indices).first(batch_axes < 0 ? batch_axes + indices.size() : batch_axes));
  const AxisSplit source = split_at(job.operand_dims(0), axis);
  const Gathering shape{source.outer / batch, element_count(indices) / batch, source.inner,
                        static_cast<int>(source.extent)};
  const int width = widest_access(job.operand(0), {epilogue.access(), source.inner});

  KernelWriter writer;
  const std::array arguments = {writer.input(job.operand(0)), writer.input(job.operand(1)),
                                writer.value("Gathering", shape)};
  const std::string head = fmt::format("read_gathered<{}>({}, at)", width, fmt::join(arguments, ", "));
  return only({map_kernel(std::move(writer), epilogue, width, "movement.cuh", head)});
}

}  // namespace hotgraph::cuda

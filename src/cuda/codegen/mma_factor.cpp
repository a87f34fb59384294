#include "cuda/codegen/mma_factor.h"

#include <limits>

#include "base/dims.h"
#include "base/error.h"
#include "ir/known_values.h"

namespace hotgraph::cuda {
namespace {

Dims padded_shape(const FactorRows& rows, DType dtype) {
  return {rows.count(), rows.pieces(dtype) * piece_elements(dtype)};
}

bool lies_in_place(const Buffer& source, const FactorRows& rows, DType dtype) {
  ir::View elements = rows.lines;
  elements.dims.push_back(rows.length);
  elements.strides.push_back(rows.stride);
  return source.dtype == dtype && source.offset % kPieceBytes == 0 && rows.length % piece_elements(dtype) == 0 &&
         rows.step == 0 && elements.is_contiguous();
}

Kernel pack_kernel(const Buffer& source, const FactorRows& rows, bool rounds_to_tf32, const Buffer& packed) {
  const int width = std::min<int>(kMmaChunk, piece_elements(packed.dtype));
  const ir::View lines = rows.lines.coalesced();
  int access = rows.stride == 1 ? widest_access(source, {width, rows.length, rows.span, rows.before, rows.step}) : 1;
  if (rows.count() > 1) {
    for (const int64_t stride : lines.strides) access = widest_access(source, {access, stride});
  }
  const PaddedRows padded{to_walk(lines),
                          static_cast<int>(rows.length),
                          static_cast<int>(rows.stride),
                          static_cast<int>(rows.span),
                          static_cast<int>(rows.before),
                          static_cast<int>(rows.step),
                          rows.run,
                          rows.cycle};
  KernelWriter writer;
  const std::array arguments = {writer.input(source), writer.value("PaddedRows", padded)};
  const std::string head =
      fmt::format("read_padded_row<{}, {}, {}>({}, at)", width, access, lines.dims.size(), fmt::join(arguments, ", "));
  return map_kernel(std::move(writer), Epilogue(packed, padded_shape(rows, packed.dtype)), width, "mma_pack.cuh",
                    rounds_to_tf32 ? fmt::format("rounded_to_tf32({})", head) : head);
}

Weight packed_weight(const Tensor& source, const FactorRows& rows, bool rounds_to_tf32, DType dtype) {
  const auto packer = [=, source_dtype = source.dtype()] {
    return pack_kernel({Buffer::kWorkspace, 0, source_dtype}, rows, rounds_to_tf32, {Buffer::kTensors, 0, dtype});
  };
  const std::string layout =
      fmt::format("mma {} {} {} {} {}", dtype, rounds_to_tf32, rows.lines.dims, rows.lines.strides,
                  std::array{rows.length, rows.stride, rows.span, rows.before, rows.step, rows.run, rows.cycle});
  return {source, layout, element_count(padded_shape(rows, dtype)) * size_of(dtype), packer};
}

}  // namespace

int64_t FactorRows::pieces(DType dtype) const { return ceil_div(span, piece_elements(dtype)); }

bool FactorRows::fits(DType dtype) const {
  return element_count(padded_shape(*this, dtype)) <= std::numeric_limits<int>::max();
}

Buffer place_factor(const Job& job, size_t operand, const FactorRows& rows, DType dtype, MmaOperands& operands) {
  const ir::Value* value = job.head().input(operand);
  // The kernel itself rounds the left factor, which is the one that can usually be read in place.
  const bool rounds_to_tf32 = operand == 1 && tensor_core_dtype(job.head()) == DType::float32;
  if (const Tensor* constant = ir::constant_of(value))
    return job.placement.add_weight(packed_weight(*constant, rows, rounds_to_tf32, dtype), dtype);

  const Buffer source = job.operand(operand);
  if (!rounds_to_tf32 && lies_in_place(source, rows, dtype)) return source;
  Buffer packed = operands.workspace.take(dtype, element_count(padded_shape(rows, dtype)));
  packed.is_narrowed = dtype == DType::float16 && dtype != value->dtype();
  operands.repacks.push_back(pack_kernel(source, rows, rounds_to_tf32, packed));
  return packed;
}

}  // namespace hotgraph::cuda

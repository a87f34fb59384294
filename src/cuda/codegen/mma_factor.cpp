#include "cuda/codegen/mma_factor.h"

#include <limits>

#include "base/dims.h"
#include "base/error.h"
#include "ir/known_values.h"

namespace hotgraph::cuda {
namespace {

int64_t piece_elements(DType dtype) { return kPieceBytes / static_cast<int64_t>(size_of(dtype)); }

Dims padded_shape(const FactorRows& rows, DType dtype) {
  return {element_count(rows.starts.dims), rows.pieces(dtype) * piece_elements(dtype)};
}

bool lies_in_place(const Buffer& source, const FactorRows& rows, DType dtype) {
  ir::View elements = rows.starts;
  elements.dims.push_back(rows.length);
  elements.strides.push_back(rows.stride);
  return source.dtype == dtype && source.offset % kPieceBytes == 0 && rows.length % piece_elements(dtype) == 0 &&
         rows.blocks == 1 && !rows.windows && elements.is_contiguous();
}

std::string padded_row_reader(KernelWriter& writer, const Buffer& source, const FactorRows& rows, int width) {
  const ir::View starts = rows.starts.coalesced();
  int access = rows.stride == 1 ? widest_access(source, {width, rows.length}) : 1;
  for (size_t axis = 0; axis < starts.dims.size(); ++axis) {
    if (starts.dims[axis] > 1) access = widest_access(source, {access, starts.strides[axis]});
  }
  const PaddedRows padded{to_walk(starts), static_cast<int>(rows.length), static_cast<int>(rows.stride),
                          rows.block_rows, rows.blocks};
  const std::array arguments = {writer.input(source), writer.value("PaddedRows", padded)};
  return fmt::format("read_padded_row<{}, {}, {}>({}, at)", width, access, starts.dims.size(),
                     fmt::join(arguments, ", "));
}

std::string window_reader(KernelWriter& writer, const Buffer& source, const UnrolledWindows& windows, int width) {
  const std::array arguments = {writer.input(source), writer.value("UnrolledWindows", windows)};
  return fmt::format("read_unrolled_window<{}>({}, at)", width, fmt::join(arguments, ", "));
}

Kernel pack_kernel(const Buffer& source, const FactorRows& rows, bool rounds_to_tf32, const Buffer& packed) {
  const int width = std::min<int>(kMmaChunk, piece_elements(packed.dtype));
  KernelWriter writer;
  const std::string head = rows.windows ? window_reader(writer, source, *rows.windows, width)
                                        : padded_row_reader(writer, source, rows, width);
  return map_kernel(std::move(writer), Epilogue(packed, padded_shape(rows, packed.dtype)), width, "mma_pack.cuh",
                    rounds_to_tf32 ? fmt::format("rounded_to_tf32({})", head) : head);
}

Weight packed_weight(const Tensor& source, const FactorRows& rows, bool rounds_to_tf32, DType dtype) {
  return {source,
          fmt::format("mma {} {} {} {} {}/{} {}x{}", dtype, rounds_to_tf32, rows.starts.dims, rows.starts.strides,
                      rows.length, rows.stride, rows.blocks, rows.block_rows),
          element_count(padded_shape(rows, dtype)) * size_of(dtype), [=, source_dtype = source.dtype()] {
            return pack_kernel({Buffer::kWorkspace, 0, source_dtype}, rows, rounds_to_tf32,
                               {Buffer::kTensors, 0, dtype});
          }};
}

}  // namespace

int64_t FactorRows::pieces(DType dtype) const { return ceil_div(length * blocks, piece_elements(dtype)); }

bool FactorRows::fits(DType dtype) const {
  return element_count(padded_shape(*this, dtype)) <= std::numeric_limits<int>::max();
}

Buffer place_factor(const Job& job, size_t operand, const FactorRows& rows, DType dtype, MmaOperands& operands) {
  const ir::Value* value = job.head().input(operand);
  // The kernel itself rounds the left factor, which is the one that can usually be read in place.
  const bool rounds_to_tf32 = operand == 1 && tensor_core_dtype(job.head()) == DType::float32;
  if (const Tensor* constant = ir::constant_of(value); constant && !rows.windows)
    return job.placement.add_weight(packed_weight(*constant, rows, rounds_to_tf32, dtype), dtype);

  const Buffer source = job.operand(operand);
  if (!rounds_to_tf32 && lies_in_place(source, rows, dtype)) return source;
  Buffer packed = operands.workspace.take(dtype, element_count(padded_shape(rows, dtype)));
  packed.is_narrowed = dtype == DType::float16 && dtype != value->dtype();
  operands.repacks.push_back(pack_kernel(source, rows, rounds_to_tf32, packed));
  return packed;
}

}  // namespace hotgraph::cuda

// The inner loops of pointwise ops.
#pragma once

#include "ir/ops/elementwise.h"

namespace hotgraph::host {

/// Computes `count` elements from as many of each operand. All are dense and aligned, and the result overlaps none
/// but in place.
using Loop = void (*)(const void* const* operands, void* result, int64_t count);

/// The dtype that arithmetic on `dtype` is done in.
constexpr DType arithmetic_dtype(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

/// `dtype` is that of the last operand, and is not a 16-bit float.
Loop formula_loop(ir::Formula formula, DType dtype);

/// A 16-bit float converts only to and from float32.
Loop cast_loop(DType from, DType to);

/// From float32.
Loop quantize_loop(DType to);

/// The type that a loop holds a T in. Compilers vectorize loops over bytes, but not over bools.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

}  // namespace hotgraph::host

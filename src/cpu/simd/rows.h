// The float32 functions that a compiler cannot vectorize. They treat infinities and NaN as the formulas do.
#pragma once

#include "host/loops.h"
#include "ir/ops/transformer.h"

namespace hotgraph::cpu {

/// A loop written with vectors if the formula has one, or else the host's.
host::Loop fastest_loop(ir::Formula formula, DType dtype);

/// The output may be the input, unless the logarithm is wanted.
void softmax_row(const float* input, int64_t count, bool logarithm, float* output);

/// `scale` and `shift` are as long as the row.
void normalize_row(const ir::Normalize& op, std::span<const float> row, const float* scale, const float* shift,
                   float* output);

/// Adds `count` terms to the row, or the first to all of it.
void add_to_row(const float* terms, bool repeats_first, int64_t count, float* row);

}  // namespace hotgraph::cpu

// Loops along rows of float32 that a compiler cannot vectorize.
#pragma once

#include "ir/ops/transformer.h"

namespace hotgraph::cpu {

/// The output may be the input, unless the logarithm is wanted.
void softmax_row(const float* input, int64_t count, bool logarithm, float* output);

/// `scale` and `shift` are as long as the row.
void normalize_row(const ir::Normalize& op, std::span<const float> row, const float* scale, const float* shift,
                   float* output);

/// Scales the row, and adds a term to each element, or the first to all.
void scale_and_shift_row(float scale, const float* terms, bool repeats_first, std::span<float> row);

}  // namespace hotgraph::cpu

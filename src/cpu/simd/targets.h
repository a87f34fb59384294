// Highway compiles each source file of this folder twice, for AVX2 and for AVX-512.
#pragma once

#include <cstdint>

namespace hotgraph::cpu {

/// It follows oneDNN, so that ONEDNN_MAX_CPU_ISA=AVX2 limits all kernels alike.
bool has_avx512();

/// The floats in a vector.
inline int64_t lane_count() { return has_avx512() ? 16 : 8; }

}  // namespace hotgraph::cpu

/// The version of a function that suits this processor.
#define HOTGRAPH_WIDEST(function) (has_avx512() ? N_AVX3::function : N_AVX2::function)

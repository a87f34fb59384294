// Precedes every kernel. TensorFlow and PyTorch each pin a release of NVRTC, so an old one may be all there is.
#pragma once

// Code for an older GPU takes that one's branches, even where it is compiled for a newer one.
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ HOTGRAPH_TARGET_ARCH

#if __CUDA_ARCH__ < 700
#undef __grid_constant__
#define __grid_constant__
#endif

#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 9
namespace hotgraph::cuda {

template <class To, class From>
To bit_cast(From from) {
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

}  // namespace hotgraph::cuda

// To the preprocessor, a type such as Pack<T, 2> is two arguments.
#define HOTGRAPH_CAST_TO_NAME(To, from) ::hotgraph::cuda::bit_cast<To>(from)
#define HOTGRAPH_CAST_TO_PAIR(Start, End, from) ::hotgraph::cuda::bit_cast<Start, End>(from)
#define HOTGRAPH_FOURTH(first, second, third, fourth, ...) fourth
#define __builtin_bit_cast(...) HOTGRAPH_FOURTH(__VA_ARGS__, HOTGRAPH_CAST_TO_PAIR, HOTGRAPH_CAST_TO_NAME)(__VA_ARGS__)
#endif

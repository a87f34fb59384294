#pragma once

#include "cuda/program.h"

namespace hotgraph::cuda {

/// Times each step of a program for about this long. `launches` are its kernels, whose inputs must be in place.
///
/// An event between two kernels would keep them from overlapping, and cannot go in a conditional node. So a kernel of
/// one thread follows each step, overlaps as any other, and logs the GPU's clock. What these add to the whole graph's
/// time is measured, and taken off each step in equal shares.
std::vector<StepProfile> profile_steps(const Program& program, std::span<const Launch> launches, const Stream& stream,
                                       double seconds);

/// Its log, of `capacity` entries, is at the start of the tensors.
Kernel stamp_kernel(int capacity, int step);

/// From the clocks and the units of the GPU.
Rates attainable_rates(const Gpu& gpu);

}  // namespace hotgraph::cuda

#pragma once

#include "cuda/launch.h"

namespace hotgraph::cuda {

/// Launches as one CUDA graph, ready to replay.
using Recording = Handle<CUgraphExec, &Driver::destroy_instance>;

/// Branches and loops become conditional nodes. With `overlap`, a kernel may start before the previous one ends.
/// Each launch is captured in a trace range with its name, if they have `names`.
Recording record(std::span<const Launch> launches, bool overlap, std::span<const char* const> names = {});

}  // namespace hotgraph::cuda

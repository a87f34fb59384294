#pragma once

#include "host/pointwise.h"

namespace hotgraph::cpu {

/// The host's loops, but for those that are worth writing with vectors or compiling for wider ones.
extern const host::Pointwise::Loops kFastestLoops;

}  // namespace hotgraph::cpu

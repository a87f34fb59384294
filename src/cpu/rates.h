#pragma once

#include "hotgraph/profile.h"

namespace hotgraph::cpu {

/// Times large matrix products and a large copy on thread_count() threads, in about a quarter of a second.
Rates measure_rates();

}  // namespace hotgraph::cpu

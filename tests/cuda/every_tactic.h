#pragma once

#include "backends/cases/op_cases.h"
#include "hotgraph/options.h"

namespace hotgraph::cuda {

/// Whichever tactic the tuner picks must be right, so this forces each one in turn. It needs a GPU.
void expect_every_tactic_to_be_right(const cases::Example& example, Precision precision);

}  // namespace hotgraph::cuda

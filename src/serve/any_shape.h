#pragma once

#include "hotgraph/engine.h"

namespace hotgraph::serve {

/// Engine::run. But Serving ignores the shapes that a signature declares, and its clients may rely on that. So an
/// elementwise signature takes an input of any shape, in pieces of the one that it declares.
NamedTensors run_on_any_shape(const Engine& engine, const Signature& signature, const NamedTensors& inputs);

}  // namespace hotgraph::serve

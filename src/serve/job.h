#pragma once

#include <exception>
#include <functional>

#include "hotgraph/signature.h"

namespace hotgraph::serve {

/// One request's work. What its members point at must last until it has been finished.
struct Job {
  /// One of the version's own.
  const Signature* signature = nullptr;
  NamedTensors inputs;
  /// Whether the client has gone, so that running it would be a waste.
  std::function<bool()> is_abandoned = [] { return false; };
  /// Called once, on any thread, with the outputs or else an error. It must not throw.
  std::function<void(NamedTensors, std::exception_ptr)> finish;
  /// The rows that it adds to a batch. With 0 it runs alone.
  int64_t rows = 0;
};

}  // namespace hotgraph::serve

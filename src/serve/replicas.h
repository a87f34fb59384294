// A version's engines, one for each device, built and made warm.
#pragma once

#include "hotgraph/serve.h"

namespace hotgraph::serve {

struct Replica {
  Engine engine;
  /// How many calls to run on it at once.
  int contexts;
  /// Whether it computes on a team of threads, which each new thread that called it would have to start.
  bool has_team;
};

/// Throws if the model is broken. Once `stop` is set, it warms up no more.
std::vector<Replica> load_replicas(const std::filesystem::path& model, const ServeOptions& options,
                                   const std::stop_token& stop);

}  // namespace hotgraph::serve

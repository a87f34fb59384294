#pragma once

#include <set>

#include "hotgraph/serve.h"

namespace hotgraph::serve {

/// Where a model's versions are, and which of them to serve.
struct ModelConfig {
  std::string name;
  std::filesystem::path base_path;
  /// How many to serve: the highest that load.
  size_t most_versions = 1;
  /// If there are any, no others are served.
  std::set<int64_t> specific;
  std::map<std::string, int64_t> labels;
};

/// The models that the options name, or that their config file does. Throws if that is wrong.
std::vector<ModelConfig> read_configs(const ServeOptions& options);

}  // namespace hotgraph::serve

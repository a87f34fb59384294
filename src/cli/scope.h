// Layers' names, without the start that tells none of them apart.
#pragma once

#include <string>
#include <vector>

namespace hotgraph::cli {

template <class Named>
std::vector<std::string> names_of(const Named& items) {
  std::vector<std::string> names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

/// The longest scope, such as "StatefulPartitionedCall/model/", that most of the names are in.
std::string common_scope(const std::vector<std::string>& names);

std::string without_scope(const std::string& name, const std::string& scope);

}  // namespace hotgraph::cli

#include "scope.h"

#include <map>

namespace hotgraph::cli {

std::string common_scope(const std::vector<std::string>& names) {
  std::map<std::string, size_t> counts;
  for (const std::string& name : names) {
    for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1))
      ++counts[name.substr(0, end + 1)];
  }
  std::string scope;
  for (const auto& [each, count] : counts) {
    if (count > 1 && 2 * count > names.size()) scope = each;
  }
  return scope;
}

std::string without_scope(const std::string& name, const std::string& scope) {
  return name.substr(name.starts_with(scope) ? scope.size() : 0);
}

}  // namespace hotgraph::cli

#pragma once

#include <filesystem>
#include <optional>

namespace hotgraph {

/// The CPUs' worth of time that a container is given, rounded up. More threads than that would only be throttled.
std::optional<int> cpu_quota(const std::filesystem::path& cgroup = "/sys/fs/cgroup");

}  // namespace hotgraph

#include "base/parallel_quota.h"

#include <fstream>

#include "base/dims.h"

namespace hotgraph {

std::optional<int> cpu_quota(const std::filesystem::path& cgroup) {
  int64_t quota = 0;
  int64_t period = 0;
  // With no quota, version 2 of cgroups says "max" and version 1 says -1.
  if (std::ifstream both(cgroup / "cpu.max"); both) {
    both >> quota >> period;
  } else {
    std::ifstream(cgroup / "cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup / "cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional<int>(ceil_div(quota, period)) : std::nullopt;
}

}  // namespace hotgraph

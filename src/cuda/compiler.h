#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cuda/disk_cache.h"
#include "hotgraph/options.h"

namespace hotgraph::cuda {

/// NVRTC, loaded at run time, behind the disk cache. It needs no GPU, and threads may share it.
class Compiler {
 public:
  /// The code runs on `architecture`, and uses only what `target_architecture` has. `newest_version` is the latest
  /// major version of CUDA whose code the driver can load.
  Compiler(int architecture, int target_architecture, int newest_version, DiskCache cache);

  /// The machine code of a generated kernel.
  std::string compile(const std::string& source) const;
  /// The same for many, on every CPU that the process is allowed.
  std::vector<std::string> compile_all(std::span<const std::string> sources, const Progress& progress) const;

  /// Changes whenever the code for some source might.
  const std::string& fingerprint() const { return fingerprint_; }

 private:
  struct Nvrtc;

  std::shared_ptr<const Nvrtc> nvrtc_;
  std::string architecture_flag_;
  std::string target_flag_;
  std::string fingerprint_;
  DiskCache cache_;
};

}  // namespace hotgraph::cuda

#pragma once

namespace hotgraph {

/// Names its lifetime on this thread for tools that read NVTX, such as Nsight Systems. Without one it does nothing.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();
};

}  // namespace hotgraph

#include "base/trace.h"

#include <nvtx3/nvToolsExt.h>

namespace hotgraph {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const kDomain = nvtxDomainCreateA("hotgraph");
  return kDomain;
}

}  // namespace

TraceRange::TraceRange(const char* name) {
  const nvtxEventAttributes_t range{.version = NVTX_VERSION,
                                    .size = sizeof(range),
                                    .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                    .message = {.ascii = name}};
  nvtxDomainRangePushEx(domain(), &range);
}

TraceRange::~TraceRange() { nvtxDomainRangePop(domain()); }

}  // namespace hotgraph

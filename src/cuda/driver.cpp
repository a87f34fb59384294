#include "cuda/driver.h"

#include <dlfcn.h>

#include "base/error.h"
#include "hotgraph/engine.h"

namespace hotgraph::cuda {
namespace {

auto* load_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) fail("there is no NVIDIA driver ({})", dlerror());
  auto* get_address = reinterpret_cast<decltype(cuGetProcAddress)*>(dlsym(library, "cuGetProcAddress_v2"));
  require(get_address != nullptr, "the NVIDIA driver is too old: version 525 or later is needed");
  return get_address;
}

}  // namespace

void* find_driver_function(const char* name, int version) {
  static auto* const kGetAddress = load_driver();
  void* function = nullptr;
  kGetAddress(name, &function, version, CU_GET_PROC_ADDRESS_DEFAULT, nullptr);
  require(function != nullptr, "the NVIDIA driver has no function {}", name);
  return function;
}

void throw_driver_error(const char* function, CUresult result) {
  const char* reason = nullptr;
  driver().error_string.unchecked(result, &reason);
  throw DeviceError(fmt::format("CUDA's {} failed: {}", function, reason ? reason : "unknown error"));
}

const Driver& driver() {
  static const Driver kLoaded;
  return kLoaded;
}

const ConditionalDriver& conditional_driver() {
  static const ConditionalDriver kLoaded;
  return kLoaded;
}

}  // namespace hotgraph::cuda

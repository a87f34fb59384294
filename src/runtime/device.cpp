#include "runtime/device.h"

#include <charconv>

#include "base/error.h"
#include "base/parallel.h"
#include "base/parallel_quota.h"
#include "cpu/backend.h"
#include "cuda/backend.h"

namespace hotgraph {

std::string to_string(Precision precision) { return std::string(name_of(precision)); }

Precision precision_named(std::string_view name) { return enum_named<Precision>(name); }

RangeMethod range_method_named(std::string_view name) { return enum_named<RangeMethod>(name); }

Device Device::named(std::string_view name) {
  if (name == "auto") return {};
  if (name == "cpu") return {Kind::cpu};
  if (name == "cuda") return {Kind::cuda};
  constexpr std::string_view kPrefix = "cuda:";
  int ordinal = -1;
  const char* end = name.data() + name.size();
  const bool parsed =
      name.starts_with(kPrefix) && std::from_chars(name.data() + kPrefix.size(), end, ordinal).ptr == end;
  require(parsed && ordinal >= 0, "'{}' is not one of: auto, cpu, cuda, cuda:N", name);
  return {Kind::cuda, ordinal};
}

int gpu_count() { return cuda::gpu_count(); }

int default_threads() { return runtime::threads_for({}); }

int runtime::threads_for(const RuntimeOptions& options) {
  require(options.threads >= 0, "the number of threads cannot be {}", options.threads);
  static const int kQuota = cpu_quota().value_or(std::numeric_limits<int>::max());
  return options.threads > 0 ? options.threads : std::min(thread_count(), kQuota);
}

std::unique_ptr<plan::Backend> runtime::make_backend(const RuntimeOptions& options) {
  const Device::Kind kind = options.device.kind;
  if (kind == Device::Kind::cpu || (kind == Device::Kind::automatic && !cuda::is_available())) {
    return cpu::make_backend(threads_for(options), options.memory_limit);
  }
  try {
    return cuda::make_backend(options.device.ordinal, options.memory_limit);
  } catch (const Error& error) {
    fail("cannot use a GPU: {}; the device 'cpu' needs none", error.what());
  }
}

}  // namespace hotgraph

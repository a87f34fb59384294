#include "cuda/library.h"

namespace hotgraph::cuda {

Library::Library(const Gpu& gpu, const DiskCache& cache)
    : shared_bytes_(gpu.target().shared_bytes),
      compiler_(gpu.architecture(), gpu.target().architecture, gpu.cuda_version(), cache) {}

bool Library::has(const Kernel& kernel) const {
  const std::scoped_lock lock(mutex_);
  return entries_.contains(kernel.source);
}

CUfunction Library::function(const Kernel& kernel) const {
  const std::scoped_lock lock(mutex_);
  return entries_.at(kernel.source).function;
}

void Library::load(std::span<const Kernel> kernels, const Progress& progress) {
  std::vector<std::string> sources;
  for (const Kernel& kernel : kernels) {
    if (!has(kernel) && std::ranges::count(sources, kernel.source) == 0) sources.push_back(kernel.source);
  }
  const std::vector<std::string> codes = compiler_.compile_all(sources, progress);
  for (size_t index = 0; index < sources.size(); ++index) {
    Entry entry = load_code(codes[index]);
    const std::scoped_lock lock(mutex_);
    entries_.try_emplace(sources[index], std::move(entry));
  }
}

Library::Entry Library::load_code(const std::string& code) const {
  Entry entry{decltype(Entry::module)([&](CUmodule* module) { driver().load_module(module, code.data()); })};
  driver().function(&entry.function, entry.module.get(), "kernel");
  int static_bytes = 0;
  driver().function_attribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, entry.function);
  driver().set_function_attribute(entry.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  shared_bytes_ - static_bytes);
  return entry;
}

}  // namespace hotgraph::cuda

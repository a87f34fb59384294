#include "cuda/compiler.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <vector>

#include <dlfcn.h>
#include <malloc.h>
#include <nvrtc.h>
#include <omp.h>

#include "base/error.h"
#include "base/hash.h"

namespace hotgraph::cuda {
namespace {

struct Header {
  const char* name;
  const char* text;
};

constexpr Header kHeaders[] = {

#include "device_headers.inc"
};

constexpr std::array kFlags = {"-std=c++20", "-default-device", "--pre-include=cuda/device/older_nvrtc.cuh"};

// A bare name also finds NVIDIA's wheels, which are on the run path of libhotgraph.so in ours.
void* load_nvrtc(int architecture, int newest_version) {
  // Version 13 dropped the GPUs before Turing.
  const int newest = std::min(newest_version, architecture < 75 ? 12 : 13);
  for (int version = newest; version >= 12; --version) {
    for (const char* folder : {"", "/usr/local/cuda/lib64/"}) {
      if (void* library = dlopen(fmt::format("{}libnvrtc.so.{}", folder, version).c_str(), RTLD_NOW)) return library;
    }
  }
  fail(
      "cannot find NVRTC {}, which compiles GPU kernels: run `pip install nvidia-cuda-nvrtc-cu12` where hotgraph's "
      "wheel is installed, or add the folder of a CUDA toolkit's libnvrtc.so to LD_LIBRARY_PATH",
      newest > 12 ? "12 or 13" : "12");
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `member`.
#define HOTGRAPH_NVRTC_CALL(member, function) \
  decltype(&(function)) member = reinterpret_cast<decltype(&(function))>(dlsym(library, #function))
// NOLINTEND(bugprone-macro-parentheses)

struct Compiler::Nvrtc {
  void* library;
  HOTGRAPH_NVRTC_CALL(version, nvrtcVersion);
  HOTGRAPH_NVRTC_CALL(error_string, nvrtcGetErrorString);
  HOTGRAPH_NVRTC_CALL(create, nvrtcCreateProgram);
  HOTGRAPH_NVRTC_CALL(destroy, nvrtcDestroyProgram);
  HOTGRAPH_NVRTC_CALL(compile, nvrtcCompileProgram);
  HOTGRAPH_NVRTC_CALL(log_size, nvrtcGetProgramLogSize);
  HOTGRAPH_NVRTC_CALL(log, nvrtcGetProgramLog);
  HOTGRAPH_NVRTC_CALL(code_size, nvrtcGetCUBINSize);
  HOTGRAPH_NVRTC_CALL(code, nvrtcGetCUBIN);

  void check(nvrtcResult result) const { require(result == NVRTC_SUCCESS, "NVRTC failed: {}", error_string(result)); }

  std::string fetch(nvrtcProgram program, decltype(code_size) get_size, decltype(code) get) const {
    size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  }
};

Compiler::Compiler(int architecture, int target_architecture, int newest_version, DiskCache cache)
    : nvrtc_(std::make_shared<const Nvrtc>(load_nvrtc(architecture, newest_version))),
      architecture_flag_(fmt::format("-arch=sm_{}{}", architecture, architecture == 90 ? "a" : "")),
      target_flag_(fmt::format("-DHOTGRAPH_TARGET_ARCH={}0", target_architecture)),
      cache_(std::move(cache)) {
  int major = 0;
  int minor = 0;
  nvrtc_->check(nvrtc_->version(&major, &minor));
  require(major > 12 || minor >= 4, "NVRTC {}.{} is too old: 12.4 or later is needed", major, minor);
  std::string inputs = fmt::format("{}.{} {} {} {}", major, minor, architecture_flag_, target_flag_, kFlags);
  for (const Header& header : kHeaders) inputs += header.text;
  fingerprint_ = digest(inputs);
}

std::string Compiler::compile(const std::string& source) const {
  const std::string key = fingerprint_ + source;
  if (auto cached = cache_.find(key)) return *std::move(cached);

  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : kHeaders) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  nvrtc_->check(
      nvrtc_->create(&program, source.c_str(), "kernel.cu", std::ssize(kHeaders), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(Nvrtc::destroy)> owner(&program, nvrtc_->destroy);

  std::vector<const char*> flags(kFlags.begin(), kFlags.end());
  flags.insert(flags.end(), {architecture_flag_.c_str(), target_flag_.c_str()});
  if (nvrtc_->compile(program, static_cast<int>(flags.size()), flags.data()) != NVRTC_SUCCESS) {
    fail("NVRTC cannot compile a kernel: {}\n{}", nvrtc_->fetch(program, nvrtc_->log_size, nvrtc_->log).c_str(),
         source);
  }
  std::string code = nvrtc_->fetch(program, nvrtc_->code_size, nvrtc_->code);
  cache_.store(key, code);
  return code;
}

std::vector<std::string> Compiler::compile_all(std::span<const std::string> sources, const Progress& progress) const {
  std::vector<std::string> codes(sources.size());
  std::atomic<size_t> next = 0;
  std::mutex progress_mutex;
  int64_t done = 0;
  const auto work = [&] {
    for (size_t index = next++; index < sources.size(); index = next++) {
      codes[index] = compile(sources[index]);
      const std::scoped_lock lock(progress_mutex);
      if (progress) progress("compiling kernels", ++done, std::ssize(sources));
    }
  };
  // This thread works too, so that `progress` can stop a build from it.
  std::vector<std::future<void>> workers(std::clamp<size_t>(sources.size(), 1, omp_get_num_procs()) - 1);
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  try {
    work();
  } catch (...) {
    next = sources.size();
    throw;
  }
  for (auto& worker : workers) worker.get();
  // NVRTC has freed hundreds of megabytes, which the threads' heaps would keep.
  if (!sources.empty()) malloc_trim(0);
  return codes;
}

}  // namespace hotgraph::cuda

// CUDA's driver, loaded at run time so that one binary runs with or without it.
#pragma once

#include <memory>
#include <utility>

#include <cuda.h>

namespace hotgraph::cuda {

void* find_driver_function(const char* name, int version);
[[noreturn]] void throw_driver_error(const char* function, CUresult result);

/// A function of the driver that throws in place of returning an error.
template <class Function>
class DriverCall;

template <class... Parameters>
class DriverCall<CUresult(Parameters...)> {
 public:
  DriverCall(const char* name, int version)
      : unchecked(reinterpret_cast<CUresult (*)(Parameters...)>(find_driver_function(name, version))), name_(name) {}

  void operator()(Parameters... arguments) const {
    if (const CUresult result = unchecked(arguments...)) throw_driver_error(name_, result);
  }

  CUresult (*unchecked)(Parameters...);

 private:
  const char* name_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `member`.
#define HOTGRAPH_DRIVER_CALL(member, function) \
  DriverCall<decltype(function)> member { #function, kVersion }
// NOLINTEND(bugprone-macro-parentheses)

struct Driver {
  /// The functions are asked for as this version of CUDA had them.
  static constexpr int kVersion = 12000;

  HOTGRAPH_DRIVER_CALL(initialize, cuInit);
  HOTGRAPH_DRIVER_CALL(version, cuDriverGetVersion);
  HOTGRAPH_DRIVER_CALL(error_string, cuGetErrorString);

  HOTGRAPH_DRIVER_CALL(device_count, cuDeviceGetCount);
  HOTGRAPH_DRIVER_CALL(device, cuDeviceGet);
  HOTGRAPH_DRIVER_CALL(device_name, cuDeviceGetName);
  HOTGRAPH_DRIVER_CALL(device_attribute, cuDeviceGetAttribute);
  HOTGRAPH_DRIVER_CALL(retain_context, cuDevicePrimaryCtxRetain);
  HOTGRAPH_DRIVER_CALL(current_context, cuCtxGetCurrent);
  HOTGRAPH_DRIVER_CALL(push_context, cuCtxPushCurrent);
  HOTGRAPH_DRIVER_CALL(pop_context, cuCtxPopCurrent);

  HOTGRAPH_DRIVER_CALL(allocate, cuMemAlloc);
  HOTGRAPH_DRIVER_CALL(free, cuMemFree);
  HOTGRAPH_DRIVER_CALL(allocate_pinned, cuMemHostAlloc);
  HOTGRAPH_DRIVER_CALL(free_pinned, cuMemFreeHost);
  HOTGRAPH_DRIVER_CALL(memory_info, cuMemGetInfo);
  HOTGRAPH_DRIVER_CALL(upload, cuMemcpyHtoDAsync);
  HOTGRAPH_DRIVER_CALL(download, cuMemcpyDtoHAsync);
  HOTGRAPH_DRIVER_CALL(copy, cuMemcpyAsync);
  HOTGRAPH_DRIVER_CALL(pointer_attributes, cuPointerGetAttributes);
  HOTGRAPH_DRIVER_CALL(fill_bytes, cuMemsetD8Async);
  HOTGRAPH_DRIVER_CALL(encode_tiled_map, cuTensorMapEncodeTiled);
  HOTGRAPH_DRIVER_CALL(encode_window_map, cuTensorMapEncodeIm2col);

  HOTGRAPH_DRIVER_CALL(load_module, cuModuleLoadData);
  HOTGRAPH_DRIVER_CALL(unload_module, cuModuleUnload);
  HOTGRAPH_DRIVER_CALL(function, cuModuleGetFunction);
  HOTGRAPH_DRIVER_CALL(function_attribute, cuFuncGetAttribute);
  HOTGRAPH_DRIVER_CALL(set_function_attribute, cuFuncSetAttribute);
  HOTGRAPH_DRIVER_CALL(resident_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor);
  HOTGRAPH_DRIVER_CALL(launch, cuLaunchKernelEx);

  HOTGRAPH_DRIVER_CALL(create_stream, cuStreamCreate);
  HOTGRAPH_DRIVER_CALL(destroy_stream, cuStreamDestroy);
  HOTGRAPH_DRIVER_CALL(synchronize, cuStreamSynchronize);
  HOTGRAPH_DRIVER_CALL(begin_capture, cuStreamBeginCapture);
  HOTGRAPH_DRIVER_CALL(end_capture, cuStreamEndCapture);
  HOTGRAPH_DRIVER_CALL(destroy_graph, cuGraphDestroy);
  HOTGRAPH_DRIVER_CALL(instantiate, cuGraphInstantiateWithFlags);
  HOTGRAPH_DRIVER_CALL(destroy_instance, cuGraphExecDestroy);
  HOTGRAPH_DRIVER_CALL(replay, cuGraphLaunch);
  HOTGRAPH_DRIVER_CALL(create_event, cuEventCreate);
  HOTGRAPH_DRIVER_CALL(destroy_event, cuEventDestroy);
  HOTGRAPH_DRIVER_CALL(record, cuEventRecord);
  HOTGRAPH_DRIVER_CALL(queue_after, cuStreamWaitEvent);
  HOTGRAPH_DRIVER_CALL(await_event, cuEventSynchronize);
  HOTGRAPH_DRIVER_CALL(elapsed_ms, cuEventElapsedTime);
};

/// What control flow needs of a newer driver.
struct ConditionalDriver {
  static constexpr int kVersion = 12040;

  HOTGRAPH_DRIVER_CALL(capture_info, cuStreamGetCaptureInfo);
  HOTGRAPH_DRIVER_CALL(create_condition, cuGraphConditionalHandleCreate);
  HOTGRAPH_DRIVER_CALL(add_node, cuGraphAddNode);
  HOTGRAPH_DRIVER_CALL(continue_after, cuStreamUpdateCaptureDependencies);
  HOTGRAPH_DRIVER_CALL(begin_capture_into, cuStreamBeginCaptureToGraph);
};

#undef HOTGRAPH_DRIVER_CALL

/// Throws an error that says why, if there is no driver or it is too old.
const Driver& driver();
const ConditionalDriver& conditional_driver();

/// Owns one of the driver's objects. `kDestroy` is the member of Driver that frees it.
template <class Object, auto kDestroy>
class Handle {
 public:
  /// `create` is given the place for the new object.
  template <class Create>
  explicit Handle(const Create& create) {
    Object object = nullptr;
    create(&object);
    object_.reset(object);
  }

  Object get() const { return object_.get(); }

 private:
  struct Destroy {
    void operator()(Object object) const { (driver().*kDestroy).unchecked(object); }
  };

  std::unique_ptr<std::remove_pointer_t<Object>, Destroy> object_;
};

using StreamHandle = Handle<CUstream, &Driver::destroy_stream>;
using EventHandle = Handle<CUevent, &Driver::destroy_event>;

/// A stream that does not wait for other libraries' default stream.
inline StreamHandle make_stream() {
  return StreamHandle([](CUstream* stream) { driver().create_stream(stream, CU_STREAM_NON_BLOCKING); });
}

inline EventHandle make_event(CUevent_flags flags = CU_EVENT_DEFAULT) {
  return EventHandle([&](CUevent* event) { driver().create_event(event, flags); });
}

}  // namespace hotgraph::cuda

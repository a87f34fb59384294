#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cuda/codegen/blueprint.h"
#include "cuda/device/geometry.h"

namespace hotgraph::cuda {

/// The device's name for a type as it is stored.
std::string_view stored_type(DType dtype);
/// The type that arithmetic on it is done in, and the device's name for that.
DType wide_dtype(DType dtype);
inline std::string_view wide_type(DType dtype) { return stored_type(wide_dtype(dtype)); }

/// The most elements, up to 8, that one access can move if each of `multiples` is to be a whole number of accesses.
int widest_access(const Buffer& buffer, std::initializer_list<int64_t> multiples);

/// The power of two that is nearest above `wanted`, within one block.
int lanes_for(int64_t wanted);
/// Enough blocks for this many teams, which by default are single threads.
Grid grid_for(int64_t teams, const Team& team = {1, 1});

/// Collects a kernel's arguments and declarations. Adding an argument returns the expression that reads it.
class KernelWriter {
 public:
  std::string input(const Buffer& buffer);
  std::string output(const Buffer& buffer);
  std::string tensor_map(TensorMapSpec spec);
  /// Adds a Lookahead, which foresee_weights() may fill in.
  std::string lookahead();
  /// The one element of `tensor`, widened.
  std::string scalar(const Tensor& tensor);
  /// Adds a Walk. The view must be coalesced.
  std::string walk(const ir::View& view);

  template <class T>
  std::string value(std::string_view type, const T& value) {
    return bytes(type, std::as_bytes(std::span(&value, 1)), alignof(T));
  }

  /// Adds text between the parameters and the kernel.
  void declare(std::string_view text) { declarations_ += text; }

  /// `header` is the file of cuda/device/ that `call` needs. `resident` blocks should fit on a multiprocessor.
  Kernel finish(std::string_view header, std::string_view call, Grid grid, int resident = 1) &&;

 private:
  std::string bytes(std::string_view type, std::span<const std::byte> bytes, size_t alignment);
  std::string add(std::string_view type, size_t size, size_t alignment, decltype(Argument::value) value);

  std::string members_;
  std::string declarations_;
  std::vector<Argument> arguments_;
  std::optional<size_t> lookahead_;
  size_t size_ = 0;
  size_t alignment_ = 1;
};

Walk to_walk(const ir::View& view);

}  // namespace hotgraph::cuda

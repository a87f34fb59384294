// What the kernels that run on oneDNN have in common.
#pragma once

#include <dnnl.hpp>

#include "cpu/kernel.h"
#include "ir/ops/window.h"

namespace hotgraph::cpu {

using Layout = dnnl::memory::desc;

const dnnl::engine& engine();

/// Throws unless oneDNN succeeded.
void check(dnnl_status_t status);

/// Attributes that leave the scratchpad to us, so that threads can run one primitive at once.
dnnl::primitive_attr attributes(const dnnl::post_ops& post_ops = {});

/// Whether oneDNN took the problem, and with more than its reference code, which is slower than the host's.
bool is_optimized(const dnnl::primitive_desc& descriptor);

/// Whether the processor has VNNI. Without it, oneDNN's sums of 8-bit products saturate at 16 bits.
bool has_exact_integer_products();

/// Whether the value is of float32 or 8-bit integers and not empty, in a rank that oneDNN allows.
bool suits_onednn(const ir::Value* value);

/// An array with its axes in the order of the walk.
Layout layout_of(const ir::View& view, DType dtype = DType::float32);

/// [N, spatial..., C], with its axes in the order that oneDNN names them: N, C, spatial...
Layout image_layout(const Dims& shape, DType dtype = DType::float32);

/// The same plain layout, for elements of another type.
Layout retyped(const Layout& layout, DType dtype);

/// A window in oneDNN's terms.
struct WindowLists {
  explicit WindowLists(std::span<const ir::WindowAxis> axes);

  Dims strides;
  Dims gaps;  ///< One less than the dilations.
  Dims before;
  Dims after;
};

/// Code that oneDNN has generated.
struct Primitive {
  explicit Primitive(const dnnl::primitive_desc_base& descriptor);

  /// The kernel whose launches call it.
  Kernel kernel(std::function<Launch(Frame&)> bind, size_t held_bytes = 0) const {
    return {.bind = std::move(bind),
            .scratchpad_bytes = scratchpad.get_size(),
            .held_bytes = held_bytes,
            .uses_openmp = true};
  }

  dnnl::primitive code;
  Layout scratchpad;
};

/// A primitive, and the memory that it is called with.
class Call {
 public:
  Call(const Primitive& primitive, std::byte* scratchpad);

  /// The tensor is kept alive. It may be misaligned, as oneDNN's kernels for plain layouts assume nothing.
  void bind(int argument, const Layout& layout, const Tensor& tensor);
  void operator()() const;

 private:
  dnnl::primitive primitive_;
  dnnl::stream stream_{engine()};
  std::vector<dnnl::memory> memories_;
  std::vector<Tensor> tensors_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

}  // namespace hotgraph::cpu

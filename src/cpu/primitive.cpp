#include "cpu/primitive.h"

#include <numeric>

#include "base/error.h"
#include "cpu/simd/targets.h"
#include "ir/ops/elementwise.h"

namespace hotgraph::cpu {
namespace {

/// An instruction set's number has the bits of all those that it includes.
bool has(dnnl::cpu_isa wanted) {
  return (static_cast<int>(dnnl::get_effective_cpu_isa()) & static_cast<int>(wanted)) == static_cast<int>(wanted);
}

}  // namespace

void check(dnnl_status_t status) {
  require(status != dnnl_out_of_memory, "out of host memory");
  require(status == dnnl_success, "oneDNN failed with status {}", static_cast<int>(status));
}

const dnnl::engine& engine() {
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  return kEngine;
}

dnnl::primitive_attr attributes(const dnnl::post_ops& post_ops) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_post_ops(post_ops);
  return attributes;
}

bool is_optimized(const dnnl::primitive_desc& descriptor) {
  return descriptor && std::string_view(descriptor.impl_info_str()).find("ref") == std::string_view::npos;
}

bool has_avx512() {
  static const bool kHasIt = has(dnnl::cpu_isa::avx512_core);
  return kHasIt;
}

bool has_exact_integer_products() { return has(dnnl::cpu_isa::avx2_vnni) || has(dnnl::cpu_isa::avx512_core_vnni); }

bool suits_onednn(const ir::Value* value) {
  return (value->dtype() == DType::float32 || ir::is_eight_bit(value->dtype())) && element_count(value->dims()) > 0 &&
         value->dims().size() <= DNNL_MAX_NDIMS;
}

Layout layout_of(const ir::View& view, DType dtype) {
  using Type = dnnl::memory::data_type;
  static const std::map<DType, Type> kTypes = {
      {DType::float32, Type::f32}, {DType::int32, Type::s32}, {DType::int8, Type::s8}, {DType::uint8, Type::u8}};
  return {view.dims, kTypes.at(dtype), view.strides};
}

Layout image_layout(const Dims& shape, DType dtype) {
  Dims order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return layout_of(ir::View::of(shape).transposed(order), dtype);
}

Layout retyped(const Layout& layout, DType dtype) {
  return layout_of({layout.get_dims(), layout.get_strides()}, dtype);
}

WindowLists::WindowLists(std::span<const ir::WindowAxis> axes) {
  for (const ir::WindowAxis& axis : axes) {
    strides.push_back(axis.stride);
    gaps.push_back(axis.dilation - 1);
    before.push_back(axis.before);
    after.push_back(axis.after);
  }
}

Primitive::Primitive(const dnnl::primitive_desc_base& descriptor) : scratchpad(descriptor.scratchpad_desc()) {
  dnnl_primitive_t handle = nullptr;
  check(dnnl_primitive_create(&handle, descriptor.get()));
  code.reset(handle);
}

Call::Call(const Primitive& primitive, std::byte* scratchpad) : primitive_(primitive.code) {
  const auto bytes = static_cast<int64_t>(primitive.scratchpad.get_size());
  bind(DNNL_ARG_SCRATCHPAD, primitive.scratchpad, Tensor::view(DType::uint8, {bytes}, scratchpad));
}

void Call::bind(int argument, const Layout& layout, const Tensor& tensor) {
  memories_.emplace_back(layout, engine(), tensors_.emplace_back(tensor).mutable_data());
  arguments_.push_back({argument, memories_.back().get()});
}

void Call::operator()() const {
  check(
      dnnl_primitive_execute(primitive_.get(), stream_.get(), static_cast<int>(arguments_.size()), arguments_.data()));
}

}  // namespace hotgraph::cpu

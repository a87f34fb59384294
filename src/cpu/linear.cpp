#include "base/error.h"
#include "base/file.h"
#include "cpu/epilogue.h"
#include "host/widen.h"

namespace hotgraph::cpu {
namespace {

/// A group that oneDNN has a fast kernel for.
struct Problem {
  Product product;
  Epilogue epilogue;
  dnnl::primitive_desc descriptor;
};

std::optional<Problem> problem_of(Nodes nodes) {
  const ir::Node& layer = *nodes.front();
  auto product = product_of(layer);
  const auto epilogue = product ? epilogue_of(*product, nodes) : std::nullopt;
  if (!epilogue) return std::nullopt;
  product->source = retyped(product->source, layer.input(0)->dtype());
  product->result = retyped(product->result, nodes.back()->output()->dtype());
  if (layer.output()->dtype() == DType::int32) product->weights = retyped(product->weights, DType::int8);

  Product::Request request{product->source, product->weights, epilogue->bias, product->result,
                           attributes(epilogue->post_ops)};
  if (epilogue->is_scaled) request.attributes.set_scales_mask(DNNL_ARG_WEIGHTS, product->channel_axes);
  if (!product->takes_plain_weights || constant_elements(layer.input(1))) {
    request.weights = {request.weights.get_dims(), request.weights.get_data_type(), dnnl::memory::format_tag::any};
  }
  const dnnl::primitive_desc descriptor = product->describe(request);
  return is_optimized(descriptor) ? std::optional(Problem{*product, *epilogue, descriptor}) : std::nullopt;
}

bool needs_widening(DType dtype, const Layout& layout) {
  return dtype != DType::float32 && layout.get_data_type() == dnnl::memory::data_type::f32;
}

/// Takes weights from the type and layout that they lie in to those that a primitive wants.
class Packer {
 public:
  Packer(const Layout& from, const Layout& to)
      : from_(from), to_(to), reorder_(dnnl::reorder::primitive_desc(engine(), from, engine(), to, attributes())) {}

  /// The launch reads `weights` anew each time.
  Launch bind(const Tensor& weights, const Tensor& packed, Ledger& ledger) const {
    const bool is_narrow = needs_widening(weights.dtype(), from_);
    Tensor wide = is_narrow ? ledger.allocate(DType::float32, weights.shape()) : weights;
    Tensor scratchpad = ledger.allocate_bytes(reorder_.scratchpad.get_size());
    Call call(reorder_, scratchpad.mutable_data());
    call.bind(DNNL_ARG_FROM, from_, wide);
    call.bind(DNNL_ARG_TO, to_, packed);
    return [call, is_narrow, weights, wide, scratchpad]() mutable {
      if (is_narrow) host::convert(weights, wide);
      call();
    };
  }

 private:
  Layout from_;
  Layout to_;
  Primitive reorder_;
};

std::string text_of(const Layout& layout) {
  return fmt::format("{} {}{}{}{}{}", layout.get_size(), layout.get_dims(), layout.get_padded_dims(),
                     layout.get_strides(), layout.get_inner_blks(), layout.get_inner_idxs());
}

std::shared_ptr<const Tensor> packed_constant(const Tensor& weights, const Layout& from, const Layout& to,
                                              Device& device) {
  return device.weights.get(weights, fmt::format("{} {} as {}", weights.dtype(), text_of(from), text_of(to)), [&] {
    if (from == to && !needs_widening(weights.dtype(), from)) return weights;
    Tensor packed;
    if (from == to) {
      packed = device.ledger.allocate(DType::float32, weights.shape());
      host::convert(weights, packed);
    } else {
      packed = device.ledger.allocate_bytes(to.get_size());
      Packer(from, to).bind(weights, packed, device.ledger)();
    }
    release_mapped({weights.data(), weights.byte_size()});
    return packed;
  });
}

}  // namespace

bool fits_linear_kernel(Nodes nodes) { return problem_of(nodes).has_value(); }

std::optional<Kernel> linear_kernel(const plan::Group& group, Device& device) {
  const auto problem = problem_of(group.nodes);
  if (!problem) return std::nullopt;
  const Primitive primitive(problem->descriptor);
  const Layout wanted = problem->descriptor.weights_desc(0);
  const ir::Value* weights = group.head().input(1);

  const std::optional<Tensor> constant = constant_elements(weights);
  std::optional<Packer> packer;
  if (!constant && (wanted != problem->product.weights || needs_widening(weights->dtype(), wanted))) {
    packer.emplace(problem->product.weights, wanted);
  }

  const auto bind = [=, &group, &device](Frame& frame) -> Launch {
    Ledger& ledger = device.ledger;
    const auto packed = constant ? packed_constant(*constant, problem->product.weights, wanted, device) : nullptr;
    const Tensor ready = packed   ? Tensor::view(packed->dtype(), packed->shape(), packed->data(), packed)
                         : packer ? ledger.allocate_bytes(wanted.get_size())
                                  : frame.tensor_of(weights);
    const Tensor result = frame.tensor_of(group.nodes.back()->output());
    Call call(primitive, frame.scratchpad());
    call.bind(DNNL_ARG_SRC, problem->product.source, frame.tensor_of(group.head().input(0)));
    call.bind(DNNL_ARG_WEIGHTS, wanted, ready);
    call.bind(DNNL_ARG_DST, problem->product.result, result);
    for (const auto& [argument, layout, value] : problem->epilogue.operands)
      call.bind(argument, layout, frame.tensor_of(value));
    std::vector<Launch> launches;
    if (packer) launches.push_back(packer->bind(frame.tensor_of(weights), ready, ledger));
    if (const ir::Value* residual = problem->epilogue.residual) {
      Tensor place = Tensor::view(residual->dtype(), residual->dims(), result.data());
      launches.emplace_back([from = frame.tensor_of(residual), place]() mutable { copy(from, place); });
    }
    return [launches, call] {
      for (const Launch& prepare : launches) prepare();
      call();
    };
  };
  Kernel kernel = primitive.kernel(bind, constant || packer ? wanted.get_size() : 0);
  kernel.residual = problem->epilogue.residual;
  return kernel;
}

}  // namespace hotgraph::cpu

// Of what layer_kernel leaves, oneDNN takes the averages of floats and the maxima of integers. Its maximum of floats
// drops NaN and minus infinity, and its average of integers rounds otherwise than a GPU's.
#include "cpu/primitive.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cpu {

std::optional<Kernel> pooling_kernel(const ir::Node& node) {
  const auto* op = node.as<ir::Pool>();
  if (!op || !suits_onednn(node.input(0)) || !suits_onednn(node.output())) return std::nullopt;
  const DType dtype = node.output()->dtype();
  const bool is_maximum = op->pooling == ir::Pooling::max;
  if (is_maximum == (dtype == DType::float32)) return std::nullopt;
  const auto algorithm = is_maximum ? dnnl::algorithm::pooling_max : dnnl::algorithm::pooling_avg_exclude_padding;
  const Layout source = image_layout(node.input(0)->dims(), dtype);
  const Layout result = image_layout(node.output()->dims(), dtype);
  const WindowLists window(op->window.resolve(node.input(0)->dims(), op->taps));
  const dnnl::pooling_forward::primitive_desc descriptor(
      engine(), dnnl::prop_kind::forward_inference, algorithm, source, result, window.strides, op->taps, window.gaps,
      window.before, window.after, attributes(), /*allow_empty=*/true);
  if (!is_optimized(descriptor)) return std::nullopt;

  const Primitive primitive(descriptor);
  const auto bind = [=, &node](Frame& frame) -> Launch {
    Call call(primitive, frame.scratchpad());
    call.bind(DNNL_ARG_SRC, source, frame.tensor_of(node.input(0)));
    call.bind(DNNL_ARG_DST, result, frame.tensor_of(node.output()));
    return call;
  };
  return primitive.kernel(bind);
}

}  // namespace hotgraph::cpu

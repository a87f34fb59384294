#include "cpu/epilogue.h"

#include <map>

#include "ir/ops/elementwise.h"

namespace hotgraph::cpu {
namespace {

using dnnl::algorithm;
using ir::Formula;

bool append_leaky_relu(dnnl::post_ops& post_ops, const ir::Value* slope_operand) {
  const auto constant = constant_elements(slope_operand);
  if (!constant || constant->size() != 1) return false;
  const float slope = constant->aligned().values<float>()[0];
  if (slope != 0) post_ops.append_eltwise(algorithm::eltwise_relu, slope, 0);
  return slope != 0;
}

bool append_activation(dnnl::post_ops& post_ops, Formula formula) {
  static const std::map<Formula, algorithm> kAlgorithms = {
      {Formula::sigmoid, algorithm::eltwise_logistic}, {Formula::swish, algorithm::eltwise_swish},
      {Formula::gelu, algorithm::eltwise_gelu_erf},    {Formula::gelu_tanh, algorithm::eltwise_gelu_tanh},
      {Formula::mish, algorithm::eltwise_mish},
  };
  const auto found = kAlgorithms.find(formula);
  // The first parameter is Swish's slope; the others have none.
  if (found != kAlgorithms.end()) post_ops.append_eltwise(found->second, 1, 0);
  return found != kAlgorithms.end();
}

/// Only the broadcasts that all of oneDNN's fast kernels have.
std::optional<Layout> operand_layout(const Product& product, const Dims& operand, const Dims& result) {
  const int64_t count = element_count(operand);
  if (count == result.back() && (count == 1 || count == operand.back())) return product.per_channel;
  if (count == 1) return layout_of(ir::View::of(Dims(product.result.get_ndims(), 1)));
  if (count == element_count(result)) return product.result;
  return std::nullopt;
}

bool append_binary(Epilogue& epilogue, const Product& product, algorithm operation, const ir::Value* operand,
                   const Dims& result) {
  const auto layout = operand_layout(product, operand->dims(), result);
  if (!layout) return false;
  const int position = epilogue.post_ops.len();
  const bool is_first =
      position == 0 && epilogue.bias.is_zero() && *layout == product.per_channel && operand->dtype() == DType::float32;
  if (is_first && operation == algorithm::binary_mul && epilogue.is_finite && !epilogue.is_scaled) {
    epilogue.is_scaled = true;
    epilogue.operands.push_back(
        {DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, layout_of(ir::View::of({result.back()})), operand});
  } else if (is_first && operation == algorithm::binary_add) {
    epilogue.bias = product.bias;
    epilogue.operands.push_back({DNNL_ARG_BIAS, product.bias, operand});
  } else if (operation == algorithm::binary_add && *layout == product.result && !epilogue.residual &&
             ir::is_eight_bit(operand->dtype()) && epilogue.ends_in_eight_bits) {
    epilogue.residual = operand;
    epilogue.post_ops.append_sum(1, 0, retyped(*layout, operand->dtype()).get_data_type());
  } else {
    const Layout typed = retyped(*layout, operand->dtype());
    epilogue.post_ops.append_binary(operation, typed);
    epilogue.operands.push_back({DNNL_ARG_ATTR_MULTIPLE_POST_OP(position) | DNNL_ARG_SRC_1, typed, operand});
  }
  epilogue.is_finite &= operand->dtype() != DType::float32 || constant_elements(operand);
  return true;
}

/// `link` is the chain's value so far. `widening` is the Cast of the node's other operand, which oneDNN does itself.
bool append(Epilogue& epilogue, const Product& product, const ir::Node& node, const ir::Value* link,
            const ir::Node* widening) {
  if (!link->has_one_use() || link->users()[0] != &node) return false;
  if (link->dtype() == DType::int32) return node.as<ir::Cast>() && node.output()->dtype() == DType::float32;
  const auto* op = node.as<ir::Elementwise>();
  if (link->dtype() != DType::float32 || !op) return node.as<ir::Quantize>() != nullptr;
  const bool link_is_first = node.input(0) == link;
  const ir::Value* other = widening ? widening->input(0) : link_is_first ? node.inputs().back() : node.input(0);
  const auto binary = [&](algorithm operation) {
    return append_binary(epilogue, product, operation, other, link->dims());
  };
  switch (op->formula) {
    case Formula::add:
      return binary(algorithm::binary_add);
    case Formula::mul:
      return binary(algorithm::binary_mul);
    case Formula::sub:
      return link_is_first && binary(algorithm::binary_sub);
    case Formula::minimum:
      return binary(algorithm::binary_min) && epilogue.is_finite;
    case Formula::maximum:
      return binary(algorithm::binary_max) && epilogue.is_finite;
    case Formula::leaky_relu:
      return link_is_first && !widening && append_leaky_relu(epilogue.post_ops, other);
    case Formula::relu:
      epilogue.post_ops.append_eltwise(algorithm::eltwise_relu, 0, 0);
      return epilogue.is_finite;
    default:
      return append_activation(epilogue.post_ops, op->formula);
  }
}

}  // namespace

std::optional<Epilogue> epilogue_of(const Product& product, Nodes nodes) {
  constexpr size_t kMostPostOps = 32;
  if (nodes.size() > kMostPostOps) return std::nullopt;
  const ir::Value* link = nodes.front()->output();
  Epilogue epilogue{.is_finite = link->dtype() == DType::int32,
                    .ends_in_eight_bits = ir::is_eight_bit(nodes.back()->output()->dtype())};
  for (auto next = nodes.begin() + 1; next != nodes.end(); link = (*next++)->output()) {
    const bool widens = (*next)->as<ir::Cast>() && (*next)->input(0) != link && next + 1 != nodes.end();
    const ir::Node* widening = widens ? *next++ : nullptr;
    if (!append(epilogue, product, **next, link, widening)) return std::nullopt;
  }
  return epilogue;
}

}  // namespace hotgraph::cpu

#include "base/file.h"
#include "host/evaluate.h"
#include "hotgraph/error.h"
#include "passes/matching.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

using Tensors = std::vector<Tensor>;

/// Loops are left alone, since nothing bounds how long they take. No constant can hold a list.
bool is_foldable(const ir::Node& node) {
  return !node.inputs().empty() && std::ranges::all_of(node.inputs(), ir::constant_of) && is_pure(node) &&
         node.output()->dtype() != DType::list;
}

/// The results, if each is a run of the first operand's memory.
std::optional<Tensors> share(const ir::Node& node) {
  if (!node.op().is_view()) return std::nullopt;
  const auto source = std::make_shared<const Tensor>(*ir::constant_of(node.input(0)));
  Tensors results;
  for (const ir::Value* result : node.outputs()) {
    const ir::View view = node.op().view(node, result->index()).coalesced();
    if (!view.is_contiguous()) return std::nullopt;
    const std::byte* start = source->data() + view.offset * size_of(source->dtype());
    results.push_back(Tensor::view(source->dtype(), result->dims(), start, source));
  }
  return results;
}

std::optional<Tensors> compute(const ir::Node& node, int64_t most_elements) {
  const auto is_too_large = [&](const ir::Value* result) {
    return result->shape().is_static() && element_count(result->dims()) > most_elements;
  };
  if (std::ranges::any_of(node.outputs(), is_too_large)) return std::nullopt;
  Tensors operands;
  for (const ir::Value* input : node.inputs()) operands.push_back(*ir::constant_of(input));
  try {
    Tensors results = host::evaluate(node, operands);
    for (const Tensor& operand : operands) release_mapped({operand.data(), operand.byte_size()});
    return results;
  } catch (const Error&) {
    // The node may be in a branch that never runs. If it does run, the user hears of it then.
    return std::nullopt;
  }
}

Replacement fold(Rewriter& rewriter, const ir::Node& node, int64_t most_elements) {
  std::optional<Tensors> results = share(node);
  if (!results) results = compute(node, most_elements);
  if (!results) return {};
  ir::Values constants;
  for (Tensor& result : *results) constants.push_back(rewriter.constant(std::move(result)));
  return constants;
}

}  // namespace

Replacement fold_small_constants(Rewriter& rewriter, const ir::Node& node) {
  return is_foldable(node) ? fold(rewriter, node, kSmallConstant) : Replacement();
}

Replacement fold_constants(Rewriter& rewriter, const ir::Node& node) {
  if (!is_foldable(node)) return {};
  int64_t elements_read = 0;
  for (const ir::Value* input : node.inputs()) elements_read += element_count(input->dims());
  return fold(rewriter, node, elements_read + kSmallConstant);
}

}  // namespace hotgraph::passes

#include "ir/ops/control.h"
#include "ir/ops/linear.h"
#include "passes/matching.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

constexpr int64_t kLargestProjection = int64_t{1} << 28;

/// A product with constant weights of one step of a sequence that the loop does not change. TensorFlow 1's cells join
/// that step to their state, and multiply both at once.
struct Projection {
  const ir::Node* read;
  ir::Value* joined = nullptr;

  static std::optional<Projection> of(const ir::Graph& body, const ir::Node& node) {
    const auto* product = node.as<ir::MatMul>();
    if (!product || product->transpose_a || product->transpose_b || !ir::constant_of(node.input(1)) ||
        node.input(1)->dims().size() != 2 || !node.input(0)->shape().is_static() || node.input(0)->dims().size() != 2) {
      return std::nullopt;
    }
    const ir::Node* join = ir::produced_by<ir::Concat>(node.input(0));
    if (join && (join->inputs().size() != 2 || join->input(0)->dims()[0] != join->output()->dims()[0]))
      return std::nullopt;
    const ir::Node* read = ir::produced_by<ir::Gather>(join ? join->input(0) : node.input(0));
    if (!read || read->as<ir::Gather>()->axis != 0 || read->input(1)->shape() != Shape(Dims{})) return std::nullopt;

    const ir::Value* sequence = read->input(0);
    if (sequence->producer() || body.outputs()[sequence->index()] != sequence || !sequence->shape().is_static() ||
        sequence->dims()[0] * element_count(node.output()->dims()) > kLargestProjection) {
      return std::nullopt;
    }
    return Projection{read, join ? join->input(1) : nullptr};
  }
};

/// It shares their memory.
Tensor rows_of(const Tensor& weights, int64_t first, int64_t count) {
  const int64_t columns = weights.shape()[1];
  return Tensor::view(weights.dtype(), {count, columns}, weights.data() + first * columns * size_of(weights.dtype()),
                      std::make_shared<Tensor>(weights));
}

/// Makes `product`, in the body, read its step of the body's last input.
void read_projected(ir::Graph& body, ir::Node& product) {
  const auto [read, joined] = *Projection::of(body, product);
  ir::Builder builder(body, product);
  ir::Value* result = builder.add(ir::Gather{}, {body.inputs().back(), read->input(1)});
  if (joined) {
    const Tensor rest = rows_of(*ir::constant_of(product.input(1)), read->output()->dims()[1], joined->dims()[1]);
    result = builder.apply(ir::Formula::add, {result, builder.add(product.op(), {joined, builder.constant(rest)})});
  }
  body.replace_uses(product.output(), result);
  body.erase(product);
  ir::Values outputs = body.outputs();
  outputs.push_back(body.inputs().back());
  body.set_outputs(outputs);
}

}  // namespace

Replacement hoist_projection(Rewriter& rewriter, const ir::Node& node) {
  if (!node.as<ir::While>()) return {};
  const ir::Graph& body = node.regions()[1];
  const auto product = std::ranges::find_if(
      body.nodes(), [&](const ir::Node& inner) { return Projection::of(body, inner).has_value(); });
  if (product == body.nodes().end()) return {};

  ir::Values operands = node.inputs();
  ir::Value* sequence = operands[Projection::of(body, *product)->read->input(0)->index()];
  if (!sequence->shape().is_static()) return {};
  const Tensor weights = rows_of(*ir::constant_of(product->input(1)), 0, sequence->dims().back());
  operands.push_back(rewriter.copy(*product, {sequence, rewriter.constant(weights)}).output());
  std::vector<ir::Graph> regions;
  for (const ir::Graph& region : node.regions())
    regions.emplace_back(region.clone()).add_input(operands.back()->type());
  read_projected(regions[1], *std::next(regions[1].nodes().begin(), std::distance(body.nodes().begin(), product)));

  ir::Values results = rewriter.add_node(ir::While{}, operands, std::move(regions)).outputs();
  results.pop_back();
  return results;
}

}  // namespace hotgraph::passes

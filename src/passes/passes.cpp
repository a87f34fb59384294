#include "passes/passes.h"

#include "base/error.h"
#include "ir/verify.h"
#include "passes/rules.h"

namespace hotgraph::passes {
namespace {

using Rules = std::vector<Rule>;

/// The rules that make no large constants, which every pass runs, and then a pass's own.
Rules simplifications_and(const Rules& more) {
  // clang-format off
  Rules rules = {
      fold_small_constants,
      fold_shapes,
      inline_known_branch,
      prune_branches,
      bypass_loop,
      prune_loop_state,
      select_known_side,
      remove_true_assert,
      unguard_assert,
      remove_idle_dropout,
      remove_identity,
      spell_out_einsum,
      remove_broadcast,
      merge_reshapes,
      merge_transposes,
      fold_transpose_into_matmul,
      fold_dilation,
      fold_pad_into_conv,
      fold_crop_into_conv,
  };
  // clang-format on
  rules.insert(rules.end(), more.begin(), more.end());
  return rules;
}

const Rules kFusions = {fuse_activation, fuse_normalization, fuse_softmax, fuse_attention};

void verify_after(std::string_view pass, const ir::Graph& graph) {
  in_context([&] { return fmt::format("the pass '{}' broke the graph", pass); }, [&] { ir::verify(graph); });
}

void run(ir::Graph& graph, std::string_view name, const Rules& own_rules) {
  rewrite(graph, simplifications_and(own_rules));
  verify_after(name, graph);
}

void run(ir::Graph& graph, std::string_view name, void (*pass)(ir::Graph&)) {
  pass(graph);
  verify_after(name, graph);
}

}  // namespace

void optimize(ir::Graph& graph) {
  // Large constants wait a pass, so that none is computed for a branch not taken or a transpose that MatMul can do.
  run(graph, "simplify", Rules{});
  // Before a transpose can sink into the middle of a pattern.
  run(graph, "fusion", kFusions);
  run(graph, "layout", {fold_constants, sink_transpose});
  // Only now, because a reshape would have stopped a transpose on its way to the one that cancels it.
  run(graph, "reshapes", {fold_constants, transpose_to_reshape});
  run(graph, "common subexpressions", merge_common_subexpressions);
  run(graph, "towers", merge_towers);
  // Again, for the patterns that computed one mean twice.
  run(graph, "fusion", kFusions);
  run(graph, "batch norm", {fold_constants, fold_affine});
  run(graph, "common subexpressions", merge_common_subexpressions);
}

ir::Graph specialize(const ir::Graph& graph, std::span<const Dims> input_shapes, bool keeps_recurrences) {
  require(input_shapes.size() == graph.inputs().size(), "expected {} input shapes, found {}", graph.inputs().size(),
          input_shapes.size());
  ir::Graph copy = graph.clone();
  for (const ir::Value* input : graph.inputs()) {
    const Shape shape = input_shapes[input->index()];
    require(shape.is_compatible_with(input->shape()), "input {} must have shape {}, found {}", input->index(),
            input->shape(), shape);
    copy.set_input_shape(input->index(), shape);
  }
  const auto fold_with = [&](Rule unroll) {
    run(copy, "specialize",
        Rules{unroll, list_to_tensor, loop_lists_to_tensors, branch_lists_to_tensors, slice_to_gather, gather_to_slice,
              scatters_to_concat, trim_assert, drop_quantized_range, transpose_to_reshape});
  };
  fold_with(keeps_recurrences ? unroll_loop_without_products : unroll_loop);
  if (std::ranges::any_of(copy.nodes(), [](const ir::Node& node) { return !node.regions().empty(); })) {
    run(copy, "projections", Rules{hoist_projection});
    if (keeps_recurrences) fold_with(unroll_loop_unless_recurrent);
  }
  // Only now, because most checks are of shapes, and have just been removed.
  if (std::ranges::any_of(copy.nodes(), &ir::Node::has_effects)) run(copy, "checks", Rules{hoist_assert});
  // Until its shapes had folded, a pattern's values had readers outside it.
  run(copy, "fusion", kFusions);
  run(copy, "crops", Rules{merge_crops, gather_before_cropping});
  run(copy, "strides", Rules{raise_stride});
  run(copy, "epilogues", {transpose_to_reshape, split_to_slices, sink_reshape});
  run(copy, "common subexpressions", merge_common_subexpressions);
  return copy;
}

}  // namespace hotgraph::passes

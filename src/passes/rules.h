// Every rewrite. passes.cpp says when each runs.
#pragma once

#include "passes/rewriter.h"

namespace hotgraph::passes {

/// Computes a node whose operands are all constant, unless the result would be far larger than they are.
Replacement fold_constants(Rewriter& rewriter, const ir::Node& node);
/// The same, but only if the result is small or shares its operand's memory.
Replacement fold_small_constants(Rewriter& rewriter, const ir::Node& node);
/// Makes a constant of each result that shapes alone decide.
Replacement fold_shapes(Rewriter& rewriter, const ir::Node& node);

/// Replaces an If whose selector is known by the branch that it selects.
Replacement inline_known_branch(Rewriter& rewriter, const ir::Node& node);
/// Drops the operands and results of an If that nothing reads.
Replacement prune_branches(Rewriter& rewriter, const ir::Node& node);
/// Drops the state of a While that nothing reads.
Replacement prune_loop_state(Rewriter& rewriter, const ir::Node& node);

/// Takes the results of a While that it does not change from its operands.
Replacement bypass_loop(Rewriter& rewriter, const ir::Node& node);
/// Replaces a short While whose trip count is known by that many copies of its body.
Replacement unroll_loop(Rewriter& rewriter, const ir::Node& node);
inline constexpr int64_t kMostTrips = 64;
/// The same, but not if it might turn out to be an ir::Recurrence, or not if it is one.
Replacement unroll_loop_without_products(Rewriter& rewriter, const ir::Node& node);
Replacement unroll_loop_unless_recurrent(Rewriter& rewriter, const ir::Node& node);
/// Multiplies all the steps of a sequence by constant weights at once, before the While that would take them in turn.
Replacement hoist_projection(Rewriter& rewriter, const ir::Node& node);

/// Reads and writes a list whose elements have one shape as the rows of a tensor.
Replacement list_to_tensor(Rewriter& rewriter, const ir::Node& node);
/// Makes a While carry such a list as a tensor.
Replacement loop_lists_to_tensors(Rewriter& rewriter, const ir::Node& node);
/// Makes an If take and return such a list as a tensor.
Replacement branch_lists_to_tensors(Rewriter& rewriter, const ir::Node& node);

/// x[i], with i known only at run time, is a Gather.
Replacement slice_to_gather(Rewriter& rewriter, const ir::Node& node);
/// A Gather of one known run of indices is a Slice.
Replacement gather_to_slice(Rewriter& rewriter, const ir::Node& node);
/// Scatters that replace every row, one by one, are a Concat. An unrolled loop leaves these.
Replacement scatters_to_concat(Rewriter& rewriter, const ir::Node& node);
/// Replaces a select whose condition is known by the operand that it selects.
Replacement select_known_side(Rewriter& rewriter, const ir::Node& node);

Replacement remove_true_assert(Rewriter& rewriter, const ir::Node& node);
/// Removes the If that TensorFlow puts around an Assert to spare itself the data.
Replacement unguard_assert(Rewriter& rewriter, const ir::Node& node);
/// Cuts an Assert's data down to what its message would show.
Replacement trim_assert(Rewriter& rewriter, const ir::Node& node);
/// Moves an Assert out of an If or a While, which returns what it would have read.
Replacement hoist_assert(Rewriter& rewriter, const ir::Node& node);
/// Replaces the mask of a dropout that drops nothing by ones.
Replacement remove_idle_dropout(Rewriter& rewriter, const ir::Node& node);

/// Replaces an Einsum whose ranks are known by transposes, reshapes and a MatMul.
Replacement spell_out_einsum(Rewriter& rewriter, const ir::Node& node);
Replacement drop_quantized_range(Rewriter& rewriter, const ir::Node& node);

/// Removes a node whose result is one of its operands.
Replacement remove_identity(Rewriter& rewriter, const ir::Node& node);
/// Lets an elementwise op do the broadcasting that a Broadcast did for it.
Replacement remove_broadcast(Rewriter& rewriter, const ir::Node& node);
Replacement merge_reshapes(Rewriter& rewriter, const ir::Node& node);
Replacement merge_transposes(Rewriter& rewriter, const ir::Node& node);
/// A transpose that moves only axes of extent 1 is a reshape.
Replacement transpose_to_reshape(Rewriter& rewriter, const ir::Node& node);
Replacement fold_transpose_into_matmul(Rewriter& rewriter, const ir::Node& node);
/// op(transpose(x)) -> transpose(op(x)), so that the transposes around channels-first layers meet and cancel.
Replacement sink_transpose(Rewriter& rewriter, const ir::Node& node);

/// conv(pad(x, 0)) -> a conv that pads.
Replacement fold_pad_into_conv(Rewriter& rewriter, const ir::Node& node);
/// crop(conv(x)) -> a conv that pads less.
Replacement fold_crop_into_conv(Rewriter& rewriter, const ir::Node& node);
/// If only strided 1 by 1 convolutions read an image, the layers before them compute only the pixels that they read.
/// It needs static shapes.
Replacement raise_stride(Rewriter& rewriter, const ir::Node& node);
/// batch_to_space(conv(space_to_batch(x))) -> a dilated conv.
Replacement fold_dilation(Rewriter& rewriter, const ir::Node& node);
/// Folds batch norm, or any other chain of per-channel affine steps, into a layer's weights and one bias.
Replacement fold_affine(Rewriter& rewriter, const ir::Node& node);

/// Makes one formula of a GELU, a Swish or a Mish.
Replacement fuse_activation(Rewriter& rewriter, const ir::Node& node);
/// Makes a Normalize, a scale and a shift of a layer norm or an RMS norm.
Replacement fuse_normalization(Rewriter& rewriter, const ir::Node& node);
/// Makes a Softmax of exponentials that are divided by their sum, or of the logarithm of that.
Replacement fuse_softmax(Rewriter& rewriter, const ir::Node& node);
/// softmax(q k' * scale + mask) v -> Attention. It needs static shapes, to see through reshapes.
Replacement fuse_attention(Rewriter& rewriter, const ir::Node& node);
/// pointwise(reshape(layer)) -> reshape(pointwise(layer)), so that the two can be one kernel. It needs static shapes.
Replacement sink_reshape(Rewriter& rewriter, const ir::Node& node);
/// A Split whose parts go on to pointwise ops becomes Slices, each of which can be one kernel with those.
Replacement split_to_slices(Rewriter& rewriter, const ir::Node& node);

/// concat(crop(a), crop(b)) -> one crop from both images. It needs static shapes.
Replacement merge_crops(Rewriter& rewriter, const ir::Node& node);
/// gather(crop(x, boxes)) -> crop(x, gather(boxes)). It needs static shapes.
Replacement gather_before_cropping(Rewriter& rewriter, const ir::Node& node);

/// Keeps one of each set of nodes that compute the same, equal constants included.
void merge_common_subexpressions(ir::Graph& graph);
/// Replaces copies of a model that each take a share of the batch by one that takes it all. The copies must already
/// share their constants.
void merge_towers(ir::Graph& graph);

}  // namespace hotgraph::passes

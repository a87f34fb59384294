#pragma once

#include "cpu/product.h"

namespace hotgraph::cpu {

/// The pointwise ops after a product, as oneDNN's bias and post-ops.
struct Epilogue {
  struct Operand {
    int argument;
    Layout layout;
    const ir::Value* value;
  };

  /// Whether integer sums are first multiplied by a number for each channel.
  bool is_scaled = false;
  /// Whether the chain so far can hold no NaN. oneDNN's relu and limits would make a number of one, and so hide a
  /// broken model or input.
  bool is_finite = false;
  bool ends_in_eight_bits = false;
  /// An operand that must lie in the result's memory beforehand, where oneDNN adds it quickest.
  const ir::Value* residual = nullptr;
  Layout bias;
  dnnl::post_ops post_ops;
  std::vector<Operand> operands;
};

/// `nodes` starts with the product's node. Nothing unless the rest are a chain that oneDNN computes as the formulas do.
std::optional<Epilogue> epilogue_of(const Product& product, Nodes nodes);

}  // namespace hotgraph::cpu

#pragma once

#include "cpu/kernel.h"
#include "cpu/simd/outlet.h"
#include "host/loops.h"

namespace hotgraph::cpu {

/// The float32 formulas after a layer, bound to their memory. A bias, a residual and limits are left to the outlet.
/// The others run in place, on results that have just been stored and so are in the cache.
class Tail {
 public:
  /// Whether the nodes after the first are a chain, whose other operands are for each channel or for each result.
  static bool fits(Nodes nodes);

  /// The operand with a number for each result that the outlet would add, or null.
  static const ir::Value* residual_of(Nodes nodes);

  Tail(const plan::Group& group, Frame& frame);

  Outlet outlet_to(float* results) const {
    Outlet outlet = outlet_;
    outlet.results = results;
    return outlet;
  }

  /// Applies what the outlet does not, to some channels of some neighbouring pixels.
  void finish(const Outlet& outlet, int64_t pixel, int64_t pixels, int64_t channel, int64_t channels) const;

 private:
  struct Step {
    host::Loop loop;
    /// Null for a formula of one operand.
    const float* other;
    int64_t other_stride;
    bool other_is_first;
  };

  /// A row of channels, or one for each pixel.
  const float* bind(const ir::Value* operand, Frame& frame);
  bool leave_to_outlet(ir::Formula formula, const ir::Value* other, const Step& step);

  int64_t channels_;
  Outlet outlet_;
  bool is_limited_ = false;
  std::vector<Step> steps_;
  std::vector<Tensor> operands_;
};

}  // namespace hotgraph::cpu

#pragma once

#include <optional>
#include <span>

#include "host/loops.h"

namespace hotgraph::host {

/// Pointwise ops on numbers, all with results of one shape. They run a block at a time, so that what one hands to the
/// next stays in the cache.
class Pointwise {
 public:
  /// A value in the computation.
  using Slot = size_t;
  /// Where the inner loops come from.
  struct Loops {
    Loop (*formula)(ir::Formula, DType);
    Loop (*cast)(DType, DType);
    Loop (*quantize)(DType);
  };

  explicit Pointwise(Dims shape, Loops loops = {formula_loop, cast_loop, quantize_loop});

  /// The next of run()'s inputs. It is broadcast, and may be misaligned.
  Slot read(DType dtype, const Dims& shape);
  Slot apply(const ir::Op& op, std::vector<Slot> operands, DType result);
  /// Makes `slot` the next of run()'s outputs.
  void write(Slot slot);

  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs) const;

 private:
  /// An input if it has no loop.
  struct Step {
    DType dtype;
    Loop loop = nullptr;
    std::vector<Slot> operands;
    size_t input = 0;
    ir::View view;
    /// Whether every block of this input is the same.
    bool repeats = false;
    std::optional<size_t> output;
    size_t scratch_offset = 0;
  };

  Slot add(Step step);
  Slot cast(Slot slot, DType to);
  void share_scratch();
  /// Where a block of an input is, once it has been gathered in `room` if need be.
  static const std::byte* read_block(const Step& step, const std::byte* input, int64_t first, int64_t count,
                                     std::byte* room);
  void run_blocks(std::span<const Tensor> inputs, std::span<Tensor> outputs, int64_t begin, int64_t end) const;

  Dims shape_;
  Loops loops_;
  int64_t block_;
  std::vector<Step> steps_;
  size_t input_count_ = 0;
  size_t output_count_ = 0;
  size_t scratch_bytes_ = 0;
};

}  // namespace hotgraph::host

#include "host/pointwise.h"

#include <array>
#include <numeric>

#include "base/dims.h"
#include "base/parallel.h"
#include "host/copy.h"

namespace hotgraph::host {
namespace {

constexpr int64_t kLargestBlock = 512;

/// A block of each step's values, and where each step left them. A thread keeps it from run to run.
struct Scratch {
  Tensor memory;
  std::vector<const void*> values;

  static Scratch& of_this_thread(size_t bytes, size_t steps) {
    thread_local Scratch scratch;
    if (scratch.memory.size() < bytes) scratch.memory = Tensor(DType::uint8, {static_cast<int64_t>(bytes)});
    scratch.values.resize(steps);
    return scratch;
  }
};

/// Whole rows and whole vectors if it can, so that an operand for each channel is the same in every block.
int64_t block_for(const Dims& shape) {
  const int64_t period = std::lcm(shape.empty() ? 1 : std::max<int64_t>(1, shape.back()), 16);
  return period > kLargestBlock ? kLargestBlock : kLargestBlock / period * period;
}

bool repeats_within(const ir::View& view, int64_t block) {
  return std::all_of(view.strides.begin(), view.strides.end() - 1, std::logical_not()) &&
         (view.strides.back() == 0 || (view.dims.size() > 1 && block % view.dims.back() == 0));
}

}  // namespace

Pointwise::Pointwise(Dims shape, Loops loops) : shape_(std::move(shape)), loops_(loops), block_(block_for(shape_)) {}

Pointwise::Slot Pointwise::add(Step step) {
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

Pointwise::Slot Pointwise::read(DType dtype, const Dims& shape) {
  ir::View view = broadcast_view(shape, shape_).coalesced();
  const bool repeats = element_count(shape_) > 0 && repeats_within(view, block_);
  return add({.dtype = dtype, .input = input_count_++, .view = std::move(view), .repeats = repeats});
}

Pointwise::Slot Pointwise::apply(const ir::Op& op, std::vector<Slot> operands, DType result) {
  if (op.as<ir::Cast>()) return cast(operands[0], result);
  if (op.as<ir::Quantize>()) return add({result, loops_.quantize(result), std::move(operands)});
  for (Slot& operand : operands) operand = cast(operand, arithmetic_dtype(steps_[operand].dtype));
  const Loop loop = loops_.formula(op.as<ir::Elementwise>()->formula, steps_[operands.back()].dtype);
  return cast(add({arithmetic_dtype(result), loop, std::move(operands)}), result);
}

Pointwise::Slot Pointwise::cast(Slot slot, DType to) {
  if (steps_[slot].dtype == to) return slot;
  for (const DType next : {arithmetic_dtype(steps_[slot].dtype), arithmetic_dtype(to), to}) {
    if (steps_[slot].dtype != next) slot = add({next, loops_.cast(steps_[slot].dtype, next), {slot}});
  }
  return slot;
}

void Pointwise::write(Slot slot) {
  if (steps_[slot].output) {
    Step twin = steps_[slot];
    slot = add(std::move(twin));
  }
  steps_[slot].output = output_count_++;
  share_scratch();
}

/// A step writes over an operand that nothing reads after it, so that a long chain still fits the L1 cache.
void Pointwise::share_scratch() {
  std::vector<Slot> last_readers(steps_.size());
  for (Slot slot = 0; slot < steps_.size(); ++slot) {
    for (const Slot operand : steps_[slot].operands) last_readers[operand] = slot;
  }
  scratch_bytes_ = 0;
  for (Slot slot = 0; slot < steps_.size(); ++slot) {
    Step& step = steps_[slot];
    const auto spent = std::ranges::find_if(step.operands, [&](Slot operand) {
      return last_readers[operand] == slot && steps_[operand].loop && steps_[operand].dtype == step.dtype;
    });
    step.scratch_offset = spent == step.operands.end() ? scratch_bytes_ : steps_[*spent].scratch_offset;
    if (spent == step.operands.end()) scratch_bytes_ += block_ * size_of(step.dtype);
  }
}

void Pointwise::run(std::span<const Tensor> inputs, std::span<Tensor> outputs) const {
  const int64_t size = element_count(shape_);
  parallel_for(ceil_div(size, block_), block_ * std::ssize(steps_) / 2, [&](int64_t begin, int64_t end) {
    run_blocks(inputs, outputs, begin * block_, std::min(size, end * block_));
  });
}

const std::byte* Pointwise::read_block(const Step& step, const std::byte* input, int64_t first, int64_t count,
                                       std::byte* room) {
  const auto& [dims, strides, offset] = step.view;
  const size_t size = size_of(step.dtype);
  const bool is_one_run = strides.back() == 1 && (dims.size() == 1 || first % dims.back() + count <= dims.back());
  if (is_one_run && !step.output && reinterpret_cast<uintptr_t>(input) % size == 0)
    return input + (dims.size() == 1 ? first : offset_at(step.view, first)) * size;
  Copier(step.dtype).walk(input, step.view, first, count, room);
  return room;
}

void Pointwise::run_blocks(std::span<const Tensor> inputs, std::span<Tensor> outputs, int64_t begin,
                           int64_t end) const {
  Scratch& scratch = Scratch::of_this_thread(scratch_bytes_, steps_.size());
  for (int64_t first = begin; first < end; first += block_) {
    const int64_t count = std::min(block_, end - first);
    for (Slot slot = 0; slot < steps_.size(); ++slot) {
      const Step& step = steps_[slot];
      if (step.repeats && !step.output && first > begin) continue;
      std::byte* result = step.output ? outputs[*step.output].mutable_data() + first * size_of(step.dtype)
                                      : scratch.memory.mutable_data() + step.scratch_offset;
      scratch.values[slot] = step.loop ? result : read_block(step, inputs[step.input].data(), first, count, result);
      if (!step.loop) continue;
      std::array<const void*, 3> operands{};
      std::ranges::transform(step.operands, operands.begin(), [&](Slot operand) { return scratch.values[operand]; });
      step.loop(operands.data(), result, count);
    }
  }
}

}  // namespace hotgraph::host

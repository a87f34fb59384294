// A 3 by 3 layer as 36 matrix products. The filters are transformed anew on every call, since to keep them so would
// take four times their memory.
#include <atomic>

#include "base/parallel.h"
#include "cpu/panels.h"
#include "cpu/patches.h"
#include "cpu/simd/sliding.h"
#include "cpu/tail.h"
#include "cpu/weights.h"
#include "cpu/winograd_blocking.h"
#include "host/evaluate.h"
#include "ir/ops/elementwise.h"

namespace hotgraph::cpu {
namespace {

class Winograd {
 public:
  Winograd(const Layer& layer, const Blocking& blocking, const plan::Group& group, Frame& frame, Device& device)
      : layer_(layer),
        node_(&group.head()),
        patches_(layer),
        blocking_(blocking),
        images_(frame.tensor_of(node_->input(0)).aligned()),
        weights_(plain_weights(node_->input(1), device)),
        tail_(group, frame),
        outlet_(tail_.outlet_to(results_of(group, frame))),
        shared_(reinterpret_cast<float*>(frame.scratchpad())) {}

  void operator()() const {
    std::atomic<bool> is_finite = true;
    const auto compute_blocks = [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) {
        const Block block = block_at(index);
        transform_patches(block);
        blocking_.keeps_filters ? multiply_by_kept_filters(block) : transform_and_multiply(block);
        restore_patches(block, is_finite);
      }
    };
    if (blocking_.keeps_filters) {
      keep_filters();
      parallel_for(blocking_.blocks, kPoints * blocking_.filter_plane, compute_blocks);
    } else {
      compute_blocks(0, blocking_.blocks);
    }
    if (!is_finite) compute_plainly();
  }

 private:
  /// Some patches, each a row of every plane.
  struct Block {
    int64_t first;
    int64_t rows;
    Planes operands;
    Planes sums;
  };

  float* own() const { return shared_ + blocking_.shared_size() + thread_index() * blocking_.own_size(); }

  Block block_at(int64_t index) const {
    const auto [first, rows] = share_of_rows(patches_.count(), index, blocking_.blocks);
    const Planes operands{blocking_.keeps_filters ? own() : shared_, blocking_.operand_plane};
    return {first, rows, operands, {operands[kPoints], blocking_.sum_plane}};
  }

  Filters slab_of(int64_t strip, int64_t channel) const {
    const int64_t column = strip * blocking_.strip;
    return {floats_of(*weights_) + channel * layer_.filters + column, layer_.channels * layer_.filters, layer_.filters,
            std::min(blocking_.slab, layer_.channels - channel), std::min(blocking_.strip, layer_.filters - column)};
  }

  /// Calls `visit(strip, point_row)` on several threads.
  template <class Visit>
  void for_each_strip(int64_t rows, const Visit& visit) const {
    const int64_t items = ceil_div(layer_.filters, blocking_.strip) * kPatchSide;
    parallel_for(items, rows * layer_.channels * blocking_.strip, [&](int64_t begin, int64_t end) {
      for (int64_t item = begin; item < end; ++item) visit(item / kPatchSide, item % kPatchSide);
    });
  }

  Panels kept_filters(int64_t point) const {
    return {shared_ + point * blocking_.filter_plane, layer_.channels, layer_.filters};
  }

  void keep_filters() const {
    for_each_strip(1, [&](int64_t strip, int64_t point_row) {
      const Planes panels{kept_filters(point_row * kPatchSide).strip(strip), blocking_.filter_plane};
      transform_filters(slab_of(strip, 0), point_row, panels);
    });
  }

  void transform_patches(const Block& block) const {
    parallel_for(block.rows, kPoints * layer_.channels, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const auto pixels = patches_.operands(floats_of(images_), block.first + row);
        for (int64_t channel = 0; channel < layer_.channels; channel += blocking_.slab) {
          const int64_t count = std::min(blocking_.slab, layer_.channels - channel);
          transform_patch(pixels, channel, count, block.operands + (channel * block.rows + row * count));
        }
      }
    });
  }

  void multiply_by_kept_filters(const Block& block) const {
    for (int64_t point = 0; point < kPoints; ++point) {
      kept_filters(point).multiply(block.operands[point], block.rows, layer_.channels,
                                   {block.sums[point], layer_.filters});
    }
  }

  void transform_and_multiply(const Block& block) const {
    for_each_strip(block.rows, [&](int64_t strip, int64_t point_row) {
      const Planes panels{own(), blocking_.filter_plane};
      for (int64_t channel = 0; channel < layer_.channels; channel += blocking_.slab) {
        const Filters slab = slab_of(strip, channel);
        transform_filters(slab, point_row, panels);
        for (int64_t x = 0, point = point_row * kPatchSide; x < kPatchSide; ++x, ++point) {
          const float* operands = block.operands[point] + channel * block.rows;
          const Panel panel{.weights = panels[x],
                            .first = channel,
                            .last = channel + slab.channels,
                            .depth = layer_.channels,
                            .column = strip * blocking_.strip,
                            .columns = slab.columns,
                            .ahead = std::span(operands + block.operands.stride, block.rows * slab.channels)};
          multiply(operands - channel, block.rows, slab.channels, panel, {block.sums[point], layer_.filters});
        }
      }
    });
  }

  void restore_patches(const Block& block, std::atomic<bool>& is_finite) const {
    parallel_for(block.rows, kPoints * layer_.filters, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const auto pixels = patches_.results(block.first + row);
        if (!restore_patch(block.sums + row * layer_.filters, layer_.filters, pixels, outlet_)) is_finite = false;
        for (const int64_t pixel : pixels) {
          if (pixel >= 0) tail_.finish(outlet_, pixel, 1, 0, layer_.filters);
        }
      }
    });
  }

  /// Slow, but it keeps each NaN and infinity in its place.
  void compute_plainly() const {
    const Tensor sums = host::evaluate(*node_, std::array{images_, *weights_})[0];
    // A window of one tap passes the sums through the outlet.
    const ir::WindowAxis pixels{.input = layer_.pixels(), .output = layer_.pixels()};
    slide({Sliding::Kind::maximum, {}, pixels, layer_.filters}, floats_of(sums), 0, outlet_);
    tail_.finish(outlet_, 0, layer_.pixels(), 0, layer_.filters);
  }

  Layer layer_;
  const ir::Node* node_;
  Patches patches_;
  Blocking blocking_;
  Tensor images_;
  std::shared_ptr<const Tensor> weights_;
  Tail tail_;
  Outlet outlet_;
  float* shared_;
};

/// Whether a comparison or a rounding reads the value, perhaps through other formulas. It could turn the tiny number
/// that this method makes of an exact zero into a wrong answer.
bool is_decided_by(const ir::Value* value, int depth = 0) {
  using enum ir::Formula;
  constexpr int kDeepest = 6;
  return depth < kDeepest &&
         std::ranges::any_of(
             value->users(),
             [&](const ir::Node* user) {
               if (!ir::is_pointwise(user->op()) || user->as<ir::Quantize>()) return false;
               const auto jumps = [&](ir::Formula formula) { return is_formula(user->op(), formula); };
               return !is_float(user->output()->dtype()) ||
                      std::ranges::any_of(std::array{sign, floor, ceil, round}, jumps) ||
                      is_decided_by(user->output(), depth + 1);
             });
}

}  // namespace

bool suits_winograd(const Layer& layer, const plan::Group& group) {
  const auto suits = [](const ir::WindowAxis& axis) { return axis.taps == 3 && axis.stride == 1; };
  if (!suits(layer.down) || !suits(layer.across) || layer.is_backward) return false;
  // Sums of integers must stay exact.
  return is_float(group.head().input(1)->dtype()) && !is_decided_by(group.head().output()) &&
         Blocking::pays(layer, Patches(layer).count());
}

Kernel winograd_kernel(const Layer& layer, const plan::Group& group, Device& device) {
  const Blocking blocking(layer, Patches(layer).count());
  return {
      .bind = [=, &group, &device](Frame& frame) -> Launch { return Winograd(layer, blocking, group, frame, device); },
      .scratchpad_bytes = (blocking.shared_size() + thread_count() * blocking.own_size()) * sizeof(float),
      .held_bytes = plain_weight_bytes(group.head().input(1)),
      .tactic = "winograd"};
}

}  // namespace hotgraph::cpu

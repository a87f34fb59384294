#include <numeric>

#include "base/parallel.h"
#include "cpu/kernel.h"
#include "cpu/panels.h"
#include "cpu/simd/rows.h"

namespace hotgraph::cpu {
namespace {

/// Works on a block of one head's queries at a time, whose scores stay in the cache from one product to the next.
class Attender {
 public:
  static constexpr int64_t kBlock = 96;

  /// The floats that a thread needs for a head's keys and values, and for a block's scores.
  static int64_t room_for(const ir::Node& node) {
    const Dims& keys = node.input(1)->dims();
    return Panels::size_of(keys[3], keys[1]) + Panels::size_of(keys[1], node.output()->dims()[3]) + kBlock * keys[1];
  }

  Attender(const ir::Node& node, Frame& frame)
      : scale_(static_cast<float>(node.as<ir::Attention>()->scale)),
        result_(frame.tensor_of(node.output())),
        scratch_(reinterpret_cast<float*>(frame.scratchpad())),
        room_(room_for(node)) {
    for (const ir::Value* input : node.inputs()) operands_.push_back(frame.tensor_of(input).aligned());
    if (operands_.size() > ir::Attention::kBias) bias_strides_ = broadcast_strides(operands_.back().shape(), 4);
  }

  void operator()() {
    const int64_t all_heads = result_.shape()[0] * heads();
    // Each part of a head packs its keys and values anew, so there are only as many as keep the threads busy.
    const int64_t parts = std::min(ceil_div(queries(), kBlock), ceil_div(2 * thread_count(), all_heads));
    const int64_t cost = queries() / parts * keys() * (depth() + width()) / 8;
    parallel_for(all_heads * parts, cost, [&](int64_t begin, int64_t end) {
      for (int64_t item = begin; item < end; ++item) {
        const int64_t part = item % parts;
        const Place first = {item / parts / heads(), item / parts % heads(), queries() * part / parts};
        attend(first, queries() * (part + 1) / parts);
      }
    });
  }

 private:
  /// The batch, the head and the token.
  using Place = std::array<int64_t, 3>;

  int64_t queries() const { return result_.shape()[1]; }
  int64_t heads() const { return result_.shape()[2]; }
  int64_t width() const { return result_.shape()[3]; }
  int64_t keys() const { return operands_[1].shape()[1]; }
  int64_t depth() const { return operands_[1].shape()[3]; }

  static int64_t offset_of(const Tensor& tensor, Place place) {
    const Dims& dims = tensor.shape();
    return ((place[0] * dims[1] + place[2]) * dims[2] + place[1]) * dims[3];
  }

  const float* at(size_t operand, Place place) const {
    return operands_[operand].values<float>().data() + offset_of(operands_[operand], place);
  }

  void to_weights(Place place, float* scores) const {
    constexpr float kNoBias = 0;
    const float* bias = &kNoBias;
    if (!bias_strides_.empty()) {
      bias = operands_.back().values<float>().data() +
             std::inner_product(place.begin(), place.end(), bias_strides_.begin(), int64_t{0});
    }
    scale_and_shift_row(scale_, bias, bias_strides_.empty() || bias_strides_[3] == 0, std::span(scores, keys()));
    softmax_row(scores, keys(), false, scores);
  }

  void attend(Place first, int64_t end) {
    const Panels key_panels(scratch_ + thread_index() * room_, depth(), keys());
    const Panels value_panels(key_panels.end(), keys(), width());
    float* scores = value_panels.end();
    key_panels.clear_margin();
    value_panels.clear_margin();
    const float* key = at(1, {first[0], first[1], 0});
    const float* value = at(2, {first[0], first[1], 0});
    for (int64_t token = 0; token < keys(); ++token) {
      key_panels.set_column(token, 0, std::span(key + token * heads() * depth(), depth()));
      value_panels.set_row(token, value + token * heads() * width());
    }
    for (; first[2] < end; first[2] += kBlock) {
      const int64_t rows = std::min(kBlock, end - first[2]);
      key_panels.multiply(at(0, first), rows, heads() * depth(), {scores, keys()});
      for (int64_t row = 0; row < rows; ++row) to_weights({first[0], first[1], first[2] + row}, scores + row * keys());
      float* output = result_.mutable_values<float>().data() + offset_of(result_, first);
      value_panels.multiply(scores, rows, keys(), {output, heads() * width()});
    }
  }

  float scale_;
  std::vector<Tensor> operands_;
  Dims bias_strides_;
  Tensor result_;
  float* scratch_;
  int64_t room_;
};

}  // namespace

std::optional<Kernel> attention_kernel(const ir::Node& node) {
  if (!node.as<ir::Attention>() || !std::ranges::all_of(node.inputs(), is_filled_float32)) return std::nullopt;
  return Kernel{[&node](Frame& frame) -> Launch { return Attender(node, frame); },
                thread_count() * Attender::room_for(node) * sizeof(float)};
}

}  // namespace hotgraph::cpu

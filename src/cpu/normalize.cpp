#include "ir/ops/transformer.h"

#include <numeric>

#include "base/dims.h"
#include "base/parallel.h"
#include "cpu/primitive.h"
#include "cpu/vector_math.h"
#include "ir/ops/elementwise.h"

namespace hotgraph::cpu {
namespace {

bool is_filled_float32(const ir::Value* value) {
  return value->dtype() == DType::float32 && element_count(value->dims()) > 0;
}

/// The operands of the scale and of the shift that follow a Normalize. Each may be missing.
struct Tail {
  const ir::Value* scale = nullptr;
  const ir::Value* shift = nullptr;
};

std::optional<Tail> tail_of(Nodes nodes) {
  if (!nodes.front()->as<ir::Normalize>() || !is_filled_float32(nodes.front()->output())) return std::nullopt;
  Tail tail;
  for (size_t index = 1; index < nodes.size(); ++index) {
    const ir::Node& node = *nodes[index];
    const ir::Value* link = nodes[index - 1]->output();
    if (!link->has_one_use() || link->users()[0] != &node || tail.shift) return std::nullopt;
    const ir::Value* other = node.input(0) == link ? node.inputs().back() : node.input(0);
    const int64_t width = link->dims().back();
    if (other->dims().empty() || other->dims().back() != width || element_count(other->dims()) != width) {
      return std::nullopt;
    }
    const bool scales = index == 1 && is_formula(node.op(), ir::Formula::mul);
    if (!scales && !is_formula(node.op(), ir::Formula::add)) return std::nullopt;
    (scales ? tail.scale : tail.shift) = other;
  }
  return tail;
}

Tensor row_of(Frame& frame, const ir::Value* value, int64_t width, float otherwise) {
  return value ? frame.tensor_of(value).aligned() : Tensor::of({width}, std::vector(width, otherwise));
}

/// Works on a block of one head's queries at a time, whose scores stay in the cache from one product to the next.
class Attender {
 public:
  static constexpr int64_t kBlock = 96;

  Attender(const ir::Node& node, Frame& frame)
      : scale_(static_cast<float>(node.as<ir::Attention>()->scale)), result_(frame.tensor_of(node.output())) {
    for (const ir::Value* input : node.inputs()) operands_.push_back(frame.tensor_of(input).aligned());
    if (operands_.size() > ir::Attention::kBias) bias_strides_ = broadcast_strides(operands_.back().shape(), 4);
  }

  void operator()() {
    const int64_t blocks = ceil_div(queries(), kBlock);
    const int64_t rows = ceil_div(queries(), blocks);
    const int64_t cost = rows * keys() * (operands_[0].shape()[3] + result_.shape()[3]) / 8;
    parallel_for(result_.shape()[0] * heads() * blocks, cost, [&](int64_t begin, int64_t end) {
      std::vector<float> scores(rows * keys());
      for (int64_t item = begin; item < end; ++item) {
        const Place first = {item / blocks / heads(), item / blocks % heads(), item % blocks * rows};
        attend(first, std::min(rows, queries() - first[2]), scores.data());
      }
    });
  }

 private:
  /// The batch, the head and the token.
  using Place = std::array<int64_t, 3>;

  int64_t queries() const { return result_.shape()[1]; }
  int64_t heads() const { return result_.shape()[2]; }
  int64_t keys() const { return operands_[1].shape()[1]; }

  static int64_t offset_of(const Tensor& tensor, Place place) {
    const Dims& dims = tensor.shape();
    return ((place[0] * dims[1] + place[2]) * dims[2] + place[1]) * dims[3];
  }

  const float* at(size_t operand, Place place) const {
    return operands_[operand].values<float>().data() + offset_of(operands_[operand], place);
  }

  void add_bias(Place place, float* scores) const {
    const float* bias = operands_.back().values<float>().data() +
                        std::inner_product(place.begin(), place.end(), bias_strides_.begin(), int64_t{0});
    add_to_row(bias, bias_strides_[3] == 0, keys(), scores);
  }

  void attend(Place first, int64_t rows, float* scores) {
    const Place first_key = {first[0], first[1], 0};
    const int64_t depth = operands_[0].shape()[3];
    const int64_t width = result_.shape()[3];
    check(dnnl_sgemm('N', 'T', rows, keys(), depth, scale_, at(0, first), heads() * depth, at(1, first_key),
                     heads() * depth, 0, scores, keys()));
    for (int64_t row = 0; row < rows; ++row) {
      float* own = scores + row * keys();
      if (!bias_strides_.empty()) add_bias({first[0], first[1], first[2] + row}, own);
      softmax_row(own, keys(), false, own);
    }
    float* output = result_.mutable_values<float>().data() + offset_of(result_, first);
    check(dnnl_sgemm('N', 'N', rows, width, keys(), 1, scores, keys(), at(2, first_key), heads() * width, 0, output,
                     heads() * width));
  }

  float scale_;
  std::vector<Tensor> operands_;
  Dims bias_strides_;
  Tensor result_;
};

}  // namespace

bool fits_normalize_kernel(Nodes nodes) { return tail_of(nodes).has_value(); }

std::optional<Kernel> normalize_kernel(const plan::Group& group) {
  const std::optional<Tail> tail = tail_of(group.nodes);
  if (!tail) return std::nullopt;
  return Kernel{[&group, tail](Frame& frame) -> Launch {
    const int64_t width = group.head().output()->dims().back();
    return [op = *group.head().as<ir::Normalize>(), width, x = frame.tensor_of(group.head().input(0)).aligned(),
            scale = row_of(frame, tail->scale, width, 1), shift = row_of(frame, tail->shift, width, 0),
            y = frame.tensor_of(group.nodes.back()->output())]() mutable {
      float* output = y.mutable_values<float>().data();
      parallel_for(x.size() / width, 2 * width, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          normalize_row(op, x.values<float>().subspan(row * width, width), scale.values<float>().data(),
                        shift.values<float>().data(), output + row * width);
        }
      });
    };
  }};
}

std::optional<Kernel> attention_kernel(const ir::Node& node) {
  if (!node.as<ir::Attention>() || !std::ranges::all_of(node.inputs(), is_filled_float32)) return std::nullopt;
  return Kernel{[&node](Frame& frame) -> Launch { return Attender(node, frame); }};
}

}  // namespace hotgraph::cpu

// An integer layer's sums take four times the memory of its operands. If oneDNN cannot fuse all that follows the layer,
// each thread takes a band of pixels through the whole group, so that those floats never leave its cache.
#include <cstring>

#include "base/dims.h"
#include "base/parallel.h"
#include "cpu/layer.h"
#include "cpu/sequence.h"
#include "ir/builder.h"
#include "ir/ops/linear.h"

namespace hotgraph::cpu {
namespace {

int64_t pixels_of(const ir::Value* value) { return element_count(value->dims()) / value->dims().back(); }

/// Whether each of its pixels depends only on the same pixel of its first operand.
bool keeps_pixels_apart(const ir::Node& layer) {
  if (const auto* product = layer.as<ir::MatMul>()) return !product->transpose_a && layer.input(1)->dims().size() == 2;
  const auto* convolution = layer.as<ir::Conv>();
  if (!convolution) return false;
  const auto axes = convolution->window.resolve(layer.input(0)->dims(), layer.input(1)->dims());
  return std::ranges::all_of(axes, &ir::WindowAxis::is_pointwise);
}

/// The pixels of a band, or 0 if the layer is not worth cutting.
int64_t band_size(const ir::Node& layer) {
  constexpr int64_t kMostSums = 1 << 17;
  constexpr int64_t kFewestPixels = 24;
  if (!keeps_pixels_apart(layer) || layer.output()->dtype() != DType::int32 || !constant_elements(layer.input(1)))
    return 0;
  const int64_t bands = ceil_div(element_count(layer.output()->dims()), kMostSums);
  if (bands < 3) return 0;
  const int64_t size = ceil_div(pixels_of(layer.output()), round_up(bands, thread_count()));
  return size < kFewestPixels ? 0 : size;
}

/// The group's nodes, for `size` pixels. Its inputs are those of the group that are not constant.
ir::Graph graph_of_band(const plan::Group& group, int64_t size) {
  ir::Graph graph;
  ir::Builder builder(graph);
  ir::Twins twins;
  for (ir::Value* input : group.inputs) {
    Dims dims(input->dims().size(), 1);
    const std::optional<Tensor> constant = constant_elements(input);
    if (!constant) std::tie(dims.end()[-2], dims.back()) = std::pair(size, input->dims().back());
    twins.set({input}, {constant ? builder.constant(*constant) : graph.add_input({input->dtype(), dims})});
  }
  for (const ir::Node* node : group.nodes)
    twins.set(node->outputs(), builder.copy(*node, twins.of(node->inputs())).outputs());
  graph.set_outputs(twins.of(group.outputs));
  return graph;
}

struct Band {
  Band(const plan::Group& group, int64_t size, Device& device)
      : graph(graph_of_band(group, size)), sequence(graph, device) {}

  ir::Graph graph;
  Sequence sequence;
};

size_t pixel_bytes(const Tensor& tensor) { return tensor.shape().back() * size_of(tensor.dtype()); }

void run_band(Sequence::Bound& band, std::span<const Tensor> inputs, std::span<Tensor> outputs, int64_t first,
              int64_t count) {
  for (size_t index = 0; index < inputs.size(); ++index) {
    const size_t bytes = pixel_bytes(inputs[index]);
    std::memcpy(band.inputs[index].mutable_data(), inputs[index].data() + first * bytes, count * bytes);
  }
  band.run_untimed();
  for (size_t index = 0; index < outputs.size(); ++index) {
    const size_t bytes = pixel_bytes(outputs[index]);
    std::memcpy(outputs[index].mutable_data() + first * bytes, band.outputs[index].data(), count * bytes);
  }
}

}  // namespace

bool fits_band_kernel(Nodes nodes) {
  const ir::Node& layer = *nodes.front();
  const auto suits = [&](const ir::Value* operand) {
    if (!constant_elements(operand)) return operand->dims() == layer.output()->dims();
    return operand->dims().empty() || element_count(operand->dims()) == operand->dims().back();
  };
  // A short last band computes on leftovers, and those must not be divided by.
  const auto can_follow = [&](const ir::Node* node) {
    const bool is_safe = !node->as<ir::Elementwise>() || node->output()->dtype() == DType::float32;
    return is_safe && std::ranges::all_of(node->inputs(), suits);
  };
  return nodes.size() > 1 && band_size(layer) > 0 && !constant_elements(layer.input(0)) &&
         std::ranges::all_of(nodes.subspan(1), can_follow);
}

std::optional<Kernel> band_kernel(const plan::Group& group, Device& device) {
  if (!fits_band_kernel(group.nodes)) return std::nullopt;
  const int threads = thread_count();
  const int64_t size = band_size(group.head());
  const ThreadLimit alone(1);
  const auto band = std::make_shared<const Band>(group, size, device);
  const auto bind = [=, &group](Frame& frame) -> Launch {
    std::vector<Sequence::Bound> bands;
    for (int thread = 0; thread < threads; ++thread) bands.emplace_back(band->sequence);
    ir::Values varying = group.inputs;
    std::erase_if(varying, [](const ir::Value* input) { return constant_elements(input).has_value(); });
    return [size, pixels = pixels_of(group.head().output()), bands = std::move(bands),
            inputs = frame.tensors_of(varying), outputs = frame.tensors_of(group.outputs)]() mutable {
      parallel_for(ceil_div(pixels, size), 1 << 16, [&](int64_t begin, int64_t end) {
        for (int64_t first = begin * size; first < end * size; first += size)
          run_band(bands[thread_index()], inputs, outputs, first, std::min(size, pixels - first));
      });
    };
  };
  return Kernel{.bind = bind,
                .held_bytes = band->sequence.held_bytes() + threads * band->sequence.buffer_bytes(),
                .tactic = "bands",
                .uses_openmp = true};
}

}  // namespace hotgraph::cpu

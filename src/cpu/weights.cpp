#include "cpu/weights.h"

#include "base/file.h"
#include "base/parallel.h"
#include "cpu/panels.h"
#include "host/widen.h"

namespace hotgraph::cpu {
namespace {

/// A band of this size is widened, packed and released at a time, so that huge weights are never in memory twice.
constexpr int64_t kBandBytes = 1 << 21;

void pack_band(const Layer& layer, const Tensor& band, int64_t first, const Panels& panels) {
  const bool can_copy = band.dtype() == DType::float32 && !layer.has_transposed_weights;
  const Tensor wide = can_copy ? band : host::converted(band, DType::float32);
  const int64_t length = band.shape()[1];
  for (int64_t line = first; line < first + band.shape()[0]; ++line) {
    const int64_t offset = (line - first) * length;
    if (layer.has_transposed_weights) {
      panels.set_column(line % layer.filters, line / layer.filters * length,
                        wide.values<float>().subspan(offset, length));
    } else {
      panels.set_row(line, wide.data() + offset * sizeof(float));
    }
  }
}

Tensor pack(const Layer& layer, const Tensor& weights, Ledger& ledger) {
  const int64_t depth = layer.taps() * layer.channels;
  Tensor packed = ledger.allocate(DType::float32, {Panels::size_of(depth, layer.filters)});
  const Panels panels(packed.mutable_values<float>().data(), depth, layer.filters);
  panels.clear_margin();

  const int64_t length = layer.has_transposed_weights ? layer.channels : layer.filters;
  const int64_t lines = weights.size() / length;
  const auto line_bytes = static_cast<int64_t>(length * size_of(weights.dtype()));
  const int64_t step = ceil_div(kBandBytes, line_bytes);
  parallel_for(ceil_div(lines, step), step * length, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * step; first < std::min(lines, end * step); first += step) {
      const Tensor band =
          Tensor::view(weights.dtype(), {std::min(step, lines - first), length}, weights.data() + first * line_bytes);
      pack_band(layer, band, first, panels);
      release_mapped({band.data(), band.byte_size()});
    }
  });
  release_mapped({weights.data(), weights.byte_size()});
  return packed;
}

}  // namespace

std::shared_ptr<const Tensor> plain_weights(const ir::Value* weights, Device& device) {
  Tensor source = *constant_elements(weights);
  return device.weights.get(source, "float32", [&] {
    if (source.dtype() == DType::float32) return source;
    Tensor wide = device.ledger.allocate(DType::float32, source.shape());
    host::convert(source, wide);
    release_mapped({source.data(), source.byte_size()});
    return wide;
  });
}

size_t plain_weight_bytes(const ir::Value* weights) {
  return weights->dtype() == DType::float32 ? 0 : element_count(weights->dims()) * sizeof(float);
}

std::shared_ptr<const Tensor> packed_weights(const Layer& layer, const ir::Value* weights, Device& device) {
  const Tensor source = *constant_elements(weights);
  return device.weights.get(source, layer.has_transposed_weights ? "transposed panels" : "panels",
                            [&] { return pack(layer, source, device.ledger); });
}

}  // namespace hotgraph::cpu

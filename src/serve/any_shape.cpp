#include "serve/any_shape.h"

#include <algorithm>

#include "serve/batch.h"

namespace hotgraph::serve {
namespace {

/// Each piece is a call.
constexpr int64_t kMostPieces = 4096;

/// The shape that the input declares, with as many of `count` elements as its batch can take.
Dims piece_of(const TensorSpec& input, int64_t count) {
  Dims piece = input.shape.dims();
  std::ranges::replace(piece, kUnknown, 1);
  if (has_rows(input)) piece[0] = count / std::max<int64_t>(element_count(piece), 1);
  return piece;
}

}  // namespace

NamedTensors run_on_any_shape(const Engine& engine, const Signature& signature, const NamedTensors& inputs) {
  const auto run_as_given = [&] { return engine.run(inputs, signature.name); };
  if (inputs.size() != 1 || signature.inputs.size() != 1) return run_as_given();
  const auto& [name, x] = *inputs.begin();
  const TensorSpec& input = signature.inputs.front();
  if (input.shape.is_compatible_with(x.shape()) || !engine.is_elementwise(signature.name)) return run_as_given();
  const Dims piece = piece_of(input, x.size());
  const int64_t step = element_count(piece);
  if (step == 0 || x.size() == 0 || x.size() % step != 0 || x.size() / step > kMostPieces) return run_as_given();

  NamedTensors outputs;
  for (int64_t first = 0; first < x.size(); first += step) {
    const Tensor part = Tensor::view(x.dtype(), piece, x.data() + first * size_of(x.dtype()));
    for (const auto& [output, y] : engine.run({{name, part}}, signature.name))
      copy_into(outputs.try_emplace(output, y.dtype(), x.shape()).first->second, first, y);
  }
  return outputs;
}

}  // namespace hotgraph::serve

#include "cpu/patches.h"

namespace hotgraph::cpu {
namespace {

Dims first_results(const ir::WindowAxis& axis) {
  Dims firsts;
  for (int64_t result = 0; result < axis.output; ++result) {
    if (result / axis.dilation % kPatchStep == 0) firsts.push_back(result);
  }
  return firsts;
}

}  // namespace

Patches::Patches(const Layer& layer)
    : layer_(layer), tops_(first_results(layer.down)), lefts_(first_results(layer.across)), zeros_(layer.channels) {}

std::array<int64_t, 3> Patches::corner_of(int64_t patch) const {
  const int64_t row = patch / std::ssize(lefts_);
  return {row / std::ssize(tops_), tops_[row % std::ssize(tops_)], lefts_[patch % std::ssize(lefts_)]};
}

std::array<const float*, kPoints> Patches::operands(const float* images, int64_t patch) const {
  const auto [image, top, left] = corner_of(patch);
  const ir::WindowAxis& down = layer_.down;
  const ir::WindowAxis& across = layer_.across;
  std::array<const float*, kPoints> pixels;
  for (int64_t row = 0; row < kPatchSide; ++row) {
    const int64_t y = top - down.before + row * down.dilation;
    for (int64_t column = 0; column < kPatchSide; ++column) {
      const int64_t x = left - across.before + column * across.dilation;
      const bool is_inside = y >= 0 && y < down.input && x >= 0 && x < across.input;
      pixels[row * kPatchSide + column] =
          is_inside ? images + ((image * down.input + y) * across.input + x) * layer_.channels : zeros_.data();
    }
  }
  return pixels;
}

std::array<int64_t, kPatchStep * kPatchStep> Patches::results(int64_t patch) const {
  const auto [image, top, left] = corner_of(patch);
  std::array<int64_t, kPatchStep * kPatchStep> pixels;
  for (int64_t index = 0; index < std::ssize(pixels); ++index) {
    const int64_t y = top + index / kPatchStep * layer_.down.dilation;
    const int64_t x = left + index % kPatchStep * layer_.across.dilation;
    pixels[index] = y < layer_.height() && x < layer_.width() ? (image * layer_.height() + y) * layer_.width() + x : -1;
  }
  return pixels;
}

}  // namespace hotgraph::cpu

#pragma once

#include "cuda/device/reduce.cuh"
#include "cuda/device/sliding.cuh"
#include "ir/resampling.h"

namespace hotgraph::cuda {

/// Channels of the output pixel at `place`, from image number `source`. The two axes say where to look in it.
template <bool kLinear, int N, class T, class Axis>
HOTGRAPH_INLINE Pack<Wide<T>, N> sample(const T* images, const Sliding& shape, int source, const Axis& down,
                                        const Axis& across, const Place<2>& place, int channel) {
  const auto pixel = [&](int y, int x) {
    return read<N>(images + ((source * shape.axes[0].input + y) * shape.axes[1].input + x) * shape.channels + channel);
  };
  if constexpr (kLinear) {
    const auto blend = [](Pack<Wide<T>, N> low, const Pack<Wide<T>, N>& high, float weight) {
#pragma unroll
      for (int i = 0; i < N; ++i) low[i] = formula::interpolate(low[i], high[i], weight);
      return low;
    };
    const formula::LinearSample y = down.linear(place.at[0]);
    const formula::LinearSample x = across.linear(place.at[1]);
    const auto along_row = [&](int row) { return blend(pixel(row, x.low), pixel(row, x.high), x.weight); };
    return blend(along_row(y.low), along_row(y.high), y.weight);
  } else {
    return pixel(down.nearest(place.at[0]), across.nearest(place.at[1]));
  }
}

template <bool kLinear, int N, class T>
HOTGRAPH_INLINE auto read_resized(const T* images, const Sliding& shape, const formula::ResampledAxis& down,
                                  const formula::ResampledAxis& across, Chunk at) {
  const auto place = Place<2>::of(shape, at.row);
  return sample<kLinear, N>(images, shape, place.image, down, across, place, at.column);
}

/// The `Choice` among the channels of each pixel of a linearly resized image, which is never stored. A thread has one
/// column of the rows that lie between two of the source's, as those blend the same four pixels.
template <class Choice, class T, class Epilogue>
HOTGRAPH_INLINE void choose_resized(const T* images, const Sliding& shape, const formula::ResampledAxis& down,
                                    const formula::ResampledAxis& across, Wide<T> identity, const Extents& extents,
                                    const Epilogue& epilogue) {
  constexpr int kRows = 4;
  const int height = shape.axes[0].output.value;
  const int width = shape.axes[1].output.value;
  release_next_kernel();
  int line = blockIdx.x * kBlockThreads + threadIdx.x;
  const int column = shape.axes[1].output.peel(line);
  const int image = line / down.input;
  const int top = line % down.input;
  const formula::LinearSample x = across.linear(column);
  const int first = partition_point(height, [&](int row) { return down.linear(row).low < top; });
  const auto blend = [&](int row, int channel) {
    const T* pixels = images + static_cast<unsigned>((image * down.input + row) * across.input * shape.channels);
    return formula::interpolate(read<1>(pixels + x.low * shape.channels + channel)[0],
                                read<1>(pixels + x.high * shape.channels + channel)[0], x.weight);
  };
  await_previous_kernel();
  if (image >= extents.size / (height * width)) return;

  for (int row = first; row < height && down.linear(row).low == top; row += kRows) {
    formula::LinearSample y[kRows];
    auto states = Pack<typename Choice::State, kRows>::filled(Choice::lift(identity, 0));
#pragma unroll
    for (int i = 0; i < kRows; ++i) y[i] = down.linear(row + i);
#pragma unroll 4
    for (int channel = 0; channel < shape.channels; ++channel) {
      const auto upper = blend(top, channel);
      const auto lower = blend(min(top + 1, down.input - 1), channel);
#pragma unroll
      for (int i = 0; i < kRows; ++i)
        states[i] = Choice::extend(states[i],
                                   formula::interpolate(upper, y[i].high == top ? upper : lower, y[i].weight), channel);
    }
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      if (row + i >= height || y[i].low != top) break;
      finish(epilogue, chunk_at<1>(extents, (image * height + row + i) * width + column),
             Pack<long long, 1>{Choice::result(states[i], 0)});
    }
  }
}

}  // namespace hotgraph::cuda

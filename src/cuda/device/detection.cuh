#pragma once

#include "cuda/device/resize.cuh"
#include "ir/boxes.h"

namespace hotgraph::cuda {

/// `count` images of one size.
template <class T>
struct Level {
  const T* images;
  Sliding shape;
  int count;
};

/// From image number `source`, counted through all the levels. Beyond them there are zeros.
template <bool kLinear, int N, class T, class... More>
HOTGRAPH_INLINE Pack<float, N> crop_from(unsigned long long source, const Pack<float, 4>& box, float fill,
                                         const Place<2>& place, int channel, const Level<T>& level,
                                         const Level<More>&... more) {
  if (source >= level.count) {
    if constexpr (sizeof...(more) > 0)
      return crop_from<kLinear, N>(source - level.count, box, fill, place, channel, more...);
    return {};
  }
  const Sliding& shape = level.shape;
  const auto down = formula::CroppedAxis::of(box[0], box[2], shape.axes[0].input, shape.axes[0].output.value);
  const auto across = formula::CroppedAxis::of(box[1], box[3], shape.axes[1].input, shape.axes[1].output.value);
  if (!down.is_inside(place.at[0]) || !across.is_inside(place.at[1])) return Pack<float, N>::filled(fill);
  return sample<kLinear, N>(level.images, shape, source, down, across, place, channel);
}

template <bool kLinear, int N, class Corner, class Index, class T, class... More>
HOTGRAPH_INLINE Pack<float, N> read_crop(Chunk at, const Corner* boxes, const Index* sources, float fill,
                                         const Level<T>& first, const Level<More>&... more) {
  const auto place = Place<2>::of(first.shape, at.row);
  return crop_from<kLinear, N>(sources[place.image], read<4, 1>(boxes + place.image * 4), fill, place, at.column, first,
                               more...);
}

}  // namespace hotgraph::cuda

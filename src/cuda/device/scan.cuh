#pragma once

#include "cuda/device/reduce.cuh"

namespace hotgraph::cuda {

/// A team for each segment of a line. A lane reduces its own piece, learns what the segments and the lanes before it
/// found, and goes over it again.
template <class Reduction, class T, class Identity, class Epilogue>
HOTGRAPH_INLINE void scan(const T* x, const Scanning& shape, Identity identity, typename Reduction::State* totals,
                          const Team& team, const Extents& extents, const Epilogue& epilogue) {
  using State = typename Reduction::State;
  release_next_kernel();
  const Seat seat = Seat::in(team);
  int segment = seat.team;
  int outer = shape.lines.peel(segment);
  totals += outer * shape.segments;
  const int inner = shape.inner.peel(outer);
  const bool exists = segment < shape.segments;
  const int begin = exists ? (segment * team.lanes + seat.lane) * shape.piece : 0;
  const int end = exists ? min(begin + shape.piece, shape.length) : 0;
  const auto offset_of = [&](int step) {
    return (outer * shape.length + (shape.reverse ? shape.length - 1 - step : step)) * shape.inner.value + inner;
  };
  await_previous_kernel();

  State total = identity;
#pragma unroll 8
  for (int step = begin; step < (team.lanes > 1 ? end : 0); ++step)
    total = Reduction::combine(total, widen(x[offset_of(step)]));
  State running = identity;
  if (shape.segments > 1 && !shape.only_totals) {
    for (int earlier = seat.lane; earlier < segment; earlier += team.lanes)
      running = Reduction::combine(running, totals[earlier]);
    running = combine_lanes(team, running, Reduction::combine);
  }
  for (int distance = 1; distance < team.lanes; distance *= 2) {
    const State other = exchange(total, distance * team.lane_stride);
    if (seat.lane & distance) running = Reduction::combine(other, running);
    total = Reduction::combine(total, other);
  }
  if (shape.only_totals) {
    if (seat.lane == 0) totals[segment] = total;
    return;
  }
  for (int step = begin; step < end; ++step) {
    const State next = Reduction::combine(running, widen(x[offset_of(step)]));
    finish(epilogue, chunk_at<1>(extents, offset_of(step)), Pack<State, 1>{shape.exclusive ? running : next});
    running = next;
  }
}

}  // namespace hotgraph::cuda

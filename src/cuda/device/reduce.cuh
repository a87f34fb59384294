// Kernels in which a team of threads works on one chunk or line. Sums are taken in a fixed order, so they repeat.
#pragma once

#include "cuda/device/map.cuh"

namespace hotgraph::cuda {

struct Seat {
  unsigned team;
  int lane;

  HOTGRAPH_INLINE static Seat in(const Team& shape) {
    const int span = shape.lanes * shape.lane_stride;
    const int thread = threadIdx.x;
    return {blockIdx.x * (kBlockThreads / shape.lanes) + thread / span * shape.lane_stride + thread % shape.lane_stride,
            thread % span / shape.lane_stride};
  }
};

/// The `state` of the thread whose number differs from this one's in the bit `distance`.
template <int Threads = kBlockThreads, class State>
HOTGRAPH_INLINE State exchange(State state, int distance) {
  constexpr int kWords = (sizeof(State) + 3) / 4;
  __shared__ unsigned mailboxes[kWords][Threads];
  unsigned words[kWords] = {};
  memcpy(words, &state, sizeof(State));
  if (distance < kWarpSize) {
#pragma unroll
    for (unsigned& word : words) word = __shfl_xor_sync(~0U, word, distance);
  } else {
#pragma unroll
    for (int i = 0; i < kWords; ++i) mailboxes[i][threadIdx.x] = words[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kWords; ++i) words[i] = mailboxes[i][threadIdx.x ^ distance];
    __syncthreads();
  }
  memcpy(&state, words, sizeof(State));
  return state;
}

/// Leaves every lane with the team's states combined. The whole block must call it.
template <int Threads = kBlockThreads, class State, class Combine>
HOTGRAPH_INLINE State combine_lanes(const Team& team, State state, const Combine& combine) {
  const int end = team.lanes * team.lane_stride;
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    if (distance >= team.lane_stride && distance < end) state = combine(state, exchange<Threads>(state, distance));
  }
  for (int distance = max(team.lane_stride, kWarpSize); distance < end; distance *= 2)
    state = combine(state, exchange<Threads>(state, distance));
  return state;
}

/// A reduction by one of the formulas, which also serves as the fold of a mean.
template <class T, T (*kCombine)(T, T), bool kMean = false>
struct Fold {
  using State = T;

  HOTGRAPH_INLINE static State lift(T value, int /*position*/) { return value; }
  HOTGRAPH_INLINE static State combine(State a, State b) { return kCombine(a, b); }
  HOTGRAPH_INLINE static T result(State state, int count) { return kMean ? formula::div(state, T(count)) : state; }
};

/// The position of the first largest, or smallest, element. A NaN never wins.
template <class T, bool kLargest>
struct Choice {
  struct State {
    T value;
    int position;
  };

  HOTGRAPH_INLINE static State lift(T value, int position) { return {value, position}; }
  HOTGRAPH_INLINE static State combine(State a, State b) {
    return beats(b.value, a.value) || (b.value == a.value && b.position < a.position) ? b : a;
  }
  /// The same, for a position that comes after all so far.
  HOTGRAPH_INLINE static State extend(State a, T value, int position) {
    return beats(value, a.value) ? lift(value, position) : a;
  }
  HOTGRAPH_INLINE static bool beats(T a, T b) { return kLargest ? a > b : a < b; }
  HOTGRAPH_INLINE static long long result(State state, int /*count*/) { return state.position; }
};

/// Result r is the reduction of x[kept.at(r) + reduced.at(i)] for i below `count`, starting from `identity`.
/// If the innermost axis is reduced, each i may stand for a run of elements.
/// A mean is that of `terms` terms. Each split of the grid takes a share of the i, and has results of its own.
template <class Reduction, int KeptRank, int ReducedRank, int Run, class T, class Identity, class Epilogue>
HOTGRAPH_INLINE void reduce(const T* x, const Walk& kept, const Walk& reduced, int count, int terms, Identity identity,
                            const Team& team, const Extents& extents, const Epilogue& epilogue) {
  constexpr int kWidth = Epilogue::kWidth;
  using States = Pack<typename Reduction::State, kWidth>;
  release_next_kernel();
  const Seat seat = Seat::in(team);
  Chunk at = chunk_at<kWidth>(extents, seat.team);
  const T* first = x + kept.at<KeptRank>(at.offset);
  at.row += blockIdx.y * extents.columns.quotient(extents.size);
  at.offset += blockIdx.y * extents.size;
  auto states = States::filled(Reduction::lift(identity, 0));
  await_previous_kernel();

  constexpr int kInFlight = 4;
  constexpr int kLoaded = kWidth * Run;
  const int stride = gridDim.y * team.lanes;
  for (unsigned start = blockIdx.y * team.lanes + seat.lane; start < (at.count > 0 ? count : 0);
       start += kInFlight * stride) {
    Stored<T, kLoaded> values[kInFlight];
#pragma unroll
    for (int load = 0; load < kInFlight; ++load) {
      const unsigned position = start + load * stride;
      values[load] =
          Stored<T, kLoaded>::load(first + reduced.at<ReducedRank>(position), position < count ? kLoaded : 0);
    }
#pragma unroll
    for (int load = 0; load < kInFlight; ++load) {
      const unsigned position = start + load * stride;
#pragma unroll
      for (int i = 0; i < kLoaded; ++i) {
        auto& state = states[i / Run];
        if (position < count)
          state = Reduction::combine(state, Reduction::lift(values[load][i], position * Run + i % Run));
      }
    }
  }
  states = combine_lanes(team, states, [](States a, const States& b) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) a[i] = Reduction::combine(a[i], b[i]);
    return a;
  });

  Pack<decltype(Reduction::result(states[0], 0)), kWidth> results;
#pragma unroll
  for (int i = 0; i < kWidth; ++i) results[i] = Reduction::result(states[i], terms);
  if (seat.lane == 0 && at.count > 0) finish(epilogue, at, results);
}

}  // namespace hotgraph::cuda

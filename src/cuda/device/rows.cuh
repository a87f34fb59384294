// Kernels in which a team of threads works along one row. They hold it in registers, and read again only what
// does not fit there.
#pragma once

#include "cuda/device/reduce.cuh"

namespace hotgraph::cuda {

template <class T, class Epilogue>
class Row {
 public:
  using Real = Wide<T>;

  HOTGRAPH_INLINE Row(const T* x, const Team& team, bool has_constant_columns, const Extents& extents,
                      const Epilogue& epilogue)
      : x_(x),
        team_(team),
        epilogue_(epilogue),
        seat_(Seat::in({team.lanes, 1})),
        length_(seat_.team < extents.columns.quotient(extents.size) ? extents.columns.value : 0) {
    release_next_kernel();
    // A scale and a shift have long left the cache, so they should be on their way as early as they may.
    if (has_constant_columns) first_columns_ = epilogue.load_columns(chunk(0));
    await_previous_kernel();
#pragma unroll
    for (int i = 0; i < kHeldChunks; ++i) held_[i] = load(chunk(i));
    if (!has_constant_columns) first_columns_ = epilogue.load_columns(chunk(0));
  }

  /// Of its length.
  HOTGRAPH_INLINE Real reciprocal() const { return reciprocal_; }

  /// Every `term(element)`, combined.
  template <class Term, class Combine>
  HOTGRAPH_INLINE Real fold(Real state, const Term& term, const Combine& combine) const {
    for_each_chunk([&](Chunk /*at*/, const Values& values, bool /*is_first*/) {
#pragma unroll
      for (int i = 0; i < kWidth; ++i) state = combine(state, term(values[i]));
    });
    if (team_.lanes < kWarpSize) return combine_lanes({team_.lanes % kWarpSize, 1}, state, combine);
    state = combine_lanes({kWarpSize, 1}, state, combine);
    return team_.lanes > kWarpSize ? combine_warps<Term>(state, combine) : state;
  }

  template <class Term>
  HOTGRAPH_INLINE Real sum(const Term& term) const {
    return fold(0, term, [](Real a, Real b) { return a + b; });
  }

  HOTGRAPH_INLINE Real mean() const {
    return quotient<Real>(sum([](Real x) { return x; }), length_, reciprocal_);
  }

  /// Hands `result(element)` to the epilogue.
  template <class Result>
  HOTGRAPH_INLINE void write(const Result& result) const {
    for_each_chunk([&](Chunk at, const Values& values, bool is_first) {
      Pack<Real, kWidth> head;
#pragma unroll
      for (int i = 0; i < kWidth; ++i) head[i] = result(values[i]);
      epilogue_.finish(at, head, is_first ? first_columns_ : epilogue_.load_columns(at), epilogue_.load_elements(at));
    });
  }

 private:
  static constexpr int kWidth = Epilogue::kWidth;
  using Values = Stored<T, kWidth>;

  HOTGRAPH_INLINE Chunk chunk(int index) const {
    const int row = seat_.team;
    const int column = (index * team_.lanes + seat_.lane) * kWidth;
    return {row, column, row * length_ + column, column < length_ ? kWidth : 0};
  }
  HOTGRAPH_INLINE Values load(Chunk at) const { return Values::load(x_ + at.offset, at.count); }

  /// Each fold has its own `Term` and so its own memory, which lets it do with one barrier.
  template <class Term, class Combine>
  HOTGRAPH_INLINE Real combine_warps(Real state, const Combine& combine) const {
    constexpr int kWarps = kBlockThreads / kWarpSize;
    __shared__ Real states[kWarps];
    if (threadIdx.x % kWarpSize == 0) states[threadIdx.x / kWarpSize] = state;
    __syncthreads();
    const int first = (threadIdx.x - seat_.lane) / kWarpSize;
    state = states[first];
#pragma unroll
    for (int warp = 1; warp < kWarps; ++warp) {
      if (warp * kWarpSize < team_.lanes) state = combine(state, states[first + warp]);
    }
    return state;
  }

  template <class Visit>
  HOTGRAPH_INLINE void for_each_chunk(const Visit& visit) const {
#pragma unroll
    for (int i = 0; i < kHeldChunks; ++i) {
      if (chunk(i).count > 0) visit(chunk(i), held_[i], i == 0);
    }
#pragma unroll 1
    for (int i = kHeldChunks; chunk(i).count > 0; ++i) visit(chunk(i), load(chunk(i)), false);
  }

  const T* x_;
  const Team& team_;
  const Epilogue& epilogue_;
  const Seat seat_;
  const int length_;
  const Real reciprocal_ = Real(1) / length_;
  Values held_[kHeldChunks];
  /// A team with a chunk for each lane needs no others.
  typename Epilogue::Columns first_columns_;
};

template <bool kLogarithm, class T, class Epilogue>
HOTGRAPH_INLINE void softmax(const Row<T, Epilogue>& row) {
  using Real = Wide<T>;
  const Real largest = row.fold(-infinity(), [](Real x) { return x; }, [](Real a, Real b) { return fmax(a, b); });
  const Real sum = row.sum([&](Real x) { return formula::exp(x - largest); });
  const Real norm = kLogarithm ? formula::log(sum) : 1 / sum;
  row.write([&](Real x) { return kLogarithm ? x - largest - norm : formula::exp(x - largest) * norm; });
}

template <bool kCentered, class T, class Epilogue>
HOTGRAPH_INLINE void normalize(const Row<T, Epilogue>& row, Wide<T> epsilon) {
  using Real = Wide<T>;
  const Real mean = kCentered ? row.mean() : 0;
  const Real variance = row.sum([&](Real x) { return (x - mean) * (x - mean); }) * row.reciprocal();
  const Real scale = ::rsqrt(variance + epsilon);
  row.write([&](Real x) { return (x - mean) * scale; });
}

}  // namespace hotgraph::cuda

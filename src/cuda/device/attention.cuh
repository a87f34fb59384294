// softmax(scale * q k' + bias) v, without the scores ever reaching memory. A block takes a tile of one head's queries
// through the keys a tile at a time, rescaling its sums whenever the largest score so far grows.
#pragma once

#include "cuda/device/reduce.cuh"

namespace hotgraph::cuda {

/// `kByKey` says that it is the same for all queries, as a mask of padding is.
template <class T, bool kByKey>
struct Bias {
  static constexpr bool kExists = true;
  static constexpr bool kIsByKey = kByKey;
  const T* values;

  HOTGRAPH_INLINE float at(const Attending& shape, int batch, int head, int query, int key) const {
    const int* strides = shape.bias_strides;
    const T* own = values + (batch * strides[0] + head * strides[1]);
    return read<1>(own + (kIsByKey ? key : min(query, shape.queries - 1) * strides[2] + key * strides[3]))[0];
  }
};

struct NoBias {
  static constexpr bool kExists = false;
  static constexpr bool kIsByKey = false;

  HOTGRAPH_INLINE float at(const Attending& /*shape*/, int /*batch*/, int /*head*/, int /*query*/, int /*key*/) const {
    return 0;
  }
};

/// While every key so far is masked with minus infinity, their weights must be zero and not NaN.
HOTGRAPH_INLINE float shift_for(float largest_score) { return largest_score == -infinity() ? 0 : largest_score; }

/// `Depth` and `ValueDepth` are the heads' sizes, rounded up to a multiple of 32.
template <int Depth, int ValueDepth>
class AttentionTile {
 public:
  static constexpr int kTile = kAttentionTile;
  static constexpr int kLanes = kBlockThreads / kTile;
  static constexpr int kRun = 4;
  /// Rows are one run longer than they need be, which spreads them over the banks.
  struct Shared {
    alignas(16) float queries[kTile][Depth + kRun];
    alignas(16) float keys[kTile][Depth + kRun];
    alignas(16) float values[kTile][ValueDepth + kRun];
    alignas(16) float weights[kTile][kTile + kRun];
  };

  HOTGRAPH_INLINE AttentionTile(const Attending& shape, Shared& shared)
      : shape_(shape), shared_(shared), batch_(blockIdx.x) {
    first_query_ = shape.query_tiles.peel(batch_) * kTile;
    head_ = shape.heads.peel(batch_);
  }

  template <class Q, class K, class V, class Bias>
  HOTGRAPH_INLINE void attend(const Q* q, const K* k, const V* v, const Bias& bias) {
    stage(shared_.queries, q, first_query_, shape_.queries, shape_.depth);
    for (int first_key = 0; first_key < shape_.keys; first_key += kTile) {
      __syncthreads();
      stage(shared_.keys, k, first_key, shape_.keys, shape_.depth);
      stage(shared_.values, v, first_key, shape_.keys, shape_.value_depth);
      __syncthreads();
      weigh(scores(bias, first_key));
      __syncwarp();
      accumulate();
    }
  }

  template <class Epilogue>
  HOTGRAPH_INLINE void store(const Epilogue& epilogue) {
    const float total = combine_lanes(kTeam, total_, [](float a, float b) { return a + b; });
    if (first_query_ + query_ >= shape_.queries) return;
    const int row = (batch_ * shape_.queries + first_query_ + query_) * shape_.heads.value + head_;
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      const int column = (part * kLanes + lane_) * kRun;
#pragma unroll
      for (float& sum : sums_[part].values) sum = shape_.keys > 0 ? sum / total : 0;
      if (column < shape_.value_depth) {
        finish(epilogue, {row, column, row * shape_.value_depth + column, shape_.value_depth - column}, sums_[part]);
      }
    }
  }

 private:
  static constexpr Team kTeam{kLanes, 1};
  static constexpr int kParts = ValueDepth / (kLanes * kRun);
  /// A lane scores keys lane, lane + kLanes, and so on.
  using Scores = Pack<float, kTile / kLanes>;

  template <int Pitch, class T>
  HOTGRAPH_INLINE void stage(float (&tile)[kTile][Pitch], const T* x, int first, int length, int depth) const {
    const int position = first + query_;
    const T* row = x + ((batch_ * length + position) * shape_.heads.value + head_) * depth;
#pragma unroll
    for (int i = 0; i < Pitch - kRun; i += kLanes) {
      tile[query_][i + lane_] = read<1>(row + i + lane_, position < length && i + lane_ < depth ? 1 : 0)[0];
    }
  }

  HOTGRAPH_INLINE static float4 run_at(const float* at) { return *reinterpret_cast<const float4*>(at); }

  template <class Bias>
  HOTGRAPH_INLINE Scores scores(const Bias& bias, int first_key) const {
    Scores scores{};
#pragma unroll 8
    for (int i = 0; i < Depth; i += kRun) {
      const float4 query = run_at(&shared_.queries[query_][i]);
#pragma unroll
      for (int j = 0; j < kTile / kLanes; ++j) {
        const float4 key = run_at(&shared_.keys[j * kLanes + lane_][i]);
        scores[j] += query.x * key.x + query.y * key.y + query.z * key.z + query.w * key.w;
      }
    }
#pragma unroll
    for (int j = 0; j < kTile / kLanes; ++j) {
      const int key = first_key + j * kLanes + lane_;
      scores[j] = key < shape_.keys
                      ? __fmul_rn(scores[j], shape_.scale) + bias.at(shape_, batch_, head_, first_query_ + query_, key)
                      : -infinity();
    }
    return scores;
  }

  HOTGRAPH_INLINE void weigh(const Scores& scores) {
    float largest = largest_;
#pragma unroll
    for (const float score : scores.values) largest = fmaxf(largest, score);
    largest = combine_lanes(kTeam, largest, [](float a, float b) { return fmaxf(a, b); });
    const float shift = shift_for(largest);
    const float decay = formula::exp(largest_ - shift);
    largest_ = largest;
    total_ *= decay;
#pragma unroll
    for (int j = 0; j < kTile / kLanes; ++j) {
      total_ += shared_.weights[query_][j * kLanes + lane_] = formula::exp(scores[j] - shift);
    }
#pragma unroll
    for (auto& part : sums_) {
#pragma unroll
      for (float& sum : part.values) sum *= decay;
    }
  }

  HOTGRAPH_INLINE void accumulate() {
#pragma unroll 8
    for (int key = 0; key < kTile; ++key) {
      const float weight = shared_.weights[query_][key];
#pragma unroll
      for (int part = 0; part < kParts; ++part) {
        const float4 value = run_at(&shared_.values[key][(part * kLanes + lane_) * kRun]);
        sums_[part][0] += weight * value.x;
        sums_[part][1] += weight * value.y;
        sums_[part][2] += weight * value.z;
        sums_[part][3] += weight * value.w;
      }
    }
  }

  const Attending& shape_;
  Shared& shared_;
  const int query_ = threadIdx.x / kLanes;
  const int lane_ = threadIdx.x % kLanes;
  int batch_;
  int head_;
  int first_query_;
  float largest_ = -infinity();
  float total_ = 0;
  Pack<float, kRun> sums_[kParts] = {};
};

template <int Depth, int ValueDepth, class Q, class K, class V, class Bias, class Epilogue>
HOTGRAPH_INLINE void attention(const Q* q, const K* k, const V* v, const Bias& bias, const Attending& shape,
                               const Extents& /*extents*/, const Epilogue& epilogue) {
  using Tile = AttentionTile<Depth, ValueDepth>;
  static_assert(sizeof(typename Tile::Shared) == attention_shared_bytes(Depth, ValueDepth));
  extern __shared__ __align__(16) char shared[];
  release_next_kernel();
  Tile tile(shape, *reinterpret_cast<typename Tile::Shared*>(shared));
  await_previous_kernel();
  tile.attend(q, k, v, bias);
  tile.store(epilogue);
}

}  // namespace hotgraph::cuda

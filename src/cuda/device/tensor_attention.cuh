// Attention on the tensor cores, in 16 bits or TF32. Each warp takes some of a head's queries through the keys, which
// its block copies to shared memory a tile ahead. Scores and weights stay in registers. Where queries are too few to
// fill the GPU, several warps share out the keys too, and their sums are merged at the end.
#pragma once

#include "cuda/device/attention.cuh"
#include "cuda/device/mma_ptx.cuh"
#include "cuda/device/pairs.cuh"

namespace hotgraph::cuda {

template <class T, AttentionLayout kLayout, class Bias>
class TensorAttention {
 public:
  HOTGRAPH_INLINE TensorAttention(const Attending& shape, const Bias& bias, char* shared)
      : shape_(shape), bias_(bias), shared_(shared), batch_(blockIdx.x) {
    first_query_ = shape.query_tiles.peel(batch_) * kLayout.queries();
    head_ = shape.heads.peel(batch_);
#pragma unroll
    for (float& largest : largest_) largest = -infinity();
  }

  HOTGRAPH_INLINE void attend(const T* q, const T* k, const T* v) {
    const auto fetch = [&](int first_key) {
      if (first_key < shape_.keys) {
        copy<kLayout.depth>(keys_at(first_key), k, shape_.depth, first_key);
        copy<kLayout.value_depth>(values_at(first_key), v, shape_.value_depth, first_key);
      }
      commit_copies();
    };
    const auto key_bias = [&](int first_key) {
      return Bias::kIsByKey ? bias_.at(shape_, batch_, head_, 0, min(first_key + threadIdx.x % kTile, shape_.keys - 1))
                            : 0;
    };
    load_queries(q);
    float next_bias = key_bias(0);
#pragma unroll
    for (int stage = 0; stage < kStages; ++stage) fetch(stage * kTile);
    for (int first_key = 0; first_key < shape_.keys; first_key += kTile) {
      if (Bias::kIsByKey && threadIdx.x < kTile) key_biases()[threadIdx.x] = next_bias;
      next_bias = key_bias(first_key + kTile);
      await_copies<kStages - 1>();
      __syncthreads();
      if (first_query_ + own_queries_ < shape_.queries) take_share(first_key + key_warp_ * kLayout.warp_keys);
      __syncthreads();
      fetch(first_key + kStages * kTile);
    }
  }

  /// The sums go through shared memory, where the keys were, so that threads can store whole chunks.
  template <class Epilogue>
  HOTGRAPH_INLINE void store(const Epilogue& epilogue) const {
    constexpr int kChunks = kLayout.value_depth / Epilogue::kWidth;
    auto& partials = *reinterpret_cast<Partial(*)[kLayout.key_warps][kLayout.queries()]>(shared_);
#pragma unroll
    for (int line = 0; line < kLines; ++line) {
      Partial& partial = partials[key_warp_][own_queries_ + 8 * line + lane_ / 4];
      const float total = combine_lanes({4, 1}, totals_[line], formula::add<float>);
      if (lane_ % 4 == 0) partial.largest_and_total = {largest_[line], total};
#pragma unroll
      for (int i = 0; i < kValueTiles; ++i) {
        const float* sums = sums_[line / 2][i] + line % 2 * 2;
        reinterpret_cast<float2*>(partial.sums)[4 * i + lane_ % 4] = {sums[0], sums[1]};
      }
    }
    __syncthreads();
#pragma unroll
    for (int first = 0; first < kLayout.queries() * kChunks; first += kLayout.threads()) {
      const int query = (first + threadIdx.x) / kChunks;
      const int column = (first + threadIdx.x) % kChunks * Epilogue::kWidth;
      if (first + kLayout.threads() > kLayout.queries() * kChunks && query >= kLayout.queries()) break;
      const int row = (batch_ * shape_.queries + first_query_ + query) * shape_.heads.value + head_;
      const bool exists = first_query_ + query < shape_.queries && column < shape_.value_depth;
      finish(epilogue, {row, column, row * shape_.value_depth + column, exists ? Epilogue::kWidth : 0},
             merge<Epilogue::kWidth>(partials, query, column));
    }
  }

 private:
  static constexpr bool kIsTf32 = sizeof(T) == 4;
  static constexpr int kPiece = kCopyBytes / sizeof(T);
  static constexpr int kTile = kLayout.keys();
  static constexpr int kStages = AttentionLayout::kStages;
  static constexpr int kSlots = kStages * kTile;
  static_assert(kTile <= kLayout.threads());
  static constexpr int kKeyBytes = kLayout.row_bytes(kLayout.depth);
  static constexpr int kValueBytes = kLayout.row_bytes(kLayout.value_depth);
  /// A product has 16 queries, of which a lane has two lines. It takes `kSteps` of them to go through the depth.
  static constexpr int kSets = kLayout.warp_queries / 16;
  static constexpr int kLines = 2 * kSets;
  static constexpr int kSteps = kLayout.depth / (2 * kPiece);
  static constexpr int kValueTiles = kLayout.value_depth / 8;

  /// What one warp found for one query.
  struct Partial {
    alignas(16) float sums[kLayout.value_depth];
    alignas(32) float2 largest_and_total;
  };
  static_assert(sizeof(Partial) == kLayout.partial_bytes());

  HOTGRAPH_INLINE int query(int line) const { return first_query_ + own_queries_ + 8 * line + lane_ / 4; }
  HOTGRAPH_INLINE char* keys_at(unsigned key) const { return shared_ + key % kSlots * kKeyBytes; }
  HOTGRAPH_INLINE char* values_at(unsigned key) const {
    return shared_ + kSlots * kKeyBytes + key % kSlots * kValueBytes;
  }
  HOTGRAPH_INLINE float* key_biases() const {
    return reinterpret_cast<float*>(shared_ + kSlots * (kKeyBytes + kValueBytes));
  }
  /// Where a piece lies in its row. The same piece of eight rows then covers all the banks.
  HOTGRAPH_INLINE static unsigned swizzled(unsigned row, unsigned piece) {
    return ((piece % 8 ^ row % 8) + piece / 8 * 8) * kCopyBytes;
  }

  /// Scores are kept unscaled unless a bias must be added to them. This turns their differences into exponents of 2.
  HOTGRAPH_INLINE float rate() const { return 1.442695041F * (Bias::kExists ? 1 : shape_.scale); }

  HOTGRAPH_INLINE static unsigned factor(unsigned bits) {
    if constexpr (kIsTf32) return round_to_tf32(bits);
    return bits;
  }

  template <int PaddedDepth>
  HOTGRAPH_INLINE void copy(char* to, const T* x, int depth, int first_key) const {
    constexpr int kLanes = PaddedDepth <= 4 * kPiece    ? 4
                           : PaddedDepth <= 8 * kPiece  ? 8
                           : PaddedDepth <= 16 * kPiece ? 16
                                                        : 32;
    constexpr int kAtOnce = kLayout.threads() / kLanes;
    const int key = threadIdx.x / kLanes;
    const int column = threadIdx.x % kLanes * kPiece;
    const unsigned pitch = shape_.heads.value * depth;
    const unsigned start = (batch_ * shape_.keys + first_key + key) * pitch + head_ * depth + column;
    const int left = column < depth ? shape_.keys - first_key - key : 0;
    const unsigned place = shared_address(to) + key * kLayout.row_bytes(PaddedDepth);
    static_assert(kTile % kAtOnce == 0);
#pragma unroll
    for (int i = 0; i < (column < PaddedDepth ? kTile : 0); i += kAtOnce)
      start_copy(place + i * kLayout.row_bytes(PaddedDepth) + swizzled(key + i % 8, column / kPiece),
                 x + (i < left ? start + i * pitch : 0), i < left);
  }

  HOTGRAPH_INLINE void load_queries(const T* q) {
#pragma unroll
    for (int line = 0; line < kLines; ++line) {
      const unsigned token = batch_ * shape_.queries + min(query(line), shape_.queries - 1);
      const auto* words =
          reinterpret_cast<const unsigned*>(q + (token * shape_.heads.value + head_) * shape_.depth) + lane_ % 4;
#pragma unroll
      for (int i = 0; i < 2 * kSteps; ++i)
        queries_[line / 2][i / 2][i % 2 * 2 + line % 2] =
            factor(read<1>(words + 4 * i, i * kPiece < shape_.depth ? 1 : 0)[0]);
    }
  }

  HOTGRAPH_INLINE void take_share(int first_key) {
    constexpr int kKeys = kLayout.warp_keys;
    if constexpr (kLayout.key_warps > 1) {
      if (first_key < shape_.keys) take<kKeys, true>(first_key);
    } else if (first_key + kKeys <= shape_.keys) {
      take<kKeys, false>(first_key);
    } else {
#pragma unroll 1
      for (; first_key < shape_.keys; first_key += 16) take<16, true>(first_key);
    }
  }

  template <int Keys, bool kIsRagged>
  HOTGRAPH_INLINE void take(int first_key) {
    float scores[kSets][Keys / 8][4] = {};
    const unsigned address = shared_address(keys_at(first_key)) + (lane_ % 8 + lane_ / 16 * 8) * kKeyBytes;
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
#pragma unroll
      for (int i = 0; i < Keys / 8; i += 2) {
        unsigned keys[4];
        load_matrices(keys, address + i * 8 * kKeyBytes + swizzled(lane_, 2 * step + lane_ / 8 % 2));
#pragma unroll
        for (int j = 0; j < 2 * kSets; ++j)
          multiply_add<T>(scores[j / 2][i + j % 2], queries_[j / 2][step],
                          {factor(keys[j % 2 * 2]), factor(keys[j % 2 * 2 + 1])});
      }
    }
#pragma unroll
    for (int line = 0; line < kLines; ++line) {
#pragma unroll
      for (int i = 0; i < Keys / 4; ++i) {
        const int key = first_key + lane_ % 4 * 2 + (i / 2 * 8 + i % 2);
        float& score = scores[line / 2][i / 2][line % 2 * 2 + i % 2];
        if constexpr (Bias::kIsByKey) {
          const float* biases = key_biases() + static_cast<unsigned>(first_key) % kTile + lane_ % 4 * 2;
          score = score * shape_.scale + reinterpret_cast<const Stored<float, 2>&>(biases[i / 2 * 8])[i % 2];
        } else if constexpr (Bias::kExists) {
          score = score * shape_.scale + bias_.at(shape_, batch_, head_, query(line), min(key, shape_.keys - 1));
        }
        if (kIsRagged && key >= shape_.keys) score = -infinity();
      }
      weigh(scores[line / 2], line);
    }
    accumulate(scores, first_key);
  }

  /// Turns one query's scores into weights, and rescales what came before them.
  template <int Tiles>
  HOTGRAPH_INLINE void weigh(float (&scores)[Tiles][4], int line) {
    const int first = line % 2 * 2;
    float largest = largest_[line];
#pragma unroll
    for (const auto& tile : scores) largest = fmaxf(largest, fmaxf(tile[first], tile[first + 1]));
    largest = combine_lanes({4, 1}, largest, [](float a, float b) { return fmaxf(a, b); });
    const float shift = shift_for(largest);
    const float decay = rough_exp2((largest_[line] - shift) * rate());
    // A mask may be so low that only its difference from the shift can be scaled.
    const auto weight = [&](float score) {
      return rough_exp2(Bias::kExists ? (score - shift) * rate() : score * rate() - shift * rate());
    };
    largest_[line] = largest;
    totals_[line] *= decay;
#pragma unroll
    for (auto& tile : scores)
      totals_[line] += (tile[first] = weight(tile[first])) + (tile[first + 1] = weight(tile[first + 1]));
#pragma unroll
    for (auto& tile : sums_[line / 2]) {
      tile[first] *= decay;
      tile[first + 1] *= decay;
    }
  }

  template <int Tiles>
    requires(!kIsTf32)
  HOTGRAPH_INLINE void accumulate(const float (&weights)[kSets][Tiles][4], int first_key) {
    const unsigned address = shared_address(values_at(first_key)) + lane_ % 16 * kValueBytes;
#pragma unroll
    for (int step = 0; step < Tiles; step += 2) {
      LeftFragment left[kSets];
#pragma unroll
      for (int i = 0; i < 4 * kSets; ++i) {
        const float* pair = weights[i / 4][step + i % 4 / 2] + i % 2 * 2;
        left[i / 4][i % 4] = pair_of<T>(pair[0], pair[1]);
      }
#pragma unroll
      for (int i = 0; i < kValueTiles; i += 2) {
        unsigned values[4];
        load_transposed_matrices(values, address + step * 8 * kValueBytes + swizzled(lane_, i + lane_ / 16));
#pragma unroll
        for (int j = 0; j < 2 * kSets; ++j)
          multiply_add<T>(sums_[j / 2][i + j % 2], left[j / 2], {values[j % 2 * 2], values[j % 2 * 2 + 1]});
      }
    }
  }

  /// A product may take its eight keys in any order, so it takes them as a lane has their weights.
  template <int Tiles>
    requires kIsTf32
  HOTGRAPH_INLINE void accumulate(const float (&weights)[kSets][Tiles][4], int first_key) {
    const char* rows = values_at(first_key) + lane_ % 4 * 2 * kValueBytes;
    const auto value = [&](int key, int tile) {
      const char* piece = rows + key * kValueBytes + swizzled(lane_ % 4 * 2 + key % 8, 2 * tile + lane_ / 16);
      return factor(reinterpret_cast<const unsigned*>(piece)[lane_ / 4 % 4]);
    };
#pragma unroll
    for (int step = 0; step < Tiles; ++step) {
      LeftFragment left[kSets];
#pragma unroll
      for (int i = 0; i < 4 * kSets; ++i)
        left[i / 4][i % 4] = factor(__float_as_uint(weights[i / 4][step][i % 2 * 2 + i % 4 / 2]));
#pragma unroll
      for (int i = 0; i < kValueTiles * kSets; ++i)
        multiply_add<T>(sums_[i % kSets][i / kSets], left[i % kSets],
                        {value(8 * step, i / kSets), value(8 * step + 1, i / kSets)});
    }
  }

  template <int Width, class Partials>
  HOTGRAPH_INLINE Pack<float, Width> merge(const Partials& partials, int query, int column) const {
    float largest = -infinity();
#pragma unroll
    for (const auto& of_warp : partials) largest = fmaxf(largest, of_warp[query].largest_and_total.x);
    Pack<float, Width> sums{};
    float total = 0;
#pragma unroll
    for (const auto& of_warp : partials) {
      const Partial& partial = of_warp[query];
      const float weight = kLayout.key_warps > 1 ? rough_exp2((partial.largest_and_total.x - largest) * rate()) : 1;
      const auto own = reinterpret_cast<const Stored<float, Width>&>(partial.sums[column]);
      total += partial.largest_and_total.y * weight;
#pragma unroll
      for (int i = 0; i < Width; ++i) sums[i] += own[i] * weight;
    }
#pragma unroll
    for (float& sum : sums.values) sum = __fdividef(sum, total);
    return sums;
  }

  const Attending& shape_;
  const Bias& bias_;
  char* const shared_;
  // The shuffle tells the compiler that the whole warp agrees.
  const int warp_ = __shfl_sync(~0U, threadIdx.x / kWarpSize, 0);
  const unsigned lane_ = threadIdx.x % kWarpSize;
  const int key_warp_ = warp_ % kLayout.key_warps;
  /// The first of this warp's queries among the block's.
  const int own_queries_ = warp_ / kLayout.key_warps * kLayout.warp_queries;
  int batch_;
  int head_;
  int first_query_;
  LeftFragment queries_[kSets][kSteps];
  float largest_[kLines];
  float totals_[kLines] = {};
  float sums_[kSets][kValueTiles][4] = {};
};

template <AttentionLayout kLayout, class T, class Bias, class Epilogue>
HOTGRAPH_INLINE void tensor_attention(const T* q, const T* k, const T* v, const Bias& bias, const Attending& shape,
                                      const Extents& /*extents*/, const Epilogue& epilogue) {
  extern __shared__ __align__(128) char shared[];
  release_next_kernel();
  TensorAttention<T, kLayout, Bias> block(shape, bias, shared);
  await_previous_kernel();
  block.attend(q, k, v);
  block.store(epilogue);
}

}  // namespace hotgraph::cuda

// Non-maximum suppression, of candidates that have been sorted by score.
#pragma once

#include "cuda/device/reduce.cuh"
#include "ir/boxes.h"

namespace hotgraph::cuda {

struct SuppressionRules {
  float overlap_threshold;
  float score_threshold;
  float sigma;
};

/// The candidates of one image. The table, if there is one, has a bit for each pair that overlaps: those of candidate
/// i and the 32 from 32 w on are in its word [w, i].
template <class Corner>
struct Candidates {
  const Corner* boxes;
  float* scores;
  const int* order;
  unsigned* table;
  int count;

  HOTGRAPH_INLINE int words() const { return (count + kWarpSize - 1) / kWarpSize; }
  HOTGRAPH_INLINE Candidates of_image(int image) const {
    const int first = image * count;
    return {boxes + 4 * first, scores + first, order + first, table + 1LL * first * words(), count};
  }
  HOTGRAPH_INLINE formula::Box box_of(int index) const {
    return formula::Box::of(read<4, 1>(boxes + index * 4).values);
  }
  HOTGRAPH_INLINE formula::Box box_at(int place) const { return box_of(order[min(place, count - 1)]); }
  /// A NaN, which sorts first, is passed over; a low score ends the search.
  HOTGRAPH_INLINE bool go_on_at(int place, const SuppressionRules& rules) const {
    return place < count && !(scores[place] <= rules.score_threshold);
  }
};

/// A thread fills one word of the table. Only the bits of earlier candidates are set, and only such words written.
template <class Corner, class ReadRules>
HOTGRAPH_INLINE void find_overlaps(const Candidates<Corner>& all, const ReadRules& read_rules) {
  __shared__ formula::Box others[kWarpSize];
  release_next_kernel();
  const int tiles = (all.count + kBlockThreads - 1) / kBlockThreads;
  const int first = blockIdx.x % tiles * kBlockThreads;
  const int word = blockIdx.x / tiles % all.words();
  const Candidates<Corner> candidates = all.of_image(blockIdx.x / tiles / all.words());
  await_previous_kernel();
  if (word * kWarpSize >= first + kBlockThreads) return;
  const SuppressionRules rules = read_rules();
  if (rules.sigma > 0 || !candidates.go_on_at(first, rules)) return;

  const int place = first + threadIdx.x;
  const formula::Box box = candidates.box_at(place);
  if (threadIdx.x < kWarpSize) others[threadIdx.x] = candidates.box_at(word * kWarpSize + threadIdx.x);
  __syncthreads();
  // Most pairs lie apart, which is quick to see.
  unsigned near = rules.overlap_threshold < 0 ? ~0U : 0;
#pragma unroll
  for (int i = 0; i < kWarpSize; ++i) {
    const formula::Box other = others[i];
    if (other.top < box.bottom & box.top < other.bottom & other.left < box.right & box.left < other.right)
      near |= 1U << i;
  }
  const int earlier = place - word * kWarpSize;
  if (earlier < kWarpSize) near &= (1U << max(earlier, 0)) - 1;
  unsigned bits = 0;
  for (; near != 0; near &= near - 1) {
    if (intersection_over_union(box, others[__ffs(near) - 1]) > rules.overlap_threshold) bits |= near & -near;
  }
  if (place < candidates.count) candidates.table[word * candidates.count + place] = bits;
}

/// A block picks from the candidates of one image.
template <class Corner, class Score>
class Suppressor {
 public:
  HOTGRAPH_INLINE Suppressor(const Candidates<Corner>& all, int* picked_indices, Score* picked_scores,
                             float* picked_boxes, int limit)
      : candidates_(all.of_image(blockIdx.x)),
        picked_indices_(picked_indices + blockIdx.x * limit),
        picked_scores_(picked_scores + blockIdx.x * limit),
        picked_boxes_(reinterpret_cast<float4*>(picked_boxes) + blockIdx.x * limit),
        limit_(limit) {}

  template <class ReadRules>
  HOTGRAPH_INLINE void run(const ReadRules& read_rules, bool has_table, int* counts) {
    release_next_kernel();
    await_previous_kernel();
    const Rules rules = read_rules();
    const int count = rules.sigma > 0 ? lower_scores(rules) : has_table ? drop_by_table(rules) : drop_boxes(rules);
    for (int slot = count + threadIdx.x; slot < limit_; slot += kSuppressionThreads) pick(slot, 0, 0);
    if (threadIdx.x == 0) counts[blockIdx.x] = count;
  }

 private:
  using Box = formula::Box;
  using Rules = SuppressionRules;

  HOTGRAPH_INLINE void pick(int slot, int index, float score) const {
    picked_indices_[slot] = index;
    picked_scores_[slot] = narrow<Score>(score);
  }

  /// Takes a candidate for each thread at a time. Each guesses that it is picked, and looks at the guesses of those
  /// before it until none changes. That takes as many turns as the longest chain of overlaps, which is short.
  HOTGRAPH_INLINE int drop_by_table(const Rules& rules) const {
    alignas(16) __shared__ unsigned picked[kMostTabledBoxes / kWarpSize];
    const int warp = threadIdx.x / kWarpSize;
    const int lane = threadIdx.x % kWarpSize;
    int count = 0;
    for (int first = 0; count < limit_ && candidates_.go_on_at(first, rules); first += kSuppressionThreads) {
      const int place = min(first + static_cast<int>(threadIdx.x), candidates_.count - 1);
      const bool is_eligible = place == first + threadIdx.x && candidates_.scores[place] > rules.score_threshold;
      const auto overlaps = [&](int word) {
        return is_eligible ? candidates_.table[word * candidates_.count + place] : 0;
      };
      const int settled = first / kWarpSize;
      unsigned with_picks = 0;
#pragma unroll 32
      for (int word = 0; word < settled; ++word) with_picks |= overlaps(word) & picked[word];
      unsigned rivals[kWarpSize];
#pragma unroll
      for (int word = 0; word < kWarpSize; ++word) rivals[word] = word <= warp ? overlaps(settled + word) : 0;

      unsigned* guesses = picked + settled;
      bool is_picked = is_eligible && with_picks == 0;
      for (bool has_changed = true; has_changed;) {
        const unsigned votes = __ballot_sync(~0U, is_picked);
        if (lane == 0) guesses[warp] = votes;
        __syncthreads();
        unsigned conflicts = with_picks;
#pragma unroll
        for (int word = 0; word < kWarpSize; ++word) conflicts |= rivals[word] & guesses[word];
        const bool guess = is_eligible && conflicts == 0;
        has_changed = __syncthreads_or(guess != is_picked);
        is_picked = guess;
      }

      int slot = count + __popc(guesses[warp] & ((1U << lane) - 1));
      for (int word = 0; word < kWarpSize; ++word) {
        if (word < warp) slot += __popc(guesses[word]);
        count += __popc(guesses[word]);
      }
      if (is_picked && slot < limit_) pick(slot, candidates_.order[place], candidates_.scores[place]);
    }
    return min(count, limit_);
  }

  /// Takes 32 candidates at a time. A warp compares one of them with all earlier picks and with the other 31, after
  /// which settling the 32 in order takes only bit operations.
  HOTGRAPH_INLINE int drop_boxes(const Rules& rules) const {
    __shared__ unsigned rivals[kWarpSize];
    __shared__ bool survives[kWarpSize];
    const int warp = threadIdx.x / kWarpSize;
    const int lane = threadIdx.x % kWarpSize;
    int count = 0;
    for (int first = 0; count < limit_ && candidates_.go_on_at(first, rules); first += kWarpSize) {
      const int own = min(first + warp, candidates_.count - 1);
      const Box box = candidates_.box_at(own);
      const auto overlaps = [&](const Box& other) {
        return intersection_over_union(box, other) > rules.overlap_threshold;
      };
      const unsigned own_rivals = __ballot_sync(~0U, overlaps(candidates_.box_at(first + lane)));
      bool dropped = first + warp >= candidates_.count || !(candidates_.scores[own] > rules.score_threshold);
      for (int slot = lane; slot < count; slot += kWarpSize) {
        const float4 other = picked_boxes_[slot];
        dropped |= overlaps({other.x, other.y, other.z, other.w});
      }
      dropped = __any_sync(~0U, dropped);
      if (lane == 0) {
        rivals[warp] = own_rivals;
        survives[warp] = !dropped;
      }
      __syncthreads();

      unsigned picked = 0;
#pragma unroll
      for (int i = 0; i < kWarpSize; ++i) picked |= (survives[i] && (rivals[i] & picked) == 0 ? 1U : 0U) << i;
      const int slot = count + __popc(picked & ((1U << warp) - 1));
      if (lane == 0 && (picked >> warp & 1) && slot < limit_) {
        pick(slot, candidates_.order[own], candidates_.scores[own]);
        picked_boxes_[slot] = {box.top, box.left, box.bottom, box.right};
      }
      count = min(count + __popc(picked), limit_);
      __syncthreads();
    }
    return count;
  }

  /// Soft suppression reorders the candidates, so each pick is a new search. A picked one's score becomes NaN.
  HOTGRAPH_INLINE int lower_scores(const Rules& rules) const {
    using Best = Choice<float, true>;
    Best::State last{0, -1};
    for (int count = 0; count < limit_; ++count) {
      Best::State best{rules.score_threshold, -1};
      for (int place = threadIdx.x; place < candidates_.count; place += kSuppressionThreads) {
        const int index = candidates_.order[place];
        float& score = candidates_.scores[place];
        if (last.position >= 0 && score > rules.score_threshold) {
          const float overlap = intersection_over_union(candidates_.box_of(index), candidates_.box_of(last.position));
          score = index == last.position ? nanf("") : score * formula::soft_decay(overlap, rules.sigma);
        }
        best = Best::combine(best, {score, index});
      }
      last = combine_lanes<kSuppressionThreads>({kSuppressionThreads, 1}, best, Best::combine);
      if (last.position < 0) return count;
      if (threadIdx.x == 0) pick(count, last.position, last.value);
    }
    return limit_;
  }

  Candidates<Corner> candidates_;
  int* picked_indices_;
  Score* picked_scores_;
  float4* picked_boxes_;
  int limit_;
};

}  // namespace hotgraph::cuda

#include <queue>

#include "base/dims.h"
#include "base/error.h"
#include "base/parallel.h"
#include "host/kernels.h"
#include "ir/boxes.h"

namespace hotgraph::host {
namespace {

using formula::Box;
using formula::CroppedAxis;

struct Suppression {
  size_t limit;
  float overlap_threshold;
  float score_threshold;
  float sigma;
};

struct Candidate {
  float score;
  int32_t index;
  /// How many of the picks it has been compared with.
  size_t compared = 0;

  bool operator<(const Candidate& other) const { return std::tie(score, other.index) < std::tie(other.score, index); }
};

/// The candidate's score once the picks that it has yet to meet have lowered it. That of a dropped one is NaN.
template <class Overlap>
float score_after(const std::vector<Candidate>& picks, Candidate candidate, const Suppression& rules,
                  const Overlap& overlap) {
  for (size_t at = picks.size(); at-- > candidate.compared && candidate.score > rules.score_threshold;) {
    const float shared = overlap(candidate.index, picks[at].index);
    if (rules.sigma > 0) {
      candidate.score *= formula::soft_decay(shared, rules.sigma);
    } else if (shared > rules.overlap_threshold) {
      return NAN;
    }
  }
  return candidate.score;
}

template <class Overlap>
std::vector<Candidate> pick(std::span<const float> scores, const Suppression& rules, const Overlap& overlap) {
  std::vector<Candidate> eligible;
  for (int32_t index = 0; index < std::ssize(scores); ++index) {
    if (scores[index] > rules.score_threshold) eligible.push_back({scores[index], index});
  }
  std::priority_queue queue(std::less<>(), std::move(eligible));
  std::vector<Candidate> picks;
  while (picks.size() < rules.limit && !queue.empty()) {
    const Candidate best = queue.top();
    queue.pop();
    const float score = score_after(picks, best, rules, overlap);
    if (score == best.score) {
      picks.push_back(best);
    } else if (score > rules.score_threshold) {
      queue.push({score, best.index, picks.size()});
    }
  }
  return picks;
}

/// `overlap(a, b)` takes the rows of operand 0 that the candidate and the pick have, and the pick's index.
template <class Overlap>
std::vector<Tensor> suppress(const ir::Types& types, Inputs inputs, const Overlap& overlap) {
  std::vector<Tensor> results;
  for (const ir::Type& type : types) results.push_back(Tensor::zeros(type.dtype, type.shape.dims()));
  const auto number = [&](size_t index) { return inputs[index].aligned().values<float>()[0]; };
  const Suppression rules{static_cast<size_t>(results[0].shape()[1]), number(3), number(4), number(5)};
  require(rules.sigma >= 0, "the sigma of soft suppression cannot be {}", rules.sigma);

  const Tensor table = inputs[0].aligned();
  const Tensor scores = inputs[1].aligned();
  const int64_t count = table.shape()[1];
  const int64_t width = table.shape()[2];
  parallel_for(table.shape()[0], 16 * count, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const float* rows = table.values<float>().data() + item * count * width;
      const auto picks = pick(scores.values<float>().subspan(item * count, count), rules,
                              [&](int32_t a, int32_t b) { return overlap(rows + a * width, rows + b * width, b); });
      std::ranges::transform(picks, results[0].mutable_values<int32_t>().data() + item * rules.limit,
                             &Candidate::index);
      std::ranges::transform(picks, results[1].mutable_values<float>().data() + item * rules.limit, &Candidate::score);
      results[2].mutable_values<int32_t>()[item] = static_cast<int32_t>(picks.size());
    }
  });
  return results;
}

/// One pixel of a crop, which is inside the image.
void sample(ir::Interpolation interpolation, const float* image, const Dims& shape, const CroppedAxis& down, int row,
            const CroppedAxis& across, int column, float* pixel) {
  const int64_t channels = shape[3];
  const auto at = [&](int y, int x) { return image + (y * shape[2] + x) * channels; };
  if (interpolation == ir::Interpolation::nearest) {
    std::copy_n(at(down.nearest(row), across.nearest(column)), channels, pixel);
    return;
  }
  const formula::LinearSample y = down.linear(row);
  const formula::LinearSample x = across.linear(column);
  const float* corners[] = {at(y.low, x.low), at(y.low, x.high), at(y.high, x.low), at(y.high, x.high)};
#pragma omp simd
  for (int64_t c = 0; c < channels; ++c) {
    pixel[c] = formula::interpolate(formula::interpolate(corners[0][c], corners[1][c], x.weight),
                                    formula::interpolate(corners[2][c], corners[3][c], x.weight), y.weight);
  }
}

}  // namespace

std::vector<Tensor> make(const ir::NonMaxSuppression& op, const ir::Node& /*node*/, Inputs inputs) {
  return suppress(op.infer(inputs), inputs, [](const float* a, const float* b, int32_t /*index*/) {
    return intersection_over_union(Box::of(a), Box::of(b));
  });
}

std::vector<Tensor> make(const ir::OverlapSuppression& op, const ir::Node& /*node*/, Inputs inputs) {
  return suppress(op.infer(inputs), inputs, [](const float* a, const float* /*b*/, int32_t index) { return a[index]; });
}

void fill(const ir::CropAndResize& op, Inputs inputs, Tensor& result) {
  std::vector<Tensor> batches;
  std::vector<std::pair<size_t, int64_t>> images;  // The batch that each is in, and its place there.
  for (const size_t operand : ir::CropAndResize::image_operands(inputs.size())) {
    for (int64_t place = 0; place < inputs[operand].shape()[0]; ++place) images.emplace_back(batches.size(), place);
    batches.push_back(inputs[operand].aligned());
  }
  const Tensor boxes = inputs[1].aligned();
  const Dims sources = to_ints(inputs[2]);
  for (const int64_t source : sources) {
    require(source >= 0 && source < std::ssize(images), "image {} is not in [0, {})", source, images.size());
  }
  const auto [crops, height, row_size] = split_at(result.shape(), 1);
  const int64_t width = result.shape()[2];
  parallel_for(crops * height, 4 * row_size, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const float* box = &boxes.values<float>()[item / height * 4];
      const auto [batch, place] = images[sources[item / height]];
      const Dims& shape = batches[batch].shape();
      const float* image = &batches[batch].values<float>()[place * (batches[batch].size() / shape[0])];
      const CroppedAxis down = CroppedAxis::of(box[0], box[2], shape[1], height);
      const CroppedAxis across = CroppedAxis::of(box[1], box[3], shape[2], width);
      float* pixel = &result.mutable_values<float>()[item * row_size];
      for (int column = 0; column < width; ++column, pixel += shape[3]) {
        if (down.is_inside(item % height) && across.is_inside(column)) {
          sample(op.interpolation, image, shape, down, item % height, across, column, pixel);
        } else {
          std::fill_n(pixel, shape[3], static_cast<float>(op.fill));
        }
      }
    }
  });
}

}  // namespace hotgraph::host

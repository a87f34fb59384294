#include "ir/ops/indexing.h"

#include <cmath>

#include "backends/cases/draft.h"
#include "ir/ops/detection.h"

namespace hotgraph::cases {
namespace {

using enum DType;
using ir::Reduction;
using ir::ScatterMode;

void add_gathers_and_scatters(Table& table) {
  for (const DType dtype : {boolean, float32, int64}) {
    table.add(fmt::format("gather_nd {}", dtype), [=](Draft& d) {
      ir::Value* x = d.input({5, 6, 7}, dtype);
      ir::Values results;
      for (const Dims& shape : {Dims{9, 1}, {2, 4, 2}, {300, 3}, {2}, {0, 2}}) {
        results.push_back(d.add(ir::GatherNd{}, {x, d.indices(shape, 5, shape.size() == 2 ? int32 : int64)}));
      }
      return results;
    });
  }
  for (const ScatterMode mode :
       {ScatterMode::replace, ScatterMode::add, ScatterMode::mul, ScatterMode::min, ScatterMode::max}) {
    for (const DType dtype : {float32, int32}) {
      table.add(fmt::format("scatter {} {}", name_of(mode), dtype), [=](Draft& d) {
        ir::Value* base = d.input({6, 7, 9}, dtype);
        return ir::Values{
            d.add(ir::Scatter{mode}, {base, d.indices({40, 2}, 6), d.input({40, 9}, dtype)}),
            d.add(ir::Scatter{mode, true}, {base, d.indices({3, 90, 3}, 9, int64), d.input({3, 90}, dtype)}),
            d.add(ir::Scatter{mode, true}, {base, d.indices({5, 1}, 8), d.input({5, 7, 9}, dtype)}),
            d.add(ir::Scatter{mode}, {base, d.indices({0, 1}, 6), d.input({0, 7, 9}, dtype)})};
      });
    }
  }
}

void add_scans_and_sorts(Table& table) {
  for (const Reduction reduction : {Reduction::sum, Reduction::product, Reduction::max, Reduction::min}) {
    table.add(fmt::format("scan {}", name_of(reduction)), [=](Draft& d) {
      ir::Value* x = d.input({3, 11, 5}, float32, {0.5, 1.5});
      return ir::Values{d.add(ir::Scan{reduction, 1}, {x}), d.add(ir::Scan{reduction, -1, true}, {x}),
                        d.add(ir::Scan{reduction, 0, false, true}, {x}),
                        d.add(ir::Scan{reduction, 1, true, true}, {x})};
    });
  }
  table.add("scan of long rows", [](Draft& d) { return d.add(ir::Scan{.axis = 1}, {d.input({2, 5003}, int32)}); });
  table.add("scan of long columns", [](Draft& d) {
    return ir::Values{d.add(ir::Scan{Reduction::sum, 0, true, true}, {d.input({200001, 3}, int32)}),
                      d.add(ir::Scan{Reduction::max}, {d.input({1025})})};
  });

  const std::vector<std::pair<Dims, int64_t>> sorts = {{{4, 1000}, 5},    {{2, 3, 37}, 37}, {{1, 70001}, 6000},
                                                       {{3, 5000}, 5000}, {{9}, 1},         {{3, 8}, 0}};
  for (const auto& [shape, k] : sorts) {
    for (const DType dtype : {float32, int32}) {
      table.add(fmt::format("top_k {} of {} {}", k, shape, dtype), [=](Draft& d) {
        return d.add_node(ir::TopK{}, {d.input(shape, dtype), d.scalar(int32, k)}).outputs();
      });
    }
  }
  for (const DType dtype : {DType::int64, DType::uint8, DType::float64}) {
    table.add(fmt::format("top_k of {}", dtype), [=](Draft& d) {
      return d.add_node(ir::TopK{}, {d.input({2, 9100}, dtype), d.scalar(int32, 700)}).outputs();
    });
  }
  table.add("top_k of special values", [](Draft& d) {
    ir::Value* x = d.given(Tensor::of<float>({8}, {-0.0F, NAN, -INFINITY, 0, -1, INFINITY, -NAN, -0.0F}));
    return d.add_node(ir::TopK{}, {x, d.scalar(int32, 8)}).output(1);
  });
}

ir::Values suppress(Draft& d, int64_t batch, int64_t count, int limit, double sigma, double overlap = 0.37) {
  const ir::Values operands = {d.input({batch, count, 4}, float32, {0, 1}),
                               d.input({batch, count}, float32, {0, 1}),
                               d.scalar(int32, limit),
                               d.number(overlap),
                               d.number(0.2),
                               d.number(sigma)};
  return d.add_node(ir::NonMaxSuppression{}, operands).outputs();
}

void add_detections(Table& table) {
  table.add("suppression up to the limit", [](Draft& d) { return suppress(d, 3, 3000, 50, 0); });
  table.add("suppression short of the limit", [](Draft& d) { return suppress(d, 2, 70, 100, 0); });
  table.add("suppression with many picks", [](Draft& d) { return suppress(d, 2, 4001, 3000, 0, 0.71); });
  table.add("suppression of too many for a table", [](Draft& d) { return suppress(d, 1, 17000, 50, 0); });
  table.add("suppression along a chain", [](Draft& d) {
    constexpr int kCount = 1500;
    std::vector<float> corners;
    for (int box = 0; box < kCount; ++box) corners.insert(corners.end(), {0, 1.0F * box, 1, box + 3.0F});
    ir::Value* boxes = d.given(Tensor::of({1, kCount, 4}, corners));
    ir::Value* scores = d.given(Tensor::of({1, kCount}, std::vector<float>(kCount, 1)));
    const ir::Values operands = {boxes, scores, d.scalar(int32, kCount), d.number(0.4), d.number(0), d.number(0)};
    return d.add_node(ir::NonMaxSuppression{}, operands).outputs();
  });
  table.add("suppression soft", [](Draft& d) { return suppress(d, 2, 90, 40, 0.5); });
  table.add("suppression of nothing", [](Draft& d) { return suppress(d, 2, 0, 4, 0); });
  for (const ir::Interpolation interpolation : {ir::Interpolation::linear, ir::Interpolation::nearest}) {
    table.add(fmt::format("crop_and_resize {}", name_of(interpolation)), [=](Draft& d) {
      const auto crop = [&](int64_t channels, int64_t count, const Dims& size) {
        return d.add(ir::CropAndResize{interpolation, -1.5},
                     {d.input({2, 13, 18, channels}), d.input({count, 4}, float32, {-0.2, 1.2}), d.indices({count}, 2),
                      d.ints(size)});
      };
      ir::Value* from_a_pyramid =
          d.add(ir::CropAndResize{interpolation},
                {d.input({2, 13, 18, 16}), d.input({40, 4}, float32, {-0.2, 1.2}), d.indices({40}, 6), d.ints({3, 4}),
                 d.input({1, 7, 9, 16}), d.input({3, 4, 5, 16})});
      return ir::Values{from_a_pyramid, crop(32, 20, {7, 7}), crop(3, 5, {1, 9}), crop(8, 0, {2, 2})};
    });
  }
}

}  // namespace

void add_indexing_cases(Table& table) {
  add_gathers_and_scatters(table);
  add_scans_and_sorts(table);
  add_detections(table);
}

}  // namespace hotgraph::cases

#include "ir/ops/reductions.h"

#include <limits>

#include "backends/cases/draft.h"
#include "ir/ops/linear.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cases {
namespace {

using enum DType;
using enum ir::Reduction;

ir::Values reduce(Draft& d, ir::Value* x, const Dims& axes, std::initializer_list<ir::Reduction> reductions) {
  ir::Values results;
  for (const ir::Reduction reduction : reductions)
    results.push_back(d.add(ir::Reduce{reduction, reduction == mean}, {x, d.ints(axes)}));
  return results;
}

void add_reduces(Table& table) {
  const std::vector<std::pair<Dims, Dims>> problems = {{{2, 7, 7, 304}, {1, 2}},
                                                       {{1, 65, 65, 21}, {1, 2}},
                                                       {{37, 1001}, {-1}},
                                                       {{301, 3}, {1}},
                                                       {{3, 45, 80}, {2}},
                                                       {{5, 3, 4100}, {0, 2}},
                                                       {{1001, 5}, {0}},
                                                       {{3, 4, 5, 6}, {0, 2}},
                                                       {{5, 4, 3, 70}, {3, 1}},
                                                       {{50021}, {0}},
                                                       {{4, 5}, {}},
                                                       {{}, {}},
                                                       {{3, 0, 2}, {1}},
                                                       {{0, 4}, {1}}};
  for (const auto& [shape, axes] : problems) {
    table.add(fmt::format("reduce {} over {}", shape, axes),
              [=](Draft& d) { return reduce(d, d.input(shape, float32, {-1, 2}), axes, {sum, mean, max, min}); });
  }
  for (const DType dtype : {uint8, int32, int64, float16, float32, float64}) {
    table.add(fmt::format("reduce {}", dtype), [=](Draft& d) {
      return reduce(d, d.input({6, 4, 5}, dtype, {-0.25, 0.25}), {1}, {sum, mean, product, max, min});
    });
  }
  table.add("reduce bool", [](Draft& d) { return reduce(d, d.input({40, 3}, boolean), {1}, {max, min}); });
  table.add("reduce complex64",
            [](Draft& d) { return reduce(d, d.input({9, 3}, complex64), {1}, {sum, mean, product}); });
}

void add_arg_reduces(Table& table) {
  for (const DType dtype : {boolean, uint8, int32, float32}) {
    for (const int64_t axis : {0, 1, 2}) {
      table.add(fmt::format("arg reduce {} along {}", dtype, axis), [=](Draft& d) {
        ir::Value* x = d.input({3, 21, 1001}, dtype);
        return ir::Values{d.add(ir::ArgReduce{axis, true}, {x}), d.add(ir::ArgReduce{axis, false}, {x})};
      });
    }
  }
}

void add_softmaxes(Table& table) {
  const auto both = [](Draft& d, ir::Value* x) {
    return ir::Values{d.add(ir::Softmax{false}, {x}), d.add(ir::Softmax{true}, {x})};
  };
  for (const Dims& shape : std::vector<Dims>{{1, 1001}, {7, 1}, {2, 33, 21}, {130, 64}, {2, 30011}, {0, 5}, {5, 0}}) {
    table.add(fmt::format("softmax {}", shape), [=](Draft& d) { return both(d, d.input(shape, float32, {-7, 7})); });
  }
  for (const DType dtype : {float16, float64}) {
    table.add(fmt::format("softmax {}", dtype), [=](Draft& d) { return both(d, d.input({5, 10}, dtype)); });
  }
  table.add("softmax of special values", [=](Draft& d) {
    using Limits = std::numeric_limits<float>;
    return both(d, d.given(Tensor::of<float>(
                       {3, 3}, {1000, 999, -1000, 1, -Limits::infinity(), 2, 1, Limits::quiet_NaN(), 2})));
  });
}

void add_pools(Table& table) {
  struct Problem {
    std::string name;
    Dims shape;
    Dims taps;
    ir::Window window;
  };
  const std::vector<Problem> problems = {
      {"same", {2, 14, 15, 64}, {3, 3}, {{2, 2}, {1, 1}, {0, 0}, {0, 0}, true}},
      {"valid", {1, 9, 11, 3}, {2, 2}, {{2, 2}, {1, 1}, {0, 0}, {0, 0}}},
      {"padded unevenly", {1, 9, 8, 21}, {3, 4}, {{1, 3}, {1, 1}, {2, 0}, {1, 3}}},
      {"dilated", {1, 12, 12, 8}, {3, 2}, {{1, 1}, {2, 3}, {0, 0}, {0, 0}, true}},
      {"large", {2, 19, 17, 24}, {13, 9}, {{1, 2}, {1, 1}, {0, 0}, {0, 0}, true}},
      {"overlapping", {2, 9, 11, 16}, {3, 3}, {{1, 1}, {1, 1}, {0, 0}, {0, 0}, true}},
      {"global", {3, 7, 7, 72}, {7, 7}, ir::Window::dense(2)},
      {"1d", {2, 31, 5}, {4}, {{3}, {1}, {0}, {0}, true}},
      {"3d", {1, 5, 6, 7, 8}, {2, 3, 2}, {{2, 1, 2}, {1, 1, 1}, {0, 0, 0}, {0, 0, 0}, true}},
      {"empty", {0, 4, 4, 8}, {2, 2}, ir::Window::dense(2)}};
  for (const Problem& p : problems) {
    table.add("pool " + p.name, [=](Draft& d) {
      ir::Value* x = d.input(p.shape);
      return ir::Values{d.add(ir::Pool{ir::Pooling::max, p.taps, p.window}, {x}),
                        d.add(ir::Pool{ir::Pooling::average, p.taps, p.window}, {x})};
    });
  }
  for (const DType dtype : {int8, float16, float64}) {
    table.add(fmt::format("pool {}", dtype), [=, p = problems[0]](Draft& d) {
      return d.add(ir::Pool{ir::Pooling::max, p.taps, p.window}, {d.input(p.shape, dtype)});
    });
  }
}

void add_resizes(Table& table) {
  for (const ir::Interpolation interpolation : {ir::Interpolation::nearest, ir::Interpolation::linear}) {
    for (const std::string_view grid : {"legacy", "corners", "centers"}) {
      table.add(fmt::format("resize {} {}", name_of(interpolation), grid), [=](Draft& d) {
        const auto resize = [&](const Dims& shape, const Dims& size, DType dtype = float32) {
          return d.add(ir::Resize{interpolation, grid == "corners", grid == "centers"},
                       {d.input(shape, dtype), d.ints(size)});
        };
        return ir::Values{resize({2, 9, 7, 21}, {33, 25}),        resize({1, 30, 21, 3}, {7, 9}),
                          resize({1, 1, 1, 64}, {5, 5}),          resize({1, 6, 6, 8}, {1, 12}),
                          resize({1, 4, 5, 2}, {8, 10}, float16), resize({0, 2, 2, 1}, {3, 3})};
      });
    }
  }
}

void add_resized_choices(Table& table) {
  for (const std::string_view grid : {"legacy", "corners", "centers"}) {
    table.add(fmt::format("resize {} and choose", grid), [=](Draft& d) {
      // These sizes make each weight a short binary fraction, so rounding breaks no tie.
      const int64_t ends = grid == "corners" ? 1 : 0;
      const auto choose = [&](const Dims& shape, int64_t down, int64_t across, bool largest) {
        const Dims size = {(shape[1] - ends) * down + ends, (shape[2] - ends) * across + ends};
        const ir::Resize resize{ir::Interpolation::linear, grid == "corners", grid == "centers"};
        return d.add(ir::ArgReduce{-1, largest}, {d.add(resize, {d.input(shape), d.ints(size)})});
      };
      return ir::Values{choose({2, 9, 7, 21}, 4, 4, true), choose({1, 3, 5, 2}, 16, 1, false),
                        choose({3, 6, 4, 8}, 1, 2, true)};
    });
  }
}

void add_squeezes(Table& table) {
  using enum ir::Formula;
  for (const auto& [image, units] : std::vector<std::pair<Dims, int64_t>>{
           {{1, 61, 59, 32}, 8}, {{3, 14, 14, 144}, 6}, {{5, 7, 7, 1152}, 48}, {{2, 3, 2, 8}, 200}}) {
    for (const bool is_dense : {false, true}) {
      table.add(fmt::format("squeeze {} by {}", image, is_dense ? "products" : "convolutions"), [=](Draft& d) {
        const auto layer = [&](ir::Value* x, int64_t width) {
          const int64_t depth = x->dims().back();
          ir::Value* y = is_dense ? d.add(ir::MatMul{}, {x, d.weights({depth, width}, depth)})
                                  : d.add(ir::Conv{ir::Window::dense(2)}, {x, d.weights({1, 1, depth, width}, depth)});
          return d.apply(add, {y, d.weights({width})});
        };
        const Dims gates = {image[0], 1, 1, image[3]};
        ir::Value* x = d.apply(mul, {d.input(image, float32, {-1, 2}), d.input(gates)});
        ir::Value* y = d.add(ir::Reduce{mean}, {x, d.ints({1, 2})});
        y = d.apply(sigmoid, {layer(d.apply(swish, {layer(is_dense ? y : d.reshape(y, gates), units)}), image[3])});
        return d.apply(add, {d.apply(mul, {x, is_dense ? d.reshape(y, gates) : y}), d.input(image)});
      });
    }
  }
}

/// Its scales and its number of pixels are powers of two, so that the order of a sum changes no rounding.
ir::Value* quantized_squeeze(Draft& d, const Dims& image) {
  using enum ir::Formula;
  const auto layer = [&](ir::Value* x, double scale, DType dtype, int64_t width) {
    ir::Value* bytes = d.add(ir::Quantize{dtype}, {d.apply(mul, {x, d.number(scale)})});
    ir::Value* sums = d.add(ir::MatMul{}, {bytes, d.constant(d.bytes({x->dims()[1], width}, int8))});
    return d.apply(mul, {d.cast(sums, float32), d.number(1.0 / 8192)});
  };
  ir::Value* x = d.input(image, float32, {-1, 2});
  ir::Value* y = layer(d.add(ir::Reduce{mean}, {x, d.ints({1, 2})}), 64, int8, 6);
  y = d.apply(sigmoid, {layer(d.apply(relu, {y}), 16, uint8, image[3])});
  return d.apply(mul, {x, d.reshape(y, {image[0], 1, 1, image[3]})});
}

}  // namespace

void add_reduction_cases(Table& table) {
  for (const int64_t size : {0, 77, 600001}) {
    table.add(fmt::format("histogram of {}", size),
              [=](Draft& d) { return d.add(ir::Histogram{}, {d.input({size})}); });
  }
  add_reduces(table);
  add_arg_reduces(table);
  add_softmaxes(table);
  add_pools(table);
  add_resizes(table);
  add_resized_choices(table);
  add_squeezes(table);
  table.add("squeeze in bytes", [](Draft& d) { return quantized_squeeze(d, {3, 16, 8, 144}); });
}

}  // namespace hotgraph::cases

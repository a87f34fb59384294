#include "ir/ops/linear.h"

#include <cmath>
#include <limits>

#include "backends/cases/draft.h"
#include "host/widen.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cases {
namespace {

using enum DType;
using ir::Formula;

ir::Window same(const Dims& strides, int64_t dilation = 1) {
  const size_t rank = strides.size();
  return {strides, Dims(rank, dilation), Dims(rank), Dims(rank), true};
}

struct Convolution {
  std::string name;
  Dims image;
  Dims weights;
  ir::Window window = same({1, 1});

  int64_t depth() const { return element_count(weights) / weights.back(); }
  ir::Value* forward(Draft& d) const { return d.add(ir::Conv{window}, {d.input(image), d.weights(weights, depth())}); }
  ir::Value* backward(Draft& d, ir::Value* filter) const {
    ir::Value* y = d.input(window.output_shape(image, weights, weights.back()));
    return d.add(ir::ConvTranspose{window}, {y, filter, d.ints(image)});
  }
};

std::vector<Convolution> geometries() {
  const ir::Window valid = ir::Window::dense(2);
  return {
      {"stem", {2, 37, 39, 3}, {7, 7, 3, 64}, {{2, 2}, {1, 1}, {3, 3}, {3, 3}}},
      {"strided", {3, 14, 16, 64}, {3, 3, 64, 72}, same({2, 2})},
      {"strided pointwise", {2, 14, 13, 64}, {1, 1, 64, 256}, same({2, 2})},
      {"valid with a remainder", {1, 12, 13, 8}, {3, 2, 8, 32}, {{2, 3}, {1, 1}, {0, 0}, {0, 0}}},
      {"padded unevenly", {2, 9, 10, 32}, {3, 5, 32, 48}, {{1, 2}, {1, 1}, {0, 3}, {2, 1}}},
      {"padded beyond the window", {1, 5, 5, 8}, {1, 1, 8, 8}, {{1, 1}, {1, 1}, {2, 1}, {1, 2}}},
      {"dilated", {1, 17, 17, 64}, {3, 3, 64, 64}, same({1, 1}, 2)},
      {"dilated beyond the image", {1, 9, 9, 64}, {3, 3, 64, 32}, same({1, 1}, 12)},
      {"dilated and strided", {1, 15, 14, 5}, {3, 3, 5, 8}, {{2, 1}, {2, 3}, {1, 0}, {2, 2}}},
      {"grouped", {2, 9, 9, 64}, {3, 3, 16, 32}},
      {"grouped oddly", {1, 8, 7, 15}, {3, 3, 5, 21}, same({2, 2})},
      {"depthwise", {2, 13, 13, 72}, {3, 3, 1, 72}},
      {"depthwise strided", {1, 14, 14, 21}, {5, 5, 1, 21}, same({2, 2})},
      {"depthwise dilated", {1, 13, 13, 32}, {3, 3, 1, 32}, same({1, 1}, 2)},
      {"depthwise with a multiplier", {1, 9, 9, 8}, {3, 3, 1, 24}},
      {"over the whole image", {3, 7, 7, 64}, {7, 7, 64, 72}, valid},
      {"depthwise over the whole image", {2, 4, 4, 8}, {4, 4, 1, 8}, valid},
      {"of one pixel", {1, 1, 1, 256}, {1, 1, 256, 1001}},
      {"deep with few rows", {1, 4, 4, 512}, {3, 3, 512, 64}},
      {"with many rows", {4, 56, 56, 32}, {1, 1, 32, 64}},
      {"1d", {2, 50, 21}, {5, 21, 32}, same({2})},
      {"3d", {1, 5, 6, 7, 8}, {3, 2, 3, 8, 21}, same({1, 2, 1})},
      {"of no images", {0, 5, 5, 8}, {3, 3, 8, 8}},
  };
}

void add_convolutions(Table& table) {
  for (const Convolution& c : geometries()) {
    table.add("conv " + c.name, [=](Draft& d) { return c.forward(d); });
    table.add("conv transpose " + c.name, [=](Draft& d) { return c.backward(d, d.weights(c.weights, c.depth())); });
  }
  const std::vector<std::pair<int64_t, int64_t>> channels = {{1, 1},    {1, 32},    {3, 5},     {5, 3},    {8, 21},
                                                             {21, 8},   {32, 1},    {48, 72},   {64, 64},  {72, 48},
                                                             {256, 21}, {304, 256}, {64, 1001}, {1001, 32}};
  for (const auto& [from, to] : channels) {
    for (const int64_t taps : {1, 3}) {
      table.add(fmt::format("conv {0}x{0} from {1} to {2}", taps, from, to),
                [=](Draft& d) { return Convolution{"", {2, 9, 7, from}, {taps, taps, from, to}}.forward(d); });
    }
  }
}

void add_products(Table& table) {
  for (const Dims& size : std::vector<Dims>{{1, 1, 1},
                                            {1, 2048, 1001},
                                            {3, 9001, 72},
                                            {5, 3, 8},
                                            {21, 5, 3},
                                            {130, 72, 48},
                                            {257, 304, 256},
                                            {64, 21, 1},
                                            {0, 8, 8},
                                            {4, 0, 8}}) {
    table.add(fmt::format("matmul {}", size), [=](Draft& d) {
      return d.add(ir::MatMul{}, {d.input({size[0], size[1]}), d.weights({size[1], size[2]}, size[1])});
    });
  }
  const std::vector<std::pair<Dims, Dims>> batches = {{{}, {}}, {{3}, {}}, {{}, {3}}, {{2, 3}, {2, 3}}, {{2, 1}, {3}}};
  for (const auto& [a_batch, b_batch] : batches) {
    for (const std::string_view flags : {"nn", "nt", "tn", "tt"}) {
      table.add(fmt::format("matmul {} batches {} and {}", flags, a_batch, b_batch), [=](Draft& d) {
        const ir::MatMul op{flags[0] == 't', flags[1] == 't'};
        const auto shape = [](Dims batch, int64_t rows, int64_t columns, bool transposed) {
          batch.insert(batch.end(), {transposed ? columns : rows, transposed ? rows : columns});
          return batch;
        };
        ir::Value* a = d.input(shape(a_batch, 21, 48, op.transpose_a));
        const Dims b = shape(b_batch, 48, 35, op.transpose_b);
        return ir::Values{d.add(op, {a, d.input(b)}), d.add(op, {a, d.weights(b, 48)})};
      });
    }
  }
  table.add("matmul of a constant by an input",
            [](Draft& d) { return d.add(ir::MatMul{}, {d.weights({32, 64}, 64), d.input({64, 5})}); });
}

void add_operand_types(Table& table) {
  const Convolution c{"", {2, 8, 8, 32}, {3, 3, 32, 32}, same({2, 2})};
  for (const DType dtype : {float16, bfloat16, float32}) {
    for (const bool constant : {true, false}) {
      table.add(fmt::format("linear with {} {} weights", constant ? "constant" : "varying", dtype), [=](Draft& d) {
        const auto weights = [&](const Dims& shape) {
          return constant ? d.weights(shape, 64, dtype) : d.input(shape, dtype);
        };
        return ir::Values{d.add(ir::Conv{c.window}, {d.input(c.image), weights(c.weights)}),
                          c.backward(d, weights(c.weights)),
                          d.add(ir::Conv{c.window}, {d.input(c.image), weights({3, 3, 1, 32})}),
                          d.add(ir::MatMul{}, {d.input({5, 64}), weights({64, 21})})};
      });
    }
  }
  for (const DType dtype : {int32, int64, float16, float64, complex64}) {
    table.add(fmt::format("linear in {}", dtype), [=](Draft& d) {
      return ir::Values{d.add(ir::Conv{c.window}, {d.input({1, 5, 5, 3}, dtype), d.input({3, 3, 3, 5}, dtype)}),
                        d.add(ir::MatMul{}, {d.input({5, 9}, dtype), d.input({9, 11}, dtype)})};
    });
  }
}

using Head = std::function<ir::Value*(Draft&)>;

void add_epilogues(Table& table, const std::string& head_name, const Head& head) {
  using enum Formula;
  const auto epilogue = [&](std::string_view name, const std::function<ir::Values(Draft&, ir::Value*)>& finish) {
    table.add(fmt::format("fused {} {}", head_name, name), [=](Draft& d) {
      ir::Value* y = head(d);
      return finish(d, d.apply(add, {y, d.weights({y->dims().back()})}));
    });
  };
  epilogue("residual relu", [](Draft& d, ir::Value* y) -> ir::Values {
    return {d.apply(relu, {d.apply(add, {d.input(y->dims()), y})})};
  });
  epilogue("relu6", [](Draft& d, ir::Value* y) -> ir::Values {
    return {d.apply(minimum, {d.apply(relu, {y}), d.number(1.5)})};
  });
  epilogue("leaky scale shift", [](Draft& d, ir::Value* y) -> ir::Values {
    ir::Value* scaled = d.apply(mul, {d.apply(leaky_relu, {y, d.number(0.1)}), d.input({y->dims().back()})});
    return {d.apply(sub, {d.number(1), d.apply(div, {d.apply(sub, {scaled, d.input({})}), d.number(3)})})};
  });
  epilogue("swish", [](Draft& d, ir::Value* y) -> ir::Values { return {d.apply(mul, {y, d.apply(sigmoid, {y})})}; });
  epilogue("several outputs", [](Draft& d, ir::Value* y) -> ir::Values {
    ir::Value* active = d.apply(relu, {y});
    return {y, active, d.cast(d.apply(add, {active, active}), float16)};
  });
  epilogue("general broadcast", [](Draft& d, ir::Value* y) -> ir::Values {
    Dims per_row = y->dims();
    per_row.back() = 1;
    Dims per_item = y->dims();
    per_item.end()[-2] = 1;
    return {d.apply(tanh, {d.apply(add, {d.apply(mul, {y, d.input(per_row)}), d.input(per_item)})})};
  });
}

void add_fusions(Table& table) {
  for (const Convolution& c :
       std::vector<Convolution>{{"conv", {2, 9, 7, 32}, {3, 3, 32, 64}},
                                {"odd conv", {2, 5, 7, 3}, {1, 1, 3, 21}},
                                {"depthwise", {2, 9, 7, 24}, {3, 3, 1, 24}},
                                {"whole image", {3, 2, 2, 8}, {2, 2, 8, 21}, ir::Window::dense(2)}}) {
    add_epilogues(table, c.name, [=](Draft& d) { return c.forward(d); });
  }
  add_epilogues(table, "conv transpose", [](Draft& d) {
    return Convolution{"", {2, 8, 10, 21}, {4, 4, 21, 32}, same({2, 2})}.backward(d, d.weights({4, 4, 21, 32}, 128));
  });
  add_epilogues(table, "matmul",
                [](Draft& d) { return d.add(ir::MatMul{}, {d.input({2, 5, 256}), d.weights({256, 72}, 256)}); });
  add_epilogues(table, "batched matmul", [](Draft& d) {
    return d.add(ir::MatMul{}, {d.input({2, 3, 9, 8}), d.input({2, 3, 8, 21}, float32, {-0.5, 0.5})});
  });
  for (const Formula activation : {Formula::relu, Formula::tanh, Formula::sigmoid, Formula::elu, Formula::leaky_relu,
                                   Formula::minimum, Formula::maximum}) {
    table.add(fmt::format("fused {} of special values", name_of(activation)), [=](Draft& d) {
      using Limits = std::numeric_limits<float>;
      ir::Value* x = d.given(Tensor::of<float>({1, 2, 2, 1}, {Limits::quiet_NaN(), Limits::infinity(), 1, -1}));
      ir::Values operands = {d.add(ir::Conv{same({1, 1})}, {x, d.weights({1, 1, 1, 32})})};
      if (activation >= Formula::add) operands.push_back(d.number(0.25));
      return d.apply(activation, operands);
    });
  }
}

/// Its scales are powers of two, so that every device must give the same integers.
ir::Value* requantized(Draft& d, ir::Value* sums, DType dtype) {
  const int64_t channels = sums->dims().back();
  std::vector<float> scales(channels);
  for (int64_t channel = 0; channel < channels; ++channel) scales[channel] = std::ldexp(1, -9 - channel % 3);
  ir::Value* y = d.apply(Formula::mul, {d.cast(sums, float32), d.constant(Tensor::of({channels}, scales))});
  y = d.apply(Formula::add, {y, d.constant(host::converted(d.bytes({channels}, int8), float32))});
  y = d.apply(Formula::add, {y, d.cast(d.given(d.bytes(y->dims(), dtype)), float32)});
  return d.add(ir::Quantize{dtype}, {d.apply(Formula::mul, {y, d.number(0.5)})});
}

void add_integer_layers(Table& table, DType dtype) {
  const auto sums = [=](Draft& d, const ir::Op& op, const Dims& x, const Dims& weights) {
    return d.add(op, {d.given(d.bytes(x, dtype)), d.constant(d.bytes(weights, int8))});
  };
  std::vector<Convolution> convolutions = geometries();
  for (const int64_t channels : {24, 40, 128, 304}) {
    convolutions.push_back({fmt::format("from {}", channels), {2, 9, 7, channels}, {3, 3, channels, 256}});
  }
  for (const Convolution& c : convolutions) {
    table.add(fmt::format("integer conv {} {}", c.name, dtype),
              [=](Draft& d) { return sums(d, ir::Conv{c.window}, c.image, c.weights); });
  }
  for (const Dims& size : std::vector<Dims>{{1, 2048, 1001}, {3, 9001, 72}, {21, 5, 3}, {257, 304, 256}}) {
    table.add(fmt::format("integer matmul {} {}", size, dtype),
              [=](Draft& d) { return sums(d, ir::MatMul{}, {size[0], size[1]}, {size[1], size[2]}); });
  }
  for (const Convolution& c : std::vector<Convolution>{{"conv", {2, 9, 7, 32}, {3, 3, 32, 64}},
                                                       {"odd conv", {2, 5, 7, 3}, {1, 1, 3, 21}},
                                                       {"depthwise", {2, 9, 7, 32}, {3, 3, 1, 32}}}) {
    table.add(fmt::format("quantized {} {}", c.name, dtype),
              [=](Draft& d) { return requantized(d, sums(d, ir::Conv{c.window}, c.image, c.weights), dtype); });
  }
  table.add(fmt::format("quantized matmul {}", dtype),
            [=](Draft& d) { return requantized(d, sums(d, ir::MatMul{}, {2, 5, 256}, {256, 72}), dtype); });
  table.add(fmt::format("quantized pooling {}", dtype), [=](Draft& d) {
    ir::Value* x = d.given(d.bytes({2, 9, 8, 24}, dtype));
    return ir::Values{d.add(ir::Pool{ir::Pooling::max, {3, 3}, same({2, 2})}, {x}),
                      d.add(ir::Pool{ir::Pooling::average, {3, 3}, same({1, 1})}, {x})};
  });
  table.add(fmt::format("quantize to {}", dtype), [=](Draft& d) {
    const float huge = std::numeric_limits<float>::infinity();
    return d.add(ir::Quantize{dtype},
                 {d.given(Tensor::of<float>({9}, {-huge, -128.5, -1.5, -0.5, 0.5, 2.5, 127.5, 3e9, huge}))});
  });
}

}  // namespace

void add_linear_cases(Table& table) {
  add_convolutions(table);
  add_products(table);
  add_operand_types(table);
  add_fusions(table);
  for (const DType dtype : {int8, uint8}) add_integer_layers(table, dtype);
}

}  // namespace hotgraph::cases

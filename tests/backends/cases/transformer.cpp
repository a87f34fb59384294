#include "ir/ops/transformer.h"

#include <cmath>
#include <limits>

#include "backends/cases/draft.h"
#include "ir/ops/linear.h"

namespace hotgraph::cases {
namespace {

using enum DType;
using ir::Formula;
using Limits = std::numeric_limits<float>;

void add_normalizations(Table& table) {
  const auto both = [](Draft& d, ir::Value* x) {
    return ir::Values{d.add(ir::Normalize{1e-5, true}, {x}), d.add(ir::Normalize{1e-3, false}, {x})};
  };
  for (const Dims& shape :
       std::vector<Dims>{{2, 37, 768}, {7, 1}, {1001}, {1, 9, 5, 96}, {131, 21}, {2, 30011}, {0, 5}, {5, 0}}) {
    table.add(fmt::format("normalize {}", shape), [=](Draft& d) { return both(d, d.input(shape, float32, {-1, 3})); });
  }
  for (const DType dtype : {float16, float64}) {
    table.add(fmt::format("normalize {}", dtype), [=](Draft& d) { return both(d, d.input({5, 40}, dtype)); });
  }
  // The mean square less the squared mean would keep no digits of the first, and squares overflow float16 in the
  // second.
  table.add("normalize far from zero", [=](Draft& d) { return both(d, d.input({9, 64}, float32, {99, 101})); });
  table.add("normalize large values", [=](Draft& d) { return both(d, d.input({9, 70}, float32, {-900, 900})); });
  table.add("normalize special values", [=](Draft& d) {
    return both(d, d.given(Tensor::of<float>({3, 3}, {0, 0, 0, 1, Limits::quiet_NaN(), 2, 4, 4, 4})));
  });
  table.add("normalize between layers", [](Draft& d) {
    ir::Value* x = d.input({3, 11, 72});
    x = d.apply(Formula::add, {x, d.add(ir::MatMul{}, {x, d.weights({72, 72}, 72)})});
    x = d.apply(Formula::mul, {d.add(ir::Normalize{1e-12, true}, {x}), d.weights({72})});
    return d.add(ir::MatMul{}, {d.apply(Formula::add, {x, d.weights({72})}), d.weights({72, 24}, 72)});
  });
  table.add("normalize scale and shift", [](Draft& d) {
    ir::Value* x = d.add(ir::Normalize{1e-6, true}, {d.input({2, 19, 50})});
    return d.apply(Formula::add, {d.weights({1, 1, 50}), d.apply(Formula::mul, {x, d.weights({50})})});
  });
}

struct Sizes {
  int64_t batch;
  int64_t queries;
  int64_t keys;
  int64_t heads;
  int64_t depth;
  int64_t width;
};

ir::Value* attend(Draft& d, Sizes s, const ir::Values& bias = {}, DType dtype = float32) {
  ir::Values operands = {d.input({s.batch, s.queries, s.heads, s.depth}, dtype),
                         d.input({s.batch, s.keys, s.heads, s.depth}, dtype),
                         d.input({s.batch, s.keys, s.heads, s.width}, dtype, {-1, 3})};
  operands.insert(operands.end(), bias.begin(), bias.end());
  return d.add(ir::Attention{1 / std::sqrt(std::max<int64_t>(s.depth, 1))}, operands);
}

/// A bias of [keys + 1, keys] whose row i masks the first i keys, and so all of them in the end.
Tensor staircase(int64_t keys, float masked) {
  std::vector<float> bias;
  for (int64_t index = 0; index < (keys + 1) * keys; ++index) bias.push_back(index % keys < index / keys ? masked : 0);
  return Tensor::of({keys + 1, keys}, bias);
}

void add_attentions(Table& table) {
  const std::vector<Sizes> problems = {{2, 13, 13, 3, 8, 8},     {1, 37, 50, 2, 20, 20},    {2, 128, 128, 2, 64, 64},
                                       {1, 197, 197, 3, 64, 64}, {1, 67, 259, 2, 128, 128}, {3, 1, 77, 4, 32, 32},
                                       {2, 9, 1, 1, 16, 16},     {1, 21, 33, 2, 24, 7},     {1, 5, 1031, 1, 3, 80},
                                       {1, 17, 19, 1, 256, 256}, {0, 4, 4, 2, 8, 8},        {2, 4, 0, 2, 8, 8},
                                       {1, 4, 5, 2, 0, 8}};
  for (const Sizes& s : problems) {
    table.add(fmt::format("attention {}", Dims{s.batch, s.queries, s.keys, s.heads, s.depth, s.width}),
              [=](Draft& d) { return attend(d, s); });
  }
  const std::vector<Dims> biases = {
      {2, 3, 35, 70}, {2, 1, 1, 70}, {2, 1, 35, 70}, {1, 3, 35, 70}, {3, 1, 70}, {35, 70}, {70}, {2, 3, 35, 1}, {}};
  for (const Dims& shape : biases) {
    table.add(fmt::format("attention with bias {}", shape),
              [=](Draft& d) { return attend(d, {2, 35, 70, 3, 64, 64}, {d.input(shape)}); });
  }
  const std::vector<std::pair<std::string, float>> masks = {
      {"a billion", -1e9F}, {"the lowest float", Limits::lowest()}, {"infinity", -Limits::infinity()}};
  for (const auto& [name, masked] : masks) {
    table.add("attention masked by " + name, [=](Draft& d) {
      return ir::Values{attend(d, {1, 151, 150, 2, 64, 64}, {d.given(staircase(150, masked))}),
                        attend(d, {2, 8, 7, 2, 20, 20}, {d.constant(staircase(7, masked))})};
    });
  }
  for (const DType dtype : {float16, float64}) {
    table.add(fmt::format("attention {}", dtype),
              [=](Draft& d) { return attend(d, {2, 9, 11, 2, 16, 16}, {d.input({9, 11}, dtype)}, dtype); });
  }
  // Only 16-bit operands reach the tensor cores.
  for (const Sizes& s :
       std::vector<Sizes>{{2, 197, 197, 3, 64, 64}, {1, 70, 259, 2, 128, 128}, {3, 1, 77, 2, 40, 24}}) {
    table.add(fmt::format("attention float16 {}", Dims{s.batch, s.queries, s.keys, s.heads, s.depth, s.width}),
              [=](Draft& d) {
                return ir::Values{attend(d, s, {}, float16),
                                  attend(d, s, {d.input({s.batch, 1, 1, s.keys}, float16)}, float16)};
              });
  }
  table.add("attention float16 masked by infinity", [](Draft& d) {
    return attend(d, {1, 151, 150, 2, 64, 64}, {d.cast(d.given(staircase(150, -Limits::infinity())), float16)},
                  float16);
  });
  table.add("network with a mask for attention", [](Draft& d) {
    ir::Value* x = d.input({2, 83, 64});
    const auto project = [&](ir::Value* rows) { return d.add(ir::MatMul{}, {rows, d.weights({64, 64}, 64)}); };
    const auto heads = [&] { return d.reshape(project(x), {2, 83, 2, 32}); };
    ir::Value* bias = d.apply(Formula::mul, {d.cast(d.input({2, 1, 1, 83}, boolean), float32), d.number(-1e9)});
    return project(d.reshape(d.add(ir::Attention{0.125}, {heads(), heads(), heads(), bias}), {2, 83, 64}));
  });
}

void add_activations(Table& table) {
  for (const Formula activation : {Formula::gelu, Formula::gelu_tanh, Formula::swish, Formula::mish}) {
    table.add(fmt::format("fused {} after layers", name_of(activation)), [=](Draft& d) {
      const auto finish = [&](ir::Value* y) {
        return d.apply(activation, {d.apply(Formula::add, {y, d.weights({72})})});
      };
      ir::Value* special = d.given(Tensor::of<float>({4, 1}, {Limits::quiet_NaN(), 3000, 30, -1}));
      return ir::Values{
          finish(d.add(ir::MatMul{}, {d.input({2, 19, 64}), d.weights({64, 72}, 64)})),
          finish(d.add(ir::Conv{ir::Window::dense(2)}, {d.input({2, 9, 7, 8}), d.weights({3, 3, 8, 72}, 72)})),
          finish(d.add(ir::MatMul{}, {special, d.constant(Tensor::of({1, 72}, std::vector(72, -1.0F)))}))};
    });
  }
}

}  // namespace

void add_transformer_cases(Table& table) {
  add_normalizations(table);
  add_attentions(table);
  add_activations(table);
}

}  // namespace hotgraph::cases

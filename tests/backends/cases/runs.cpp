// Runs of layers that a GPU may compute in one kernel, in floats and in integers that must come out exactly.
#include <cmath>

#include "backends/cases/draft.h"
#include "base/dims.h"
#include "host/widen.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"
#include "ir/ops/sampling.h"

namespace hotgraph::cases {
namespace {

using enum DType;
using enum ir::Formula;

ir::Window same(int64_t stride, int64_t dilation = 1) {
  return {{stride, stride}, {dilation, dilation}, {0, 0}, {0, 0}, true};
}

/// Makes layers whose operands and results are all of one type.
class Layers {
 public:
  Layers(Draft& draft, DType dtype) : d_(draft), dtype_(dtype) {}

  ir::Value* input(const Dims& shape) {
    return dtype_ == float32 ? d_.input(shape) : d_.given(d_.bytes(shape, dtype_));
  }

  /// From floats, as a first layer gets them.
  ir::Value* picture(const Dims& shape) {
    ir::Value* x = d_.input(shape);
    return dtype_ == float32 ? x : d_.add(ir::Quantize{dtype_}, {d_.apply(mul, {x, d_.number(32)})});
  }

  ir::Value* conv(ir::Value* x, int64_t taps, int64_t filters, const ir::Window& window = same(1),
                  ir::Value* residual = nullptr) {
    const Dims shape = {taps, taps, x->dims().back(), filters};
    const int64_t depth = element_count(shape) / filters;
    if (dtype_ == float32) {
      ir::Value* y = d_.apply(add, {d_.add(ir::Conv{window}, {x, d_.weights(shape, depth)}), d_.weights({filters})});
      return d_.apply(relu, {residual ? d_.apply(add, {y, residual}) : y});
    }
    // A power of two, so that every device must give the same integers.
    const double scale = std::exp2(-std::round(std::log2(128 * std::sqrt(depth))));
    ir::Value* sums = d_.add(ir::Conv{window}, {x, d_.constant(d_.bytes(shape, int8))});
    ir::Value* y = d_.apply(mul, {d_.cast(sums, float32), d_.number(scale)});
    y = d_.apply(add, {y, d_.constant(host::converted(d_.bytes({filters}, int8), float32))});
    return d_.add(ir::Quantize{dtype_}, {residual ? d_.apply(add, {y, d_.cast(residual, float32)}) : y});
  }

  ir::Value* max_pool(ir::Value* x, int64_t taps, const ir::Window& window) {
    return d_.add(ir::Pool{ir::Pooling::max, {taps, taps}, window}, {x});
  }

  ir::Value* concat(const ir::Values& parts) { return d_.add(ir::Concat{-1}, parts); }

 private:
  Draft& d_;
  DType dtype_;
};

using Build = std::function<ir::Values(Layers&)>;

void add_run(Table& table, std::string_view name, const Build& build) {
  for (const DType dtype : {float32, uint8, int8}) {
    table.add(fmt::format("{} run {} {}", dtype == float32 ? "network" : "integer", name, dtype), [=](Draft& d) {
      Layers layers(d, dtype);
      return build(layers);
    });
  }
}

const ir::Window kHalving = {{2, 2}, {1, 1}, {0, 0}, {0, 0}};

void add_stems(Table& table) {
  add_run(table, "stem with overlapping pooling", [](Layers& n) -> ir::Values {
    ir::Value* x = n.conv(n.picture({2, 37, 135, 3}), 7, 64, {{2, 2}, {1, 1}, {3, 3}, {3, 3}});
    return {n.max_pool(x, 3, {{2, 2}, {1, 1}, {1, 1}, {1, 1}})};
  });
  add_run(table, "stem with pooling past its edge",
          [](Layers& n) -> ir::Values { return {n.max_pool(n.conv(n.picture({3, 21, 71, 1}), 5, 20), 2, same(2))}; });
  add_run(table, "stem dilated",
          [](Layers& n) -> ir::Values { return {n.conv(n.picture({2, 19, 70, 4}), 3, 96, same(1, 2))}; });
}

void add_pooled_convs(Table& table) {
  add_run(table, "pooled shallow",
          [](Layers& n) -> ir::Values { return {n.max_pool(n.conv(n.input({5, 43, 62, 64}), 3, 64), 2, kHalving)}; });
  add_run(table, "pooled deep", [](Layers& n) -> ir::Values {
    return {n.max_pool(n.conv(n.input({2, 14, 19, 200}), 3, 136, same(1, 2)), 2, kHalving)};
  });
}

void add_chains(Table& table) {
  add_run(table, "chain of a bottleneck", [](Layers& n) -> ir::Values {
    ir::Value* wide = n.conv(n.conv(n.input({3, 57, 53, 64}), 3, 64), 1, 256, same(1), n.input({3, 57, 53, 256}));
    return {wide, n.conv(wide, 1, 128)};
  });
  add_run(table, "chain with a shortcut", [](Layers& n) -> ir::Values {
    ir::Value* shortcut = n.conv(n.max_pool(n.input({2, 30, 22, 48}), 2, kHalving), 1, 200);
    ir::Value* wide = n.conv(n.conv(n.input({2, 15, 11, 64}), 3, 64), 1, 200, same(1), shortcut);
    return {wide, n.conv(wide, 1, 64)};
  });
  add_run(table, "chain with a strided shortcut", [](Layers& n) -> ir::Values {
    ir::Value* shortcut = n.conv(n.max_pool(n.input({3, 21, 18, 64}), 3, same(1)), 1, 128, same(2));
    ir::Value* wide = n.conv(n.conv(n.input({3, 21, 18, 32}), 3, 64, same(2)), 1, 128, same(1), shortcut);
    return {wide, n.conv(wide, 1, 32)};
  });
  add_run(table, "chain with a result that is read with strides", [](Layers& n) -> ir::Values {
    ir::Value* wide = n.conv(n.conv(n.input({3, 15, 10, 32}), 3, 64), 1, 128, same(1), n.input({3, 15, 10, 128}));
    return {n.conv(wide, 1, 32), n.conv(wide, 1, 96, same(2)), n.max_pool(wide, 1, same(2))};
  });
  add_run(table, "chain of odd widths", [](Layers& n) -> ir::Values {
    ir::Value* first = n.conv(n.input({2, 9, 14, 40}), 3, 72, same(2), n.input({2, 5, 7, 72}));
    return {first, n.conv(n.conv(first, 1, 150), 1, 21)};
  });
  add_run(table, "chain of two",
          [](Layers& n) -> ir::Values { return {n.conv(n.conv(n.input({1, 13, 11, 32}), 1, 24), 1, 304)}; });
}

void add_siblings(Table& table) {
  add_run(table, "siblings", [](Layers& n) -> ir::Values {
    ir::Value* x = n.max_pool(n.input({2, 26, 22, 320}), 2, kHalving);
    return {n.conv(x, 3, 64, same(1, 8)), n.conv(x, 3, 40, same(2)),
            n.conv(x, 1, 160, same(1), n.input({2, 13, 11, 160}))};
  });
}

void add_concats(Table& table) {
  table.add("network of heads whose boxes are concatenated", [](Draft& d) {
    Layers n(d, float32);
    ir::Values boxes;
    for (const int64_t side : {9, 4, 1})
      boxes.push_back(d.reshape(n.conv(n.input({3, side, side, 32}), 1, 255), {3, -1, 85}));
    ir::Value* stacked = d.add(ir::Concat{0}, {d.apply(neg, {d.input({2, 5})}), d.apply(abs, {d.input({3, 5})})});
    return ir::Values{d.add(ir::Concat{1}, boxes), boxes[1], stacked};
  });
  add_run(table, "concat of parts that others read", [](Layers& n) -> ir::Values {
    ir::Value* x = n.input({2, 9, 7, 32});
    ir::Value* shared = n.conv(x, 1, 48);
    ir::Value* inner = n.concat({n.conv(shared, 3, 16), n.max_pool(x, 3, same(1))});
    return {n.conv(n.concat({shared, inner, n.conv(x, 3, 21), shared}), 3, 32)};
  });
}

}  // namespace

void add_run_cases(Table& table) {
  add_stems(table);
  add_pooled_convs(table);
  add_chains(table);
  add_siblings(table);
  add_concats(table);
}

std::vector<OpCase> run_cases() {
  Table table;
  add_run_cases(table);
  return table.cases;
}

}  // namespace hotgraph::cases

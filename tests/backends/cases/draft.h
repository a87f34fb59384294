#pragma once

#include <random>

#include "backends/cases/op_cases.h"
#include "base/error.h"
#include "ir/builder.h"

namespace hotgraph::cases {

struct Interval {
  double low = -2;
  double high = 2;
};

/// Builds an example, making up its inputs and weights.
class Draft : public ir::Builder {
 public:
  explicit Draft(Example& example) : Builder(example.graph), example_(&example) {}

  ir::Value* given(Tensor tensor);
  /// Its floats are exact in float16, so that comparisons and rounding come out the same at every precision.
  /// Its integers are 16 times as large as `interval` says, and not negative if unsigned.
  ir::Value* input(const Dims& shape, DType dtype = DType::float32, Interval interval = {});
  /// Integers in [0, limit).
  ir::Value* indices(const Dims& shape, int64_t limit, DType dtype = DType::int32);
  /// A constant, scaled so that sums of `depth` products stay near 1.
  ir::Value* weights(const Dims& shape, int64_t depth = 1, DType dtype = DType::float32);
  /// Any int8 or uint8.
  Tensor bytes(const Dims& shape, DType dtype);
  ir::Value* number(double value) { return scalar(DType::float32, value); }

 private:
  Tensor random(const Dims& shape, DType dtype, Interval interval, double step);

  Example* example_;
  std::mt19937 generator_{1};
};

class Table {
 public:
  /// `build` returns the graph's outputs. Whatever in `name` is not a letter or a digit becomes an underscore.
  void add(std::string_view name, const std::function<ir::Values(Draft&)>& build);
  /// For a graph with one output.
  void add(std::string_view name, const std::function<ir::Value*(Draft&)>& build);

  std::vector<OpCase> cases;
};

void add_pointwise_cases(Table& table);
void add_movement_cases(Table& table);
void add_indexing_cases(Table& table);
void add_reduction_cases(Table& table);
void add_linear_cases(Table& table);
void add_transformer_cases(Table& table);
void add_recurrent_cases(Table& table);
void add_graph_cases(Table& table);
void add_run_cases(Table& table);

}  // namespace hotgraph::cases

#include "backends/cases/draft.h"

#include <cctype>
#include <cmath>

#include "host/widen.h"

namespace hotgraph::cases {
namespace {

Tensor converted(const Tensor& numbers, DType dtype) {
  if (dtype == DType::string) {
    std::vector<std::string> words;
    // Some are too long to be stored inside a std::string.
    for (const double number : numbers.values<double>()) words.emplace_back(std::abs(number) * 12, 'a');
    return Tensor::of(numbers.shape(), words);
  }
  Tensor result(dtype, numbers.shape());
  host::convert(numbers, result);
  return result;
}

}  // namespace

Tensor Draft::random(const Dims& shape, DType dtype, Interval interval, double step) {
  Tensor numbers(DType::float64, shape);
  for (double& number : numbers.mutable_values<double>()) {
    const double fraction = std::ldexp(generator_(), -32);
    number = std::floor((interval.low + fraction * (interval.high - interval.low)) / step) * step;
  }
  return converted(numbers, dtype);
}

ir::Value* Draft::given(Tensor tensor) {
  return graph().add_input(ir::type_of(example_->inputs.emplace_back(std::move(tensor))));
}

ir::Value* Draft::input(const Dims& shape, DType dtype, Interval interval) {
  if (dtype == DType::boolean) return indices(shape, 2, dtype);
  if (is_complex(dtype)) {
    Tensor tensor(dtype, shape);
    const DType part = dtype == DType::complex64 ? DType::float32 : DType::float64;
    std::copy_n(random({tensor.size(), 2}, part, interval, 1.0 / 256).data(), tensor.byte_size(),
                tensor.mutable_data());
    return given(tensor);
  }
  if (!is_integer(dtype)) return given(random(shape, dtype, interval, 1.0 / 256));
  if (dtype >= DType::uint8) interval.low = std::max(interval.low, 0.0);
  return given(random(shape, dtype, {16 * interval.low, 16 * interval.high}, 1));
}

Tensor Draft::bytes(const Dims& shape, DType dtype) {
  Tensor tensor(dtype, shape);
  std::generate_n(tensor.mutable_data(), tensor.size(), [&] { return static_cast<std::byte>(generator_()); });
  return tensor;
}

ir::Value* Draft::indices(const Dims& shape, int64_t limit, DType dtype) {
  return given(random(shape, dtype, {0, static_cast<double>(limit)}, 1));
}

ir::Value* Draft::weights(const Dims& shape, int64_t depth, DType dtype) {
  const double bound = 1.5 / std::sqrt(std::max<int64_t>(depth, 1));
  return constant(random(shape, dtype, {-bound, bound}, 1e-12));
}

void Table::add(std::string_view name, const std::function<ir::Values(Draft&)>& build) {
  std::string identifier;
  for (const char letter : name) {
    if (std::isalnum(letter) || !identifier.ends_with('_')) identifier += std::isalnum(letter) ? letter : '_';
  }
  if (identifier.ends_with('_')) identifier.pop_back();
  cases.push_back({identifier, [build] {
                     Example example;
                     Draft draft(example);
                     example.graph.set_outputs(build(draft));
                     return example;
                   }});
}

void Table::add(std::string_view name, const std::function<ir::Value*(Draft&)>& build) {
  add(name, [build](Draft& draft) { return ir::Values{build(draft)}; });
}

const std::vector<OpCase>& op_cases() {
  static const std::vector<OpCase> kCases = [] {
    Table table;
    add_pointwise_cases(table);
    add_movement_cases(table);
    add_indexing_cases(table);
    add_reduction_cases(table);
    add_linear_cases(table);
    add_transformer_cases(table);
    add_recurrent_cases(table);
    add_graph_cases(table);
    add_run_cases(table);
    return table.cases;
  }();
  return kCases;
}

}  // namespace hotgraph::cases

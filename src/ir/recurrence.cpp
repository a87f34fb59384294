#include "ir/recurrence.h"

#include <algorithm>
#include <ranges>

#include "ir/known_values.h"
#include "ir/ops/control.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/indexing.h"
#include "ir/ops/linear.h"
#include "ir/ops/movement.h"

namespace hotgraph::ir {
namespace {

bool is_scalar(const Value* value) { return element_count(value->dims()) == 1; }

bool applies(const Value* value, Formula formula) {
  const Node* node = produced_by<Elementwise>(value);
  return node && node->as<Elementwise>()->formula == formula;
}

std::optional<int64_t> integer_of(const Value* value) {
  const auto ints = is_integer(value->dtype()) && is_scalar(value) ? ints_of(value) : std::nullopt;
  return ints ? std::optional(ints->front()) : std::nullopt;
}

/// Where it starts, if `value` is an input of one of the loop's regions that grows by one in each step.
std::optional<int64_t> counter_start(const Node& loop, const Value* value) {
  if (value->producer()) return std::nullopt;
  const Graph& body = loop.regions()[1];
  const Value* next = body.outputs()[value->index()];
  if (!applies(next, Formula::add)) return std::nullopt;
  const Values& terms = next->producer()->inputs();
  const Value* own = body.inputs()[value->index()];
  const bool counts = (terms[0] == own && integer_of(terms[1]) == 1) || (terms[1] == own && integer_of(terms[0]) == 1);
  return counts ? integer_of(loop.input(value->index())) : std::nullopt;
}

/// For each of the tests that must all hold, the steps after which it fails, if that is known.
void list_limits(const Node& loop, const Value* test, std::vector<std::optional<int64_t>>& limits) {
  if (applies(test, Formula::logical_and)) {
    for (const Value* part : test->producer()->inputs()) list_limits(loop, part, limits);
    return;
  }
  limits.emplace_back();
  if (!applies(test, Formula::less)) return;
  const auto start = counter_start(loop, test->producer()->input(0));
  const auto end = integer_of(test->producer()->input(1));
  if (start && end && *start >= 0) limits.back() = std::max(*end, *start) - *start;
}

bool fits(const Recurrence& recurrence, const Value* value) {
  const auto [rows, columns] = recurrence.matrix_of(value);
  return (rows == 1 || rows == recurrence.rows) && (columns == 1 || (columns > 0 && columns % recurrence.units == 0));
}

/// Whether the result of a view is whole parts of its operand, which it may repeat as broadcasting would.
bool keeps_cells(const Recurrence& recurrence, const Value* result) {
  const Node& node = *result->producer();
  if (!std::all_of(node.inputs().begin() + 1, node.inputs().end(), constant_of)) return false;
  const auto from = recurrence.matrix_of(node.input(0));
  const auto to = recurrence.matrix_of(result);
  const View found = node.op().view(node, result->index()).coalesced();
  const Dims strides = {from.rows == 1 ? 0 : from.columns, from.columns == 1 ? 0 : 1};
  const View wanted = View{{to.rows, to.columns}, strides}.coalesced();
  return found.dims == wanted.dims && found.strides == wanted.strides && to.rows >= from.rows &&
         found.offset % recurrence.units == 0 &&
         (from.columns == 1 ? found.offset == 0 : to.columns > 1 && found.offset + to.columns <= from.columns);
}

bool suits(const Recurrence& recurrence, const Node& node) {
  const auto is_matrix = [&](const Value* value) { return fits(recurrence, value); };
  if (node.inputs().empty()) return constant_of(node.output()) != nullptr;
  if (node.as<Scatter>()) {
    const Value* base = node.input(0);
    return !base->producer() && recurrence.sequence_write(base->index()) == &node && is_matrix(node.input(2));
  }
  auto results = node.outputs() | std::views::filter(&Value::is_used);
  if (!std::ranges::all_of(results, is_matrix)) return false;
  if (const auto* gather = node.as<Gather>())
    return gather->axis == 0 && gather->batch_axes == 0 && recurrence.is_invariant(node.input(0)) &&
           is_scalar(node.input(1));
  if (!is_matrix(node.input(0))) return false;
  if (const auto* product = node.as<MatMul>()) {
    const auto [rows, columns] = recurrence.matrix_of(node.input(0));
    return !product->transpose_a && constant_of(node.input(1)) && node.input(1)->dims().size() == 2 &&
           rows == recurrence.rows && columns == recurrence.units && is_float(node.output()->dtype()) &&
           node.output()->dtype() != DType::float64 && recurrence.matrix_of(node.output()).columns >= columns;
  }
  if (node.op().is_view())
    return std::ranges::all_of(results, [&](const Value* result) { return keeps_cells(recurrence, result); });
  return is_pointwise(node.op()) && std::ranges::all_of(node.inputs(), is_matrix);
}

bool has_static_shapes(const Graph& region) {
  const auto is_static = [](const Value* value) { return value->shape().is_static(); };
  return std::ranges::all_of(region.inputs(), is_static) && std::ranges::all_of(region.nodes(), [&](const Node& node) {
           return std::ranges::all_of(node.outputs(), is_static);
         });
}

}  // namespace

std::optional<Recurrence> Recurrence::of(const Node& loop) {
  if (!loop.as<While>() || !std::ranges::all_of(loop.regions(), has_static_shapes)) return std::nullopt;
  Recurrence found{.loop = &loop};
  for (const Node& node : found.body().nodes()) {
    if (node.as<MatMul>()) found.products.push_back(&node);
  }
  if (found.products.empty()) return std::nullopt;
  const Dims& state = found.products[0]->input(0)->dims();
  found.units = state.back();
  if (found.units < 2 || element_count(state) == 0) return std::nullopt;
  found.rows = element_count(state) / found.units;

  std::vector<std::optional<int64_t>> limits;
  list_limits(loop, found.condition().outputs()[0], limits);
  found.may_end_early = std::erase(limits, std::nullopt) > 0;
  if (limits.empty()) return std::nullopt;
  found.most_steps = *std::ranges::min(limits);

  // All rows must take the same number of steps.
  const auto decides_for_all = [&](const Node& node) {
    return suits(found, node) && !node.as<Scatter>() && std::ranges::all_of(node.outputs(), is_scalar);
  };
  const auto is_carried = [&](const Value* input) {
    return found.is_invariant(input) || found.sequence_write(input->index()) || fits(found, input);
  };
  const bool matches = std::ranges::all_of(found.condition().nodes(), decides_for_all) &&
                       std::ranges::all_of(found.body().inputs(), is_carried) &&
                       std::ranges::all_of(found.body().nodes(), [&](const Node& node) { return suits(found, node); });
  return matches ? std::optional(found) : std::nullopt;
}

Recurrence::Matrix Recurrence::matrix_of(const Value* value) const {
  const Dims& dims = value->dims();
  // A vector with an element for each row, such as the sequences' lengths.
  if (dims == Dims{rows} && rows % units != 0) return {rows, 1};
  const int64_t columns = dims.empty() ? 1 : dims.back();
  return {element_count(dims) / std::max<int64_t>(columns, 1), columns};
}

int Recurrence::parts_of(const Value* value) const {
  return static_cast<int>(std::max<int64_t>(matrix_of(value).columns / units, 1));
}

bool Recurrence::is_invariant(const Value* value) const {
  if (value->producer()) return constant_of(value) != nullptr;
  return body().outputs()[value->index()] == body().inputs()[value->index()];
}

const Node* Recurrence::sequence_write(size_t state) const {
  const Value* before = body().inputs()[state];
  const Value* after = body().outputs()[state];
  const Node* write = produced_by<Scatter>(after);
  const bool is_alone = write && write->input(0) == before && before->has_one_use() && after->users().empty() &&
                        std::ranges::count(body().outputs(), after) == 1 && !condition().inputs()[state]->is_used();
  return is_alone && write->as<Scatter>()->mode == ScatterMode::replace && is_scalar(write->input(1)) ? write : nullptr;
}

bool Recurrence::overwrites(const Node& write) const {
  const Value* index = write.input(1);
  while (index->producer() && index->producer()->op().is_view()) index = index->producer()->input(0);
  return !may_end_early && counter_start(*loop, index) == 0 && most_steps >= write.input(0)->dims()[0];
}

}  // namespace hotgraph::ir

#include "cuda/codegen/epilogue.h"

#include <numeric>

#include "base/dims.h"
#include "base/error.h"
#include "base/hash.h"
#include "cuda/codegen/concats.h"
#include "ir/known_values.h"
#include "ir/ops/elementwise.h"
#include "ir/subsampling.h"
#include "plan/storage.h"

namespace hotgraph::cuda {
namespace {

constexpr std::string_view kHead = "head[i]";

constexpr std::string_view kStruct = R"(struct {name} {{
  static constexpr int kWidth = {width};
  const Parameters& p;

  struct Columns {{{column_members} }};
  struct Elements {{{element_members} }};
  HOTGRAPH_INLINE Columns load_columns(Chunk at) const {{ return {{{column_loads}}}; }}
  HOTGRAPH_INLINE Elements load_elements(Chunk at) const {{ return {{{element_loads}}}; }}
  template <class Visit>
  HOTGRAPH_INLINE void for_each_stream(const Visit& visit) const {{{streams} }}

  template <class Head>
  HOTGRAPH_INLINE auto finish(Chunk at, const Head& head, const Columns& columns, const Elements& elements) const {{
{results}#pragma unroll
    for (int i = 0; i < kWidth; ++i) {{
      {statements}
    }}
{stores}    return {handed};
  }}
}};
)";

/// Whether the node is an activation that device/quick.cuh speeds up, and need not be as exact as a float32.
bool may_be_quick(const ir::Node& node) {
  using enum ir::Formula;
  const auto* op = node.as<ir::Elementwise>();
  return op && node.output()->dtype() == DType::float32 && plan::storage_dtype(node.precision) != DType::float32 &&
         std::ranges::count(std::array{sigmoid, swish, mish, gelu, gelu_tanh}, op->formula) > 0;
}

bool widens_bytes(const ir::Node& node) {
  return node.as<ir::Cast>() && ir::is_eight_bit(node.input(0)->dtype()) && node.output()->dtype() == DType::float32;
}

/// The members of Columns or Elements, and the loads that fill them.
struct Loads {
  void add(std::string_view name, const Buffer& buffer, int width, int access, std::string_view address) {
    const std::string type = fmt::format("Stored<{}, {}, {}>", stored_type(buffer.dtype), width, access);
    members += fmt::format(" {} {};", type, name);
    calls.push_back(fmt::format("{}::load({}, at.count)", type, address));
  }

  std::string members;
  std::vector<std::string> calls;
};

}  // namespace

std::string pointwise_expression(const ir::Node& node, const std::vector<std::string>& operands) {
  if (const auto* cast = node.as<ir::Cast>()) return fmt::format("cast<{}>({})", stored_type(cast->to), operands[0]);
  if (const auto* op = node.as<ir::Quantize>())
    return fmt::format("formula::quantize<{}>({})", stored_type(op->to), operands[0]);
  const std::string_view formula = name_of(node.as<ir::Elementwise>()->formula);
  if (may_be_quick(node)) return fmt::format("formula::{}<Quick>({}).value", formula, operands[0]);
  return fmt::format("formula::{}<{}>({})", formula, wide_type(node.inputs().back()->dtype()),
                     fmt::join(operands, ", "));
}

Epilogue::Epilogue(const plan::Group& group, Placement& placement, const plan::Group& follower)
    : shape_(group.nodes.back()->output()->dims()) {
  constexpr int kActivationInstructions = 14;
  for (const ir::Node* node : group.nodes) {
    if (!ir::is_pointwise(node->op())) {
      names_[node->output()] = node == &group.head() ? kHead : names_.at(node->input(0));
      continue;
    }
    if (widens_bytes(*node) && !names_.contains(node->input(0))) {
      operands_.push_back(
          operand_for(node->input(0), names_[node->output()] = fmt::format("x{}", operands_.size()), placement));
      operands_.back().is_widened = true;
      continue;
    }
    std::vector<std::string> operands;
    for (const ir::Value* input : node->inputs()) operands.push_back(variable_for(input, placement));
    const std::string& name = names_[node->output()] = fmt::format("v{}", statements_.size());
    statements_.push_back(fmt::format("const auto {} = {};", name, pointwise_expression(*node, operands)));
    instructions_ += may_be_quick(*node) ? kActivationInstructions : 1;
  }
  for (const ir::Value* output : group.outputs) {
    if (!names_.contains(output)) {
      add_parts_of(*output->producer(), group, placement);
      continue;
    }
    std::vector<const ir::Node*> readers;
    std::ranges::copy_if(output->users(), std::back_inserter(readers), [&](const ir::Node* user) {
      return std::ranges::count(group.nodes, user) + std::ranges::count(follower.nodes, user) == 0;
    });
    if (output->is_output() || !readers.empty()) add_result(output, readers, placement);
  }
}

Epilogue::Epilogue(const Buffer& result, const Dims& shape) : shape_(shape), results_{{std::string(kHead), result}} {}

void Epilogue::hand_on(const ir::Value* value, DType dtype, Placement& placement) {
  variable_for(value, placement);
  const bool is_checked = std::ranges::any_of(results_, [&](const Result& result) {
    return result.name == names_.at(value) && result.buffer.is_narrowed && !result.lattice;
  });
  handed_ = result_for(
      value, {.dtype = dtype, .is_narrowed = dtype == DType::float16 && dtype != value->dtype() && !is_checked});
}

const std::string& Epilogue::variable_for(const ir::Value* value, Placement& placement) {
  const auto [entry, is_new] = names_.try_emplace(value, fmt::format("x{}", operands_.size()));
  if (is_new) operands_.push_back(operand_for(value, entry->second, placement));
  return entry->second;
}

Epilogue::Result Epilogue::result_for(const ir::Value* value, const Buffer& buffer) const {
  const ir::Node* node = value->producer();
  const bool quantizes = node && node->as<ir::Quantize>() && names_.contains(node->input(0));
  return {names_.at(quantizes ? node->input(0) : value), buffer, quantizes};
}

void Epilogue::add_result(const ir::Value* value, std::span<const ir::Node* const> readers, Placement& placement) {
  // Kernels read fewer channels together with their neighbours', and multiply those by zero.
  constexpr int64_t kLeastChannels = 32;
  Result& result = results_.emplace_back(result_for(value, placement.buffer(value)));
  const std::optional<Dims> steps = ir::subsampling_by_all(readers, value);
  if (steps && steps->size() == 2 && columns() >= kLeastChannels && columns() % kLeastChannels == 0)
    result.lattice = {shape_[1], shape_[2], steps->front(), steps->back()};
}

void Epilogue::add_parts_of(const ir::Node& concat, const plan::Group& group, Placement& placement) {
  Buffer buffer = placement.buffer(concat.output());
  for (const ir::Value* part : concat.inputs()) {
    const ir::Value* made = plan::storage_of(part).root;
    const int64_t run = run_of(concat, part);
    if (std::ranges::count(group.nodes, made->producer()) > 0) {
      Result& result = results_.emplace_back(result_for(made, buffer));
      result.run = run;
      result.gap = run_of(concat, concat.output()) - run;
    }
    buffer.offset += run * size_of(buffer.dtype);
  }
}

Epilogue::Operand Epilogue::operand_for(const ir::Value* value, std::string name, Placement& placement) const {
  const int64_t count = element_count(value->dims());
  const Tensor* constant = ir::constant_of(value);
  if (constant && count == 1) return {std::move(name), Reach::nothing, constant};
  // A bias stays one at a batch of one row, so that the same kernel serves every batch.
  const bool is_row = !value->dims().empty() && value->dims().back() == columns() && count == columns();
  const Reach reach = is_row && (constant || count < size()) ? Reach::column
                      : count == size()                      ? Reach::element
                                                             : Reach::some_axes;
  const ir::View view{shape_, broadcast_strides(value->dims(), static_cast<int>(shape_.size()))};
  return {std::move(name), reach, nullptr, placement.buffer(value), view.coalesced()};
}

int Epilogue::access() const {
  int access = 8;
  for (const Operand& operand : operands_) {
    if (operand.reach == Reach::nothing) continue;
    access = widest_access(operand.buffer, {access, operand.reach == Reach::element ? size() : columns()});
  }
  for (const Result& result : results_) access = widest_access(result.buffer, {access, size(), result.run, result.gap});
  return access;
}

int Epilogue::operand_bytes(Reach reach) const {
  size_t bytes = 0;
  for (const Operand& operand : operands_) bytes += operand.reach == reach ? size_of(operand.buffer.dtype) : 0;
  return static_cast<int>(bytes);
}

int Epilogue::element_bytes() const {
  size_t bytes = operand_bytes(Reach::element);
  for (const Result& result : results_) bytes += size_of(result.buffer.dtype);
  return static_cast<int>(bytes);
}

int Epilogue::columns_struct_bytes(int width) const {
  constexpr int kWidestWord = 16;
  int64_t bytes = 0;
  for (const Operand& operand : operands_) {
    if (operand.reach == Reach::column) bytes += round_up(width * size_of(operand.buffer.dtype), kWidestWord);
  }
  return static_cast<int>(std::max<int64_t>(bytes, 1));
}

std::string Epilogue::summary() const {
  return fmt::format("{}+{}B {:.6}", column_bytes(), element_bytes(),
                     digest(fmt::to_string(fmt::join(statements_, ""))));
}

std::string Epilogue::write(KernelWriter& writer, int width, int access, std::string_view name) const {
  std::string streams;
  Loads per_column;
  Loads per_element;
  std::vector<std::string> statements;
  for (const Operand& operand : operands_) {
    std::string read = fmt::format("elements.{}[i]", operand.name);
    if (operand.reach == Reach::nothing) {
      read = writer.scalar(*operand.scalar);
    } else if (operand.reach == Reach::column) {
      per_column.add(operand.name, operand.buffer, width, access, writer.input(operand.buffer) + " + at.column");
      read = fmt::format("columns.{}[i]", operand.name);
    } else if (operand.reach == Reach::element) {
      const std::string start = writer.input(operand.buffer);
      per_element.add(operand.name, operand.buffer, width, access, start + " + at.offset");
      streams += fmt::format(" visit({});", start);
      if (operand.is_widened) read = fmt::format("elements.{}.to_float(i)", operand.name);
    } else {
      const bool varies = operand.view.strides.back() != 0;
      const std::string start = writer.input(operand.buffer);
      per_element.add(
          operand.name, operand.buffer, varies ? width : 1, varies ? access : 1,
          fmt::format("{} + {}.at<{}>(at.offset)", start, writer.walk(operand.view), operand.view.dims.size()));
      if (!varies) read = fmt::format("elements.{}[0]", operand.name);
    }
    statements.push_back(fmt::format("const {} {} = {};", operand.is_widened ? "float" : "auto", operand.name, read));
  }
  statements.insert(statements.end(), statements_.begin(), statements_.end());

  std::string results;
  std::string stores;
  int count = 0;
  // Returns the expression for the result as it is stored, and the argument that makes it be checked.
  const auto collect = [&](const Result& result) {
    const std::string pack = fmt::format("result{}", count++);
    results +=
        fmt::format("    Pack<{}, kWidth> {};\n", result.quantizes ? "float" : wide_type(result.buffer.dtype), pack);
    statements.push_back(fmt::format("{}[i] = {};", pack, result.name));
    return std::pair(fmt::format("Stored<{}, kWidth, {}>::{}({})", stored_type(result.buffer.dtype), access,
                                 result.quantizes ? "quantized" : "of", pack),
                     result.buffer.is_narrowed ? ", " + writer.output({Buffer::kAlarm, 0, DType::int32}) : "");
  };
  for (const Result& result : results_) {
    const auto [stored, alarm] = collect(result);
    std::string offset = "at.offset";
    if (result.run > 0) {
      const std::string run = writer.value("Divisor", Divisor(result.run));
      offset = fmt::format("(at.offset + {}.quotient(at.offset) * {})", run,
                           writer.value("int", static_cast<int>(result.gap)));
    }
    const std::string wanted =
        result.lattice ? fmt::format("{}.has(at.row) ? at.count : 0", writer.value("Lattice", *result.lattice))
                       : "at.count";
    stores +=
        fmt::format("    {}.store({} + {}, {}{});\n", stored, writer.output(result.buffer), offset, wanted, alarm);
  }
  std::string handed = "nullptr";
  if (handed_) {
    const auto [stored, alarm] = collect(*handed_);
    handed = fmt::format("{}.first(at.count{})", stored, alarm);
  }
  using fmt::literals::operator""_a;
  writer.declare(
      fmt::format(kStruct, "name"_a = name, "width"_a = width, "column_members"_a = per_column.members,
                  "element_members"_a = per_element.members, "column_loads"_a = fmt::join(per_column.calls, ", "),
                  "element_loads"_a = fmt::join(per_element.calls, ", "), "streams"_a = streams, "results"_a = results,
                  "statements"_a = fmt::join(statements, "\n      "), "stores"_a = stores, "handed"_a = handed));
  return fmt::format("{}, {}{{p}}", writer.value("Extents", Extents{static_cast<int>(size()), columns()}), name);
}

Kernel map_kernel(KernelWriter writer, const Epilogue& epilogue, int width, std::string_view header,
                  std::string_view head) {
  const std::string call =
      fmt::format("map({}, [&](Chunk at) {{ return {}; }})", epilogue.write(writer, width, width), head);
  return std::move(writer).finish(header, call, grid_for(epilogue.size() / width));
}

}  // namespace hotgraph::cuda

#include <cmath>

#include <absl/strings/escaping.h>
#include <rapidjson/writer.h>

#include "base/dispatch.h"
#include "serve/json.h"
#include "serve/refusal.h"

namespace hotgraph::serve {
namespace {

using Writer = rapidjson::Writer<rapidjson::StringBuffer>;

void write_text(Writer& writer, std::string_view text) { writer.String(text.data(), text.size()); }

/// {"key": what `write_value` writes}
std::string object_with(std::string_view key, const std::function<void(Writer&)>& write_value) {
  rapidjson::StringBuffer text;
  Writer writer(text);
  writer.StartObject();
  write_text(writer, key);
  write_value(writer);
  writer.EndObject();
  return fmt::format("{}\n", std::string_view(text.GetString(), text.GetSize()));
}

/// The shortest digits that give the same number back. A whole one keeps its point, so that clients read it as a float.
template <class Float>
std::string digits_of(Float number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  const std::string digits = fmt::to_string(number);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

template <class T>
void write_element(Writer& writer, const T& element, bool is_binary) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (!is_binary && is_utf8(element)) return write_text(writer, element);
    writer.StartObject();
    writer.Key("b64");
    write_text(writer, absl::Base64Escape(element));
    writer.EndObject();
  } else if constexpr (std::is_same_v<T, bool>) {
    writer.Bool(element);
  } else if constexpr (std::is_integral_v<T>) {
    std::is_signed_v<T> ? writer.Int64(element) : writer.Uint64(element);
  } else {
    const std::string digits = digits_of(static_cast<Arithmetic<T>>(element));
    writer.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
  }
}

template <class T>
void write_lists(Writer& writer, const T*& next, std::span<const int64_t> shape, bool is_binary) {
  if (shape.empty()) return write_element(writer, *next++, is_binary);
  writer.StartArray();
  for (int64_t index = 0; index < shape.front(); ++index) write_lists(writer, next, shape.subspan(1), is_binary);
  writer.EndArray();
}

/// One row of each output, or else all of it. An only output is not named.
void write_outputs(Writer& writer, const NamedTensors& outputs, std::optional<int64_t> row) {
  const bool is_named = outputs.size() != 1;
  if (is_named) writer.StartObject();
  for (const auto& [name, tensor] : outputs) {
    require(!is_complex(tensor.dtype()), "output '{}': JSON has no form for {}, so use gRPC", name, tensor.dtype());
    if (is_named) write_text(writer, name);
    const auto shape = std::span(tensor.shape()).subspan(row ? 1 : 0);
    dispatch(kRealTypes + TypeList<bool, std::string>{}, tensor.dtype(), [&]<class T>() {
      const T* next = tensor.values<T>().data() + row.value_or(0) * element_count(shape);
      write_lists(writer, next, shape, name.ends_with("_bytes"));
    });
  }
  if (is_named) writer.EndObject();
}

int64_t rows_in(const NamedTensors& outputs) {
  std::optional<int64_t> rows;
  for (const auto& [name, tensor] : outputs) {
    require(
        tensor.rank() > 0 && tensor.shape()[0] == rows.value_or(tensor.shape()[0]),
        "output '{}' has shape {}, so the outputs cannot be given row by row; send 'inputs' in place of 'instances'",
        name, tensor.shape());
    rows = tensor.shape()[0];
  }
  return rows.value_or(0);
}

}  // namespace

std::string write_answer(const NamedTensors& outputs, Form form) {
  if (form == Form::columns) {
    return object_with("outputs", [&](Writer& writer) { write_outputs(writer, outputs, std::nullopt); });
  }
  return object_with("predictions", [&, rows = rows_in(outputs)](Writer& writer) {
    writer.StartArray();
    for (int64_t row = 0; row < rows; ++row) write_outputs(writer, outputs, row);
    writer.EndArray();
  });
}

std::string write_error(std::string_view message) {
  return object_with("error", [&](Writer& writer) { write_text(writer, message); });
}

}  // namespace hotgraph::serve

#include "serve/json_tensor.h"

#include <utility>

#include <absl/strings/escaping.h>
#include <rapidjson/writer.h>

#include "base/dispatch.h"
#include "serve/allowance.h"

namespace hotgraph::serve {
namespace {

[[noreturn]] void reject(const Json& value, DType dtype) {
  rapidjson::StringBuffer text;
  using rapidjson::UTF8;
  rapidjson::Writer<rapidjson::StringBuffer, UTF8<>, UTF8<>, rapidjson::CrtAllocator, rapidjson::kWriteNanAndInfFlag>
      writer(text);
  value.Accept(writer);
  fail("{:.60} is not a value of {}", text.GetString(), dtype);
}

template <class T>
T to_element(const Json& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (value.IsString()) return T(text_of(value));
    if (T bytes; is_base64(value) && absl::Base64Unescape(text_of(value["b64"]), &bytes)) return bytes;
    require(!is_base64(value), "its b64 text is not base64");
  } else if constexpr (std::is_same_v<T, bool>) {
    if (value.IsBool()) return value.GetBool();
  } else if constexpr (std::is_integral_v<T>) {
    if (value.IsInt64() && std::in_range<T>(value.GetInt64())) return value.GetInt64();
    if (value.IsUint64() && std::in_range<T>(value.GetUint64())) return value.GetUint64();
  } else if (value.IsNumber()) {
    return static_cast<T>(static_cast<Arithmetic<T>>(value.GetDouble()));
  }
  reject(value, kDTypeOf<T>);
}

/// As the first list at each depth has it.
Dims shape_of(const Json& value, const Shape& expected) {
  Dims shape;
  for (const Json* first = &value; first->IsArray(); first = first->Begin()) {
    shape.push_back(first->Size());
    if (!first->Empty()) continue;
    // An empty list cannot show the axes inside it.
    for (int axis = std::ssize(shape); expected.has_rank() && axis < expected.rank(); ++axis) {
      shape.push_back(std::max<int64_t>(expected[axis], 0));
    }
    break;
  }
  require(shape.size() <= kMaxRank, "it has more than {} axes", kMaxRank);
  return shape;
}

template <class Visit>
void for_each_element(const Json& value, std::span<const int64_t> shape, const Visit& visit) {
  const bool fits = shape.empty() ? !value.IsArray() : value.IsArray() && value.Size() == shape.front();
  require(fits, "its lists differ in length or in depth");
  if (shape.empty()) return visit(value);
  for (const Json& entry : value.GetArray()) for_each_element(entry, shape.subspan(1), visit);
}

}  // namespace

bool is_base64(const Json& value) {
  return value.IsObject() && value.MemberCount() == 1 && text_of(value.MemberBegin()->name) == "b64" &&
         value.MemberBegin()->value.IsString();
}

Tensor to_tensor(const Json& value, const TensorSpec& input) {
  require(!is_complex(input.dtype), "JSON has no form for {}, so use gRPC", input.dtype);
  const Dims shape = shape_of(value, input.shape);
  // A few ragged lists can begin as a huge tensor would, so they are all checked before it is made.
  for_each_element(value, shape, [](const Json& /*element*/) {});
  Tensor tensor(input.dtype, shape);
  dispatch(kRealTypes + TypeList<bool, std::string>{}, input.dtype, [&]<class T>() {
    auto next = tensor.mutable_values<T>().begin();
    for_each_element(value, shape, [&](const Json& element) { *next++ = to_element<T>(element); });
  });
  return tensor;
}

}  // namespace hotgraph::serve
